//! Actions that float panes, move them elsewhere and type into several at once.

use tau_protocol::Direction::{self, Down, Left, Right, Up};
use tau_protocol::RpcError;

use super::{Group, Target, action};
use crate::chrome::dialog::{Item, Picker};
use crate::server::Server;
use crate::server::dispatch::Result;

pub const GROUP: Group = Group {
    title: "Floating and moving",
    actions: &[
        action("new-float", "*", "New floating pane", new_float),
        action("toggle-floats", "t", "Show or hide the floats", toggle_floats),
        action("float-or-dock", "@", "Float the pane, or dock it", float_or_dock),
        action("move-float-left", "S-Left", "Move the float left", |server, at| slide(server, at, Left, 4)).repeating(),
        action("move-float-right", "S-Right", "Move the float right", |server, at| slide(server, at, Right, 4))
            .repeating(),
        action("move-float-up", "S-Up", "Move the float up", |server, at| slide(server, at, Up, 2)).repeating(),
        action("move-float-down", "S-Down", "Move the float down", |server, at| slide(server, at, Down, 2)).repeating(),
        action("move-pane", "m", "Move to another workspace", move_pane),
        action("background-pane", "_", "Send to the background", |server, at| server.send_to_background(at.surface)),
        action("attach-pane", "+", "Bring from the background", attach_pane),
        action("synchronize", "S", "Type into all panes", |server, at| {
            server.synchronize(at.workspace, &[], None).map(drop)
        }),
        action("synchronize-pane", "M-s", "Type into this one too", |server, at| {
            server.synchronize(at.workspace, &[at.surface], None).map(drop)
        }),
    ],
};

fn new_float(server: &mut Server, at: Target) -> Result<()> {
    let shell = server.shell_beside(at.surface);
    let id = server.start_floating(shell, at.workspace, None)?;
    server.focus_surface(id)
}

/// With no float yet it opens one, so that one key always gives a scratch shell.
fn toggle_floats(server: &mut Server, at: Target) -> Result<()> {
    let workspace = server.model.workspace(at.workspace)?;
    let (floats, hide) = (workspace.floats.clone(), !workspace.arrange(workspace.rect()).floats.is_empty());
    let Some(top) = floats.last() else { return new_float(server, at) };
    floats.iter().try_for_each(|float| server.hide_float(float.surface, hide))?;
    if hide { Ok(()) } else { server.focus_surface(top.surface) }
}

fn float_or_dock(server: &mut Server, at: Target) -> Result<()> {
    match server.model.float(at.surface) {
        Some(_) => server.dock(at.surface, at.workspace),
        None => server.place_floating(at.surface, at.workspace, None),
    }
}

fn slide(server: &mut Server, at: Target, direction: Direction, cells: u16) -> Result<()> {
    server.change_float(at.surface, |float, area| float.slide(direction, cells, area))
}

fn move_pane(server: &mut Server, at: Target) -> Result<()> {
    let others = server.model.workspaces.iter().zip(1..).filter(|(workspace, _)| workspace.id != at.workspace);
    let items = others.map(|(workspace, number)| {
        Item::new(format!("{number} {}", server.workspace_name(workspace)), Some(workspace.id))
    });
    let picker = Picker::new("Move pane to", items.chain([Item::new("New workspace", None)]).collect());
    server.ask(at.client()?, picker, move |server, home| {
        match home {
            Some(home) => server.move_to_workspace(at.surface, home)?,
            None => drop(server.move_to_new_workspace(at.surface)?),
        }
        server.go_to_surface(at.surface, at.client)
    });
    Ok(())
}

fn attach_pane(server: &mut Server, at: Target) -> Result<()> {
    server.inspect_busy_panes();
    let waiting = server.model.surfaces.iter().filter(|(_, surface)| surface.background);
    let items: Vec<_> = waiting
        .map(|(&id, surface)| Item::new(server.title(id), id).with_detail(&surface.cwd).with_key(id.to_string()))
        .collect();
    if items.is_empty() {
        return Err(RpcError::not_found("nothing is in the background"));
    }
    server.ask(at.client()?, Picker::new("Bring from the background", items), move |server, id| {
        server.place_floating(id, at.workspace, None)?;
        server.focus_surface(id)
    });
    Ok(())
}
