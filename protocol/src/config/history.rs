//! `[history]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The lines that have scrolled off each pane. The oldest go when either limit is reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// The most lines that a pane keeps.
    pub lines: u32,
    /// The most memory that a pane's compressed history takes, in MiB, from 1 to 64.
    #[schemars(range(min = 1, max = 64))]
    pub megabytes: u16,
    /// Write each pane's history to the state directory, so that it returns after `tau stop` or a reboot.
    pub on_disk: bool,
}

impl Default for History {
    fn default() -> Self {
        Self { lines: 100_000, megabytes: 32, on_disk: false }
    }
}
