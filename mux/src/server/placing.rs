//! Giving a surface another place: a float, a split, another workspace or the background.

use ratatui::layout::Rect;
use tau_panes::Size;
use tau_protocol::{Direction, Event, Preset, RpcError, SurfaceId, WorkspaceId};

use super::Server;
use super::dispatch::Result;
use super::model::Workspace;
use super::surfaces::{Program, checked_share};
use crate::layout::{Float, Tree};

impl Workspace {
    pub fn float(&self, id: SurfaceId) -> Option<&Float> {
        self.floats.iter().find(|float| float.surface == id)
    }

    pub fn float_mut(&mut self, id: SurfaceId) -> Result<&mut Float> {
        let float = self.floats.iter_mut().find(|float| float.surface == id);
        float.ok_or_else(|| RpcError::invalid_params(format!("{id} is not a floating pane")))
    }

    /// The tile that had the focus last.
    pub fn last_tile(&self) -> SurfaceId {
        self.recent.iter().copied().find(|&id| self.float(id).is_none()).unwrap_or(self.focus())
    }

    /// Shows a float, over the others. Does nothing for a tile.
    pub fn raise(&mut self, id: SurfaceId) {
        self.floats.sort_by_key(|float| float.surface == id);
        let _ = self.float_mut(id).map(|float| float.hidden = false);
    }

    /// Takes a pane's place away. A workspace always has a tile, so the top float takes that of the last one.
    pub fn take_out(&mut self, id: SurfaceId) {
        self.floats.retain(|float| float.surface != id);
        if self.tree == Tree::Leaf(id)
            && let Some(heir) = self.floats.pop()
        {
            self.tree = Tree::Leaf(heir.surface);
        }
        self.tree.remove(id);
        self.recent.retain(|&other| other != id);
        self.focus_what_shows();
    }

    fn focus_what_shows(&mut self) {
        let shows = self.recent.iter().position(|&id| self.float(id).is_none_or(|float| !float.hidden));
        self.recent[..=shows.unwrap_or_default()].rotate_right(1);
    }

    fn add_float(&mut self, float: Float) {
        self.floats.push(float);
        self.zoomed = false;
    }

    /// The side on which a pane leaves both halves of `tile` nearest to square, as a cell is twice as tall as wide.
    pub fn roomiest_side(&self, tile: SurfaceId) -> Direction {
        let room = self.tree.arrange(self.rect()).tile(tile).map_or(Rect::ZERO, |tile| tile.content);
        if room.width / 2 >= room.height { Direction::Right } else { Direction::Down }
    }
}

impl Server {
    pub fn start_floating(&mut self, program: Program, home: WorkspaceId, size: Option<Size>) -> Result<SurfaceId> {
        let workspace = self.model.workspace(home)?;
        let float = Float::new(SurfaceId(0), size, workspace.rect(), &workspace.floats);
        let room = float.framed(workspace.rect()).content;
        let id = self.start_surface(program, home, Size::new(room.width.max(1), room.height.max(1)))?;
        let workspace = self.model.workspace_mut(home)?;
        workspace.add_float(Float { surface: id, ..float });
        workspace.recent.push(id);
        self.emit(Event::SurfaceCreated { surface_id: id, workspace_id: home });
        Ok(id)
    }

    /// Moves or sizes a float. `change` gets the room for panes, whose corner is at 0,0.
    pub fn change_float(&mut self, id: SurfaceId, change: impl FnOnce(&mut Float, Rect)) -> Result<()> {
        let workspace = self.model.tiling(id)?;
        let area = workspace.rect();
        change(workspace.float_mut(id)?, area);
        workspace.zoomed = false;
        Ok(())
    }

    /// A float that is hidden gives up the focus.
    pub fn hide_float(&mut self, id: SurfaceId, hidden: bool) -> Result<()> {
        self.change_float(id, |float, _| float.hidden = hidden)?;
        let workspace = self.model.tiling(id)?;
        let before = workspace.focus();
        workspace.focus_what_shows();
        let (surface_id, workspace_id) = (workspace.focus(), workspace.id);
        if surface_id != before {
            self.emit(Event::SurfaceFocused { surface_id, workspace_id });
        }
        Ok(())
    }

    /// Makes any surface a float of `home`. One that floats already keeps its size unless given another.
    pub fn place_floating(&mut self, id: SurfaceId, home: WorkspaceId, size: Option<Size>) -> Result<()> {
        self.model.surface(id)?;
        let size = size.or(self.model.float(id).map(|float| float.size));
        let workspace = self.model.workspace_mut(home)?;
        if workspace.tree == Tree::Leaf(id) {
            return Err(RpcError::invalid_params(format!("{id} is its workspace's only tile, so it cannot float")));
        }
        workspace.tree.remove(id);
        workspace.floats.retain(|float| float.surface != id);
        workspace.add_float(Float::new(id, size, workspace.rect(), &workspace.floats));
        self.arrive(id, home)
    }

    /// Makes any surface a tile on one side of `beside`. With no room, nothing changes.
    pub fn place_beside(
        &mut self,
        id: SurfaceId,
        beside: SurfaceId,
        side: Direction,
        share: Option<f64>,
    ) -> Result<()> {
        let share = checked_share(share)?;
        self.model.surface(id)?;
        let workspace = self.model.tiling(beside)?;
        let beside = if workspace.float(beside).is_some() { workspace.last_tile() } else { beside };
        if beside == id {
            return Err(RpcError::invalid_params(format!("{id} cannot go beside itself; name another pane")));
        }
        let mut tree = workspace.tree.clone();
        tree.remove(id);
        tree.split(beside, id, side, share, workspace.rect())
            .map_err(|cause| RpcError::no_room(format!("{beside}: {cause}")))?;
        (workspace.tree, workspace.preset, workspace.zoomed) = (tree, None, false);
        workspace.floats.retain(|float| float.surface != id);
        let home = workspace.id;
        self.arrive(id, home)
    }

    /// Makes any surface a tile of `home`, beside the one used last.
    pub fn dock(&mut self, id: SurfaceId, home: WorkspaceId) -> Result<()> {
        let workspace = self.model.workspace(home)?;
        let tile = workspace.last_tile();
        self.place_beside(id, tile, workspace.roomiest_side(tile), None)
    }

    /// Gives up the old place of a surface that has been given one in `home`.
    fn arrive(&mut self, id: SurfaceId, home: WorkspaceId) -> Result<()> {
        let recent = &mut self.model.workspace_mut(home)?.recent;
        if !recent.contains(&id) {
            recent.push(id);
            self.depart(id, home, false)?;
        }
        self.emit(Event::SurfaceMoved { surface_id: id, workspace_id: home });
        Ok(())
    }

    fn depart(&mut self, id: SurfaceId, home: WorkspaceId, background: bool) -> Result<()> {
        let surface = self.model.surface_mut(id)?;
        let (old, had_place) = (surface.workspace, !surface.background);
        (surface.workspace, surface.background, surface.synchronized) = (home, background, false);
        if had_place {
            self.vacate(id, old);
        }
        Ok(())
    }

    pub fn send_to_background(&mut self, id: SurfaceId) -> Result<()> {
        if matches!(&self.model.workspaces[..], [only] if only.recent == [id]) {
            return Err(RpcError::invalid_params(format!("{id} is the only pane, so it cannot leave the screen")));
        }
        self.depart(id, self.model.surface(id)?.workspace, true)?;
        self.emit(Event::SurfaceMoved { surface_id: id, workspace_id: self.model.surface(id)?.workspace });
        Ok(())
    }

    pub fn move_to_workspace(&mut self, id: SurfaceId, home: WorkspaceId) -> Result<()> {
        self.model.workspace(home)?;
        match self.model.surface(id)? {
            surface if surface.workspace == home => Ok(()),
            surface if surface.background => {
                self.emit(Event::SurfaceMoved { surface_id: id, workspace_id: home });
                self.depart(id, home, true)
            }
            _ if self.model.float(id).is_some() => self.place_floating(id, home, None),
            _ => self.dock(id, home),
        }
    }

    pub fn move_to_new_workspace(&mut self, id: SurfaceId) -> Result<WorkspaceId> {
        let old = self.model.workspace(self.model.surface(id)?.workspace).ok();
        if old.is_some_and(|old| old.recent == [id]) {
            return Err(RpcError::invalid_params("this pane has its workspace to itself already"));
        }
        let (area, home) = (old.map_or_else(|| self.default_area(), |old| old.area), self.next_workspace_id());
        self.depart(id, home, false)?;
        self.add_workspace(Workspace::new(home, None, id, area));
        self.emit(Event::SurfaceMoved { surface_id: id, workspace_id: home });
        Ok(home)
    }

    pub fn lay_out(&mut self, id: WorkspaceId, preset: Preset) -> Result<()> {
        let workspace = self.model.workspace_mut(id)?;
        let tree = Tree::preset(preset, &workspace.tree.leaves()).filter(|tree| tree.fits(workspace.rect()));
        // The next try goes on from here even if this one has no room.
        workspace.preset = Some(preset);
        workspace.tree = tree.ok_or_else(|| RpcError::no_room(format!("no room for the layout {}", preset.name())))?;
        workspace.zoomed = false;
        Ok(())
    }
}
