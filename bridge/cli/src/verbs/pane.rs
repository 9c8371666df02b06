//! Verbs that open, arrange and close surfaces.

use clap::Args;
use tau_protocol::methods::{pane, surface};
use tau_protocol::process::environment;
use tau_protocol::{Direction, Placement, Size, SurfaceId};

use super::args::{FocusedSurface, NoArgs, OwnSurface, absolute_path, ratio};
use crate::failure::Outcome;
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Panes",
    verbs: &[
        verb!("list-surfaces", list_surfaces, "List the surfaces of all workspaces")
            .examples(&["ht list-surfaces --json"]),
        verb!("list-panes", list_panes, "List a workspace's panes with their places")
            .examples(&["ht list-panes --workspace ws:2"]),
        verb!("new-split", split, "Open a shell beside a pane and print its id")
            .examples(&["ht new-split down --ratio 0.3"]),
        verb!("spawn", spawn, "Start a program in a new surface and print its id").examples(&[
            "ht spawn --split down -- tail -f build.log",
            "ht spawn --float --focus --size 100x30 -- htop",
            "ht spawn --background --size 120x40 --keep -- cargo test",
        ]),
        verb!("focus-surface", focus, "Focus a surface").examples(&["ht focus-surface --surface surface:2"]),
        verb!("rename-surface", rename, "Give a surface a title").examples(&["ht rename-surface tests"]),
        verb!("zoom", zoom, "Let a pane fill its workspace, or put it back")
            .examples(&["ht zoom", "ht zoom --surface surface:2 --off"]),
        verb!("swap", swap, "Exchange the places of two panes").examples(&["ht swap --surface surface:1 surface:2"]),
        verb!("resize-split", resize_split, "Move a pane's border").examples(&["ht resize-split left 10"]),
        verb!("resize", resize, "Size a float or a background surface")
            .examples(&["ht resize --surface surface:2 --size 100x30"]),
        verb!("close-surface", close, "Close a surface").examples(&["ht close-surface --surface surface:2"]),
    ],
};

fn list_surfaces(session: &mut Session, _: NoArgs) -> Outcome {
    session.show(&surface::List {})
}

#[derive(Args)]
struct ListPanes {
    /// The workspace; by default the active one
    #[arg(long, value_name = "W")]
    workspace: Option<String>,
}

fn list_panes(session: &mut Session, args: ListPanes) -> Outcome {
    let workspace_id = session.workspace(args.workspace.as_deref())?;
    session.show(&pane::List { workspace_id })
}

#[derive(Args)]
struct Split {
    /// The new pane's side: right, down, left or up
    #[arg(default_value = "right")]
    direction: Direction,
    #[command(flatten)]
    target: OwnSurface,
    /// The shell's directory; by default that of the pane being split
    #[arg(long, value_name = "DIR", value_parser = absolute_path)]
    cwd: Option<String>,
    /// The shell to run instead of $SHELL
    #[arg(long, value_name = "PROGRAM")]
    shell: Option<String>,
    /// The new pane's share of the room, between 0 and 1
    #[arg(long, value_parser = ratio)]
    ratio: Option<f64>,
    /// Leave the focus where it is
    #[arg(long)]
    no_focus: bool,
}

fn split(session: &mut Session, Split { direction, target, cwd, shell, ratio, no_focus }: Split) -> Outcome {
    let params = surface::Split { surface_id: target.surface, direction, cwd, shell, ratio, focus: !no_focus };
    session.show_as(&params, |created| created.id.to_string())
}

#[derive(Args)]
struct Spawn {
    /// The new pane's side: right, down, left or up
    #[arg(long, value_name = "SIDE", default_value = "right")]
    split: Direction,
    /// Show it over the tiled panes
    #[arg(long, conflicts_with_all = ["split", "ratio", "background"])]
    float: bool,
    /// Show the surface nowhere
    #[arg(long, conflicts_with_all = ["split", "ratio", "focus"])]
    background: bool,
    #[command(flatten)]
    target: OwnSurface,
    /// The new pane's share of the room, between 0 and 1
    #[arg(long, value_parser = ratio)]
    ratio: Option<f64>,
    /// The size of a background surface, or inside a float's frame
    #[arg(long, value_name = "COLSxROWS")]
    size: Option<Size>,
    /// The program's directory
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = absolute_path)]
    cwd: String,
    /// Leave the surface readable after the program ends
    #[arg(long)]
    keep: bool,
    /// Give the new pane the focus
    #[arg(long)]
    focus: bool,
    /// The surface's title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The program and its arguments, which no shell interprets
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    argv: Vec<String>,
}

fn spawn(session: &mut Session, args: Spawn) -> Outcome {
    let params = surface::Spawn {
        argv: args.argv,
        cwd: Some(args.cwd),
        env: Some(environment()),
        placement: match (args.background, args.float) {
            (true, _) => Placement::Background,
            (_, true) => Placement::Float,
            _ => Placement::Split(args.split),
        },
        surface_id: args.target.surface,
        ratio: args.ratio,
        size: args.size,
        keep: args.keep,
        supervise: false,
        attended: false,
        focus: args.focus,
        title: args.title,
    };
    session.show_as(&params, |spawned| spawned.id.to_string())
}

#[derive(Args)]
struct Focus {
    /// The surface
    #[arg(long, value_name = "S")]
    surface: SurfaceId,
}

fn focus(session: &mut Session, args: Focus) -> Outcome {
    session.show(&surface::Focus { surface_id: args.surface })
}

#[derive(Args)]
struct Rename {
    #[command(flatten)]
    target: OwnSurface,
    /// The new title
    #[arg(allow_negative_numbers = true)]
    name: String,
}

fn rename(session: &mut Session, args: Rename) -> Outcome {
    session.show(&surface::Rename { surface_id: args.target.surface, name: args.name })
}

#[derive(Args)]
struct Zoom {
    #[command(flatten)]
    target: OwnSurface,
    /// Zoom, instead of toggling
    #[arg(long, conflicts_with = "off")]
    on: bool,
    /// Put the pane back, instead of toggling
    #[arg(long)]
    off: bool,
}

fn zoom(session: &mut Session, Zoom { target, on, off }: Zoom) -> Outcome {
    session.show(&surface::Zoom { surface_id: target.surface, zoomed: (on || off).then_some(on) })
}

#[derive(Args)]
struct Swap {
    #[command(flatten)]
    target: OwnSurface,
    /// The pane to change places with
    other: SurfaceId,
}

fn swap(session: &mut Session, args: Swap) -> Outcome {
    session.show(&surface::Swap { surface_id: args.target.surface, other: args.other })
}

#[derive(Args)]
struct ResizeSplit {
    #[command(flatten)]
    target: OwnSurface,
    /// The way that the border moves: right, down, left or up
    direction: Direction,
    /// How far it moves
    #[arg(default_value = "1")]
    cells: u16,
}

fn resize_split(session: &mut Session, ResizeSplit { target, direction, cells }: ResizeSplit) -> Outcome {
    session.show(&surface::ResizeSplit { surface_id: target.surface, direction, cells })
}

#[derive(Args)]
struct Resize {
    #[command(flatten)]
    target: OwnSurface,
    /// The new size
    #[arg(long, value_name = "COLSxROWS")]
    size: Size,
}

fn resize(session: &mut Session, Resize { target, size }: Resize) -> Outcome {
    session.show(&surface::Resize { surface_id: target.surface, cols: size.cols, rows: size.rows })
}

fn close(session: &mut Session, target: FocusedSurface) -> Outcome {
    session.show(&surface::Close { surface_id: target.surface })
}
