//! Connections to the socket: accepting them, cutting requests out of them, and sending what they are owed.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_protocol::methods::events::Subscribe;
use tau_protocol::services::MAX_ANSWER_BYTES;
use tau_protocol::wire::{self, MAX_REQUEST_BYTES, Rejected};
use tau_protocol::{RpcError, SurfaceId};

use super::Server;
use super::dispatch::Batch;
use super::outbox::{Flushed, Outbox, is_hung_up};
use super::reactor::{Flow, Job};
use super::services::ServiceLink;
use crate::log::log;
use crate::{descriptors, platform};

/// How long one connection's requests may hold the loop before others get a turn. An echo may wait for two.
const TURN: Duration = Duration::from_micros(40);
const MAX_UNSENT_BYTES: usize = 1 << 20;
/// Above what forwarded calls can fill: a service that is blocked writing an answer must still be read.
const MAX_UNSENT_TO_SERVICE: usize = 32 << 20;
const READ_BYTES: usize = 16 * 1024;
/// Connections leave this many descriptors for what the panes need meanwhile: saving, long pastes and looking up.
const SPARE_DESCRIPTORS: u64 = 12;
/// The pause in accepting after a failure that would only repeat.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConnectionId(pub u64);

pub struct Connection {
    pub socket: Rc<OwnedFd>,
    /// The descriptor that came with the latest request.
    pub passed: Option<OwnedFd>,
    /// `None` while it has too much unsent.
    reading: Option<Job>,
    pub state: ConnectionState,
}

/// What an upgrade carries over.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ConnectionState {
    pub pid: u32,
    inbox: Vec<u8>,
    /// How much of the inbox is known to hold no newline.
    scanned: usize,
    /// Skipping the rest of a line that was too long.
    skipping: bool,
    /// It will send no more, and is closed once it is owed nothing.
    pub finished: bool,
    pub outbox: Outbox,
    pub unanswered: usize,
    pub batches: BTreeMap<u64, Batch>,
    pub subscription: Option<Subscribe>,
    /// Text that further `surface.send_text` calls will complete.
    pub sending: Option<(SurfaceId, Vec<u8>)>,
    /// Set on the descriptor that a service inherited, and on no other.
    pub service: Option<ServiceLink>,
}

impl ConnectionState {
    /// Whether so much is unsent that its further requests wait until it reads.
    pub fn is_behind(&self) -> bool {
        self.outbox.unsent().len() > if self.service.is_some() { MAX_UNSENT_TO_SERVICE } else { MAX_UNSENT_BYTES }
    }

    fn max_line_bytes(&self) -> usize {
        if self.service.is_some() { MAX_ANSWER_BYTES } else { MAX_REQUEST_BYTES }
    }
}

fn refuse(mut stream: UnixStream, cause: impl std::fmt::Display) {
    let (mut line, to) = (Vec::new(), Rejected::oversized(b"[").reply_to);
    wire::write_error(&mut line, &to, &RpcError::limit(format!("the server cannot take another connection: {cause}")));
    // Closing with the request unread would reset the connection and lose our answer.
    let _ = crate::signals::wait_readable([Some(std::os::fd::AsFd::as_fd(&stream))], Some(ACCEPT_RETRY / 10));
    let _ = stream.set_nonblocking(true).map(|()| io::copy(&mut stream, &mut io::sink()));
    let _ = stream.write_all(&line);
}

impl Server {
    pub fn listen(&mut self, listener: OwnedFd) {
        let listener = Rc::new(UnixListener::from(listener));
        let accepting = Rc::clone(&listener);
        match self.reactor.on_readable(Rc::clone(&listener), move |server| server.accept(&accepting)) {
            Ok(job) => self.listener = Some((listener, job)),
            Err(error) => log!("cannot watch the socket: {error}"),
        }
    }

    fn accept(&mut self, listener: &UnixListener) -> Flow {
        let accepted = listener.accept().and_then(|(stream, _)| self.admit(stream));
        match accepted {
            Ok(()) => Flow::More,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Flow::Drained,
            Err(error) => self.turn_away(listener, &error),
        }
    }

    /// Out of descriptors: gives up the one in reserve for a moment, to tell the caller so.
    fn turn_away(&mut self, listener: &UnixListener, cause: &io::Error) -> Flow {
        self.reserve_descriptor = None;
        let turned_away = listener.accept().map(|(stream, _)| refuse(stream, cause));
        self.reserve_descriptor = std::fs::File::open("/dev/null").ok();
        match turned_away {
            Ok(()) => Flow::More,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Flow::Drained,
            Err(_) => Flow::Rest(ACCEPT_RETRY),
        }
    }

    fn admit(&mut self, stream: UnixStream) -> io::Result<()> {
        let peer = platform::peer(&stream)?;
        if peer.uid != rustix::process::geteuid().as_raw() {
            return Ok(());
        }
        if !descriptors::leaves(&stream, SPARE_DESCRIPTORS) {
            refuse(stream, descriptors::shortage());
            return Ok(());
        }
        stream.set_nonblocking(true)?;
        let id = ConnectionId(self.next_serial());
        self.adopt_connection(id, stream.into(), ConnectionState { pid: peer.pid, ..ConnectionState::default() });
        Ok(())
    }

    pub fn adopt_connection(&mut self, id: ConnectionId, socket: OwnedFd, state: ConnectionState) {
        self.connections.insert(id, Connection { socket: Rc::new(socket), passed: None, reading: None, state });
        self.unflushed.insert(id);
    }

    /// Starts reading, beginning with the requests that are here already.
    fn resume_connection(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        let socket = Rc::clone(&connection.socket);
        if connection.state.inbox.len() > connection.state.scanned {
            let backlog = move |server: &mut Server| {
                let _ = server.run_requests(id);
                server.stop_reading(id);
            };
            connection.reading = Some(self.reactor.soon(backlog));
        } else if connection.state.finished {
            let check = move |server: &mut Server| server.close_if_hung_up(id);
            connection.reading = Some(self.reactor.on_writable(&socket, check));
        } else {
            match self.reactor.on_readable(socket, move |server| server.read_connection(id)) {
                Ok(job) => connection.reading = Some(job),
                Err(_) => self.close_connection(id),
            }
        }
    }

    /// Ends the current watch. The next flush starts whichever one fits.
    fn stop_reading(&mut self, id: ConnectionId) -> Flow {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.reading = Some(self.reactor.soon(move |server| {
                server.connections.entry(id).and_modify(|connection| connection.reading = None);
                server.unflushed.insert(id);
            }));
        }
        Flow::Stop
    }

    fn close_if_hung_up(&mut self, id: ConnectionId) -> Flow {
        if self.connections.get(&id).is_some_and(|connection| !is_hung_up(&connection.socket)) {
            return Flow::Drained;
        }
        self.close_connection(id);
        Flow::Stop
    }

    fn read_connection(&mut self, id: ConnectionId) -> Flow {
        let Some(connection) = self.connections.get_mut(&id) else { return Flow::Stop };
        let state = &mut connection.state;
        let mut drained = false;
        if state.scanned == state.inbox.len() {
            let mut buffer = [0; READ_BYTES];
            match descriptors::receive(&connection.socket, &mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Flow::Drained,
                Ok((0, _)) | Err(_) => {
                    // The last request needs no newline.
                    state.inbox.push(b'\n');
                    state.finished = true;
                }
                Ok((length, passed)) => {
                    state.inbox.extend_from_slice(&buffer[..length]);
                    // A read ends early at a descriptor, with more behind it.
                    drained = length < READ_BYTES && passed.is_none();
                    connection.passed = passed.or(connection.passed.take());
                }
            }
        }
        let finished = state.finished;
        match self.run_requests(id) {
            Flow::Stop => self.stop_reading(id),
            _ if finished => self.stop_reading(id),
            Flow::Drained if drained => Flow::Drained,
            _ => Flow::More,
        }
    }

    /// Runs the inbox's whole lines for one turn. `Stop` means that the connection must read its answers first.
    fn run_requests(&mut self, id: ConnectionId) -> Flow {
        let Some(connection) = self.connections.get_mut(&id) else { return Flow::Stop };
        let (mut inbox, mut scanned) = (std::mem::take(&mut connection.state.inbox), connection.state.scanned);
        let (mut start, began) = (0, Instant::now());
        let flow = loop {
            let Some(connection) = self.connections.get_mut(&id) else { return Flow::Stop };
            let Some(end) = memchr::memchr(b'\n', &inbox[scanned..]).map(|length| scanned + length) else {
                scanned = inbox.len();
                break Flow::Drained;
            };
            // An upgrade carries the rest of the inbox, so that must be back in place first.
            if start > 0 && (began.elapsed() > TURN || self.upgrade.is_some()) {
                break Flow::More;
            }
            if connection.state.is_behind() {
                break Flow::Stop;
            }
            if !std::mem::take(&mut connection.state.skipping) {
                self.run_line(id, &inbox[start..end]);
            }
            (start, scanned) = (end + 1, end + 1);
        };
        let Some(Connection { state, .. }) = self.connections.get_mut(&id) else { return Flow::Stop };
        inbox.drain(..start);
        state.scanned = scanned - start;
        let is_oversized = flow == Flow::Drained && (state.skipping || inbox.len() > state.max_line_bytes());
        if is_oversized {
            if !std::mem::replace(&mut state.skipping, true) {
                let Rejected { reply_to, error } = Rejected::oversized(&inbox);
                wire::write_error(&mut state.outbox.bytes, &reply_to, &error);
                self.unflushed.insert(id);
            }
            (inbox, state.scanned) = (Vec::new(), 0);
        }
        state.inbox = inbox;
        if is_oversized {
            self.break_off_oversized(id);
        }
        flow
    }

    pub fn flush_connections(&mut self) {
        while let Some(id) = self.unflushed.pop_first() {
            let Some(Connection { socket, state, reading, .. }) = self.connections.get_mut(&id) else { continue };
            let retry = move |server: &mut Server| {
                server.unflushed.insert(id);
            };
            let flushed = state.outbox.flush(socket, &self.reactor, retry);
            // What a caller sent before it went is still run, though nobody reads the answers.
            let idle = state.finished && state.inbox.is_empty();
            let owed = flushed == Flushed::Blocked || state.unanswered > 0 || state.subscription.is_some();
            if idle && (flushed == Flushed::Broken || !(owed || self.feeds.of(id).next().is_some())) {
                self.close_connection(id);
            } else if reading.is_none() && !state.is_behind() {
                self.resume_connection(id);
            }
            if flushed == Flushed::All {
                self.feed_connection(id);
            }
        }
    }

    /// Sends a line that is no answer to anything.
    pub fn push(&mut self, id: ConnectionId, write: impl FnOnce(&mut Vec<u8>)) {
        if let Some(connection) = self.connections.get_mut(&id) {
            write(&mut connection.state.outbox.bytes);
            self.unflushed.insert(id);
        }
    }

    pub fn close_connection(&mut self, id: ConnectionId) {
        self.drop_client(id);
        self.connections.remove(&id);
        self.connection_closed(id);
    }
}
