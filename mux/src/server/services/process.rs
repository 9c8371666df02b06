//! A service's process: starting it with its private descriptor, and making sure that it ends.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::Signal;
use tau_protocol::config::Plugin;
use tau_protocol::methods::surface::Exit;
use tau_protocol::paths;
use tau_protocol::services::{DESCRIPTOR_VARIABLE, HT_VARIABLE};

use super::Ending;
use crate::keeper::describe;
use crate::server::Server;
use crate::server::reactor::{Flow, Job};
use crate::signals::wait_readable;
use crate::{descriptors, platform};

const DESCRIPTOR: RawFd = 3;
/// What a service is sent if it is still there this long after its connection closed.
const ESCALATION: [(Duration, Signal); 2] =
    [(Duration::from_millis(250), Signal::TERM), (Duration::from_secs(2), Signal::KILL)];

pub struct Process {
    /// Also its session and its process group.
    pub pid: u32,
    pub started: Instant,
    /// `None` if an earlier server started it. The keeper reaps those.
    child: Option<Child>,
    exit: Rc<OwnedFd>,
    _watch: Job,
    signals: Option<[Job; 2]>,
    /// It did not end by itself when its connection closed.
    was_signalled: bool,
}

impl Ending {
    pub(super) fn unknown() -> Self {
        Self { how: "status unknown".into(), is_failure: true }
    }
}

fn signal_group(pid: u32, signal: Signal) {
    let _ = platform::pid(pid).map(|group| rustix::process::kill_process_group(group, signal));
}

impl Process {
    /// Call once it has exited. What it left in its process group ends too.
    pub(super) fn reap(self) -> Ending {
        signal_group(self.pid, Signal::KILL);
        if self.was_signalled {
            let _ = self.child.map(|mut child| child.wait());
            return Ending { how: "it closed its connection".into(), is_failure: true };
        }
        self.child.and_then(|mut child| child.wait().ok()).map_or_else(Ending::unknown, |status| Ending {
            how: describe(Exit { code: status.code(), signal: status.signal() }),
            is_failure: !status.success(),
        })
    }
}

/// Runs in the child, between `fork` and `exec`.
fn prepare(socket: RawFd, file_limit: Option<u64>) -> io::Result<()> {
    rustix::process::setsid()?;
    descriptors::restore_limit(file_limit);
    // SAFETY: nothing uses what the descriptor was before. `fcntl` is for the case that `socket` has that number.
    let failed = unsafe { libc::dup2(socket, DESCRIPTOR) < 0 || libc::fcntl(DESCRIPTOR, libc::F_SETFD, 0) < 0 };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl Server {
    pub(super) fn service_log(&self, name: &str) -> PathBuf {
        paths::state_dir(&self.estate.socket).join(format!("services/{name}.log"))
    }

    /// Returns the process and our end of its connection.
    pub(super) fn spawn_process(&self, name: &str, plugin: Option<&Plugin>) -> Result<(Process, OwnedFd)> {
        let argv: Vec<PathBuf> = match plugin {
            Some(plugin) => plugin.command.iter().map(|word| paths::expand_home(word)).collect(),
            None => vec![self.ht_path().into(), "service".into(), name.into()],
        };
        let (program, arguments) = argv.split_first().context("it has no command")?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(plugin.map_or("/".into(), |_| paths::config_dir()));
        command.env_clear().envs(self.pane_environment(None)).env_remove(paths::SURFACE_VARIABLE).env_remove("PWD");
        command.envs(plugin.into_iter().flat_map(|plugin| &plugin.env));
        command.envs(super::built_in(name).and_then(|row| Some(("GLIBC_TUNABLES", row.tunables?))));
        command.env(DESCRIPTOR_VARIABLE, DESCRIPTOR.to_string()).env(HT_VARIABLE, self.ht_path());
        // A full disk costs the log and nothing else.
        let log =
            || crate::log::open_for_appending(&self.service_log(name)).map_or_else(|_| Stdio::null(), Stdio::from);
        command.stdin(Stdio::null()).stdout(log()).stderr(log());

        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let (socket, file_limit) = (theirs.as_raw_fd(), self.estate.file_limit);
        // SAFETY: `prepare` makes system calls only, and allocates nothing.
        unsafe { command.pre_exec(move || prepare(socket, file_limit)) };
        let mut child = command.spawn().with_context(|| format!("cannot run {}", program.display()))?;
        match self.watch_process(name, child.id()) {
            Ok(process) => Ok((Process { child: Some(child), ..process }, ours.into())),
            Err(error) => {
                let _ = child.kill().and_then(|()| child.wait());
                Err(error.into())
            }
        }
    }

    /// Watches a process that an earlier server started, unless the pid is no longer a service's.
    pub(super) fn adopt_process(&self, name: &str, pid: u32) -> io::Result<Process> {
        let is_pane = self.model.surfaces.values().any(|surface| surface.pid == pid);
        platform::process(pid).filter(|found| found.group == pid && !is_pane).ok_or(io::ErrorKind::NotFound)?;
        self.watch_process(name, pid)
    }

    fn watch_process(&self, name: &str, pid: u32) -> io::Result<Process> {
        let (exit, name) = (Rc::new(platform::watch_exit(pid)?), name.to_owned());
        let watch = self.reactor.on_readable(Rc::clone(&exit), move |server| {
            server.service_exited(&name);
            Flow::Stop
        })?;
        let started = Instant::now();
        Ok(Process { pid, started, child: None, exit, _watch: watch, signals: None, was_signalled: false })
    }

    /// The service reads the end of its connection, and we read what it has written so far, and then the end too.
    pub(super) fn hang_up_on_service(&mut self, name: &str) {
        if let Some(connection) = self.service(name).state.link.and_then(|link| self.connections.get(&link)) {
            let _ = rustix::net::shutdown(&connection.socket, rustix::net::Shutdown::Both);
        }
    }

    pub(super) fn end_process(&mut self, name: &str) {
        self.hang_up_on_service(name);
        let reactor = self.reactor.clone();
        let Some(process) = &mut self.service(name).process else { return };
        process.signals.get_or_insert_with(|| {
            ESCALATION.map(|(delay, signal)| {
                let name = name.to_owned();
                reactor.after(delay, move |server| {
                    if let Some(process) = &mut server.service(&name).process {
                        process.was_signalled = true;
                        signal_group(process.pid, signal);
                    }
                })
            })
        });
    }

    /// The server's last act: returns when every service has ended or been killed.
    pub fn end_services(&mut self) {
        for name in self.services.all.keys().cloned().collect::<Vec<_>>() {
            self.hang_up_on_service(&name);
        }
        let began = Instant::now();
        for (delay, signal) in ESCALATION {
            for process in self.services.all.values().filter_map(|service| service.process.as_ref()) {
                let patience = delay.saturating_sub(began.elapsed());
                let _ = wait_readable([Some(process.exit.as_fd())], Some(patience));
                signal_group(process.pid, signal);
            }
        }
    }
}
