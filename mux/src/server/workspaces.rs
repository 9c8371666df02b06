//! Opening, choosing, naming and closing workspaces.

use std::path::{Path, PathBuf};

use tau_panes::Size;
use tau_protocol::{Event, SurfaceId, WorkspaceId};

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::Result;
use super::model::{Workspace, checked_name};
use super::settings::FALLBACK_SHELL;
use super::surfaces::Program;
use crate::chrome::Tone;
use crate::chrome::text::shorten_home;
use crate::layout::Tile;

/// The room for panes while no terminal has ever attached. With the title line, a pane gets 80x24.
const UNATTACHED_AREA: Size = Size::new(80, 25);

impl Server {
    pub fn next_workspace_id(&mut self) -> WorkspaceId {
        self.model.last_workspace += 1;
        WorkspaceId(self.model.last_workspace)
    }

    /// The room that a new workspace is made for.
    pub fn default_area(&self) -> Size {
        let first = self.estate.first_size.map(|size| self.settings.regions(size, None).panes);
        let active = self.model.active_workspace().ok().map(|workspace| workspace.area);
        active.or(first.map(|area| Size::new(area.width, area.height))).unwrap_or(UNATTACHED_AREA)
    }

    /// A server with no pane is of no use, so a shell that cannot start gives way to one that can.
    pub fn open_first_workspace(&mut self, cwd: Option<PathBuf>) -> Result<WorkspaceId> {
        let cwd = existing_directory(&cwd.or_else(|| std::env::current_dir().ok()).unwrap_or_default());
        let opened = self.open_workspace(Program::shell(&self.settings.shell, cwd.clone()), None).or_else(|error| {
            self.report_trouble("shell", Tone::Warn, format!("{error}; using {FALLBACK_SHELL}"));
            self.settings.shell = FALLBACK_SHELL.into();
            self.open_workspace(Program::shell(&self.settings.shell, cwd), None)
        });
        Ok(opened?.0)
    }

    pub fn open_workspace(&mut self, program: Program, name: Option<String>) -> Result<(WorkspaceId, SurfaceId)> {
        let name = name.map(checked_name).transpose()?.flatten();
        let (id, area) = (WorkspaceId(self.model.last_workspace + 1), self.default_area());
        let content = Tile::new(SurfaceId(0), ratatui::layout::Rect::new(0, 0, area.cols, area.rows)).content;
        let surface = self.start_surface(program, id, Size::new(content.width, content.height))?;
        self.model.last_workspace = id.0;
        self.add_workspace(Workspace::new(id, name, surface, area));
        self.emit(Event::SurfaceCreated { surface_id: surface, workspace_id: id });
        Ok((id, surface))
    }

    pub fn add_workspace(&mut self, workspace: Workspace) {
        let (workspace_id, name) = (workspace.id, self.workspace_name(&workspace));
        self.model.workspaces.push(workspace);
        self.model.active.get_or_insert(workspace_id);
        self.rehome_background(workspace_id);
        self.emit(Event::WorkspaceCreated { workspace_id, name });
    }

    /// Gives `home` the background surfaces whose own workspace has gone.
    fn rehome_background(&mut self, home: WorkspaceId) {
        let background = self.model.surfaces.iter().filter(|(_, surface)| surface.background);
        let homeless = background.filter(|(_, surface)| self.model.position(surface.workspace).is_err());
        for id in Vec::from_iter(homeless.map(|(&id, _)| id)) {
            let _ = self.model.surface_mut(id).map(|surface| surface.workspace = home);
        }
    }

    /// Shows the workspace on `client`, or else on the client that was used last.
    pub fn select_workspace(&mut self, id: WorkspaceId, client: Option<ConnectionId>) -> Result<()> {
        self.model.workspace(id)?;
        if let Some(client) = client.or(self.latest_client) {
            if let Some(view) = self.view_mut(client).filter(|view| view.workspace != id) {
                view.previous = Some(std::mem::replace(&mut view.workspace, id));
            }
            self.claim(client);
        }
        self.activate(id);
        Ok(())
    }

    pub fn activate(&mut self, id: WorkspaceId) {
        if self.model.active != Some(id) {
            self.model.active = Some(id);
            self.emit(Event::WorkspaceSelected { workspace_id: id });
        }
    }

    /// An empty name gives the workspace back its automatic one.
    pub fn rename_workspace(&mut self, id: WorkspaceId, name: String) -> Result<()> {
        self.model.workspace_mut(id)?.name = checked_name(name)?;
        let name = self.workspace_name(self.model.workspace(id)?);
        self.emit(Event::WorkspaceRenamed { workspace_id: id, name });
        Ok(())
    }

    pub fn workspace_name(&self, workspace: &Workspace) -> String {
        workspace.name.clone().unwrap_or_else(|| {
            let cwd = self.model.surface(workspace.focus()).map_or("", |surface| &surface.cwd);
            let short = shorten_home(Path::new(cwd), std::env::home_dir().as_deref());
            short.rsplit('/').find(|part| !part.is_empty()).unwrap_or("/").to_owned()
        })
    }

    pub fn close_workspace(&mut self, id: WorkspaceId) -> Result<()> {
        self.model.workspace(id)?;
        let mut surfaces: Vec<_> = self.model.surfaces_in(id).collect();
        // The workspace goes with its last visible pane, and background surfaces left then would move elsewhere.
        surfaces.sort_by_key(|surface| !self.model.surfaces[surface].background);
        surfaces.into_iter().try_for_each(|surface| self.close_surface(surface))
    }

    /// Takes away a workspace whose last visible pane has gone. Those who looked at it go back to where they were.
    pub fn remove_workspace(&mut self, id: WorkspaceId) {
        let Ok(position) = self.model.position(id) else { return };
        self.model.workspaces.remove(position);
        self.emit(Event::WorkspaceClosed { workspace_id: id });
        let Some(neighbour) = self.model.workspaces.get(position.saturating_sub(1)).map(|found| found.id) else {
            self.model.active = None;
            return;
        };
        let mut displaced = Vec::new();
        for (&pid, view) in &mut self.model.views {
            view.previous.take_if(|previous| *previous == id);
            if view.workspace == id {
                view.workspace = view.previous.take().unwrap_or(neighbour);
                displaced.push(pid);
            }
        }
        if self.model.active == Some(id) {
            let shown = self.latest_client.and_then(|client| self.workspace_of(client)).map(|found| found.id);
            self.activate(shown.unwrap_or(neighbour));
        }
        if let Some(client) = self
            .latest_client
            .filter(|id| self.clients.get(id).is_some_and(|client| displaced.contains(&client.state.pid)))
        {
            self.claim(client);
        }
        self.rehome_background(neighbour);
    }
}

/// `path`, or what is left of it, for a pane that must open somewhere.
pub fn existing_directory(path: &Path) -> PathBuf {
    let nearest =
        path.ancestors().find(|ancestor| ancestor.is_dir() && (*ancestor == path || ancestor.parent().is_some()));
    nearest
        .map(Path::to_owned)
        .or_else(|| std::env::home_dir().filter(|home| home.is_dir()))
        .unwrap_or_else(|| "/".into())
}
