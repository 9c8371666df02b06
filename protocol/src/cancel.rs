//! Cancellation of blocking work.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use crate::lock;

/// Set when nobody wants the result any more, as after Escape or when a caller has gone. Clones share the state.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    cancelled: bool,
    last_key: u64,
    wakers: BTreeMap<u64, Box<dyn FnOnce() + Send>>,
}

/// Dropping it forgets the callback.
#[must_use]
pub struct OnCancel(Cancel, u64);

impl Cancel {
    pub fn cancel(&self) {
        let wakers = {
            let mut state = lock(&self.0);
            state.cancelled = true;
            std::mem::take(&mut state.wakers)
        };
        wakers.into_values().for_each(|wake| wake());
    }

    pub fn is_cancelled(&self) -> bool {
        lock(&self.0).cancelled
    }

    /// Runs `wake` on cancellation, or now if that has happened. It must not block.
    pub fn on_cancel(&self, wake: impl FnOnce() + Send + 'static) -> OnCancel {
        let mut state = lock(&self.0);
        state.last_key += 1;
        let key = state.last_key;
        if state.cancelled {
            drop(state);
            wake();
        } else {
            state.wakers.insert(key, Box::new(wake));
        }
        OnCancel(self.clone(), key)
    }

    /// Waits this long. False if it was cancelled first.
    pub fn sleep(&self, duration: Duration) -> bool {
        let (sender, woken) = mpsc::channel::<()>();
        let _waker = self.on_cancel(move || drop(sender));
        woken.recv_timeout(duration) == Err(mpsc::RecvTimeoutError::Timeout)
    }
}

impl Drop for OnCancel {
    fn drop(&mut self) {
        lock(&self.0.0).wakers.remove(&self.1);
    }
}
