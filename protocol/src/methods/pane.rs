//! Methods about the panes of a workspace.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Rect, SurfaceId, WorkspaceId};

/// Lists a workspace's panes with their places.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct List {
    /// By default the active workspace.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
}
method!(List, "pane.list", reads -> Vec<Pane>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pane {
    pub surface_id: SurfaceId,
    pub focused: bool,
    #[serde(default)]
    pub floating: bool,
    /// It is a float that does not show.
    #[serde(default)]
    pub hidden: bool,
    #[serde(flatten)]
    pub rect: Rect,
}
