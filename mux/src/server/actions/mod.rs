//! Everything that a key can do. Each action is declared once, and the key bindings, the help, the palette and
//! `action.run` all come from these tables.

mod help;
mod history;
mod keymap;
mod layout;
mod palette;
mod panes;
mod placing;
mod session;
mod sidebar;
mod supervised;
mod transcript;
mod workspaces;

use serde::{Deserialize, Serialize};
use tau_protocol::config::suggest;
use tau_protocol::methods::action::{ActionInfo, List, Run};
use tau_protocol::{Done, RpcError, SurfaceId, WorkspaceId};

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::{Answer, Call, Result};
pub use help::reference;
pub use keymap::Keymap;

pub struct Action {
    pub name: &'static str,
    pub summary: &'static str,
    /// Its keys after the prefix unless the user says otherwise, separated by spaces.
    pub keys: &'static str,
    /// Its key works again for a moment without the prefix.
    pub repeats: bool,
    run: fn(&mut Server, Target) -> Result<()>,
}

pub struct Group {
    pub title: &'static str,
    pub actions: &'static [Action],
}

pub const GROUPS: &[Group] = &[
    panes::GROUP,
    layout::GROUP,
    placing::GROUP,
    workspaces::GROUP,
    sidebar::GROUP,
    super::agents::GROUP,
    transcript::GROUP,
    supervised::GROUP,
    history::GROUP,
    super::questions::GROUP,
    session::GROUP,
];

/// What an action acts on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Target {
    /// Whose key it was; for a call, the client that was used last.
    pub client: Option<ConnectionId>,
    pub workspace: WorkspaceId,
    pub surface: SurfaceId,
    /// It came from a key or a click, and not from a call.
    pub by_user: bool,
}

impl Target {
    /// For an action that shows something.
    pub fn client(self) -> Result<ConnectionId> {
        self.client.ok_or_else(|| RpcError::not_found("this action needs an attached terminal, and there is none"))
    }
}

pub const fn action(
    name: &'static str,
    keys: &'static str,
    summary: &'static str,
    run: fn(&mut Server, Target) -> Result<()>,
) -> Action {
    Action { name, summary, keys, repeats: false, run }
}

impl Action {
    pub const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        GROUPS.iter().flat_map(|group| group.actions)
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        let unknown = || {
            let advice = Some(suggest(name, Self::all().map(|action| action.name))).filter(|text| !text.is_empty());
            let advice = advice.as_deref().unwrap_or("; `ht action` lists them");
            RpcError::not_found(format!("there is no action {name:?}{advice}"))
        };
        Self::all().find(|action| action.name == name).ok_or_else(unknown)
    }
}

impl Server {
    pub fn run_action(&mut self, action: &Action, target: Target) -> Result<()> {
        let had_overlay = target.client.is_some_and(|client| self.has_overlay(client));
        (action.run)(self, target)?;
        // An upgrade runs the action again to bring its overlay back, so it must not be credited with another's.
        if !had_overlay {
            self.credit_overlay_to(action, target);
        }
        Ok(())
    }

    /// Runs the action on what the client shows.
    pub fn run_action_for(&mut self, client: ConnectionId, action: &Action) -> Result<()> {
        let Some(workspace) = self.workspace_of(client) else { return Ok(()) };
        self.run_action(
            action,
            Target { client: Some(client), workspace: workspace.id, surface: workspace.focus(), by_user: true },
        )
    }
}

impl Answer for List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<ActionInfo>> {
        let describe = |action: &Action| ActionInfo {
            name: action.name.to_owned(),
            summary: action.summary.to_owned(),
            keys: server.settings.keymap.keys_for(action.name).collect(),
        };
        Ok(Action::all().map(describe).collect())
    }
}

impl Answer for Run {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let (action, surface) = (Action::named(&self.name)?, server.own_surface(call, self.surface_id)?);
        let target = Target {
            client: server.latest_client,
            workspace: server.model.surface(surface)?.workspace,
            surface,
            by_user: false,
        };
        server.run_action(action, target).map(|()| Done)
    }
}
