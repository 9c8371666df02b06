//! Pills: a key and a value that belong to a pane.

use tau_protocol::methods::sidebar::{ClearStatus, Pill, SetStatus};
use tau_protocol::{Done, Event, SurfaceId, WorkspaceId};

use super::{MAX_TEXT_BYTES, Place, check_id, check_length, check_name};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};

/// For each pane, and for each workspace's own, so that nobody's pills push out another's.
const MAX_PILLS: usize = 32;

impl Answer for SetStatus {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let Self { workspace_id, surface_id, key, value, icon, color } = self;
        check_id("key", &key)?;
        check_length("value", &value, MAX_TEXT_BYTES)?;
        check_name("icon", &icon)?;
        check_name("color", &color)?;
        let (place, home) = server.place(call, workspace_id, surface_id)?;
        server.mirror_plan(home, place.surface, &key, Some(&value))?;
        let surface_id = place.surface;
        server.emit(Event::Status {
            workspace_id: Some(home),
            surface_id,
            key: key.clone(),
            value: Some(value.clone()),
        });
        let pills = &mut server.board.pills;
        if pills.insert((place, key.clone()), Pill { key, value, icon, color, surface_id })
            && let Some(oldest) = pills.surplus((place, String::new()), |(other, _)| *other == place, MAX_PILLS)
        {
            server.remove_pill(oldest);
        }
        Ok(Done)
    }
}

impl Answer for ClearStatus {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let (place, home) = server.place(call, self.workspace_id, self.surface_id)?;
        server.remove_pills(home, place.surface.map(Some), &self.key);
        server.remove_pill((Place::of_workspace(home), self.key));
        Ok(Done)
    }
}

impl Server {
    /// Oldest first.
    pub fn pills_in(&self, workspace: WorkspaceId) -> Vec<&Pill> {
        let pills = &self.board.pills;
        let fixed =
            pills.run((Place::of_workspace(workspace), String::new()), |(it, _)| it.workspace == Some(workspace));
        let places = self.model.surfaces_in(workspace).map(Place::of_surface);
        let following = places.flat_map(|place| pills.run((place, String::new()), move |(it, _)| *it == place));
        pills.oldest_first(fixed.chain(following))
    }

    /// Those with this key and this owner, or with `None` whoever's.
    pub fn remove_pills(&mut self, workspace: WorkspaceId, owner: Option<Option<SurfaceId>>, key: &str) {
        let is_meant = |(place, other): &(Place, String), _: &Pill| {
            other == key
                && owner.is_none_or(|owner| owner == place.surface)
                && place.home(&self.model) == Some(workspace)
        };
        self.board.pills.keys_where(is_meant).into_iter().for_each(|pill| self.remove_pill(pill));
    }

    fn remove_pill(&mut self, pill: (Place, String)) {
        let Some(Pill { key, surface_id, .. }) = self.board.pills.remove(&pill) else { return };
        let workspace_id = pill.0.home(&self.model);
        if let Some(home) = workspace_id {
            let _ = self.mirror_plan(home, surface_id, &key, None);
        }
        self.emit(Event::Status { workspace_id, surface_id, key, value: None });
    }

    pub(super) fn prune_pills(&mut self) {
        for pill in self.board.pills.keys_where(|(place, _), _| place.home(&self.model).is_none()) {
            self.remove_pill(pill);
        }
    }
}
