//! A call that the service is answering.

use std::sync::{Arc, Mutex};

use tau_protocol::Method;
use tau_protocol::services::Origin;

use crate::{Link, Result, lock};

pub struct Call {
    pub origin: Origin,
    pub link: Link,
    pub(crate) id: u64,
    pub(crate) cancellation: Cancellation,
}

type Callback = Box<dyn FnOnce() + Send>;

/// What to do when a call is cancelled; `None` once it has been.
#[derive(Clone)]
pub(crate) struct Cancellation(Arc<Mutex<Option<Vec<Callback>>>>);

impl Cancellation {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Some(Vec::new()))))
    }

    pub fn cancel(&self) {
        let callbacks = lock(&self.0).take();
        callbacks.into_iter().flatten().for_each(|callback| callback());
    }
}

impl Call {
    /// Calls the server on the caller's behalf, so that a missing target means the caller's own surface.
    pub fn call<M: Method>(&self, params: &M) -> Result<M::Output> {
        self.link.call_for(self.origin.surface_id, params)
    }

    /// Whether the caller or the server has gone, so that nobody will read the answer.
    pub fn is_cancelled(&self) -> bool {
        lock(&self.cancellation.0).is_none()
    }

    /// Runs `callback` when the call is cancelled, or now if it has been. It should only wake the waiting thread.
    pub fn on_cancel(&self, callback: impl FnOnce() + Send + 'static) {
        if let Some(callbacks) = &mut *lock(&self.cancellation.0) {
            return callbacks.push(Box::new(callback));
        }
        callback();
    }
}
