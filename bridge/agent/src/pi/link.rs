//! The bridge's half of the line to the extension: writing messages, and matching results to calls.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, mpsc};

use serde::Serialize;
use serde_json::{Value, json};

use crate::{Cancel, Result, anyhow, lock};

/// Reads or calls something in pi. A promise is awaited.
///
/// | A path starts with | Which is |
/// |---|---|
/// | `pi` | The `ExtensionAPI` |
/// | `ctx` | The context of the running tool, hook or command; after that, the session's |
/// | `event` | The event that the running hook answers |
/// | `signal` | An `AbortSignal` that follows the caller's cancellation |
/// | `set` | `Reflect.set`, to assign to a member |
/// | `env`, `argv` | `process.env` and `process.argv` |
/// | `update` | The running tool's `onUpdate` |
/// | `where` | `(list, member, value)`, which filters a list before it is sent |
/// | `load` | `(path)`, which imports another extension and registers it |
/// | `pluck` | `(list, paths, from)`, which gives those members of each item from an index on |
#[derive(Clone, Debug, Serialize)]
pub struct Call {
    path: String,
    args: Option<Value>,
    links: Vec<(Value, Call)>,
}

impl Call {
    /// Reads a member, such as `ctx.model.id`.
    pub fn get(path: &str) -> Self {
        Self { path: path.to_owned(), args: None, links: Vec::new() }
    }

    /// Calls a method with an array of arguments. A null argument arrives as `undefined`.
    pub fn new(path: &str, args: Value) -> Self {
        Self { args: Some(args), ..Self::get(path) }
    }

    /// Puts one of pi's own objects among the arguments. `at` is the way there: `[0]`, or `[2, "signal"]`.
    pub fn link(mut self, at: Value, value: Self) -> Self {
        self.links.push((at, value));
        self
    }
}

#[derive(Default)]
pub(super) struct Link {
    last_id: AtomicU64,
    waiting: Mutex<HashMap<u64, mpsc::Sender<Result<Value>>>>,
}

impl Link {
    pub fn send(&self, message: &Value) {
        // If pi has gone, the end of standard input ends this process.
        let _ = io::stdout().write_all(format!("{message}\n").as_bytes());
    }

    pub fn call(&self, call: &Call, scope: Option<u64>, cancel: &Cancel) -> Result<Value> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let (sender, result) = mpsc::channel();
        lock(&self.waiting).insert(id, sender.clone());
        self.send(&json!({"kind": "call", "id": id, "scope": scope, "call": call}));
        let _waker = cancel.on_cancel(move || drop(sender.send(Err(anyhow!("cancelled")))));
        let result = result.recv()?;
        if lock(&self.waiting).remove(&id).is_some() {
            self.send(&json!({"kind": "cancel", "id": id}));
        }
        result
    }

    pub fn resolve(&self, id: u64, result: Result<Value>) {
        if let Some(caller) = lock(&self.waiting).remove(&id) {
            let _ = caller.send(result);
        }
    }
}
