//! From a request line to the method that serves it, and from its result back to the caller.

use serde::{Deserialize, Serialize};
use tau_protocol::wire::{self, Incoming, Rejected, ReplyTo, Request};
use tau_protocol::{Method, RpcError, SurfaceId, WorkspaceId};

use super::Server;
use super::connection::ConnectionId;
use super::services::Forward;
use crate::platform;

/// A batch runs in one turn, so its length bounds how long it holds the loop.
const MAX_BATCH_MEMBERS: usize = 1000;
/// Its answers are held until the last is there, and each can be a whole history.
const MAX_BATCH_REPLY_BYTES: usize = 16 << 20;

pub type Result<T> = std::result::Result<T, RpcError>;

/// Who is calling, and where the answer goes. A method that waits keeps it, and answers exactly once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub connection: ConnectionId,
    reply_to: Option<ReplyTo>,
    batch: Option<u64>,
    /// The surface that the caller says it runs in. Good for defaults, never for permissions.
    pub claimed: Option<SurfaceId>,
}

impl Call {
    pub fn is_notification(&self) -> bool {
        self.reply_to.is_none()
    }

    /// For [`Server::reply_with`], so that a worker can encode a long answer.
    pub fn reply_line<T: Serialize>(&self, result: &Result<T>) -> Vec<u8> {
        let mut line = Vec::new();
        self.write_reply(result, &mut line);
        line
    }

    fn write_reply<T: Serialize>(&self, result: &Result<T>, out: &mut Vec<u8>) {
        self.reply_to.iter().for_each(|to| wire::write_reply(out, to, result));
    }
}

#[derive(Serialize, Deserialize)]
pub struct Batch {
    unanswered: usize,
    replies: Vec<u8>,
}

/// A method that answers at once.
pub trait Answer: Method {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Self::Output>;
}

/// A method that may answer later, through [`Server::reply`]. An error from `start` is its answer.
pub trait Start: Method {
    fn start(self, server: &mut Server, call: &Call) -> Result<()>;
}

impl<M: Answer> Start for M {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        let output = self.answer(server, call)?;
        server.reply(call, Ok(output));
        Ok(())
    }
}

impl Server {
    pub fn run_line(&mut self, connection: ConnectionId, line: &[u8]) {
        if self.take_answer(connection, line) {
            return;
        }
        match wire::parse(line) {
            Incoming::Blank => {}
            Incoming::Single(request) => self.run_request(connection, request, None),
            Incoming::Batch(requests) if requests.len() > MAX_BATCH_MEMBERS => {
                let error = RpcError::limit(format!("a batch holds at most {MAX_BATCH_MEMBERS} requests"));
                self.run_request(connection, Err(Rejected { error, ..Rejected::oversized(line) }), None);
            }
            Incoming::Batch(requests) => {
                let serial = self.next_serial();
                let batch = Batch { unanswered: requests.len(), replies: Vec::new() };
                self.connections.entry(connection).and_modify(|found| drop(found.state.batches.insert(serial, batch)));
                for request in requests {
                    self.run_request(connection, request, Some(serial));
                }
            }
        }
    }

    fn run_request(
        &mut self,
        connection: ConnectionId,
        request: std::result::Result<Request, Rejected>,
        batch: Option<u64>,
    ) {
        self.connections.entry(connection).and_modify(|found| found.state.unanswered += 1);
        let (call, outcome) = match request {
            Ok(mut request) => {
                let call = Call { connection, reply_to: request.reply_to.take(), batch, claimed: request.caller };
                self.agents.calling = Some(connection);
                let outcome = self.check_batch(&call).and_then(|()| self.start_method(&request, &call));
                self.agents.calling = None;
                (call, outcome)
            }
            Err(Rejected { reply_to, error }) => {
                (Call { connection, reply_to: Some(reply_to), batch, claimed: None }, Err(error))
            }
        };
        if let Err(error) = outcome {
            self.reply::<()>(&call, Err(error));
        }
        self.reconcile();
    }

    fn check_batch(&self, call: &Call) -> Result<()> {
        let batch = call.batch.and_then(|serial| self.connections.get(&call.connection)?.state.batches.get(&serial));
        if batch.is_some_and(|batch| batch.replies.len() > MAX_BATCH_REPLY_BYTES) {
            let limit = MAX_BATCH_REPLY_BYTES >> 20;
            return Err(RpcError::limit(format!("not run: the batch's answers are over the limit of {limit} MiB")));
        }
        Ok(())
    }

    fn start_method(&mut self, request: &Request, call: &Call) -> Result<()> {
        macro_rules! start {
            ($($method:ty),*) => {
                match &*request.method {
                    $(<$method as Method>::NAME => request.parse_params::<$method>()?.start(self, call),)*
                    _ => self.forward_to_plugin(request, call),
                }
            };
        }
        tau_protocol::for_each_method!(start)
    }

    /// Queues the answer. It is sent at the end of the turn, after the turn's changes are recorded.
    pub fn reply<T: Serialize>(&mut self, call: &Call, result: Result<T>) {
        self.reply_with(call, |out| call.write_reply(&result, out));
    }

    pub fn reply_with(&mut self, call: &Call, write: impl FnOnce(&mut Vec<u8>)) {
        let Some(connection) = self.connections.get_mut(&call.connection) else { return };
        let state = &mut connection.state;
        state.unanswered -= 1;
        self.unflushed.insert(call.connection);
        let mut batch = call.batch.and_then(|serial| state.batches.get_mut(&serial));
        write(batch.as_mut().map_or(&mut state.outbox.bytes, |batch| &mut batch.replies));
        if let (Some(serial), Some(batch)) = (call.batch, batch) {
            batch.unanswered -= 1;
            if batch.unanswered == 0 {
                wire::write_batch(&mut state.outbox.bytes, &batch.replies);
                state.batches.remove(&serial);
            }
        }
    }

    pub fn peer_pid(&self, call: &Call) -> u32 {
        self.connections.get(&call.connection).map_or(0, |connection| connection.state.pid)
    }

    /// The pane that a process was started in, as far as its parents and its session still show.
    pub fn surface_of_process(&self, pid: u32) -> Option<SurfaceId> {
        let session = platform::pid(pid).and_then(tau_protocol::process::session_of);
        let mut candidates =
            session.map(|leader| leader.as_raw_pid() as u32).into_iter().chain(platform::ancestry(pid));
        candidates.find_map(|pid| {
            let mut surfaces = self.model.surfaces.iter();
            surfaces.find(|(_, surface)| surface.pid == pid && surface.exit.is_none()).map(|(id, _)| *id)
        })
    }

    /// The surface that the caller runs in; `None` from outside any pane.
    pub fn caller(&self, call: &Call) -> Option<SurfaceId> {
        call.claimed.or_else(|| self.surface_of_process(self.peer_pid(call)))
    }

    /// The surface named, else the caller's own, else the active workspace's focused one.
    pub fn own_surface(&self, call: &Call, named: Option<SurfaceId>) -> Result<SurfaceId> {
        match named.or_else(|| self.caller(call)) {
            Some(id) => self.model.surface(id).map(|_| id),
            None => Ok(self.model.active_workspace()?.focus()),
        }
    }

    /// The surface named, else the focused one of the caller's workspace.
    pub fn focused_surface(&self, call: &Call, named: Option<SurfaceId>) -> Result<SurfaceId> {
        match named {
            Some(_) => self.own_surface(call, named),
            None => Ok(self.model.workspace(self.own_workspace(call, None, None)?)?.focus()),
        }
    }

    /// The workspace named, else that of the surface named, else the caller's, else the active one.
    pub fn own_workspace(
        &self,
        call: &Call,
        named: Option<WorkspaceId>,
        surface: Option<SurfaceId>,
    ) -> Result<WorkspaceId> {
        let id = match named {
            Some(id) => id,
            None => self.model.surface(self.own_surface(call, surface)?)?.workspace,
        };
        self.model.workspace(id).map(|_| id)
    }
}
