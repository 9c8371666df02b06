//! Methods that give a running surface another place, and that mark it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Done, Placement, Preset, Size, SurfaceId, WorkspaceId};

/// Puts a surface on screen as a float or a split, from the background or from another place.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Attach {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// `float`, or the side of `beside` that it takes.
    pub placement: Placement,
    /// The pane to split, or whose workspace gets the float; by default the last-used tile of its own workspace.
    pub beside: Option<SurfaceId>,
    /// A split's share of the room, between 0 and 1; by default half.
    pub ratio: Option<f64>,
    /// The size inside a float's frame.
    pub size: Option<Size>,
    /// Give it its workspace's focus.
    pub focus: bool,
}
method!(Attach, "surface.attach", changes -> Done);

/// Sends a pane to the background, where its program goes on running.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Background {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Background, "surface.background", changes -> Done);

/// Moves a surface to another workspace. A float stays a float, and a background surface stays there.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Move {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// By default a new one, which the surface fills.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    /// Focus it there, and select that workspace.
    pub focus: bool,
}
method!(Move, "surface.move", changes -> Moved);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Moved {
    pub workspace_id: WorkspaceId,
}

/// Moves, hides or shows a floating pane. It stays inside its workspace.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SetFloat {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The column of the frame's left edge, from 0.
    pub x: Option<u16>,
    /// The row of the frame's top edge, from 0.
    pub y: Option<u16>,
    pub hidden: Option<bool>,
}
method!(SetFloat, "surface.set_float", changes -> Done);

/// Shows a short hint on a pane's border.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Empty takes the hint away.
    pub text: String,
}
method!(Note, "surface.note", changes -> Done);

/// Arranges a workspace's tiled panes in a ready-made layout.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LayOut {
    /// By default the caller's.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    pub preset: Preset,
}
method!(LayOut, "workspace.lay_out", changes -> Done);

/// Chooses the panes of a workspace that all get what the user types into one of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Synchronize {
    /// By default that of the first of `surface_ids`, else the caller's.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    /// The panes to add or take out; by default all.
    pub surface_ids: Vec<SurfaceId>,
    /// By default on, unless one of them is on already.
    pub on: Option<bool>,
}
method!(Synchronize, "workspace.synchronize", changes -> Vec<SurfaceId>);
