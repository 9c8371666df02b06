//! Actions on workspaces, under tmux's keys for windows.

use tau_protocol::RpcError;

use super::palette::{self, Scope};
use super::{Group, Target, action};
use crate::chrome::dialog::{Confirm, Prompt};
use crate::server::Server;
use crate::server::dispatch::Result;

pub const GROUP: Group = Group {
    title: "Workspaces",
    actions: &[
        action("new-workspace", "c", "New workspace", create),
        action("next-workspace", "n )", "Next workspace", |server, at| select_along(server, at, 1)),
        action("previous-workspace", "p (", "Previous workspace", |server, at| select_along(server, at, -1)),
        action("last-workspace", "l L", "Last workspace", last),
        action("choose-workspace", "w s '", "Choose a workspace or pane", |server, at| {
            palette::open(server, at, Scope::Places)
        }),
        action("rename-workspace", ", $", "Rename the workspace", rename),
        action("move-workspace", ".", "Renumber the workspace", renumber),
        action("close-workspace", "&", "Close the workspace", close),
        action("workspace-1", "1", "Workspace 1", select::<1>),
        action("workspace-2", "2", "Workspace 2", select::<2>),
        action("workspace-3", "3", "Workspace 3", select::<3>),
        action("workspace-4", "4", "Workspace 4", select::<4>),
        action("workspace-5", "5", "Workspace 5", select::<5>),
        action("workspace-6", "6", "Workspace 6", select::<6>),
        action("workspace-7", "7", "Workspace 7", select::<7>),
        action("workspace-8", "8", "Workspace 8", select::<8>),
        action("workspace-9", "9", "Workspace 9", select::<9>),
        action("workspace-10", "0", "Workspace 10", tenth),
    ],
};

fn create(server: &mut Server, at: Target) -> Result<()> {
    let shell = server.shell_beside(at.surface);
    let (id, _) = server.open_workspace(shell, None)?;
    server.select_workspace(id, at.client)
}

fn select_along(server: &mut Server, at: Target, steps: isize) -> Result<()> {
    server.select_workspace(server.model.workspace_along(at.workspace, steps)?, at.client)
}

fn select<const NUMBER: usize>(server: &mut Server, at: Target) -> Result<()> {
    let id = server.model.workspaces.get(NUMBER - 1).map(|workspace| workspace.id);
    server
        .select_workspace(id.ok_or_else(|| RpcError::not_found(format!("there is no workspace {NUMBER}")))?, at.client)
}

/// In tmux 0 is the first window, so it is here too until there is a tenth.
fn tenth(server: &mut Server, at: Target) -> Result<()> {
    select::<10>(server, at).or_else(|_| select::<1>(server, at))
}

fn last(server: &mut Server, at: Target) -> Result<()> {
    let previous = server.view(at.client()?).and_then(|view| view.previous);
    server.select_workspace(previous.ok_or_else(|| RpcError::not_found("there is no last workspace"))?, at.client)
}

fn rename(server: &mut Server, at: Target) -> Result<()> {
    let workspace = server.model.workspace(at.workspace)?;
    let prompt = Prompt::new("Rename workspace", workspace.name.as_deref().unwrap_or_default());
    let prompt = prompt.with_placeholder(server.workspace_name(workspace));
    server.ask(at.client()?, prompt, move |server, name| server.rename_workspace(at.workspace, name));
    Ok(())
}

fn renumber(server: &mut Server, at: Target) -> Result<()> {
    let prompt = Prompt::new("Move workspace", "").with_placeholder("its new number");
    server.ask(at.client()?, prompt, move |server, typed| {
        let (from, count) = (server.model.position(at.workspace)?, server.model.workspaces.len());
        let number = typed.trim().parse().ok().filter(|number| (1..=count).contains(number));
        let number: usize =
            number.ok_or_else(|| RpcError::invalid_params(format!("{typed:?} is not a number from 1 to {count}")))?;
        let workspace = server.model.workspaces.remove(from);
        server.model.workspaces.insert(number - 1, workspace);
        Ok(())
    });
    Ok(())
}

fn close(server: &mut Server, at: Target) -> Result<()> {
    let name = server.workspace_name(server.model.workspace(at.workspace)?);
    let question = Confirm::new("Close workspace", format!("Close {name} and end its programs?"));
    server.ask(at.client()?, question, move |server, ()| server.close_workspace(at.workspace));
    Ok(())
}
