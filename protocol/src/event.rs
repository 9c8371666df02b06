//! What the server pushes to subscribers.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::methods::surface::Exit;
use crate::{SurfaceId, WorkspaceId};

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
    /// A surface's program rang the bell.
    "bell" Bell { surface_id: SurfaceId }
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
            | Self::SurfaceTitle { surface_id, .. }
            | Self::SurfaceDirectory { surface_id, .. }
            | Self::SurfaceResized { surface_id, .. }
            | Self::Bell { surface_id } => Some(surface_id),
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
