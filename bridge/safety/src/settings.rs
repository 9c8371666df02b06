//! The `[safety]` section: which of an agent's commands need approval.

use serde::{Deserialize, Serialize};

/// From the loosest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    Off,
    #[default]
    ConfirmRisky,
    ConfirmAll,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Safety {
    pub mode: Mode,
    /// Commands that are never asked about.
    pub allow: Vec<String>,
    /// Commands that are blocked without asking, in every mode.
    pub deny: Vec<String>,
    /// How long an approval waits before it counts as refused; 0 waits as long as it takes.
    pub approval_timeout_ms: u64,
}
