//! Methods that turn a workspace into a layout file, and back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::workspace::NewWorkspace;
use crate::WorkspaceId;

/// Opens a layout file as a new workspace. A project's file is refused until the project is trusted.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Open {
    /// A path, or the name of one of the user's layouts. By default the nearest `.tau/layout.toml`.
    pub layout: Option<String>,
    /// Where to look from, as an absolute path. By default the directory of the caller's pane.
    pub cwd: Option<String>,
    /// Stay in the current workspace.
    pub no_focus: bool,
}
method!(Open, "layout.open", changes -> NewWorkspace);

/// Describes a workspace as the text of a layout file.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Export {
    /// By default the caller's.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    /// Directories inside this one are written relative to it.
    pub base: Option<String>,
}
method!(Export, "layout.export", reads -> String);
