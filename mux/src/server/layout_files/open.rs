//! From a layout file to a workspace. Either every pane starts or none stays.

use std::path::{Path, PathBuf};

use tau_panes::Size;
use tau_protocol::layout_file::{Layout, Location, Pane, Split, shares};
use tau_protocol::methods::layout::Open;
use tau_protocol::methods::workspace::NewWorkspace;
use tau_protocol::{Event, RpcError, SurfaceId, trust};

use crate::layout::{Axis, Tree};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::model::{Workspace, checked_name};
use crate::server::surfaces::Program;

impl Answer for Open {
    fn answer(self, server: &mut Server, call: &Call) -> Result<NewWorkspace> {
        let cwd = match self.cwd.map(PathBuf::from) {
            Some(cwd) if cwd.is_absolute() => cwd,
            Some(cwd) => return Err(RpcError::invalid_params(format!("cwd: {cwd:?} is not an absolute path"))),
            None => server.directory_of(server.own_surface(call, None)?),
        };
        let opened = server.open_layout(self.layout.as_deref(), &cwd)?;
        if !self.no_focus {
            server.select_workspace(opened.id, None)?;
        }
        Ok(opened)
    }
}

/// The tree of some parts, each with its share. Its leaves are numbered by their place in `tiles`.
fn tree_of<'a>(parts: &[(&'a Pane, f64)], split: Option<Split>, tiles: &mut Vec<&'a Pane>) -> Tree {
    if let [(part, _)] = parts {
        if !part.pane.is_empty() {
            return tree_of(&shares(&part.pane), part.split, tiles);
        }
        tiles.push(part);
        return Tree::Leaf(placeholder(tiles.len() - 1));
    }
    let total = |parts: &[(&Pane, f64)]| parts.iter().map(|(_, share)| share).sum::<f64>();
    let (first, second) = parts.split_at(parts.len() / 2);
    Tree::Split {
        axis: if split == Some(Split::Rows) { Axis::Vertical } else { Axis::Horizontal },
        ratio: total(first) / total(parts),
        children: Box::new([tree_of(first, split, tiles), tree_of(second, split, tiles)]),
    }
}

/// Real ids count up from 1, so these never meet them.
fn placeholder(index: usize) -> SurfaceId {
    SurfaceId(u64::MAX - index as u64)
}

impl Server {
    /// Even a plain shell runs a directory's Git hooks and the like, so an untrusted file opens nothing at all.
    pub fn open_layout(&mut self, given: Option<&str>, cwd: &Path) -> Result<NewWorkspace> {
        let location = Location::of(given, cwd);
        let layout = location.read().map_err(|error| RpcError::invalid_params(error.to_string()))?;
        if !location.is_users && !trust::is_trusted(&location.base) {
            let base = location.base.to_string_lossy();
            return Err(RpcError::refused(format!(
                "this project is not trusted; read {}, then run: ht trust {}",
                location.path.strip_prefix(cwd).unwrap_or(&location.path).display(),
                shlex::try_quote(&base).unwrap_or_default()
            )));
        }
        let mut started = Vec::new();
        self.start_layout(&layout, &mut started)
            .inspect_err(|_| started.into_iter().for_each(|(id, _)| drop(self.close_surface(id))))
    }

    fn start_layout<'a>(
        &mut self,
        layout: &'a Layout,
        started: &mut Vec<(SurfaceId, &'a Pane)>,
    ) -> Result<NewWorkspace> {
        let name = layout.name.clone().map(checked_name).transpose()?.flatten();
        let (id, area, mut tiles) = (self.next_workspace_id(), self.default_area(), Vec::new());
        let tree = tree_of(&shares(&layout.pane), layout.split, &mut tiles);
        let mut workspace = Workspace { tree, ..Workspace::new(id, name, placeholder(0), area) };
        let arrangement = workspace.tree.arrange(workspace.rect());
        for (index, pane) in tiles.into_iter().enumerate() {
            let room = arrangement.tile(placeholder(index)).map(|tile| tile.content).filter(|room| !room.is_empty());
            let size = room.map_or(area, |room| Size::new(room.width, room.height));
            let surface = self.start_surface(self.program_of(pane), id, size)?;
            workspace.tree.replace(placeholder(index), surface);
            started.push((surface, pane));
        }
        workspace.recent = workspace.tree.leaves();
        self.add_workspace(workspace);
        started.iter().for_each(|&(surface_id, _)| self.emit(Event::SurfaceCreated { surface_id, workspace_id: id }));
        for pane in layout.pane.iter().filter(|pane| pane.float) {
            let size = pane.place.map(|[.., cols, rows]| Size::new(cols, rows));
            let surface = self.start_floating(self.program_of(pane), id, size)?;
            started.push((surface, pane));
            if let Some([x, y, ..]) = pane.place {
                self.change_float(surface, |float, _| (float.x, float.y) = (x, y))?;
            }
        }
        let surface_id = started.iter().find(|(_, pane)| pane.focus).unwrap_or(&started[0]).0;
        self.focus_surface(surface_id)?;
        for (surface, command) in started.iter().filter_map(|(id, pane)| Some((*id, pane.command.as_ref()?))) {
            self.give_first_command(surface, command)?;
        }
        Ok(NewWorkspace { id, surface_id })
    }

    fn program_of(&self, pane: &Pane) -> Program {
        let shell = Program::shell(&self.settings.shell, pane.cwd.clone().unwrap_or_default().into());
        Program { name: pane.name.clone(), ..shell }
    }
}
