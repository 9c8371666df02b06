//! A call that the service is answering.

use std::sync::Mutex;

use tau_protocol::services::Origin;
use tau_protocol::{Cancel, Method, OnCancel};

use crate::{Link, Result, lock};

pub struct Call {
    pub origin: Origin,
    pub link: Link,
    pub(crate) id: u64,
    pub(crate) cancel: Cancel,
    pub(crate) wakers: Mutex<Vec<OnCancel>>,
}

impl Call {
    /// Calls the server on the caller's behalf, so that a missing target means the caller's own surface.
    pub fn call<M: Method>(&self, params: &M) -> Result<M::Output> {
        self.link.call_for(self.origin.surface_id, params)
    }

    /// Whether the caller or the server has gone, so that nobody will read the answer.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Runs `callback` when the call is cancelled, or now if it has been. It should only wake the waiting thread.
    pub fn on_cancel(&self, callback: impl FnOnce() + Send + 'static) {
        let waker = self.cancel.on_cancel(callback);
        lock(&self.wakers).push(waker);
    }
}
