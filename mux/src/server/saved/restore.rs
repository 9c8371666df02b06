//! Opening the saved layout again.

use std::path::Path;

use tau_panes::Size;
use tau_protocol::SurfaceId;

use super::file::{self, State};
use crate::chrome::Tone;
use crate::keeper::link::Request;
use crate::server::Server;
use crate::server::dispatch::Result;
use crate::server::model::{Surface, Workspace};
use crate::server::settings::FALLBACK_SHELL;
use crate::server::shells::Typed;
use crate::server::surfaces::Program;
use crate::server::workspaces::existing_directory;

impl Server {
    /// Opens the saved layout, or else a shell. If no pane at all can open, the file stays for a later start.
    pub fn open_first_panes(&mut self) -> Result<()> {
        let trouble = match file::read(&self.state_directory()) {
            Ok(Some(state)) => {
                self.restore(state).err().map(|error| format!("part of the saved layout did not open: {error}"))
            }
            Ok(None) => None,
            Err(error) => Some(format!("the saved layout cannot be used: {error:#}")),
        };
        if self.model.workspaces.is_empty() {
            self.open_first_workspace(None)?;
        }
        if let Some(why) = trouble {
            self.set_state_aside(&why);
        }
        Ok(())
    }

    fn set_state_aside(&mut self, why: &str) {
        let fate = match file::keep_aside(&self.state_directory()) {
            Ok(aside) => format!("it is kept as {}", aside.display()),
            Err(error) => {
                self.saver.must_not_write = true;
                format!("it cannot be moved ({error}), so nothing will be saved")
            }
        };
        self.report_trouble("restore", Tone::Error, format!("{why}; {fate}"));
    }

    fn restore(&mut self, state: State) -> Result<()> {
        let _ = self.keeper.ask(&Request::Reserve(state.last_surface), None);
        (self.estate.last_surface, self.model.last_workspace) = (state.last_surface, state.last_workspace);
        let attaching = self.estate.first_size.map(|_| self.default_area());
        let mut failure = None;
        for mut workspace in state.workspaces {
            workspace.area = attaching.unwrap_or(workspace.area);
            let (workspace_id, mut failed) = (workspace.id, Vec::new());
            for id in workspace.shown() {
                if let Err(error) = self.restore_surface(id, &state.surfaces[&id], &workspace) {
                    failure = Some(error);
                    failed.push(id);
                }
            }
            self.add_workspace(workspace);
            failed.into_iter().for_each(|id| self.vacate(id, workspace_id));
        }
        if let Some(active) = state.active {
            let _ = self.select_workspace(active, None);
        }
        failure.map_or(Ok(()), Err)
    }

    fn restore_surface(&mut self, id: SurfaceId, saved: &Surface, workspace: &Workspace) -> Result<()> {
        let floating = workspace.float(id).map(|float| float.framed(workspace.rect()).content);
        let room = floating.or(workspace.tree.arrange(workspace.rect()).content(id)).filter(|room| !room.is_empty());
        let size = room.map_or(workspace.area, |room| Size::new(room.width, room.height));
        let own_shell = Some(Path::new(&saved.argv[0])).filter(|shell| saved.shell && shell.is_file());
        let usual = Some(&*self.settings.shell).filter(|shell| shell.is_relative() || shell.is_file());
        let shell = own_shell.or(usual).unwrap_or(Path::new(FALLBACK_SHELL));
        let cwd = existing_directory(Path::new(&saved.cwd));
        let mut program = Program { keep: saved.keep, id: Some(id), ..Program::shell(shell, cwd) };
        if let Some(argv) = rerun_command(saved, shell, self.marks_folder().as_deref()) {
            (program.argv, program.shell) = (argv, false);
        }
        self.start_surface(program, workspace.id, size)?;
        let surface = self.model.surface_mut(id)?;
        let (pid, resume_token, cwd) = (surface.pid, surface.resume_token.clone(), surface.cwd.clone());
        *surface = Surface { pid, resume_token, cwd, ..saved.clone() };
        // The agent announces itself again once it runs.
        surface.resume.iter_mut().for_each(|resume| resume.pid = 0);
        self.restore_history(id);
        Ok(())
    }
}

/// What a pane runs to bring its command back; `None` for a shell that was idle.
fn rerun_command(saved: &Surface, shell: &Path, marks: Option<&Path>) -> Option<Vec<String>> {
    let is_same_shell = Path::new(&saved.argv[0]).file_name() == shell.file_name();
    let (known, cwd, command) = match (&saved.resume, &saved.typed) {
        (Some(resume), _) => ("resume", &resume.cwd, resume.argv.clone()),
        _ if !saved.shell => ("command", saved.started_in.as_ref().unwrap_or(&saved.cwd), saved.argv.clone()),
        (_, Typed::Line { text, cwd }) if is_same_shell => {
            ("line", cwd, saved.job.as_ref().map(|_| vec![text.clone()])?)
        }
        (_, Typed::Unknown) => ("arguments", &saved.cwd, saved.job.clone()?),
        _ => ("name", &saved.cwd, saved.job.clone()?),
    };
    let tau = std::env::current_exe().ok()?;
    let (tau, shell) = (tau.to_string_lossy(), shell.to_string_lossy());
    let mut argv = Vec::from([&*tau, "rerun", "--known", known, "--cwd", cwd, "--shell", &*shell].map(str::to_owned));
    argv.extend(saved.shell.then(|| "--job".to_owned()));
    let variables = (saved.resume.is_some() && is_same_shell).then(|| saved.typed.assignments()).flatten();
    argv.extend(variables.map(|variables| format!("--variables={variables}")));
    argv.extend(marks.map(|folder| format!("--marks={}", folder.display())));
    Some([argv, vec!["--".to_owned()], command].concat())
}
