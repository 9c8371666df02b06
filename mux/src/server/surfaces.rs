//! A surface's life: starting its program, giving it a place, the focus, its end.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tau_panes::Size;
use tau_protocol::methods::surface::Exit;
use tau_protocol::{Direction, Event, RpcError, SurfaceId, WorkspaceId};

use super::Server;
use super::dispatch::Result;
use super::model::{Surface, checked_name};
use super::pane::resume;
use super::workspaces::existing_directory;
use crate::descriptors;
use crate::keeper::link::{Launch, Message, Request};
use crate::layout::NoRoom;

/// Far more than anyone can use, and it stops a script in a loop before the machine's PTYs are gone.
const MAX_SURFACES: usize = 2000;
/// Panes leave this many descriptors alone, so that there is always a way in to close some.
const SPARE_DESCRIPTORS: u64 = 32;
/// How many exit statuses are kept for a `surface.wait` that comes after the surface has gone.
const REMEMBERED_EXITS: usize = 64;
/// A clean exit this soon after a key was that key's doing.
const TOLD_TO_EXIT: Duration = Duration::from_secs(1);

/// What a new surface runs.
#[derive(Clone, Default)]
pub struct Program {
    pub argv: Vec<String>,
    /// It is the user's shell, started as a login shell.
    pub shell: bool,
    pub cwd: PathBuf,
    /// The caller's environment; without one, the user's login.
    pub env: Option<BTreeMap<String, String>>,
    pub keep: bool,
    pub name: Option<String>,
    /// The id that it had before a reboot.
    pub id: Option<SurfaceId>,
}

impl Program {
    pub fn shell(shell: &Path, cwd: PathBuf) -> Self {
        Self { argv: vec![shell.to_string_lossy().into_owned()], shell: true, cwd, ..Self::default() }
    }
}

/// A new pane's share of a split.
pub fn checked_share(share: Option<f64>) -> Result<f64> {
    match share.unwrap_or(0.5) {
        share if share > 0.0 && share < 1.0 => Ok(share),
        share => Err(RpcError::invalid_params(format!("ratio: {share} is not between 0 and 1"))),
    }
}

fn check_descriptors() -> Result<()> {
    match rustix::io::dup(rustix::stdio::stdin()) {
        Ok(next) if descriptors::leaves(&next, SPARE_DESCRIPTORS) => Ok(()),
        _ => Err(RpcError::limit(format!("cannot open another pane: {}", descriptors::shortage()))),
    }
}

impl Server {
    /// The user's shell, in the directory where `surface` is now.
    pub fn shell_beside(&mut self, surface: SurfaceId) -> Program {
        Program::shell(&self.settings.shell.clone(), self.directory_of(surface))
    }

    pub fn directory_of(&mut self, surface: SurfaceId) -> PathBuf {
        self.inspect_pane(surface);
        existing_directory(Path::new(self.model.surface(surface).map_or("", |surface| &surface.cwd)))
    }

    /// Starts the program. The caller gives the surface its place, and announces it.
    pub fn start_surface(&mut self, mut program: Program, workspace: WorkspaceId, size: Size) -> Result<SurfaceId> {
        if self.panes.len() >= MAX_SURFACES {
            return Err(RpcError::limit(format!("a server holds at most {MAX_SURFACES} surfaces")));
        }
        check_descriptors()?;
        if !program.cwd.is_absolute() {
            return Err(RpcError::invalid_params(format!("cwd: {} is not an absolute path", program.cwd.display())));
        }
        program.name = program.name.map(checked_name).transpose()?.flatten();
        let (mut env, token) = (self.pane_environment(program.env.take()), resume::new_token());
        env.insert(resume::TOKEN_VARIABLE.into(), token.clone().into());
        env.insert("HT_WORKSPACE_ID".into(), workspace.to_string().into());
        let mut launch = Launch {
            argv: program.argv.iter().map(OsString::from).collect(),
            login: program.shell,
            env: env.into_iter().collect(),
            cwd: program.cwd.clone(),
            size,
            cell_pixels: self.model.host.cell_pixels,
            id: program.id,
        };
        if let Some(folder) = self.marks_folder().filter(|_| program.shell) {
            super::shells::add_marks(&mut launch.argv, &mut launch.env, &folder);
        }
        let failed = |cause: std::io::Error| RpcError::spawn_failed(cause.to_string());
        let (Message::Spawned { id, pid }, pty) = self.keeper.ask(&Request::Spawn(launch), None).map_err(failed)?
        else {
            return Err(RpcError::internal("the keeper gave an unexpected answer"));
        };
        self.estate.last_surface = self.estate.last_surface.max(id.0);
        match pty.ok_or_else(|| rustix::io::Errno::MFILE.into()).and_then(|pty| self.blank_pane(id, pty)) {
            Ok(pane) => drop(self.panes.insert(id, pane)),
            Err(cause) => {
                let _ = self.keeper.ask(&Request::Forget(id), None);
                return Err(RpcError::spawn_failed(format!("cannot open another pane: {cause}")));
            }
        }
        self.model.surfaces.insert(id, Surface::new(workspace, pid, &program, token));
        self.watch_pane(id);
        self.forget_losses();
        Ok(id)
    }

    /// Starts the program on one side of `beside`, with `share` of its room. For a float, the last tile is split.
    pub fn split(
        &mut self,
        beside: SurfaceId,
        direction: Direction,
        share: Option<f64>,
        program: Program,
    ) -> Result<SurfaceId> {
        let share = checked_share(share)?;
        let workspace = self.model.tiling(beside)?;
        let beside = if workspace.float(beside).is_some() { workspace.last_tile() } else { beside };
        let no_room = |cause: NoRoom| RpcError::no_room(format!("{beside}: {cause}"));
        let (workspace_id, area) = (workspace.id, workspace.rect());
        let room = workspace.tree.size_after_split(beside, direction, share, area).map_err(no_room)?;
        let id = self.start_surface(program, workspace_id, Size::new(room.width, room.height))?;
        let workspace = self.model.workspace_mut(workspace_id)?;
        workspace.tree.split(beside, id, direction, share, area).map_err(no_room)?;
        workspace.recent.push(id);
        workspace.preset = None;
        self.emit(Event::SurfaceCreated { surface_id: id, workspace_id });
        Ok(id)
    }

    pub fn start_in_background(
        &mut self,
        program: Program,
        workspace_id: WorkspaceId,
        size: Size,
    ) -> Result<SurfaceId> {
        let id = self.start_surface(program, workspace_id, size)?;
        self.model.surface_mut(id)?.background = true;
        self.emit(Event::SurfaceCreated { surface_id: id, workspace_id });
        Ok(id)
    }

    /// Gives the surface its workspace's focus, without selecting that workspace.
    pub fn focus_surface(&mut self, id: SurfaceId) -> Result<()> {
        let workspace = self.model.tiling(id)?;
        workspace.raise(id);
        if workspace.focus() != id {
            workspace.recent.retain(|&other| other != id);
            workspace.recent.insert(0, id);
            workspace.zoomed = false;
            let workspace_id = workspace.id;
            self.emit(Event::SurfaceFocused { surface_id: id, workspace_id });
        }
        Ok(())
    }

    /// Focuses the surface and shows its workspace, on `client` or else on the one used last.
    pub fn go_to_surface(&mut self, id: SurfaceId, client: Option<super::ConnectionId>) -> Result<()> {
        self.focus_surface(id)?;
        self.select_workspace(self.model.surface(id)?.workspace, client)
    }

    pub fn zoom(&mut self, id: SurfaceId, zoomed: Option<bool>) -> Result<()> {
        let workspace = self.model.tiling(id)?;
        let zoomed = zoomed.unwrap_or(!(workspace.zoomed && workspace.focus() == id)) && workspace.recent.len() > 1;
        if zoomed {
            self.focus_surface(id)?;
        }
        self.model.tiling(id)?.zoomed = zoomed;
        Ok(())
    }

    /// An empty name gives the title back to the program.
    pub fn rename_surface(&mut self, id: SurfaceId, name: String) -> Result<()> {
        self.model.surface_mut(id)?.name = checked_name(name)?;
        self.emit(Event::SurfaceTitle { surface_id: id, title: self.title(id).to_owned() });
        Ok(())
    }

    /// The user's name for it, else its program's own title, else the program's name.
    pub fn title(&self, id: SurfaceId) -> &str {
        let Ok(surface) = self.model.surface(id) else { return "" };
        let own = self.panes.get(&id).map(|pane| pane.terminal.title()).filter(|title| !title.is_empty());
        surface.name.as_deref().or(own).unwrap_or(&surface.program)
    }

    pub fn surface_exited(&mut self, id: SurfaceId, exit: Exit) {
        if !self.model.surface(id).is_ok_and(|surface| surface.exit.is_none()) {
            return;
        }
        self.drain_pane(id);
        let told = self.panes.get(&id).and_then(|pane| pane.last_input).is_some_and(|at| at.elapsed() < TOLD_TO_EXIT);
        let deliberate = told && exit.code == Some(0);
        if !deliberate {
            self.about_to_lose();
        }
        let Ok(surface) = self.model.surface_mut(id) else { return };
        (surface.exit, surface.job, surface.resume) = (Some(exit), None, None);
        let keep = surface.keep;
        self.model.exits.insert(0, (id, exit));
        self.model.exits.truncate(REMEMBERED_EXITS);
        self.emit(Event::SurfaceExited { surface_id: id, exit });
        self.end_waits(id);
        self.end_agent_surface(id);
        self.end_run(id);
        self.end_feeds(id);
        if !keep {
            self.discard_surface(id);
        }
        self.stop_if_empty(deliberate && !self.is_losing());
    }

    /// Closes it on somebody's word, hanging up on its program.
    pub fn close_surface(&mut self, id: SurfaceId) -> Result<()> {
        self.model.surface(id)?;
        self.forget_losses();
        self.discard_surface(id);
        self.stop_if_empty(true);
        Ok(())
    }

    fn discard_surface(&mut self, id: SurfaceId) {
        self.history_ending(id);
        let _ = self.keeper.ask(&Request::Forget(id), None);
        self.panes.remove(&id);
        self.remove_surface(id);
        crate::platform::trim_heap();
    }

    /// Takes a surface whose pane is gone out of the model.
    pub fn remove_surface(&mut self, id: SurfaceId) {
        let Some(surface) = self.model.surfaces.remove(id) else { return };
        self.end_waits(id);
        self.end_agent_surface(id);
        self.end_run(id);
        self.end_feeds(id);
        self.withdraw_questions_of(id);
        self.emit(Event::SurfaceClosed { surface_id: id, workspace_id: surface.workspace });
        if !surface.background {
            self.vacate(id, surface.workspace);
        }
    }

    /// Gives up the surface's place in a workspace, which goes too if nothing else shows in it.
    pub fn vacate(&mut self, id: SurfaceId, workspace_id: WorkspaceId) {
        let Ok(workspace) = self.model.workspace_mut(workspace_id) else { return };
        if workspace.recent == [id] {
            return self.remove_workspace(workspace_id);
        }
        let had_focus = workspace.focus() == id;
        workspace.take_out(id);
        workspace.zoomed &= !had_focus && workspace.recent.len() > 1;
        if had_focus {
            let surface_id = workspace.focus();
            self.emit(Event::SurfaceFocused { surface_id, workspace_id });
        }
    }
}
