//! What the judge answers.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Harmless,
    /// A person has to approve the command.
    Ask,
    /// The deny list names the command: block it without asking.
    Deny,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    pub decision: Decision,
    /// Empty exactly when the command is harmless.
    pub reasons: Vec<Reason>,
}

impl Verdict {
    pub fn is_harmless(&self) -> bool {
        self.decision == Decision::Harmless
    }
}

/// Displays as one line: "`rm -rf build` deletes recursively".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reason {
    /// The command at fault, shortened and with control characters escaped. Empty for the line as a whole.
    pub command: String,
    pub why: String,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.command.as_str() {
            "" => write!(formatter, "the command {}", self.why),
            command => write!(formatter, "`{command}` {}", self.why),
        }
    }
}
