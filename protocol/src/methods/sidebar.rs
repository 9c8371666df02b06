//! Methods that put pills, progress and log lines in the sidebar, and read all of it back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::notification::Notification;
use super::plan::Plan;
use super::widget::Widget;
use crate::params::{number, text};
use crate::{Done, SurfaceId, WorkspaceId};

/// Shows a pill, or changes it. It belongs to the pane that set it, and goes when that does.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SetStatus {
    /// Where it shows; by default in its pane's workspace, else in the active one.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    /// The pane that it belongs to; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// `[_]label[_renderer][_ok|_warn|_err|_info]`, such as `cpu_pct_warn`.
    pub key: String,
    #[serde(deserialize_with = "text")]
    pub value: String,
    /// A name such as `bolt`, or one character.
    pub icon: Option<String>,
    /// `#rrggbb`, or a name such as `green`.
    pub color: Option<String>,
}
method!(SetStatus, "sidebar.set_status", changes -> Done);

/// Removes the pane's pill. From outside any pane, removes every pill of the workspace that has this key.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ClearStatus {
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub key: String,
}
method!(ClearStatus, "sidebar.clear_status", changes -> Done);

/// Sets the workspace's progress bar. It goes when the pane that last set it does.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SetProgress {
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// From 0 to 1.
    #[serde(deserialize_with = "number")]
    pub value: f64,
    pub label: Option<String>,
}
method!(SetProgress, "sidebar.set_progress", changes -> Done);

/// Removes the workspace's progress bar.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ClearProgress {
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(ClearProgress, "sidebar.clear_progress", changes -> Done);

/// Adds a line to the workspace's activity log.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Log {
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    #[serde(deserialize_with = "text")]
    pub message: String,
    /// `info` by default. `success`, `warn`, `warning`, `err` and `error` have colours.
    pub level: Option<String>,
    /// Who says it, such as `pi`.
    pub source: Option<String>,
}
method!(Log, "sidebar.log", changes -> Done);

/// Gives all that the sidebar shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Get {
    /// Only this workspace.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
}
method!(Get, "sidebar.get", reads -> SidebarContents);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SidebarContents {
    pub workspaces: Vec<WorkspaceCard>,
    /// Oldest first.
    pub notifications: Vec<Notification>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkspaceCard {
    pub id: WorkspaceId,
    pub name: String,
    pub active: bool,
    /// The focused pane's directory.
    pub cwd: String,
    /// The branch that is checked out there.
    pub branch: Option<String>,
    /// The TCP ports that its panes listen on.
    pub ports: Vec<u16>,
    /// How many of its notifications are unread.
    pub unread: usize,
    pub surfaces: Vec<SurfaceRow>,
    /// Oldest first, as are the lists below.
    pub pills: Vec<Pill>,
    /// The workspace's own bar, else that of one of its panes.
    pub progress: Option<Progress>,
    pub plans: Vec<Plan>,
    pub widgets: Vec<Widget>,
    pub log: Vec<LogEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SurfaceRow {
    pub id: SurfaceId,
    pub title: String,
    pub focused: bool,
    pub background: bool,
    /// Null if it has no agent.
    pub agent_state: Option<super::agent::AgentState>,
    /// How many of its notifications are unread.
    pub unread: usize,
    /// What its program reported with OSC 9;4.
    pub progress: Option<Progress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pill {
    pub key: String,
    pub value: String,
    pub icon: Option<String>,
    pub color: Option<String>,
    /// Null for one that was set from outside any pane.
    pub surface_id: Option<SurfaceId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    /// From 0 to 1; null while the program cannot tell.
    pub value: Option<f64>,
    pub label: Option<String>,
    pub state: ProgressState,
    pub surface_id: Option<SurfaceId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ProgressState {
    #[default]
    Normal,
    Paused,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LogEntry {
    pub message: String,
    pub level: String,
    pub source: Option<String>,
    pub surface_id: Option<SurfaceId>,
    /// Milliseconds since 1970.
    pub time: u64,
}
