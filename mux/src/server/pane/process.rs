//! What runs in a pane: its foreground program, its directory, and its end if the keeper cannot tell us.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustix::termios::LocalModes;
use tau_protocol::methods::surface::Exit;
use tau_protocol::{Event, SurfaceId};

use super::Pane;
use crate::platform;
use crate::server::Server;
use crate::server::reactor::Flow;

/// Scripts run by these go by the script's name.
const INTERPRETERS: [&str; 4] = ["node", "bun", "deno", "MainThread"];

impl Pane {
    /// The leader of the process group that has the terminal.
    pub fn foreground_pid(&self) -> Option<u32> {
        rustix::termios::tcgetpgrp(&self.pty).ok().map(|group| group.as_raw_pid() as u32)
    }

    /// Whether its program takes each key as it comes, as a line editor or a full-screen program does.
    pub fn reads_keys(&self) -> bool {
        rustix::termios::tcgetattr(&self.pty).is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
    }

    /// The process's real directory, spelled as the shell reported it if that is the same place.
    fn directory(&self, pid: u32) -> Option<PathBuf> {
        let real = platform::directory_of(pid).filter(|path| path.is_dir())?;
        let reported = self.terminal.directory().map(|directory| &directory.path);
        Some(reported.filter(|path| path.canonicalize().is_ok_and(|path| path == real)).cloned().unwrap_or(real))
    }
}

/// The process's arguments as text.
fn argv_of(pid: u32) -> Option<Vec<String>> {
    Some(platform::arguments_of(pid)?.iter().map(|word| word.to_string_lossy().into_owned()).collect())
}

/// The name that a process goes by.
pub fn program_of(pid: u32) -> Option<String> {
    Some(program_name(platform::process(pid)?.name, &argv_of(pid)?))
}

fn program_name(name: String, argv: &[String]) -> String {
    let script = argv.iter().skip(1).find(|word| !word.starts_with('-')).filter(|_| INTERPRETERS.contains(&&*name));
    script.and_then(|script| Path::new(script).file_stem()).map_or(name, |stem| stem.to_string_lossy().into_owned())
}

/// Whether the process is what a restored pane runs first.
pub fn is_rerun(pid: u32, name: &str) -> bool {
    name == "tau" && platform::arguments_of(pid).is_some_and(|argv| argv.get(1).is_some_and(|role| role == "rerun"))
}

impl Server {
    /// Brings the surface's program, job and directory up to date.
    pub fn inspect_pane(&mut self, id: SurfaceId) {
        let (Ok(pane), Ok(surface)) = (self.pane(id), self.model.surface(id)) else { return };
        if surface.exit.is_some() {
            return;
        }
        let mut candidates = pane.foreground_pid().into_iter().chain([surface.pid]);
        let Some((pid, process)) = candidates.find_map(|pid| Some((pid, platform::process(pid)?))) else { return };
        // A dying process has no arguments, and a restored pane that waits for Enter still stands for its command.
        let Some(argv) = argv_of(pid).filter(|argv| !argv.is_empty() && !is_rerun(pid, &process.name)) else { return };
        let cwd = pane.directory(pid).or_else(|| pane.directory(surface.pid));
        let cwd = cwd.map_or_else(|| surface.cwd.clone(), |cwd| cwd.to_string_lossy().into_owned());
        let program = program_name(process.name, &argv);
        let job = (surface.shell && pid != surface.pid).then_some(argv);
        let agent_gone = surface.resume.as_ref().is_some_and(|resume| platform::process(resume.pid).is_none());
        let (moved, job_ended) = (cwd != surface.cwd, surface.job.is_some() && job.is_none());
        if !moved && !agent_gone && program == surface.program && job == surface.job {
            return;
        }
        if job_ended || agent_gone {
            self.about_to_lose();
        }
        self.note_new_program(id, job_ended);
        let title = self.title(id).to_owned();
        let Ok(surface) = self.model.surface_mut(id) else { return };
        (surface.cwd, surface.program, surface.job) = (cwd.clone(), program, job);
        surface.resume.take_if(|_| agent_gone);
        if moved {
            self.emit(Event::SurfaceDirectory { surface_id: id, cwd });
        }
        if self.title(id) != title {
            self.emit(Event::SurfaceTitle { surface_id: id, title: self.title(id).to_owned() });
        }
    }

    /// Inspects the panes that have had output since they were last looked at.
    pub fn inspect_busy_panes(&mut self) {
        let busy = self.panes.iter().filter(|(_, pane)| pane.tick.is_some());
        busy.map(|(&id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.inspect_pane(id));
    }

    /// Watches for the end of a program that an earlier keeper started. How it ended cannot be known.
    pub fn watch_orphan(&mut self, id: SurfaceId) {
        let Some(pid) = self.model.surface(id).ok().filter(|surface| surface.exit.is_none()).map(|found| found.pid)
        else {
            return;
        };
        let ended = move |server: &mut Server| {
            server.surface_exited(id, Exit::default());
            Flow::Stop
        };
        let job = platform::watch_exit(pid).and_then(|exit| self.reactor.on_readable(Rc::new(exit), ended));
        match (job, self.panes.get_mut(&id)) {
            (Ok(job), Some(pane)) => pane.orphan_watch = Some(job),
            _ if platform::process(pid).is_none() => self.surface_exited(id, Exit::default()),
            _ => {}
        }
    }
}
