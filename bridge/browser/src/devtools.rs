//! The DevTools protocol on a pair of pipes: JSON messages that each end in a zero byte.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tau_agent::lock;
use tau_protocol::RpcError;
use tau_service::Result;

use crate::string;

pub const PATIENCE: Duration = Duration::from_secs(30);

/// By id: the session that was asked, and who waits.
type Waiting = HashMap<u64, (String, SyncSender<Value>)>;

pub struct DevTools {
    /// A thread writes, so that the reading one can send without ever blocking.
    commands: Sender<Vec<u8>>,
    last_id: AtomicU64,
    /// `None` once the browser has gone.
    waiting: Mutex<Option<Waiting>>,
}

pub fn crashed() -> RpcError {
    RpcError::interrupted("the page has crashed or closed; reloading it starts it again")
}

impl DevTools {
    pub fn new(mut pipe: impl Write + Send + 'static) -> Self {
        let (commands, queued) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || queued.iter().try_for_each(|command| pipe.write_all(&command)));
        Self { commands, last_id: AtomicU64::new(0), waiting: Mutex::new(Some(HashMap::new())) }
    }

    /// Passes on answers and events until the browser has gone. `hear` may post, but not call.
    pub fn listen(&self, pipe: impl Read, hear: impl Fn(Value)) {
        for message in BufReader::with_capacity(64 << 10, pipe).split(0).map_while(std::io::Result::ok) {
            let parsed = serde_json::from_slice(&message)
                .or_else(|_| serde_json::from_str(&tau_protocol::surrogates::mend(&String::from_utf8_lossy(&message))));
            let Ok::<Value, _>(message) = parsed else { continue };
            match message["id"].as_u64() {
                Some(id) => {
                    if let Some((_, caller)) = lock(&self.waiting).as_mut().and_then(|waiting| waiting.remove(&id)) {
                        let _ = caller.send(message);
                    }
                }
                None => hear(message),
            }
        }
        *lock(&self.waiting) = None;
    }

    pub fn is_alive(&self) -> bool {
        lock(&self.waiting).is_some()
    }

    /// Fails the calls to a session that will never answer.
    pub fn abandon(&self, session: &str) {
        lock(&self.waiting).iter_mut().for_each(|waiting| waiting.retain(|_, (asked, _)| asked != session));
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn send(&self, id: u64, session: &str, method: &str, params: Value) {
        let mut command = json!({"id": id, "method": method, "params": params});
        if !session.is_empty() {
            command["sessionId"] = session.into();
        }
        let _ = self.commands.send(format!("{command}\0").into_bytes());
    }

    /// Sends a command whose answer is of no interest. The empty session is the browser's own.
    pub fn post(&self, session: &str, method: &str, params: Value) {
        self.send(self.next_id(), session, method, params);
    }

    pub fn close(&self, target: &str) {
        self.post("", "Target.closeTarget", json!({"targetId": target}));
    }

    pub fn call(&self, session: &str, method: &str, params: Value) -> Result<Value> {
        self.call_within(PATIENCE, session, method, params)
    }

    pub fn call_within(&self, patience: Duration, session: &str, method: &str, params: Value) -> Result<Value> {
        let (id, (sender, answer)) = (self.next_id(), mpsc::sync_channel(1));
        lock(&self.waiting).as_mut().ok_or_else(crashed)?.insert(id, (session.to_owned(), sender));
        self.send(id, session, method, params);
        match answer.recv_timeout(patience) {
            Ok(mut answer) if answer["error"].is_null() => Ok(answer["result"].take()),
            Ok(answer) => Err(RpcError::invalid_params(string(&answer["error"]["message"]))),
            Err(RecvTimeoutError::Disconnected) => Err(crashed()),
            Err(RecvTimeoutError::Timeout) => {
                lock(&self.waiting).as_mut().and_then(|waiting| waiting.remove(&id));
                Err(RpcError::timeout(format!("the page did not answer within {} s", patience.as_secs())))
            }
        }
    }
}
