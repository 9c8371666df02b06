//! The `surface.*` methods that open, arrange and close.

use tau_panes::{MAX_DIMENSION, Size};
use tau_protocol::methods::surface::*;
use tau_protocol::methods::{output, shell};
use tau_protocol::services::Forwarded;
use tau_protocol::{Done, Event, Placement, RpcError};

use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::surfaces::Program;

const BACKGROUND_SIZE: Size = Size::new(80, 24);

fn checked_size(cols: u16, rows: u16) -> Result<Size> {
    if [cols, rows].iter().all(|side| (1..=MAX_DIMENSION).contains(side)) {
        return Ok(Size::new(cols, rows));
    }
    Err(RpcError::invalid_params(format!("size: {cols}x{rows} is not between 1x1 and {MAX_DIMENSION}x{MAX_DIMENSION}")))
}

/// Refuses what does not go with the placement, and gives the size.
pub fn check_placement(
    placement: Placement,
    size: Option<tau_protocol::Size>,
    ratio: Option<f64>,
) -> Result<Option<Size>> {
    match placement {
        Placement::Split(_) if size.is_some() => {
            Err(RpcError::invalid_params("size: a split takes its size from the layout; use ratio"))
        }
        Placement::Float if ratio.is_some() => Err(RpcError::invalid_params("ratio: a float has no share; use size")),
        _ => size.map(|size| checked_size(size.cols, size.rows)).transpose(),
    }
}

impl Answer for List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<SurfaceInfo>> {
        server.inspect_busy_panes();
        let described = server.model.surfaces.iter().map(|(&id, surface)| {
            let Size { cols, rows } = server.pane(id)?.terminal.size();
            Ok(SurfaceInfo {
                id,
                pid: surface.pid,
                title: server.title(id).to_owned(),
                cwd: surface.cwd.clone(),
                workspace_id: surface.workspace,
                size: tau_protocol::Size { cols, rows },
                background: surface.background,
                floating: server.model.float(id).is_some(),
                visible: server.pane(id)?.is_visible,
                line_mode: !server.pane(id)?.reads_keys(),
                exit: surface.exit,
            })
        });
        described.collect()
    }
}

impl Answer for Split {
    fn answer(self, server: &mut Server, call: &Call) -> Result<NewSurface> {
        let beside = server.own_surface(call, self.surface_id)?;
        let mut program = server.shell_beside(beside);
        program.cwd = self.cwd.map_or(program.cwd, Into::into);
        program.argv = self.shell.map_or(program.argv, |shell| vec![shell]);
        let id = server.split(beside, self.direction, self.ratio, program)?;
        if self.focus {
            server.focus_surface(id)?;
        }
        Ok(NewSurface { id })
    }
}

impl Answer for Spawn {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Spawned> {
        let beside = server.own_surface(call, self.surface_id)?;
        let cwd = self.cwd.map_or_else(|| server.directory_of(beside), Into::into);
        let program =
            Program { argv: self.argv, cwd, env: self.env, keep: self.keep, name: self.title, ..Program::default() };
        let size = check_placement(self.placement, self.size, self.ratio)?;
        let id = match self.placement {
            Placement::Float => server.start_floating(program, server.model.surface(beside)?.workspace, size)?,
            Placement::Split(direction) => server.split(beside, direction, self.ratio, program)?,
            Placement::Background if self.focus => {
                return Err(RpcError::invalid_params("focus: a background surface cannot have the focus"));
            }
            Placement::Background => {
                let workspace = server.model.surface(beside)?.workspace;
                server.start_in_background(program, workspace, size.unwrap_or(BACKGROUND_SIZE))?
            }
        };
        if self.focus {
            server.focus_surface(id)?;
        }
        server.model.surface_mut(id)?.attended = self.attended;
        if self.supervise {
            let by_script = server.service_on(call.connection).as_deref() != Some(shell::Act::SERVICE);
            let surface = server.model.surface_mut(id)?;
            (surface.supervised, surface.supervised_by_script) = (true, by_script);
            output::Subscribe { surface_id: Some(id), raw: false }.answer(server, call)?;
        }
        Ok(Spawned { id, pid: server.model.surface(id)?.pid })
    }
}

impl Answer for Close {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server.close_surface(server.focused_surface(call, self.surface_id)?).map(|()| Done)
    }
}

impl Answer for Focus {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        server.go_to_surface(self.surface_id, None).map(|()| Done)
    }
}

impl Answer for Rename {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server.rename_surface(server.own_surface(call, self.surface_id)?, self.name).map(|()| Done)
    }
}

impl Answer for Resize {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = server.own_surface(call, self.surface_id)?;
        let size = checked_size(self.cols, self.rows)?;
        if server.model.float(id).is_some() {
            return server.change_float(id, |float, _| float.size = size).map(|()| Done);
        }
        if !server.model.surface(id)?.background {
            return Err(RpcError::invalid_params(format!(
                "{id} takes its size from the layout; only a float or a background surface can be sized"
            )));
        }
        server.resize_pane(id, size);
        Ok(Done)
    }
}

impl Answer for ResizeSplit {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = server.own_surface(call, self.surface_id)?;
        server.model.tiling(id)?.move_border(id, self.direction, self.cells);
        Ok(Done)
    }
}

impl Answer for Zoom {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server.zoom(server.own_surface(call, self.surface_id)?, self.zoomed).map(|()| Done)
    }
}

impl Answer for Swap {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let (one, other) = (server.own_surface(call, self.surface_id)?, self.other);
        let (here, there) = (server.model.tiling(one)?.id, server.model.tiling(other)?.id);
        if here == there {
            server.model.tiling(one)?.swap(one, other);
            return Ok(Done);
        }
        for (workspace, leaving, coming) in [(here, one, other), (there, other, one)] {
            server.model.workspace_mut(workspace)?.replace(leaving, coming);
            let surface = server.model.surface_mut(coming)?;
            (surface.workspace, surface.synchronized) = (workspace, false);
            server.emit(Event::SurfaceMoved { surface_id: coming, workspace_id: workspace });
        }
        Ok(Done)
    }
}
