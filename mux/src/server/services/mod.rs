//! Services: which there are, and when each starts, stops and starts again.
//!
//! A service is over only when both its process and its connection are, so its last answers are never lost and its
//! successor never runs beside it.

mod calls;
mod memory;
mod methods;
mod process;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tau_protocol::RpcError;
use tau_protocol::services::{BUILT_IN, BuiltIn, StandIn, StartsWith};

use super::Server;
use super::connection::{ConnectionId, ConnectionState};
use super::journal::Recorded;
use super::reactor::Job;
use crate::chrome::Tone;
use crate::log::log;
pub use calls::Forward;
use calls::Pending;
use process::Process;

/// The journal's section for the [`Ledger`].
const LEDGER: &str = "services";
const FIRST_BACKOFF: Duration = Duration::from_millis(50);
/// After this many failures in a row, which take half a minute, no timer runs for a service any more.
const MAX_FAILURES: u32 = 10;
/// A service that ran this long did not fail for the reason that it failed before.
const STABLE_AFTER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Services {
    all: BTreeMap<String, Service>,
    ledger: Recorded<Ledger>,
    memory: memory::Memory,
}

/// What the next server must know, even after a crash.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Ledger {
    /// Noted at the start, since our own path is lost once the file is replaced.
    ht: PathBuf,
    pids: BTreeMap<String, u32>,
}

#[derive(Default)]
struct Service {
    state: CarriedService,
    process: Option<Process>,
    failures: u32,
    error: Option<String>,
    /// What it did wrong on its connection, for which it is being ended.
    fault: Option<String>,
    restart: Option<(Instant, Job)>,
}

/// A service as an upgrade carries it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CarriedService {
    /// What it was last started with.
    settings: Value,
    link: Option<ConnectionId>,
    /// By the id under which the service knows them.
    calls: BTreeMap<u64, Pending>,
    /// Set while it is being ended on purpose: whether to start it again.
    stopping: Option<bool>,
    /// How its process ended, until its connection has too.
    ended: Option<Ending>,
}

#[derive(Serialize, Deserialize)]
struct Ending {
    how: String,
    is_failure: bool,
}

/// What marks a connection as a service's own.
#[derive(Serialize, Deserialize)]
pub struct ServiceLink {
    name: String,
    approves: bool,
    /// The start of a value that further `service.keep` calls will complete.
    #[serde(default)]
    keeping: String,
}

fn built_in(name: &str) -> Option<BuiltIn> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|&(_, row)| row)
}

impl Service {
    fn is_over(&self) -> bool {
        self.process.is_none() && self.state.link.is_none()
    }

    /// Its connection, if it takes calls.
    fn open_link(&self) -> Option<ConnectionId> {
        self.state.link.filter(|_| self.process.is_some() && self.state.stopping.is_none() && self.fault.is_none())
    }
}

impl Server {
    /// The absolute path of the `ht` beside the server's binary.
    pub fn ht_path(&self) -> &Path {
        &self.services.ledger.ht
    }

    /// Whether the service with this private connection may answer approvals; `None` for any other connection.
    pub fn service_approves(&self, connection: ConnectionId) -> Option<bool> {
        Some(self.connections.get(&connection)?.state.service.as_ref()?.approves)
    }

    /// The name of the service that has this private connection.
    pub fn service_on(&self, connection: ConnectionId) -> Option<String> {
        Some(self.connections.get(&connection)?.state.service.as_ref()?.name.clone())
    }

    /// What answers for a service that is turned off.
    fn stand_in_for(&self, name: &str) -> Option<StandIn> {
        built_in(name).filter(|row| !(row.starts_with_server)(&self.settings.config))?.while_off
    }

    fn service(&mut self, name: &str) -> &mut Service {
        self.services.all.entry(name.to_owned()).or_default()
    }

    fn service_names(&self) -> Vec<String> {
        let built_in = BUILT_IN.iter().map(|&(name, _)| name.to_owned());
        built_in.chain(self.settings.config.plugins.keys().cloned()).collect()
    }

    /// `None` if there is no such service.
    fn starts_with(&self, name: &str) -> Option<StartsWith> {
        let config = &self.settings.config;
        let eager = match built_in(name) {
            Some(row) => (row.starts_with_server)(config),
            None => config.plugins.get(name).map(|it| it.start == StartsWith::Server || it.methods.is_empty())?,
        };
        Some(if eager { StartsWith::Server } else { StartsWith::Use })
    }

    fn service_settings(&self, name: &str) -> Value {
        let config = &self.settings.config;
        built_in(name).map_or_else(|| json!(config.plugins.get(name)), |row| (row.settings)(config))
    }

    pub(super) fn stage_services(&mut self) {
        self.journal.stage(LEDGER, &mut self.services.ledger);
        self.services.memory.stage(&mut self.journal);
    }

    pub(super) fn carry_services(&self) -> BTreeMap<&String, &CarriedService> {
        self.services.all.iter().map(|(name, service)| (name, &service.state)).collect()
    }

    /// Takes over the last server's services. Without `carried` their connections are gone, so they start afresh.
    pub(super) fn resume_services(&mut self, carried: Option<BTreeMap<String, CarriedService>>) {
        self.services.ledger = self.journal.load(LEDGER).unwrap_or_default();
        if carried.is_some() || self.ht_path().as_os_str().is_empty() {
            self.services.ledger.ht = std::env::current_exe().unwrap_or_default().with_file_name("ht");
        }
        for (name, state) in carried.into_iter().flatten() {
            let link = state.link.filter(|link| self.connections.contains_key(link));
            self.service(&name).state = CarriedService { link, ..state };
        }
        for (name, pid) in self.services.ledger.pids.clone() {
            self.service(&name).process = self.adopt_process(&name, pid).ok();
            let service = self.service(&name);
            if service.state.link.is_none() || service.state.stopping.is_some() {
                service.state.stopping.get_or_insert(true);
                self.end_process(&name);
            }
            if self.service(&name).process.is_none() {
                self.service_exited(&name);
            }
        }
        for name in self.services.all.keys().cloned().collect::<Vec<_>>() {
            if !self.service(&name).state.calls.is_empty() {
                self.start_service(&name);
            }
        }
        self.follow_service_settings();
    }

    /// Starts, restarts and stops services as the configuration now has it.
    pub fn follow_service_settings(&mut self) {
        for name in self.services.all.keys().cloned().collect::<Vec<_>>() {
            let (settings, start) = (self.service_settings(&name), self.starts_with(&name));
            let service = self.service(&name);
            if start.is_none() || service.state.settings != settings {
                let again = start.is_some() && (!service.is_over() || start == Some(StartsWith::Server));
                self.stop_service(&name, again);
            }
        }
        for name in self.service_names() {
            if self.starts_with(&name) == Some(StartsWith::Server) && self.service(&name).failures == 0 {
                self.start_service(&name);
            }
        }
    }

    /// Does nothing while its last process is not over.
    fn start_service(&mut self, name: &str) {
        if !self.service(name).is_over() {
            return;
        }
        if self.starts_with(name).is_none() {
            return self.fail_calls(name, true, &RpcError::not_found(format!("the plugin {name} was removed")));
        }
        if self.stand_in_for(name).is_some() {
            self.clear_trouble(&trouble(name));
            return self.fail_calls(name, true, &RpcError::not_found(format!("the service {name} was turned off")));
        }
        let settings = self.service_settings(name);
        let started = self.spawn_process(name, self.settings.config.plugins.get(name));
        let service = self.service(name);
        (service.restart, service.state.settings) = (None, settings);
        let (process, socket) = match started {
            Ok(started) => started,
            Err(error) => {
                let message = format!("the service {name} cannot start: {error:#}");
                self.fail_calls(name, true, &RpcError::spawn_failed(&message));
                return self.service_failed(name, message);
            }
        };
        let (id, pid) = (ConnectionId(self.next_serial()), process.pid);
        log!("started the service {name} (pid {pid})");
        let mut state = ConnectionState::default();
        state.pid = pid;
        let approves = built_in(name).is_some_and(|row| row.approves);
        state.service = Some(ServiceLink { name: name.to_owned(), approves, keeping: String::new() });
        self.adopt_connection(id, socket, state);
        self.services.ledger.pids.insert(name.to_owned(), pid);
        let service = self.service(name);
        (service.process, service.state.link) = (Some(process), Some(id));
        self.clear_trouble(&trouble(name));
        self.send_calls(name);
    }

    fn stop_service(&mut self, name: &str, again: bool) {
        self.clear_trouble(&trouble(name));
        if !again {
            self.fail_calls(name, true, &RpcError::interrupted(format!("the service {name} was stopped")));
        }
        let service = self.service(name);
        (service.failures, service.error, service.restart) = (0, None, None);
        if !service.is_over() {
            service.state.stopping = Some(again);
            self.end_process(name);
        } else if again {
            self.start_service(name);
        }
    }

    fn service_exited(&mut self, name: &str) {
        self.services.ledger.pids.remove(name);
        let service = self.service(name);
        let process = service.process.take();
        if process.as_ref().is_some_and(|process| process.started.elapsed() > STABLE_AFTER) {
            service.failures = 0;
        }
        service.state.ended = Some(process.map_or_else(Ending::unknown, Process::reap));
        self.hang_up_on_service(name);
        self.conclude_service(name);
    }

    /// A connection has closed, which may be a service's own or one that called a service.
    pub(super) fn services_lose(&mut self, connection: ConnectionId) {
        self.cancel_calls_of(connection);
        let mut all = self.services.all.iter_mut();
        if let Some((name, service)) = all.find(|(_, service)| service.state.link == Some(connection)) {
            service.state.link = None;
            let name = name.clone();
            self.end_process(&name);
            self.conclude_service(&name);
        }
    }

    /// Decides what follows, once a service is over.
    fn conclude_service(&mut self, name: &str) {
        let service = self.service(name);
        if !service.is_over() {
            return;
        }
        let (stopping, ended) = (service.state.stopping.take(), service.state.ended.take());
        let Ending { how, is_failure } = match service.fault.take() {
            Some(how) => Ending { how, is_failure: true },
            None => ended.unwrap_or_else(Ending::unknown),
        };
        let how = if stopping.is_some() { "was stopped".to_owned() } else { format!("ended ({how})") };
        let log = self.service_log(name);
        let message = format!("the service {name} {how} during the call, which may or may not have happened");
        self.fail_calls(name, false, &RpcError::interrupted(format!("{message}; see {}", log.display())));
        if is_failure && stopping.is_none() {
            return self.service_failed(name, format!("the service {name} {how}; see {}", log.display()));
        }
        log!("the service {name} {how}");
        if stopping == Some(true) || !self.service(name).state.calls.is_empty() {
            self.start_service(name);
        }
    }

    fn service_failed(&mut self, name: &str, message: String) {
        let service = self.service(name);
        service.failures += 1;
        service.error = Some(message.clone());
        let pause = backoff(service.failures);
        if let Some(pause) = pause {
            let owned = name.to_owned();
            let job = self.reactor.after(pause, move |server| server.start_service(&owned));
            self.service(name).restart = Some((Instant::now() + pause, job));
        }
        if pause.is_some_and(|pause| pause <= calls::MAX_WAIT) {
            return log!("{message}");
        }
        self.fail_calls(name, true, &RpcError::spawn_failed(&message));
        self.report_trouble(&trouble(name), if pause.is_some() { Tone::Warn } else { Tone::Error }, message);
    }
}

/// The service's part in `system.health`.
fn trouble(name: &str) -> String {
    format!("service:{name}")
}

/// The pause after this many failures in a row, or `None` to give up.
fn backoff(failures: u32) -> Option<Duration> {
    (failures < MAX_FAILURES).then(|| FIRST_BACKOFF * (1 << (failures - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_until_the_service_is_given_up() {
        let pauses = [1, 2, 5, 9, 10, 99].map(|failures| backoff(failures).map(|pause| pause.as_millis()));
        assert_eq!(pauses, [Some(50), Some(100), Some(800), Some(12_800), None, None]);
    }
}
