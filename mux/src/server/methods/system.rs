//! `system.*`.

use tau_protocol::VERSION;
use tau_protocol::methods::system::*;

use super::workspace::{color, layout, places};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};

impl Server {
    pub fn status(&self) -> ServerStatus {
        ServerStatus {
            server_pid: std::process::id(),
            keeper_pid: self.estate.keeper_pid,
            version: VERSION.to_owned(),
            socket_path: self.estate.socket.display().to_string(),
            log_path: crate::log::path(&self.estate.socket).display().to_string(),
            uptime_ms: self.started.elapsed().as_millis() as u64,
            workspaces: self.model.workspaces.len(),
            surfaces: self.model.surfaces.len(),
            clients: self.clients.len(),
        }
    }
}

impl Answer for Ping {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Pong> {
        Ok(Pong::new(self.verbose, std::process::id(), server.started.elapsed().as_millis() as u64))
    }
}

impl Answer for Version {
    fn answer(self, _: &mut Server, _: &Call) -> Result<String> {
        Ok(format!("tau {VERSION}"))
    }
}

impl Answer for Identify {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Identity> {
        let surface_id = server.own_surface(call, None).ok();
        surface_id.inspect(|&id| server.inspect_pane(id));
        let surface = surface_id.and_then(|id| server.model.surface(id).ok());
        let ServerStatus { socket_path, log_path, .. } = server.status();
        Ok(Identity {
            focused_surface: server.model.active_workspace().ok().map(|workspace| workspace.focus()),
            active_workspace: server.model.active,
            socket_path,
            log_path,
            workspace_id: surface.map(|surface| surface.workspace),
            surface_id,
            metadata: IdentityMetadata {
                cwd: surface.map(|surface| surface.cwd.clone()),
                fg: surface.map(|surface| surface.program.clone()),
            },
        })
    }
}

impl Answer for Capabilities {
    fn answer(self, server: &mut Server, _: &Call) -> Result<CapabilityList> {
        let mut list = CapabilityList::all();
        list.methods.extend(server.settings.config.plugins.values().flat_map(|plugin| plugin.methods.clone()));
        list.methods.sort();
        Ok(list)
    }
}

impl Answer for Tree {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<TreeWorkspace>> {
        let described = server.model.workspaces.iter().map(|workspace| TreeWorkspace {
            workspace: workspace.id,
            name: server.workspace_name(workspace),
            color: color(workspace.id),
            active: server.model.active == Some(workspace.id),
            layout: Some(layout(&workspace.tree)),
            surfaces: Vec::from_iter(places(workspace).map(|(id, rect)| TreeSurface {
                id,
                pid: server.model.surfaces[&id].pid,
                title: server.title(id).to_owned(),
                focused: workspace.focus() == id,
                rect,
            })),
        });
        Ok(described.collect())
    }
}

impl Answer for Status {
    fn answer(self, server: &mut Server, _: &Call) -> Result<ServerStatus> {
        Ok(server.status())
    }
}
