//! `[mouse]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What tau does with the mouse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Mouse {
    /// Without it, your terminal keeps the mouse, except while the focused program asks for it.
    pub enabled: bool,
    /// The rows that one notch of the wheel scrolls, from 1 to 100.
    #[schemars(range(min = 1, max = 100))]
    pub scroll_rows: u8,
}

impl Default for Mouse {
    fn default() -> Self {
        Self { enabled: true, scroll_rows: 3 }
    }
}
