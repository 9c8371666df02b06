//! What the judge answers.

use std::fmt;

use serde::Serialize;

/// How much of a command a reason quotes.
pub const SHOWN_BYTES: usize = 120;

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
    pub(crate) fn from_reasons(reasons: Vec<Reason>) -> Self {
        Self { decision: if reasons.is_empty() { Decision::Harmless } else { Decision::Ask }, reasons }
    }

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

impl Reason {
    pub(crate) fn new(command: &str, why: &str) -> Self {
        let shown = &command[..command.floor_char_boundary(SHOWN_BYTES)];
        let ellipsis = if shown.len() < command.len() { "…" } else { "" };
        Self { command: printable(shown) + ellipsis, why: printable(why) }
    }
}

fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        match c {
            _ if crate::text::is_unknown(c) => shown.push('…'),
            _ if c.is_control() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.command.as_str() {
            "" => write!(formatter, "the command {}", self.why),
            command => write!(formatter, "`{command}` {}", self.why),
        }
    }
}
