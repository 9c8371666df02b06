//! Actions that open, choose and close panes.

use tau_panes::Size;
use tau_panes::input::{Key, MouseEvent};
use tau_protocol::{Direction, RpcError};
use tau_themes::Theme;

use super::{Group, Target, action};
use crate::chrome::dialog::{Confirm, Drawn, PaneNumbers, Prompt};
use crate::server::Server;
use crate::server::client::{Outcome, Overlay};
use crate::server::dispatch::Result;

pub const GROUP: Group = Group {
    title: "Panes",
    actions: &[
        action("split-right", "% |", "Split right", |server, at| split(server, at, Direction::Right)),
        action("split-down", "\" -", "Split down", |server, at| split(server, at, Direction::Down)),
        action("split-left", "", "Split left", |server, at| split(server, at, Direction::Left)),
        action("split-up", "", "Split up", |server, at| split(server, at, Direction::Up)),
        action("focus-left", "Left", "Go left", |server, at| focus_towards(server, at, Direction::Left)),
        action("focus-right", "Right", "Go right", |server, at| focus_towards(server, at, Direction::Right)),
        action("focus-up", "Up", "Go up", |server, at| focus_towards(server, at, Direction::Up)),
        action("focus-down", "Down", "Go down", |server, at| focus_towards(server, at, Direction::Down)),
        action("next-pane", "o", "Next pane", |server, at| focus_along(server, at, 1)),
        action("previous-pane", "", "Previous pane", |server, at| focus_along(server, at, -1)),
        action("last-pane", ";", "Last pane", last_pane),
        action("pane-numbers", "q", "Go to a pane by number", pane_numbers),
        action("zoom", "z", "Zoom the pane", |server, at| server.zoom(at.surface, None)),
        action("rename-pane", "T", "Rename the pane", rename),
        action("close-pane", "x", "Close the pane", close),
    ],
};

fn split(server: &mut Server, at: Target, direction: Direction) -> Result<()> {
    let shell = server.shell_beside(at.surface);
    let id = server.split(at.surface, direction, None, shell)?;
    server.focus_surface(id)
}

fn focus_towards(server: &mut Server, at: Target, direction: Direction) -> Result<()> {
    let workspace = server.model.workspace(at.workspace)?;
    match workspace.tree.neighbour(at.surface, direction, workspace.rect(), &workspace.recent) {
        Some(neighbour) => server.focus_surface(neighbour),
        None if workspace.float(at.surface).is_some() => server.focus_surface(workspace.last_tile()),
        // Where the panes do not all fit, they can still be gone through.
        None if !workspace.tree.fits(workspace.rect()) => focus_along(server, at, 1),
        None => Ok(()),
    }
}

fn focus_along(server: &mut Server, at: Target, steps: isize) -> Result<()> {
    server.focus_surface(server.model.workspace(at.workspace)?.surface_along(at.surface, steps))
}

fn last_pane(server: &mut Server, at: Target) -> Result<()> {
    let last = server.model.workspace(at.workspace)?.recent.get(1).copied();
    server.focus_surface(last.ok_or_else(|| RpcError::not_found("there is no other pane"))?)
}

fn pane_numbers(server: &mut Server, at: Target) -> Result<()> {
    let client = at.client()?;
    server.model.workspace_mut(at.workspace)?.zoomed = false;
    let area = server.regions(client).map(|regions| regions.panes).unwrap_or_default();
    let numbers = PaneNumbers::new(&server.borders_view(server.model.workspace(at.workspace)?, area));
    server.open_overlay(client, numbers);
    Ok(())
}

impl Overlay for PaneNumbers {
    fn on_key(&mut self, server: &mut Server, key: &Key) -> Outcome<Result<()>> {
        PaneNumbers::on_key(self, key).map(|id| server.focus_surface(id))
    }

    fn on_mouse(&mut self, server: &mut Server, event: &MouseEvent, _: Size) -> Outcome<Result<()>> {
        PaneNumbers::on_mouse(self, event).map(|id| server.focus_surface(id))
    }

    fn render(&self, theme: &Theme, _: Size) -> Vec<Drawn> {
        PaneNumbers::render(self, theme)
    }
}

fn rename(server: &mut Server, at: Target) -> Result<()> {
    let name = server.model.surface(at.surface)?.name.clone().unwrap_or_default();
    let prompt = Prompt::new("Rename pane", &name).with_placeholder(server.title(at.surface));
    server.ask(at.client()?, prompt, move |server, name| server.rename_surface(at.surface, name));
    Ok(())
}

/// Asks first, as tmux does, unless the program has ended.
fn close(server: &mut Server, at: Target) -> Result<()> {
    server.inspect_pane(at.surface);
    let surface = server.model.surface(at.surface)?;
    if surface.exit.is_some() {
        return server.close_surface(at.surface);
    }
    let question = Confirm::new("Close pane", format!("Close this pane and end {}?", surface.program));
    server.ask(at.client()?, question, move |server, ()| server.close_surface(at.surface));
    Ok(())
}
