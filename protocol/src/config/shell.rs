//! `[shell]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a new pane runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shell {
    /// A path, or a name to find in `PATH`. When empty, it is `$SHELL`, else `/bin/sh`.
    pub program: String,
    /// Make bash, zsh and fish mark their prompts (OSC 133). No file of yours is changed.
    pub marks: bool,
}

impl Default for Shell {
    fn default() -> Self {
        Self { program: String::new(), marks: true }
    }
}
