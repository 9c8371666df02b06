//! Progress bars: one that scripts set for a workspace, and one that each pane's program reports.

use tau_protocol::methods::sidebar::{ClearProgress, Progress, ProgressState, SetProgress};
use tau_protocol::{Done, Event, SurfaceId, WorkspaceId};

use super::{Place, check_fraction, check_name};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};

impl Answer for SetProgress {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let value = Some(check_fraction("value", self.value)?);
        check_name("label", &self.label)?;
        let (place, home) = server.place(call, self.workspace_id, self.surface_id)?;
        let progress = Progress { value, label: self.label, state: ProgressState::Normal, surface_id: place.surface };
        server.set_progress(Place::of_workspace(home), Some(progress));
        Ok(Done)
    }
}

impl Answer for ClearProgress {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let (place, home) = server.place(call, self.workspace_id, self.surface_id)?;
        server.clear_workspace_progress(home);
        place.surface.inspect(|&id| server.clear_surface_progress(id));
        Ok(Done)
    }
}

impl Server {
    pub fn workspace_progress(&self, id: WorkspaceId) -> Option<&Progress> {
        self.board.progress.get(&Place::of_workspace(id))
    }

    pub fn surface_progress(&self, id: SurfaceId) -> Option<&Progress> {
        self.board.progress.get(&Place::of_surface(id))
    }

    pub fn clear_workspace_progress(&mut self, id: WorkspaceId) {
        self.set_progress(Place::of_workspace(id), None);
    }

    pub fn clear_surface_progress(&mut self, id: SurfaceId) {
        self.set_progress(Place::of_surface(id), None);
    }

    pub(super) fn set_progress(&mut self, place: Place, progress: Option<Progress>) {
        let old = self.board.progress.get(&place);
        if old == progress.as_ref() {
            return;
        }
        let surface_id = progress.as_ref().or(old).and_then(|progress| progress.surface_id);
        match progress.clone() {
            Some(progress) => drop(self.board.progress.insert(place, progress)),
            None => drop(self.board.progress.remove(&place)),
        }
        self.emit(Event::Progress { workspace_id: place.home(&self.model), surface_id, progress });
    }

    pub(super) fn move_progress(&mut self, surface: SurfaceId, old: WorkspaceId, home: WorkspaceId) {
        if let Some(progress) = self.workspace_progress(old).filter(|it| it.surface_id == Some(surface)).cloned() {
            self.clear_workspace_progress(old);
            self.set_progress(Place::of_workspace(home), Some(progress));
        }
    }

    pub(super) fn prune_progress(&mut self) {
        let is_orphan = |place: &Place, progress: &Progress| {
            Place { surface: progress.surface_id, ..*place }.home(&self.model).is_none()
        };
        for place in self.board.progress.keys_where(is_orphan) {
            self.set_progress(place, None);
        }
    }
}
