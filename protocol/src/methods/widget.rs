//! Methods for widgets: blocks of rows and actions that any client can put in the sidebar.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plan::{Removed, StepState};
use crate::{Done, SurfaceId, WorkspaceId};

/// Publishes a widget, or replaces the one that has its id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Widget {
    /// Chosen by the publisher, and unique on the server, such as `chart:nightly`.
    pub id: String,
    /// Where it shows; by default in its pane's workspace, else in the active one.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    /// The pane that it belongs to; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Show it under its pane's row, and not after the panes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub under_pane: bool,
    #[serde(default)]
    pub lifetime: Lifetime,
    /// By default the id.
    #[serde(default)]
    pub title: String,
    /// Of the whole. `blocked` and `err` mark the workspace.
    pub state: Option<RowState>,
    /// At the right of the title.
    pub note: Option<String>,
    /// From 0 to 1.
    pub progress: Option<f64>,
    #[serde(default)]
    pub rows: Vec<WidgetRow>,
    #[serde(default)]
    pub actions: Vec<WidgetAction>,
}
method!(Widget, "widget.set", changes -> Done);

/// When a widget goes by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lifetime {
    /// With its pane; if it has none, with its workspace.
    #[default]
    #[serde(alias = "pane")]
    Surface,
    /// With the connection that last set it.
    Connection,
    /// Never. If its workspace closes, it moves to the active one.
    Manual,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WidgetRow {
    /// Comes back in `widget.action`.
    pub id: Option<String>,
    pub title: String,
    pub state: Option<RowState>,
    /// How far it is nested under the rows before it.
    pub depth: u8,
    /// At the right.
    pub note: Option<String>,
    /// Milliseconds since 1970. The time since shows at the right, and counts up while the row is `active` or `blocked`.
    pub started_at: Option<u64>,
    /// Stops the count.
    pub ended_at: Option<u64>,
    /// Choosing the row goes to this surface.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Choosing the row raises `widget.action` with this name.
    pub action: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WidgetAction {
    /// Choosing it raises `widget.action` with this name.
    pub id: String,
    /// By default the id.
    #[serde(default)]
    pub label: String,
    /// Choosing it also goes to this surface.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RowState {
    #[serde(alias = "pending")]
    Waiting,
    #[serde(alias = "running")]
    Active,
    /// It needs the user.
    Blocked,
    Done,
    #[serde(alias = "failed", alias = "error")]
    Err,
    #[serde(alias = "cancelled")]
    Skipped,
}

impl RowState {
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Waiting => "○",
            Self::Active => "●",
            Self::Blocked => "◆",
            Self::Done => "✓",
            Self::Err => "✗",
            Self::Skipped => "–",
        }
    }
}

impl From<StepState> for RowState {
    fn from(state: StepState) -> Self {
        match state {
            StepState::Done => Self::Done,
            StepState::Active => Self::Active,
            StepState::Waiting => Self::Waiting,
            StepState::Err => Self::Err,
        }
    }
}

/// Removes a widget.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Remove {
    pub id: String,
}
method!(Remove, "widget.remove", changes -> Removed);

/// Lists the widgets of all workspaces, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {}
method!(List, "widget.list", reads -> Vec<Widget>);
