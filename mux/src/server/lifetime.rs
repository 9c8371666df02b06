//! When the server ends: on request, on a signal, or after its last pane.

use std::io;
use std::os::fd::AsFd;
use std::rc::Rc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use tau_protocol::RpcError;
use tau_protocol::methods::system::{Acknowledged, Shutdown};

use super::Server;
use super::dispatch::{self, Call, Start};
use super::reactor::{Flow, Job};
use super::saved::SHUTDOWN_WINDOW;
use crate::attach::notice::Notice;
use crate::keeper::link::Request;
use crate::log::log;
use crate::platform;
use crate::signals::Signals;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// `tau stop`: the layout is saved as it is.
    Asked,
    /// The machine may be going down: the layout is saved as it was before programs began to end.
    Terminated,
    /// Nothing is left, so nothing is kept.
    Empty,
}

#[derive(Default)]
pub struct Lifetime {
    stop: Option<Stop>,
    /// Those who asked for it, and are told how the last save went.
    askers: Vec<Call>,
    /// The last pane has ended by itself, as it also does just before a reboot's SIGTERM.
    lingering: Option<Job>,
}

impl Start for Shutdown {
    fn start(self, server: &mut Server, call: &Call) -> dispatch::Result<()> {
        server.stop(Stop::Asked);
        server.lifetime.askers.push(call.clone());
        Ok(())
    }
}

impl Server {
    pub fn watch_signals(&mut self) -> io::Result<()> {
        let mut signals = Signals::new(&[SIGHUP, SIGINT, SIGTERM, SIGXFSZ])?;
        let twin = Rc::new(signals.as_fd().try_clone_to_owned()?);
        let hear = move |server: &mut Server| {
            if signals.take().iter().any(|signal| [SIGINT, SIGTERM].contains(signal)) {
                server.stop(Stop::Terminated);
            }
            Flow::Drained
        };
        self.reactor.on_readable(twin, hear).map(Job::detach)
    }

    /// Takes effect at the end of the turn.
    pub fn stop(&mut self, reason: Stop) {
        self.lifetime.stop.get_or_insert(reason);
    }

    pub fn is_empty(&self) -> bool {
        self.model.workspaces.is_empty() && self.model.surfaces.values().all(|surface| surface.exit.is_some())
    }

    /// Call after a surface has gone. `deliberate` means that somebody closed it or told it to exit.
    pub fn stop_if_empty(&mut self, deliberate: bool) {
        if self.model.workspaces.is_empty() {
            self.dismiss_clients("exited");
        }
        if self.is_empty() && deliberate {
            self.stop(Stop::Empty);
        } else if self.is_empty() {
            self.lifetime.lingering = Some(self.reactor.after(SHUTDOWN_WINDOW, |server| {
                if server.is_empty() {
                    server.stop(Stop::Empty);
                }
            }));
        }
    }

    fn dismiss_clients(&mut self, message: &str) {
        for client in self.client_ids() {
            self.release_client(client, &Notice::Exit { message: message.to_owned() });
        }
    }

    /// The job that asks for the stop, such as `tau stop`, is not one to offer again at the next start.
    pub fn forget_stopping_jobs(&mut self) {
        let askers = self.lifetime.askers.iter().filter_map(|call| platform::process(self.peer_pid(call)));
        let groups = Vec::from_iter(askers.map(|process| process.group));
        for (&id, pane) in &self.panes {
            if pane.foreground_pid().is_some_and(|leader| groups.contains(&leader)) {
                let _ = self.model.surface_mut(id).map(|surface| surface.job = None);
            }
        }
    }

    pub fn stop_if_due(&mut self) {
        let Some(reason) = self.lifetime.stop else { return };
        log!("stopping ({reason:?})");
        let saved = self.save_for_good(reason).map(|()| Acknowledged { ok: true }).map_err(|error| {
            RpcError::internal(format!("the server has stopped, but its latest layout could not be saved: {error}"))
        });
        for call in std::mem::take(&mut self.lifetime.askers) {
            self.reply(&call, saved.clone());
        }
        self.dismiss_clients("server stopped");
        self.cancel_waits();
        self.cancel_agent_calls(None);
        self.cancel_runs(None);
        self.withdraw_all_questions();
        self.cancel_forwarded_calls();
        // The socket goes before the answer does, so whoever asked can start another server at once.
        let _ = self.keeper.ask(&Request::Stop, None);
        self.flush_connections();
        self.end_services();
        std::process::exit(0);
    }
}
