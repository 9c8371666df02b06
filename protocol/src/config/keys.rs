//! `[keys]`

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The prefix and the key bindings. Keys are written as in tmux: `C-a`, `M-Left`, `S-F5`, `Space`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    /// The key that comes before a binding. Press it twice to send it to the pane.
    pub prefix: String,
    /// Adds Alt keys that need no prefix. Programs in panes no longer get those keys.
    pub alt: bool,
    /// How many milliseconds after the prefix the keys are shown. With 0 they never are.
    pub help_after_ms: u16,
    /// Keys after the prefix, as `KEY = "ACTION"`. They add to the defaults, and `"none"` removes one.
    pub prefixed: BTreeMap<String, String>,
    /// Keys that work without the prefix, written in the same way.
    pub direct: BTreeMap<String, String>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { prefix: "C-b".into(), alt: false, help_after_ms: 700, prefixed: [].into(), direct: [].into() }
    }
}
