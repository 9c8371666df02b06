//! The methods that give a running surface another place, and that mark it.

use tau_protocol::methods::arrange::*;
use tau_protocol::{Done, Placement, RpcError, SurfaceId};

use super::surface::check_placement;
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::model::checked_name;

impl Answer for Attach {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = server.own_surface(call, self.surface_id)?;
        let size = check_placement(self.placement, self.size, self.ratio)?;
        let home = server.model.surface(self.beside.unwrap_or(id))?.workspace;
        match self.placement {
            Placement::Float => server.place_floating(id, home, size)?,
            Placement::Split(side) => {
                let workspace = server.model.workspace(home)?;
                let other =
                    workspace.recent.iter().copied().find(|&other| other != id && workspace.tree.contains(other));
                server.place_beside(id, self.beside.or(other).unwrap_or(id), side, self.ratio)?;
            }
            Placement::Background => {
                return Err(RpcError::invalid_params("placement: surface.background takes a pane off the screen"));
            }
        }
        if self.focus {
            server.focus_surface(id)?;
        }
        Ok(Done)
    }
}

impl Answer for Background {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server.send_to_background(server.own_surface(call, self.surface_id)?).map(|()| Done)
    }
}

impl Answer for Move {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Moved> {
        let id = server.own_surface(call, self.surface_id)?;
        if self.focus && self.workspace_id.is_some() {
            server.model.tiling(id)?;
        }
        let workspace_id = match self.workspace_id {
            Some(home) => server.move_to_workspace(id, home).map(|()| home)?,
            None => server.move_to_new_workspace(id)?,
        };
        if self.focus {
            server.go_to_surface(id, None)?;
        }
        Ok(Moved { workspace_id })
    }
}

impl Answer for SetFloat {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = server.own_surface(call, self.surface_id)?;
        server
            .change_float(id, |float, _| (float.x, float.y) = (self.x.unwrap_or(float.x), self.y.unwrap_or(float.y)))?;
        self.hidden.map_or(Ok(()), |hidden| server.hide_float(id, hidden)).map(|()| Done)
    }
}

impl Answer for Note {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = server.own_surface(call, self.surface_id)?;
        server.model.surface_mut(id)?.note = checked_name(self.text)?;
        Ok(Done)
    }
}

impl Answer for LayOut {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server.lay_out(server.own_workspace(call, self.workspace_id, None)?, self.preset).map(|()| Done)
    }
}

impl Answer for Synchronize {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Vec<SurfaceId>> {
        let home = server.own_workspace(call, self.workspace_id, self.surface_ids.first().copied())?;
        server.synchronize(home, &self.surface_ids, self.on)
    }
}
