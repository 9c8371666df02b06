//! `[sidebar]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The column that lists the workspaces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sidebar {
    /// When it is shown, until `toggle-sidebar` says otherwise. With `auto`, where it leaves the panes 84 columns.
    pub show: SidebarShown,
    /// Its width in columns, from 12 to 120.
    #[schemars(range(min = 12, max = 120))]
    pub width: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SidebarShown {
    Auto,
    Always,
    Never,
}

impl Default for Sidebar {
    fn default() -> Self {
        Self { show: SidebarShown::Auto, width: 26 }
    }
}
