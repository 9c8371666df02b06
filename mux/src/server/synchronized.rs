//! Typing into several panes at once. Only the user's keys and pastes are shared, never what a script sends.

use tau_protocol::{RpcError, SurfaceId, WorkspaceId};

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::Result;
use super::model::Workspace;
use crate::chrome::{Badge, Tone};

impl Server {
    /// Adds panes to the workspace's group or takes them out; all of its panes if none is named. Returns the group.
    pub fn synchronize(&mut self, home: WorkspaceId, named: &[SurfaceId], on: Option<bool>) -> Result<Vec<SurfaceId>> {
        let shown = self.model.workspace(home)?.shown();
        if let Some(stranger) = named.iter().find(|id| !shown.contains(id)) {
            return Err(RpcError::invalid_params(format!("{stranger} is not a pane of {home}")));
        }
        let chosen = if named.is_empty() { &shown[..] } else { named };
        let on = on.unwrap_or_else(|| !chosen.iter().any(|&id| self.is_synchronized(id)));
        for &id in chosen {
            self.model.surface_mut(id)?.synchronized = on;
        }
        Ok(shown.into_iter().filter(|&id| self.is_synchronized(id)).collect())
    }

    fn is_synchronized(&self, id: SurfaceId) -> bool {
        self.model.surface(id).is_ok_and(|surface| surface.synchronized)
    }

    /// The other panes that get what is typed into the focused one. A pane that does not show gets nothing,
    /// nor does a permission prompt, which a key meant for another pane must not answer.
    fn followers(&self, workspace: &Workspace) -> Vec<SurfaceId> {
        if !self.is_synchronized(workspace.focus()) {
            return Vec::new();
        }
        let is_live = |id| self.model.surface(id).is_ok_and(|surface| surface.synchronized && surface.exit.is_none());
        let arrangement = workspace.arrange(workspace.rect());
        let others = arrangement.contents().map(|(id, _)| id).filter(|&id| id != workspace.focus());
        others.filter(|&id| is_live(id) && !self.shows_permission_prompt(id)).collect()
    }

    /// Runs `write` for each pane that the client's typing goes to. One that fails does not stop the others.
    pub fn type_for(&mut self, client: ConnectionId, write: impl Fn(&mut Self, SurfaceId) -> Result<()>) -> Result<()> {
        let Some(workspace) = self.workspace_of(client) else { return Ok(()) };
        let (focus, followers) = (workspace.focus(), self.followers(workspace));
        let mut outcome = write(self, focus);
        for id in followers {
            outcome = outcome.and(write(self, id));
        }
        outcome
    }

    pub fn synchronized_badge(&self, id: SurfaceId) -> Option<Badge> {
        self.is_synchronized(id).then(|| Badge::new("SYNC", Tone::Warn))
    }

    pub fn typing_badge(&self, client: ConnectionId) -> Option<Badge> {
        let others = self.followers(self.workspace_of(client)?).len();
        (others > 0).then(|| Badge::new(format!("typing into {} panes", others + 1), Tone::Warn))
    }
}
