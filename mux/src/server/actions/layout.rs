//! Actions that rearrange a workspace's panes.

use tau_protocol::Direction::{self, Down, Left, Right, Up};

use super::{Group, Target, action};
use crate::layout::Preset;
use crate::server::Server;
use crate::server::dispatch::Result;

pub const GROUP: Group = Group {
    title: "Layout",
    actions: &[
        action("resize-left", "C-Left", "Move the border left", |server, at| resize(server, at, Left, 1)).repeating(),
        action("resize-right", "C-Right", "Move the border right", |server, at| resize(server, at, Right, 1))
            .repeating(),
        action("resize-up", "C-Up", "Move the border up", |server, at| resize(server, at, Up, 1)).repeating(),
        action("resize-down", "C-Down", "Move the border down", |server, at| resize(server, at, Down, 1)).repeating(),
        action("resize-left-5", "M-Left", "Move the border 5 left", |server, at| resize(server, at, Left, 5))
            .repeating(),
        action("resize-right-5", "M-Right", "Move the border 5 right", |server, at| resize(server, at, Right, 5))
            .repeating(),
        action("resize-up-5", "M-Up", "Move the border 5 up", |server, at| resize(server, at, Up, 5)).repeating(),
        action("resize-down-5", "M-Down", "Move the border 5 down", |server, at| resize(server, at, Down, 5))
            .repeating(),
        action("swap-previous", "{", "Swap with the previous", |server, at| swap(server, at, -1)),
        action("swap-next", "}", "Swap with the next", |server, at| swap(server, at, 1)),
        action("rotate", "C-o", "Rotate the panes", |server, at| rotate(server, at, false)),
        action("rotate-back", "M-o", "Rotate the panes back", |server, at| rotate(server, at, true)),
        action("next-layout", "Space", "Next layout", next_layout),
        action("layout-even-horizontal", "M-1", "Lay out in columns", |server, at| {
            lay_out(server, at, Preset::EvenHorizontal)
        }),
        action("layout-even-vertical", "M-2", "Lay out in rows", |server, at| {
            lay_out(server, at, Preset::EvenVertical)
        }),
        action("layout-main-horizontal", "M-3", "Main pane on top", |server, at| {
            lay_out(server, at, Preset::MainHorizontal)
        }),
        action("layout-main-vertical", "M-4", "Main pane on the left", |server, at| {
            lay_out(server, at, Preset::MainVertical)
        }),
        action("layout-tiled", "M-5", "Lay out in a grid", |server, at| lay_out(server, at, Preset::Tiled)),
        action("break-pane", "!", "Move to a new workspace", break_pane),
    ],
};

fn resize(server: &mut Server, at: Target, direction: Direction, cells: u16) -> Result<()> {
    server.model.tiling(at.surface)?.move_border(at.surface, direction, cells);
    Ok(())
}

fn swap(server: &mut Server, at: Target, steps: isize) -> Result<()> {
    let workspace = server.model.tiling(at.surface)?;
    workspace.swap(at.surface, workspace.surface_along(at.surface, steps));
    workspace.zoomed = false;
    Ok(())
}

/// The focus stays in its place, as in tmux.
fn rotate(server: &mut Server, at: Target, forwards: bool) -> Result<()> {
    let workspace = server.model.workspace_mut(at.workspace)?;
    let place = workspace.tree.leaves().iter().position(|&id| id == workspace.focus());
    workspace.tree.rotate(forwards);
    let successor = place.map_or(workspace.focus(), |place| workspace.tree.leaves()[place]);
    server.focus_surface(successor)
}

fn next_layout(server: &mut Server, at: Target) -> Result<()> {
    let preset = server.model.workspace(at.workspace)?.preset.map_or(Preset::EvenHorizontal, Preset::next);
    lay_out(server, at, preset)
}

fn lay_out(server: &mut Server, at: Target, preset: Preset) -> Result<()> {
    server.lay_out(at.workspace, preset)
}

fn break_pane(server: &mut Server, at: Target) -> Result<()> {
    let id = server.move_to_new_workspace(at.surface)?;
    server.select_workspace(id, at.client)
}
