//! Handing everything to a server of another binary.
//!
//! The model and the screens are where a crash would leave them. The handover adds what only a planned change can
//! keep: connections, terminals, waiting calls and unsent bytes. Its fields are only ever added, with defaults.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::PathBuf;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use tau_protocol::methods::system::Upgrade;
use tau_protocol::{RpcError, SurfaceId};

use super::Server;
use super::client::ClientState;
use super::connection::{ConnectionId, ConnectionState};
use super::dispatch::{Call, Result, Start};
use super::services::CarriedService;
use super::waits::CarriedWait;
use crate::keeper::estate::{FileName, Files};
use crate::keeper::link::Request;
use crate::log::log;
use crate::platform;

#[derive(Clone, Serialize, Deserialize)]
pub struct Requested {
    call: Call,
    binary: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Handover {
    requested: Option<Requested>,
    serial: u64,
    connections: Vec<(ConnectionId, RawFd, Option<RawFd>, ConnectionState)>,
    clients: Vec<(ConnectionId, RawFd, ClientState)>,
    latest_client: Option<ConnectionId>,
    /// Whether each pane was last told that it has the focus.
    panes: Vec<(SurfaceId, bool)>,
    waits: Vec<CarriedWait>,
    looks: Vec<super::metadata::Asked>,
    agent_calls: Vec<super::agents::CarriedCall>,
    runs: Vec<super::shells::CarriedRun>,
    searches: Vec<super::copy::CarriedSearch>,
    readings: Vec<super::copy::CarriedReading>,
    copies: std::collections::VecDeque<String>,
    feeds: super::feeds::Feeds,
    questions: super::questions::Carried,
    services: BTreeMap<String, CarriedService>,
}

impl Handover {
    pub fn read(mut file: File) -> io::Result<Self> {
        file.rewind()?;
        Ok(serde_json::from_str(&io::read_to_string(file)?)?)
    }
}

impl Start for Upgrade {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let binary = PathBuf::from(self.binary);
        if !binary.is_absolute() || !binary.is_file() {
            return Err(RpcError::invalid_params(format!(
                "{} is not the absolute path of a program",
                binary.display()
            )));
        }
        if server.upgrade.is_some() {
            return Err(RpcError::refused("another upgrade is under way"));
        }
        server.upgrade = Some(Requested { call: call.clone(), binary });
        Ok(())
    }
}

impl Server {
    pub fn upgrade_if_asked(&mut self) {
        let Some(requested) = self.upgrade.take() else { return };
        match self.hand_over(&requested) {
            Ok(()) => std::process::exit(0),
            Err(error) => {
                let error = RpcError::spawn_failed(format!("{error}; the old server carries on"));
                self.reply::<()>(&requested.call, Err(error));
            }
        }
    }

    fn hand_over(&mut self, requested: &Requested) -> io::Result<()> {
        for pane in self.panes.values_mut() {
            pane.checkpoint()?;
        }
        self.record();
        let connections = self.connections.iter().map(|(id, connection)| {
            (id, connection.socket.as_raw_fd(), connection.passed.as_ref().map(OwnedFd::as_raw_fd), &connection.state)
        });
        let clients = self.clients.iter().map(|(id, client)| (id, client.tty.descriptor().as_raw_fd(), &client.state));
        // Member by member: as a `Value`, each byte of a long paste or output would take 32.
        let file = platform::memory_file("tau-handover")?;
        let mut json = serde_json::Serializer::new(BufWriter::new(&file));
        let mut handover = json.serialize_map(None)?;
        handover.serialize_entry("requested", requested)?;
        handover.serialize_entry("serial", &self.serial)?;
        handover.serialize_entry("connections", &connections.collect::<Vec<_>>())?;
        handover.serialize_entry("clients", &clients.collect::<Vec<_>>())?;
        handover.serialize_entry("latest_client", &self.latest_client)?;
        handover
            .serialize_entry("panes", &self.panes.iter().map(|(id, pane)| (id, pane.has_focus)).collect::<Vec<_>>())?;
        handover.serialize_entry("waits", &self.carry_waits())?;
        handover.serialize_entry("looks", &self.carry_looks())?;
        handover.serialize_entry("agent_calls", &self.carry_agent_calls())?;
        handover.serialize_entry("runs", &self.runs.carry())?;
        handover.serialize_entry("searches", &self.carry_searches())?;
        handover.serialize_entry("readings", &self.carry_readings())?;
        handover.serialize_entry("copies", &self.copying.clipboard.copies)?;
        handover.serialize_entry("feeds", &self.feeds)?;
        handover.serialize_entry("questions", &self.carry_questions())?;
        handover.serialize_entry("services", &self.carry_services())?;
        SerializeMap::end(handover)?;
        json.into_inner().flush()?;
        // From here on only the keeper can fail, and then it lets go of all these.
        let sockets =
            self.connections.values().flat_map(|connection| [Some(&*connection.socket), connection.passed.as_ref()]);
        for descriptor in sockets.flatten().chain(self.clients.values().map(|client| client.tty.descriptor())) {
            self.keeper.hold(FileName::Carried(descriptor.as_raw_fd()), descriptor)?;
        }
        self.keeper.hold(FileName::Handover, &file)?;
        self.keeper.ask(&Request::Upgrade(requested.binary.clone()), None).map(drop)
    }

    pub(super) fn resume_from(&mut self, handover: Handover, mut files: Files) {
        let mut carried = |raw: RawFd| files.remove(&FileName::Carried(raw));
        self.serial = handover.serial;
        for (id, socket, passed, state) in handover.connections {
            if let Some(socket) = carried(socket) {
                self.adopt_connection(id, socket, state);
                self.connections.entry(id).and_modify(|connection| connection.passed = passed.and_then(&mut carried));
            }
        }
        self.resume_feeds(handover.feeds);
        self.resume_services(Some(handover.services));
        for (id, tty, state) in handover.clients {
            if carried(tty).is_none_or(|tty| self.adopt_client(id, tty, state).is_err()) {
                self.close_connection(id);
            }
        }
        self.latest_client = handover.latest_client;
        for (id, has_focus) in handover.panes {
            self.panes.entry(id).and_modify(|pane| pane.has_focus = has_focus);
        }
        self.resume_questions(handover.questions);
        for id in self.client_ids() {
            self.reopen_overlay(id);
            self.reopen_question(id);
        }
        handover.looks.into_iter().for_each(|look| self.resume_look(look));
        self.copying.clipboard.copies = handover.copies;
        handover.searches.into_iter().for_each(|search| self.resume_search(search));
        handover.readings.into_iter().for_each(|reading| self.resume_reading(reading));
        for wait in handover.waits {
            self.resume_wait(wait);
        }
        handover.agent_calls.into_iter().for_each(|call| self.resume_agent_call(call));
        handover.runs.into_iter().for_each(|run| self.resume_run(run));
        log!("upgraded to version {}", tau_protocol::VERSION);
        // The keeper answers once it has been replaced too.
        let _ = self.keeper.ask(&Request::Ready, None);
        if let Some(requested) = handover.requested {
            let status = self.status();
            self.reply(&requested.call, Ok(status));
        }
    }
}
