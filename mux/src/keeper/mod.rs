//! The keeper: parent of the server and of every pane. It holds what must outlive a server, and parses no output.

pub mod estate;
pub mod link;
pub mod socket;
mod spawn;
mod succession;

use std::os::fd::{AsFd, OwnedFd};
use std::time::Instant;

use anyhow::{Context, Result};
use rustix::process::{Signal, WaitOptions, WaitStatus};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGXFSZ};
use tau_protocol::SurfaceId;
use tau_protocol::methods::surface::Exit;

use crate::log::{self, log};
use crate::signals::{Signals, wait_readable};
use crate::{descriptors, platform};
use estate::{Child, Estate, FileName, Files};
use link::{Launch, Link, Message, Request};
pub use spawn::login_name;
use succession::Incumbent;
pub use succession::{FAILURES_BEFORE_BLANK_LAYOUT, FAILURES_BEFORE_BLANK_SCREENS};

struct Keeper {
    estate: Estate,
    files: Files,
    server: Option<Incumbent>,
    /// When to start the next server, while there is none.
    restart_at: Option<Instant>,
    socket_watch: Option<OwnedFd>,
    stopping: bool,
}

pub fn run() -> Result<()> {
    let (mut estate, mut files) = Estate::inherit().context("the keeper is started by tau itself")?;
    platform::name_process(c"tau-keeper");
    log::open(&estate.socket, "keeper");
    let mut signals = Signals::new(&[SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGXFSZ])?;
    platform::adopt_orphans()?;
    let users_limit = descriptors::raise_limit();
    estate.file_limit = estate.file_limit.or(users_limit);
    estate.keeper_pid = std::process::id();

    let server = files.remove(&FileName::Link).map(|link| Incumbent::established(Link(link.into())));
    let restart_at = server.is_none().then(Instant::now);
    let mut keeper = Keeper { estate, files, server, restart_at, socket_watch: None, stopping: false };
    keeper.start_server_if_due();
    keeper.guard_socket();
    keeper.reap();
    while keeper.server.is_some() || !keeper.stopping {
        keeper.turn(&mut signals)?;
    }
    Ok(())
}

impl Keeper {
    fn turn(&mut self, signals: &mut Signals) -> Result<()> {
        let link = self.server.as_ref().map(|server| server.link.as_fd());
        let watched = [Some(signals.as_fd()), link, self.socket_watch.as_ref().map(AsFd::as_fd)];
        let timeout = self.restart_at.map(|at| at.saturating_duration_since(Instant::now()));
        let [_, asked, socket_touched] = wait_readable(watched, timeout)?;
        for signal in signals.take() {
            match signal {
                SIGCHLD => self.reap(),
                SIGUSR1 => self.guard_socket(),
                SIGINT | SIGTERM => self.pass_on_termination(),
                _ => {}
            }
        }
        if asked {
            self.serve();
        }
        if socket_touched {
            self.guard_socket();
        }
        self.start_server_if_due();
        Ok(())
    }

    fn serve(&mut self) {
        let Some(Ok((request, descriptor))) = self.server.as_ref().map(|server| server.link.receive()) else {
            return self.bury_server();
        };
        let outcome = match request {
            Request::Spawn(launch) => return self.spawn(&launch),
            Request::Upgrade(binary) => return self.upgrade(&binary),
            Request::Ready => {
                self.server.iter_mut().for_each(|server| server.ready = true);
                Ok(())
            }
            Request::Unfit(cause) => {
                log!("{}{cause}", log::CANNOT_START);
                Ok(())
            }
            Request::Hold(name) => self.hold(name, descriptor),
            Request::Forget(id) => {
                self.forget(id);
                Ok(())
            }
            Request::Reserve(last) => {
                self.estate.last_surface = self.estate.last_surface.max(last);
                Ok(())
            }
            Request::Stop => {
                self.stop();
                Ok(())
            }
        };
        self.tell(&outcome.map_or_else(|error| Message::Failed(error.to_string()), |()| Message::Done), None);
    }

    /// The kernel drops a descriptor for which we have no room.
    fn hold(&mut self, name: FileName, descriptor: Option<OwnedFd>) -> Result<()> {
        if descriptor.is_none() {
            // An upgrade ends here, and its connections would never close while we held them.
            self.drop_handover();
        }
        self.files.insert(name, descriptor.context("too many open files")?);
        Ok(())
    }

    /// A server that cannot be told is dead, and the next one learns it all from the estate.
    fn tell(&self, message: &Message, file: Option<FileName>) {
        if let Some(server) = &self.server {
            let _ = server.link.send(message, file.and_then(|name| self.files.get(&name)).map(AsFd::as_fd));
        }
    }

    fn spawn(&mut self, launch: &Launch) {
        let id = launch.id.unwrap_or(SurfaceId(self.estate.last_surface + 1));
        match spawn::spawn(launch, id, self.estate.file_limit) {
            Ok((pid, master)) => {
                self.estate.last_surface = self.estate.last_surface.max(id.0);
                self.estate.children.insert(id, Child { pid, exit: None, orphaned: false });
                self.files.insert(FileName::Pty(id), master);
                self.tell(&Message::Spawned { id, pid }, Some(FileName::Pty(id)));
            }
            Err(error) => self.tell(&Message::Failed(format!("{error:#}")), None),
        }
    }

    fn forget(&mut self, id: SurfaceId) {
        self.files.remove(&FileName::Pty(id));
        self.files.remove(&FileName::PaneMemory(id));
        self.files.remove(&FileName::PaneInput(id));
        // The pid of a child that was reaped, or is not ours, may be somebody else's by now.
        let living = self.estate.children.remove(&id).filter(|child| child.exit.is_none() && !child.orphaned);
        if let Some(group) = living.and_then(|child| platform::pid(child.pid)) {
            let _ = rustix::process::kill_process_group(group, Signal::HUP);
            let _ = rustix::process::kill_process_group(group, Signal::CONT);
        }
    }

    fn reap(&mut self) {
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG) {
            self.note_exit(pid.as_raw_pid() as u32, status);
        }
    }

    fn note_exit(&mut self, pid: u32, status: WaitStatus) {
        let exit = Exit { code: status.exit_status(), signal: status.terminating_signal() };
        if let Some(server) = self.server.as_mut().filter(|_| pid == self.estate.server_pid) {
            server.exit = Some(exit);
        }
        let mut children = self.estate.children.iter_mut();
        if let Some((&id, child)) = children.find(|(_, child)| child.pid == pid && child.exit.is_none()) {
            child.exit = Some(exit);
            self.tell(&Message::Exited { id, exit }, None);
        }
    }

    /// The server saves its state first, and then asks us to stop.
    fn pass_on_termination(&mut self) {
        match platform::pid(self.estate.server_pid).filter(|_| self.server.is_some()) {
            Some(server) => drop(rustix::process::kill_process(server, Signal::TERM)),
            None => self.stop(),
        }
    }

    fn stop(&mut self) {
        (self.stopping, self.restart_at, self.socket_watch) = (true, None, None);
        let _ = std::fs::remove_file(&self.estate.socket);
        let _ = std::fs::remove_file(socket::beside(&self.estate.socket, "agent"));
        for id in self.estate.children.keys().copied().collect::<Vec<_>>() {
            self.forget(id);
        }
    }

    /// Puts the socket back if something, such as a cleaner of `/tmp`, deleted it.
    fn guard_socket(&mut self) {
        if self.stopping {
            return;
        }
        let _ = self.files.get(&FileName::Lock).map(socket::sign);
        // Watching comes before looking, so that no deletion falls between the two.
        self.socket_watch = platform::watch_file(&self.estate.socket).ok();
        if !self.estate.socket.exists() {
            if let Err(error) = self.listen_again() {
                return log!("the socket was deleted and cannot be made again: {error:#}");
            }
            log!("the socket was deleted; made it again");
            self.guard_socket();
        }
    }

    fn listen_again(&mut self) -> Result<()> {
        // Gives none while the old lock file, which we hold, is still in place.
        if let Some(lock) = socket::lock(&self.estate.socket)? {
            self.replace(FileName::Lock, lock.into());
        }
        self.replace(FileName::Listener, socket::listen(&self.estate.socket)?);
        Ok(())
    }

    fn replace(&mut self, name: FileName, file: OwnedFd) {
        self.files.insert(name, file);
        self.tell(&Message::Replaced(name), Some(name));
    }
}

/// How a process ended, in a few words.
pub fn describe(exit: Exit) -> String {
    match (exit.code, exit.signal) {
        (Some(code), _) => format!("exited {code}"),
        (_, Some(signal)) => match signal_hook::low_level::signal_name(signal) {
            Some(name) => format!("killed by {name}"),
            None => format!("killed by signal {signal}"),
        },
        _ => "ended".to_owned(),
    }
}
