//! The connection as every thread of the service shares it: calls to the server, and answers to it.

use std::collections::HashMap;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};

use serde_json::value::RawValue;
use tau_protocol::services::{MAX_ANSWER_BYTES, Origin};
use tau_protocol::wire::{self, Dialect, MAX_REQUEST_BYTES, Outgoing, Rejected, ReplyTo};
use tau_protocol::{Cancel, Method, RpcError, SurfaceId};

use crate::call::Call;
use crate::{Result, lock};

#[derive(Clone)]
pub struct Link {
    writer: Arc<Mutex<UnixStream>>,
    calls: Arc<Mutex<Calls>>,
}

#[derive(Default)]
struct Calls {
    is_closed: bool,
    last_id: u64,
    ours: HashMap<u64, SyncSender<Result<Box<RawValue>>>>,
    theirs: HashMap<u64, Cancel>,
}

impl Link {
    pub(crate) fn new(stream: UnixStream) -> Self {
        Self { writer: Arc::new(Mutex::new(stream)), calls: Arc::default() }
    }

    /// Calls the server and waits for the result. Other threads' calls go on meanwhile.
    pub fn call<M: Method>(&self, params: &M) -> Result<M::Output> {
        self.call_for(None, params)
    }

    /// Like [`Self::call`], as if from a program in the surface `caller`.
    pub fn call_for<M: Method>(&self, caller: Option<SurfaceId>, params: &M) -> Result<M::Output> {
        let gone = || RpcError::interrupted(format!("the server went away during {}", M::NAME));
        let (sender, answer) = mpsc::sync_channel(1);
        let mut line = Vec::new();
        {
            let mut calls = lock(&self.calls);
            calls.last_id += 1;
            let id = calls.last_id;
            Outgoing { jsonrpc: "2.0", id: Some(id), method: M::NAME, caller, params }.write(&mut line);
            if calls.is_closed {
                return Err(gone());
            }
            if line.len() > MAX_REQUEST_BYTES {
                return Err(Rejected::oversized(&[]).error);
            }
            calls.ours.insert(id, sender);
        }
        self.send(&line);
        let result = answer.recv().map_err(|_| gone())??;
        serde_json::from_str(result.get())
            .map_err(|error| RpcError::internal(format!("cannot read the answer to {}: {error}", M::NAME)))
    }

    /// The reading thread finds out if this fails.
    fn send(&self, line: &[u8]) {
        let _ = lock(&self.writer).write_all(line);
    }

    pub(crate) fn answered(&self, id: u64, result: Result<Box<RawValue>>) {
        if let Some(waiting) = lock(&self.calls).ours.remove(&id) {
            let _ = waiting.send(result);
        }
    }

    pub(crate) fn begin_call(&self, id: u64, origin: Origin) -> Call {
        let cancel = Cancel::default();
        lock(&self.calls).theirs.insert(id, cancel.clone());
        Call { origin, link: self.clone(), id, cancel, wakers: Mutex::default() }
    }

    pub(crate) fn cancel_call(&self, id: u64) {
        let cancelled = lock(&self.calls).theirs.remove(&id);
        cancelled.iter().for_each(Cancel::cancel);
    }

    pub(crate) fn finish_call(&self, id: u64, result: Result<Box<RawValue>>) {
        if lock(&self.calls).theirs.remove(&id).is_none() {
            return;
        }
        let (to, mut line) = (ReplyTo { dialect: Dialect::JsonRpc, id: id.to_string() }, Vec::new());
        wire::write_reply(&mut line, &to, &result);
        if line.len() > MAX_ANSWER_BYTES {
            line.clear();
            let error = RpcError::limit(format!("the answer is over the limit of {} MiB", MAX_ANSWER_BYTES >> 20));
            wire::write_error(&mut line, &to, &error);
        }
        self.send(&line);
    }

    pub(crate) fn close(&self) {
        let calls = std::mem::replace(&mut *lock(&self.calls), Calls { is_closed: true, ..Calls::default() });
        calls.theirs.values().for_each(Cancel::cancel);
    }
}
