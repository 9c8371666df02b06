//! Subscriptions to a pane's output. A subscriber that is behind loses the oldest of it, and slows nobody.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tau_protocol::methods::output::{Output, Subscribe, Subscribed, Unsubscribe};
use tau_protocol::methods::shell;
use tau_protocol::services::Forwarded;
use tau_protocol::wire::{self, OUTPUT_METHOD};
use tau_protocol::{Done, RpcError, SurfaceId};

use super::Server;
use super::connection::ConnectionId;
use super::dispatch::{Answer, Call, Result};
use super::reactor::Job;

/// Each subscriber gets its own copy, so their number bounds what a flood costs.
const MAX_FEEDS_PER_SURFACE: usize = 32;
/// Output that follows a piece this closely is gathered, so that a flood costs few writes and wake-ups.
const GATHERING: Duration = Duration::from_millis(4);
/// This much is sent without gathering more.
const PIECE_BYTES: usize = 128 * 1024;
/// What is held for a subscriber that is not reading. Past it, the older half goes.
const MAX_HELD_BYTES: usize = 1 << 20;
/// No connection has this id. Its feed holds a supervised pane's output until the shell service is back.
const UNCLAIMED: ConnectionId = ConnectionId(0);

#[derive(Default, Serialize, Deserialize)]
pub struct Feeds(BTreeMap<SurfaceId, BTreeMap<ConnectionId, Feed>>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Feed {
    raw: bool,
    is_supervisors: bool,
    held: Vec<u8>,
    missed: u64,
    #[serde(skip)]
    last_sent: Option<Instant>,
    #[serde(skip)]
    gathering: Option<Job>,
}

impl Feed {
    fn hold(&mut self, bytes: &[u8]) {
        self.held.extend_from_slice(bytes);
        if self.held.len() > MAX_HELD_BYTES {
            let mut cut = self.held.len() - MAX_HELD_BYTES / 2;
            while !self.raw && self.held[cut] & 0xc0 == 0x80 {
                cut += 1;
            }
            self.held.drain(..cut);
            self.missed += cut as u64;
        }
    }

    fn write(&mut self, surface_id: SurfaceId, ended: bool, out: &mut Vec<u8>) {
        let (held, missed) = (std::mem::take(&mut self.held), std::mem::take(&mut self.missed));
        let (text, base64) = match self.raw {
            true => (String::new(), BASE64_STANDARD.encode(held)),
            false => (String::from_utf8(held).unwrap_or_default(), String::new()),
        };
        wire::write_notification(out, OUTPUT_METHOD, &Output { surface_id, missed, ended, text, base64 });
        (self.last_sent, self.gathering) = (Some(Instant::now()), None);
    }
}

impl Feeds {
    pub fn wants_text(&self, id: SurfaceId) -> bool {
        self.0.get(&id).is_some_and(|feeds| feeds.values().any(|feed| !feed.raw))
    }

    pub fn of(&self, connection: ConnectionId) -> impl Iterator<Item = SurfaceId> {
        self.0.iter().filter(move |(_, feeds)| feeds.contains_key(&connection)).map(|(&id, _)| id)
    }

    /// Takes what was read from a pane, or with `raw` false its text. [`Server::send_feeds`] must follow.
    pub fn hold(&mut self, id: SurfaceId, raw: bool, bytes: &[u8]) {
        let feeds = self.0.get_mut(&id).into_iter().flat_map(BTreeMap::values_mut);
        feeds.filter(|feed| feed.raw == raw).for_each(|feed| feed.hold(bytes));
    }
}

impl Answer for Subscribe {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Subscribed> {
        let (id, connection) = (server.own_surface(call, self.surface_id)?, call.connection);
        if server.feeds.0.get(&id).and_then(|feeds| feeds.get(&connection)).is_some_and(|feed| feed.raw == self.raw) {
            return Ok(Subscribed { surface_id: id });
        }
        server.end_feed(id, connection, false);
        if server.feeds.0.get(&id).is_some_and(|feeds| feeds.len() >= MAX_FEEDS_PER_SURFACE) {
            return Err(RpcError::limit(format!("a surface's output has at most {MAX_FEEDS_PER_SURFACE} subscribers")));
        }
        let is_supervisors = server.service_on(connection).as_deref() == Some(shell::Act::SERVICE);
        let feeds = server.feeds.0.entry(id).or_default();
        let held = if is_supervisors { feeds.remove(&UNCLAIMED) } else { None };
        let has_backlog = held.is_some();
        feeds.insert(connection, Feed { raw: self.raw, is_supervisors, ..held.unwrap_or_default() });
        if !self.raw {
            server.pane_mut(id)?.terminal.set_tap(true);
        }
        if has_backlog {
            server.reactor.soon(move |server| server.check_waits(id, false)).detach();
        }
        if server.model.surface(id)?.exit.is_some() {
            // The last piece must follow the answer.
            server.reactor.soon(move |server| server.end_feeds(id)).detach();
        }
        Ok(Subscribed { surface_id: id })
    }
}

impl Answer for Unsubscribe {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = self.surface_id.map_or_else(|| server.own_surface(call, None), Ok)?;
        server.end_feed(id, call.connection, false);
        Ok(Done)
    }
}

impl Server {
    /// The text that the pane has printed since the last call. Subscribers get it too.
    pub fn share_tap(&mut self, id: SurfaceId) -> String {
        let text = self.panes.get_mut(&id).map(|pane| pane.terminal.take_tap()).unwrap_or_default();
        self.feeds.hold(id, false, text.as_bytes());
        self.send_feeds(id);
        text
    }

    fn send_feeds(&mut self, id: SurfaceId) {
        for (connection_id, feed) in self.feeds.0.get_mut(&id).into_iter().flatten() {
            let Some(connection) = self.connections.get_mut(connection_id) else { continue };
            // A blocked connection comes back through `feed_connection`.
            if feed.held.is_empty() || connection.state.outbox.is_blocked() {
                continue;
            }
            match feed.last_sent.map(|sent| sent + GATHERING) {
                Some(due) if feed.held.len() < PIECE_BYTES && Instant::now() < due => {
                    let connection = *connection_id;
                    let send = move |server: &mut Server| server.send_gathered(id, connection);
                    feed.gathering.get_or_insert_with(|| self.reactor.at(due, send));
                }
                _ => {
                    feed.write(id, false, &mut connection.state.outbox.bytes);
                    self.unflushed.insert(*connection_id);
                }
            }
        }
    }

    fn send_gathered(&mut self, id: SurfaceId, connection: ConnectionId) {
        if let Some(feed) = self.feeds.0.get_mut(&id).and_then(|feeds| feeds.get_mut(&connection)) {
            (feed.last_sent, feed.gathering) = (None, None);
        }
        self.send_feeds(id);
    }

    /// Call when a connection has been sent all that it was owed.
    pub fn feed_connection(&mut self, connection: ConnectionId) {
        self.feeds.of(connection).collect::<Vec<_>>().into_iter().for_each(|id| self.send_feeds(id));
    }

    fn end_feed(&mut self, id: SurfaceId, connection: ConnectionId, ended: bool) {
        let Some(feeds) = self.feeds.0.get_mut(&id) else { return };
        let feed = feeds.remove(&connection);
        if feeds.is_empty() {
            self.feeds.0.remove(&id);
        }
        if let Some(mut feed) = feed.filter(|feed| ended || !feed.held.is_empty()) {
            self.push(connection, |out| feed.write(id, ended, out));
        }
        self.release_tap(id);
    }

    /// Call once a surface's last output is parsed.
    pub fn end_feeds(&mut self, id: SurfaceId) {
        let mut connections: Vec<_> = self.feeds.0.get(&id).into_iter().flat_map(BTreeMap::keys).copied().collect();
        connections.retain(|&connection| connection != UNCLAIMED || self.model.surface(id).is_err());
        connections.into_iter().for_each(|connection| self.end_feed(id, connection, true));
    }

    pub fn end_feeds_of(&mut self, connection: ConnectionId) {
        for feeds in self.feeds.0.values_mut() {
            if let Some(feed) = feeds.get_mut(&connection).filter(|feed| feed.is_supervisors).map(std::mem::take) {
                feeds.insert(UNCLAIMED, Feed { gathering: None, ..feed });
            }
        }
        self.feeds.of(connection).collect::<Vec<_>>().into_iter().for_each(|id| self.end_feed(id, connection, false));
    }

    /// Call after a crash, before any output is read.
    pub fn keep_output_for_supervisor(&mut self) {
        let supervised = self.model.surfaces.iter().filter(|(_, it)| it.supervised && !it.supervised_by_script);
        let unclaimed = supervised.map(|(&id, _)| (id, BTreeMap::from([(UNCLAIMED, Feed::default())])));
        self.resume_feeds(Feeds(unclaimed.collect()));
    }

    /// Call after an upgrade, before any output is read.
    pub fn resume_feeds(&mut self, feeds: Feeds) {
        self.feeds = feeds;
        for (_, pane) in self.panes.iter_mut().filter(|&(&id, _)| self.feeds.wants_text(id)) {
            pane.terminal.set_tap(true);
        }
    }
}
