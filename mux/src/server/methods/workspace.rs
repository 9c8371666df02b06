//! `workspace.*` and `pane.list`.

use tau_protocol::methods::pane;
use tau_protocol::methods::workspace::*;
use tau_protocol::{Axis, Done, LayoutNode, Rect, SurfaceId, WorkspaceId};

use crate::layout::{self, Fraction, Tree};
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::model::Workspace;
use crate::server::surfaces::Program;
use crate::server::workspaces::existing_directory;

/// Clients that draw their own list of workspaces get a colour for each.
const COLORS: [&str; 6] = ["#7aa2f7", "#9ece6a", "#e0af68", "#bb9af7", "#7dcfff", "#f7768e"];

pub fn color(id: WorkspaceId) -> String {
    COLORS[id.0.saturating_sub(1) as usize % COLORS.len()].to_owned()
}

pub fn layout(tree: &Tree) -> LayoutNode {
    match tree {
        Tree::Leaf(surface_id) => LayoutNode::Leaf { surface_id: *surface_id },
        Tree::Split { axis, ratio, children } => LayoutNode::Split {
            direction: if *axis == layout::Axis::Horizontal { Axis::Horizontal } else { Axis::Vertical },
            ratio: *ratio,
            children: Box::new(children.each_ref().map(layout)),
        },
    }
}

pub fn places(workspace: &Workspace) -> impl Iterator<Item = (SurfaceId, Rect)> {
    let tiles = workspace.tree.fractions().into_iter().map(|(id, Fraction { x, y, w, h })| (id, Rect { x, y, w, h }));
    tiles.chain(workspace.floats.iter().map(|float| {
        let frame = float.framed(workspace.rect()).frame;
        let [x, w] = [frame.x, frame.width].map(|cells| f64::from(cells) / f64::from(workspace.area.cols.max(1)));
        let [y, h] = [frame.y, frame.height].map(|cells| f64::from(cells) / f64::from(workspace.area.rows.max(1)));
        (float.surface, Rect { x, y, w, h })
    }))
}

impl Answer for List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<WorkspaceSummary>> {
        let summaries = server.model.workspaces.iter().map(|workspace| WorkspaceSummary {
            id: workspace.id,
            name: server.workspace_name(workspace),
            color: color(workspace.id),
            active: server.model.active == Some(workspace.id),
            surface_count: workspace.recent.len(),
        });
        Ok(summaries.collect())
    }
}

impl Answer for Current {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Option<WorkspaceDetail>> {
        Ok(server.model.active_workspace().ok().map(|workspace| WorkspaceDetail {
            id: workspace.id,
            name: server.workspace_name(workspace),
            color: color(workspace.id),
            surface_ids: workspace.shown(),
            focused_surface_id: Some(workspace.focus()),
            layout: Some(layout(&workspace.tree)),
        }))
    }
}

impl Answer for Create {
    fn answer(self, server: &mut Server, call: &Call) -> Result<NewWorkspace> {
        let cwd = match (self.cwd, server.own_surface(call, None)) {
            (Some(cwd), _) => cwd.into(),
            (None, Ok(surface)) => server.directory_of(surface),
            (None, Err(_)) => existing_directory("".as_ref()),
        };
        let (id, surface_id) = server.open_workspace(Program::shell(&server.settings.shell, cwd), self.name)?;
        if self.focus {
            server.select_workspace(id, None)?;
        }
        Ok(NewWorkspace { id, surface_id })
    }
}

impl Answer for Select {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        server.select_workspace(self.workspace_id, None).map(|()| Done)
    }
}

impl Answer for Close {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server.close_workspace(server.own_workspace(call, self.workspace_id, self.surface_id)?).map(|()| Done)
    }
}

impl Answer for Rename {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        server
            .rename_workspace(server.own_workspace(call, self.workspace_id, self.surface_id)?, self.name)
            .map(|()| Done)
    }
}

fn select_along(server: &mut Server, steps: isize) -> Result<Done> {
    let id = server.model.workspace_along(server.model.active_workspace()?.id, steps)?;
    server.select_workspace(id, None).map(|()| Done)
}

impl Answer for Next {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        select_along(server, 1)
    }
}

impl Answer for Previous {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Done> {
        select_along(server, -1)
    }
}

impl Answer for pane::List {
    fn answer(self, server: &mut Server, _: &Call) -> Result<Vec<pane::Pane>> {
        let workspace =
            self.workspace_id.map_or_else(|| server.model.active_workspace(), |id| server.model.workspace(id))?;
        let panes = places(workspace).map(|(id, rect)| pane::Pane {
            surface_id: id,
            focused: workspace.focus() == id,
            floating: workspace.float(id).is_some(),
            hidden: workspace.float(id).is_some_and(|float| float.hidden),
            rect,
        });
        Ok(panes.collect())
    }
}
