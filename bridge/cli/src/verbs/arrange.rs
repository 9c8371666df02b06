//! Verbs that give a running surface another place, and that mark it.

use clap::Args;
use tau_protocol::methods::arrange;
use tau_protocol::{Direction, Placement, Preset, Size, SurfaceId};

use super::args::{OwnSurface, ratio};
use crate::failure::Outcome;
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Floating and moving",
    verbs: &[
        verb!("attach-surface", attach, "Put a surface on screen as a split or a float").examples(&[
            "ht attach-surface --surface surface:4 --float --focus",
            "ht attach-surface --surface surface:4 --split down --beside surface:1",
        ]),
        verb!("background-surface", background, "Send a pane to the background")
            .examples(&["ht background-surface --surface surface:2"]),
        verb!("move-surface", move_surface, "Move a surface to another workspace and print that one's id")
            .examples(&["ht move-surface --workspace ws:2"]),
        verb!("set-float", set_float, "Move, hide or show a floating pane").examples(&["ht set-float --x 0 --y 0"]),
        verb!("lay-out", lay_out, "Arrange the tiled panes in a ready-made layout").examples(&["ht lay-out tiled"]),
        verb!("synchronize", synchronize, "Let the user type into several panes at once")
            .examples(&["ht synchronize --on surface:1 surface:2", "ht synchronize --off"]),
        verb!("note-surface", note, "Show a short hint on a pane's border").examples(&["ht note-surface 'q quits'"]),
    ],
};

#[derive(Args)]
struct Attach {
    #[command(flatten)]
    target: OwnSurface,
    /// The side that it takes: right, down, left or up
    #[arg(long, value_name = "SIDE", default_value = "right")]
    split: Direction,
    /// Show it over the tiled panes
    #[arg(long, conflicts_with_all = ["split", "ratio"])]
    float: bool,
    /// The pane to split, or whose workspace gets the float
    #[arg(long, value_name = "S")]
    beside: Option<SurfaceId>,
    /// A split's share of the room, between 0 and 1
    #[arg(long, value_parser = ratio)]
    ratio: Option<f64>,
    /// The size inside a float's frame
    #[arg(long, value_name = "COLSxROWS")]
    size: Option<Size>,
    /// Give it the focus
    #[arg(long)]
    focus: bool,
}

fn attach(session: &mut Session, Attach { target, split, float, beside, ratio, size, focus }: Attach) -> Outcome {
    let placement = if float { Placement::Float } else { Placement::Split(split) };
    session.show(&arrange::Attach { surface_id: target.surface, placement, beside, ratio, size, focus })
}

fn background(session: &mut Session, target: OwnSurface) -> Outcome {
    session.show(&arrange::Background { surface_id: target.surface })
}

#[derive(Args)]
struct Move {
    #[command(flatten)]
    target: OwnSurface,
    /// Where it goes; by default a new workspace
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
    /// Go there with it
    #[arg(long)]
    focus: bool,
}

fn move_surface(session: &mut Session, Move { target, workspace, focus }: Move) -> Outcome {
    let workspace_id = session.workspace(workspace.as_deref())?;
    let params = arrange::Move { surface_id: target.surface, workspace_id, focus };
    session.show_as(&params, |moved| moved.workspace_id.to_string())
}

#[derive(Args)]
struct SetFloat {
    #[command(flatten)]
    target: OwnSurface,
    /// The column of the frame's left edge, from 0
    #[arg(long, value_name = "COL")]
    x: Option<u16>,
    /// The row of the frame's top edge, from 0
    #[arg(long, value_name = "ROW")]
    y: Option<u16>,
    /// Hide it
    #[arg(long, conflicts_with = "show")]
    hide: bool,
    /// Show it again
    #[arg(long)]
    show: bool,
}

fn set_float(session: &mut Session, SetFloat { target, x, y, hide, show }: SetFloat) -> Outcome {
    session.show(&arrange::SetFloat { surface_id: target.surface, x, y, hidden: (hide || show).then_some(hide) })
}

#[derive(Args)]
struct LayOut {
    /// even-horizontal, even-vertical, main-horizontal, main-vertical or tiled
    preset: Preset,
    /// The workspace; by default the one that ht runs in, else the active one
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
}

fn lay_out(session: &mut Session, LayOut { preset, workspace }: LayOut) -> Outcome {
    let workspace_id = session.workspace(workspace.as_deref())?;
    session.show(&arrange::LayOut { workspace_id, preset })
}

#[derive(Args)]
struct Synchronize {
    /// The panes to add or take out; by default all of the workspace's
    #[arg(value_name = "SURFACE")]
    surfaces: Vec<SurfaceId>,
    /// The workspace; by default that of the panes, else the one that ht runs in, else the active one
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
    /// Add them, instead of toggling
    #[arg(long, conflicts_with = "off")]
    on: bool,
    /// Take them out, instead of toggling
    #[arg(long)]
    off: bool,
}

fn synchronize(session: &mut Session, Synchronize { surfaces, workspace, on, off }: Synchronize) -> Outcome {
    let workspace_id = session.workspace(workspace.as_deref())?;
    session.show(&arrange::Synchronize { workspace_id, surface_ids: surfaces, on: (on || off).then_some(on) })
}

#[derive(Args)]
struct Note {
    #[command(flatten)]
    target: OwnSurface,
    /// The hint; leave it out to take the hint away
    #[arg(allow_negative_numbers = true)]
    text: Option<String>,
}

fn note(session: &mut Session, Note { target, text }: Note) -> Outcome {
    session.show(&arrange::Note { surface_id: target.surface, text: text.unwrap_or_default() })
}
