//! What the server pushes to subscribers.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::methods::agent::AgentState;
use crate::methods::notification::Notification;
use crate::methods::plan::Plan;
use crate::methods::question::{Question, Resolution};
use crate::methods::shell::Gesture;
use crate::methods::sidebar::{LogEntry, Progress};
use crate::methods::surface::Exit;
use crate::{NotificationId, SurfaceId, WorkspaceId};

macro_rules! events {
    ($($(#[$doc:meta])* $name:literal $variant:ident { $($field:ident: $type:ty),* })*) => {
        /// Something that happened, told apart by `type`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "type")]
        pub enum Event {
            $($(#[$doc])* #[serde(rename = $name)] $variant { $($field: $type),* },)*
        }

        /// The `type` of an event.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum EventKind {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Event {
            pub fn kind(&self) -> EventKind {
                match self {
                    $(Self::$variant { .. } => EventKind::$variant,)*
                }
            }
        }
    };
}

events! {
    /// A workspace was opened.
    "workspace.created" WorkspaceCreated { workspace_id: WorkspaceId, name: String }
    /// A workspace was closed.
    "workspace.closed" WorkspaceClosed { workspace_id: WorkspaceId }
    /// A workspace has a new name.
    "workspace.renamed" WorkspaceRenamed { workspace_id: WorkspaceId, name: String }
    /// Another workspace became the active one.
    "workspace.selected" WorkspaceSelected { workspace_id: WorkspaceId }
    /// A surface was opened.
    "surface.created" SurfaceCreated { surface_id: SurfaceId, workspace_id: WorkspaceId }
    /// A surface's program ended.
    "surface.exited" SurfaceExited { surface_id: SurfaceId, exit: Exit }
    /// A surface is gone.
    "surface.closed" SurfaceClosed { surface_id: SurfaceId, workspace_id: WorkspaceId }
    /// A surface took its workspace's focus.
    "surface.focused" SurfaceFocused { surface_id: SurfaceId, workspace_id: WorkspaceId }
    /// A surface floated, docked, went to another workspace, or went to or from the background.
    "surface.moved" SurfaceMoved { surface_id: SurfaceId, workspace_id: WorkspaceId }
    /// A surface has a new title.
    "surface.title" SurfaceTitle { surface_id: SurfaceId, title: String }
    /// A surface's program reported a new directory.
    "surface.directory" SurfaceDirectory { surface_id: SurfaceId, cwd: String }
    /// A surface has a new size.
    "surface.resized" SurfaceResized { surface_id: SurfaceId, cols: u16, rows: u16 }
    /// A surface came onto the screen of an attached terminal, or left the last of them.
    "surface.visibility" SurfaceVisibility { surface_id: SurfaceId, visible: bool }
    /// The user typed in a supervised surface, or pressed one of its keys.
    "surface.gesture" SurfaceGesture { surface_id: SurfaceId, gesture: Gesture }
    /// A surface's program rang the bell.
    "bell" Bell { surface_id: SurfaceId }
    /// A surface has another branch, or other listening ports.
    "surface.metadata" SurfaceMetadata { surface_id: SurfaceId, branch: Option<String>, ports: Vec<u16> }
    /// A pill was set, or with a null `value` removed.
    "sidebar.status" Status {
        workspace_id: Option<WorkspaceId>, surface_id: Option<SurfaceId>, key: String, value: Option<String>
    }
    /// A progress bar moved, or with a null `progress` was removed.
    "sidebar.progress" Progress {
        workspace_id: Option<WorkspaceId>, surface_id: Option<SurfaceId>, progress: Option<Progress>
    }
    /// A line was added to an activity log.
    "sidebar.log" Log { workspace_id: WorkspaceId, entry: LogEntry }
    /// A plan changed, or with a null `plan` was removed.
    "plan.changed" Plan { workspace_id: WorkspaceId, agent_id: Option<String>, plan: Option<Plan> }
    /// A widget was published or replaced.
    "widget.changed" WidgetChanged { widget_id: String, surface_id: Option<SurfaceId> }
    /// A widget was removed, by its publisher, the user or the end of its lifetime.
    "widget.removed" WidgetRemoved { widget_id: String, surface_id: Option<SurfaceId> }
    /// The user chose one of a widget's actions, or a row that has one. `surface_id` is the widget's.
    "widget.action" WidgetAction {
        widget_id: String, action: String, row_id: Option<String>, surface_id: Option<SurfaceId>
    }
    /// There is a new notification.
    "notification.created" NotificationCreated { notification: Notification }
    /// The user has seen a notification.
    "notification.read" NotificationRead { id: NotificationId }
    /// A notification was removed.
    "notification.removed" NotificationRemoved { id: NotificationId }
    /// A question waits for the user.
    "question.asked" QuestionAsked { question: Box<Question> }
    /// A question was answered, refused or withdrawn.
    "question.resolved" QuestionResolved { surface_id: Option<SurfaceId>, resolution: Resolution }
    /// A surface has a new agent, or its agent a new state.
    "agent.state" AgentState { surface_id: SurfaceId, agent: String, state: AgentState, message: Option<String> }
    /// A surface no longer has an agent.
    "agent.gone" AgentGone { surface_id: SurfaceId }
    /// A terminal attached.
    "client.attached" ClientAttached { pid: u32 }
    /// A terminal detached.
    "client.detached" ClientDetached { pid: u32 }
    /// Events were missed here. Every subscriber gets this, whatever its filter.
    "dropped" Dropped { reason: String }
}

impl Event {
    /// The surface that the event is about.
    pub fn surface_id(&self) -> Option<SurfaceId> {
        match *self {
            Self::SurfaceCreated { surface_id, .. }
            | Self::SurfaceExited { surface_id, .. }
            | Self::SurfaceClosed { surface_id, .. }
            | Self::SurfaceFocused { surface_id, .. }
            | Self::SurfaceMoved { surface_id, .. }
            | Self::SurfaceGesture { surface_id, .. }
            | Self::SurfaceMetadata { surface_id, .. }
            | Self::SurfaceTitle { surface_id, .. }
            | Self::SurfaceDirectory { surface_id, .. }
            | Self::SurfaceResized { surface_id, .. }
            | Self::SurfaceVisibility { surface_id, .. }
            | Self::AgentState { surface_id, .. }
            | Self::AgentGone { surface_id }
            | Self::Bell { surface_id } => Some(surface_id),
            Self::Status { surface_id, .. }
            | Self::Progress { surface_id, .. }
            | Self::Log { entry: LogEntry { surface_id, .. }, .. }
            | Self::Plan { plan: Some(Plan { surface_id, .. }), .. }
            | Self::WidgetChanged { surface_id, .. }
            | Self::WidgetRemoved { surface_id, .. }
            | Self::WidgetAction { surface_id, .. }
            | Self::NotificationCreated { notification: Notification { surface_id, .. } } => surface_id,
            Self::Plan { plan: None, .. } | Self::NotificationRead { .. } | Self::NotificationRemoved { .. } => None,
            Self::QuestionAsked { ref question } => question.asked.surface_id,
            Self::QuestionResolved { surface_id, .. } => surface_id,
            Self::WorkspaceCreated { .. }
            | Self::WorkspaceClosed { .. }
            | Self::WorkspaceRenamed { .. }
            | Self::WorkspaceSelected { .. }
            | Self::ClientAttached { .. }
            | Self::ClientDetached { .. }
            | Self::Dropped { .. } => None,
        }
    }
}

impl FromStr for EventKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::deserialize(StrDeserializer::new(text))
    }
}
