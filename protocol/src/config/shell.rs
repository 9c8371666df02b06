//! `[shell]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a new pane runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shell {
    /// A path, or a name to find in `PATH`. When empty, it is `$SHELL`, else `/bin/sh`.
    pub program: String,
}
