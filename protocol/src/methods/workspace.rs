//! Methods that list, open, choose and close workspaces.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, LayoutNode, SurfaceId, WorkspaceId};

/// Lists the workspaces in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {}
method!(List, "workspace.list", reads -> Vec<WorkspaceSummary>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkspaceSummary {
    pub id: WorkspaceId,
    pub name: String,
    /// `#rrggbb`.
    pub color: String,
    pub active: bool,
    pub surface_count: usize,
}

/// Describes the active workspace.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Current {}
method!(Current, "workspace.current", reads -> Option<WorkspaceDetail>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceDetail {
    pub id: WorkspaceId,
    pub name: String,
    pub color: String,
    pub surface_ids: Vec<SurfaceId>,
    pub focused_surface_id: Option<SurfaceId>,
    /// Null if the workspace has only background surfaces.
    pub layout: Option<LayoutNode>,
}

/// Opens a workspace with one shell.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Create {
    /// The shell's directory, as an absolute path.
    pub cwd: Option<String>,
    pub name: Option<String>,
    /// Make it the active workspace.
    pub focus: bool,
}
method!(Create, "workspace.create", changes -> NewWorkspace);

impl Default for Create {
    fn default() -> Self {
        Self { cwd: None, name: None, focus: true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewWorkspace {
    pub id: WorkspaceId,
    pub surface_id: SurfaceId,
}

/// Makes a workspace the active one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Select {
    #[serde(alias = "workspace")]
    pub workspace_id: WorkspaceId,
}
method!(Select, "workspace.select", changes -> Done);

/// Closes a workspace and ends its programs.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Close {
    /// By default the workspace of `surface_id`, else the caller's.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Close, "workspace.close", changes -> Done);

/// Names a workspace.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Rename {
    /// By default the workspace of `surface_id`, else the caller's.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Also accepted as `title`.
    #[serde(alias = "title")]
    pub name: String,
}
method!(Rename, "workspace.rename", changes -> Done);

/// Selects the next workspace, wrapping round.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Next {}
method!(Next, "workspace.next", changes -> Done);

/// Selects the previous workspace, wrapping round.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Previous {}
method!(Previous, "workspace.previous", changes -> Done);
