//! `[browser]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The browser behind browser panes. A change applies when it next starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Browser {
    /// A path, or a name to find in `PATH`. When empty, it is the Chromium or Chrome that tau finds.
    pub program: String,
    /// More arguments for it, such as `--lang=de`.
    pub args: Vec<String>,
}
