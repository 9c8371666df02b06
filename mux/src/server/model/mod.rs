//! Workspaces and surfaces: what exists and how it is arranged. Plain data, recorded before every reply.

mod tables;

use std::collections::BTreeMap;

use ratatui::layout::Rect;
use serde::{Deserialize, Serialize};
use tau_panes::{Host, Size};
use tau_protocol::methods::surface::Exit;
use tau_protocol::{Direction, RpcError, SurfaceId, WorkspaceId};

use super::shells::Typed;
use super::surfaces::Program;
use crate::layout::{Arrangement, Float, Preset, Tree};
pub use tables::{load, stage};

/// The longest name of a workspace or a surface.
const MAX_NAME_BYTES: usize = 1024;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    #[serde(skip)]
    pub workspaces: tables::Workspaces,
    #[serde(skip)]
    pub surfaces: tables::Surfaces,
    /// What the last-used client shows, remembered while none is attached.
    pub active: Option<WorkspaceId>,
    pub last_workspace: u64,
    pub last_question: u64,
    /// By the attach client's pid, which is how it is known again after a crash.
    pub views: BTreeMap<u32, View>,
    /// Variables that the latest client brought for new panes. `None` unsets one.
    pub session_env: BTreeMap<String, Option<String>>,
    /// The colours and cell size of the terminal that was used last, for programs that ask.
    pub host: Host,
    /// How the latest programs ended, newest first.
    pub exits: Vec<(SurfaceId, Exit)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Workspace {
    pub id: WorkspaceId,
    /// Without one, it goes by its focused pane.
    pub name: Option<String>,
    pub tree: Tree,
    /// Bottom to top.
    #[serde(default)]
    pub floats: Vec<Float>,
    /// Every tile and float, the one with the focus first, then by when they last had it.
    pub recent: Vec<SurfaceId>,
    pub zoomed: bool,
    /// The room for panes on the client that last used it.
    pub area: Size,
    pub preset: Option<Preset>,
    /// A bell rang here while nobody was looking.
    pub alert: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Surface {
    pub workspace: WorkspaceId,
    pub pid: u32,
    /// Given by the user; it hides the program's own title.
    pub name: Option<String>,
    pub argv: Vec<String>,
    /// It runs the user's shell, and not one command.
    pub shell: bool,
    pub cwd: String,
    /// Where `argv` was started, which it may since have left.
    #[serde(default)]
    pub started_in: Option<String>,
    /// The name of the program in the foreground.
    pub program: String,
    /// The command line of the job that a shell is running.
    pub job: Option<Vec<String>>,
    /// The last line that the shell began, which is that of the job while there is one.
    #[serde(default)]
    pub typed: Typed,
    /// How an agent has said that it can be resumed.
    pub resume: Option<Resume>,
    /// The secret that signs such an announcement.
    pub resume_token: String,
    pub keep: bool,
    pub background: bool,
    /// A hint on its border.
    #[serde(default)]
    pub note: Option<String>,
    /// The user's typing and keys in it are reported as events.
    #[serde(default)]
    pub supervised: bool,
    /// Its supervisor is not the shell service, so nobody comes back for its output after a crash.
    #[serde(default)]
    pub supervised_by_script: bool,
    /// A program takes its agent's results, which are then no news to the user.
    #[serde(default)]
    pub attended: bool,
    /// It shares what the user types with the other panes of its workspace that have this.
    #[serde(default)]
    pub synchronized: bool,
    /// A layout's command, until the shell is ready to be given it.
    #[serde(default)]
    pub first_command: Option<String>,
    pub exit: Option<Exit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resume {
    pub pid: u32,
    pub argv: Vec<String>,
    pub cwd: String,
}

/// What one client is looking at.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub workspace: WorkspaceId,
    pub previous: Option<WorkspaceId>,
    /// `None` leaves it to the width of the screen.
    pub sidebar: Option<bool>,
    /// A dialog has its keys, and after a crash the rest of an answer must not go to a pane.
    #[serde(default)]
    pub in_dialog: bool,
}

impl Workspace {
    pub fn new(id: WorkspaceId, name: Option<String>, first: SurfaceId, area: Size) -> Self {
        Self {
            id,
            name,
            tree: Tree::Leaf(first),
            floats: Vec::new(),
            recent: vec![first],
            zoomed: false,
            area,
            preset: None,
            alert: false,
        }
    }

    pub fn focus(&self) -> SurfaceId {
        self.recent[0]
    }

    pub fn rect(&self) -> Rect {
        Rect::new(0, 0, self.area.cols, self.area.rows)
    }

    /// Every tile and float, hidden floats too, in the order of their numbers.
    pub fn shown(&self) -> Vec<SurfaceId> {
        let mut floats: Vec<_> = self.floats.iter().map(|float| float.surface).collect();
        floats.sort();
        [self.tree.leaves(), floats].concat()
    }

    /// The panes that show in `area`. Where the tiles do not all fit, the one used last has it to itself.
    pub fn arrange(&self, area: Rect) -> Arrangement {
        if self.zoomed {
            return Tree::Leaf(self.focus()).arrange(area);
        }
        let tiled =
            if self.tree.fits(area) { self.tree.arrange(area) } else { Tree::Leaf(self.last_tile()).arrange(area) };
        let floats = self.floats.iter().filter(|float| !float.hidden);
        Arrangement { floats: floats.map(|float| float.framed(area)).collect(), ..tiled }
    }

    /// The surface `steps` numbers along from `from`, wrapping round and passing over hidden floats.
    pub fn surface_along(&self, from: SurfaceId, steps: isize) -> SurfaceId {
        let mut shown = self.shown();
        shown.retain(|&id| self.float(id).is_none_or(|float| !float.hidden));
        let position = shown.iter().position(|&id| id == from).unwrap_or_default();
        shown[(position as isize + steps).rem_euclid(shown.len() as isize) as usize]
    }

    pub fn move_border(&mut self, surface: SurfaceId, direction: Direction, cells: u16) {
        self.zoomed = false;
        let area = self.rect();
        match self.float_mut(surface) {
            Ok(float) => float.stretch(direction, cells, area),
            Err(_) => drop(self.tree.resize(surface, direction, cells, area)),
        }
    }

    /// Exchanges two panes' places.
    pub fn swap(&mut self, one: SurfaceId, other: SurfaceId) {
        // No surface has the id 0.
        for (old, new) in [(one, SurfaceId(0)), (other, one), (SurfaceId(0), other)] {
            self.relabel(old, new);
        }
        self.raise(self.focus());
    }

    fn relabel(&mut self, old: SurfaceId, new: SurfaceId) {
        self.tree.replace(old, new);
        let _ = self.float_mut(old).map(|float| float.surface = new);
    }

    /// Gives `coming` the place of `leaving`, and its turn at the focus.
    pub fn replace(&mut self, leaving: SurfaceId, coming: SurfaceId) {
        self.relabel(leaving, coming);
        self.recent.iter_mut().filter(|id| **id == leaving).for_each(|id| *id = coming);
    }
}

impl Surface {
    pub fn new(workspace: WorkspaceId, pid: u32, program: &Program, resume_token: String) -> Self {
        let (command, cwd) = (program.argv.first().map_or("", String::as_str), program.cwd.to_string_lossy());
        Self {
            workspace,
            pid,
            name: program.name.clone(),
            argv: program.argv.clone(),
            shell: program.shell,
            cwd: cwd.to_string(),
            started_in: (!program.shell).then(|| cwd.to_string()),
            program: command.rsplit('/').next().unwrap_or(command).to_owned(),
            job: None,
            typed: Typed::Unknown,
            resume: None,
            resume_token,
            keep: program.keep,
            background: false,
            note: None,
            supervised: false,
            supervised_by_script: false,
            attended: false,
            synchronized: false,
            first_command: None,
            exit: None,
        }
    }
}

/// A name as it is kept: `None` if it is blank.
pub fn checked_name(name: String) -> Result<Option<String>, RpcError> {
    if name.len() > MAX_NAME_BYTES {
        return Err(RpcError::limit(format!("a name has at most {MAX_NAME_BYTES} bytes")));
    }
    Ok(Some(name).filter(|name| !name.trim().is_empty()))
}

impl Model {
    pub fn position(&self, id: WorkspaceId) -> Result<usize, RpcError> {
        let position = self.workspaces.iter().position(|workspace| workspace.id == id);
        position.ok_or_else(|| RpcError::not_found(format!("there is no workspace {id}")))
    }

    pub fn workspace(&self, id: WorkspaceId) -> Result<&Workspace, RpcError> {
        Ok(&self.workspaces[self.position(id)?])
    }

    pub fn workspace_mut(&mut self, id: WorkspaceId) -> Result<&mut Workspace, RpcError> {
        let position = self.position(id)?;
        Ok(self.workspaces.at_mut(position))
    }

    pub fn active_workspace(&self) -> Result<&Workspace, RpcError> {
        self.workspace(self.active.ok_or_else(|| RpcError::not_found("there is no workspace; run `ht new-workspace`"))?)
    }

    /// The workspace `steps` places along from `from`, wrapping round.
    pub fn workspace_along(&self, from: WorkspaceId, steps: isize) -> Result<WorkspaceId, RpcError> {
        let position = (self.position(from)? as isize + steps).rem_euclid(self.workspaces.len() as isize);
        Ok(self.workspaces[position as usize].id)
    }

    pub fn surface(&self, id: SurfaceId) -> Result<&Surface, RpcError> {
        self.surfaces.get(&id).ok_or_else(|| no_surface(id))
    }

    pub fn surface_mut(&mut self, id: SurfaceId) -> Result<&mut Surface, RpcError> {
        self.surfaces.get_mut(id).ok_or_else(|| no_surface(id))
    }

    pub fn surfaces_in(&self, workspace: WorkspaceId) -> impl Iterator<Item = SurfaceId> {
        self.surfaces.in_workspace(workspace)
    }

    pub fn float(&self, id: SurfaceId) -> Option<&Float> {
        self.workspace(self.surfaces.get(&id)?.workspace).ok()?.float(id)
    }

    /// The workspace in which this surface is a tile or a float.
    pub fn tiling(&mut self, id: SurfaceId) -> Result<&mut Workspace, RpcError> {
        let surface = self.surface(id)?;
        if surface.background {
            return Err(RpcError::invalid_params(format!("{id} is in the background, so it has no place on screen")));
        }
        self.workspace_mut(surface.workspace)
    }
}

pub fn no_surface(id: SurfaceId) -> RpcError {
    RpcError::not_found(format!("there is no surface {id}"))
}
