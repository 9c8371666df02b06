//! The service that keeps the sessions. One lock guards them all, and nothing slow happens under it.

mod actions;
mod deadlines;
mod events;
mod names;
mod notices;
mod output;
mod pane;
mod processes;
mod saved;
mod session;
mod sidebar;
mod start;
pub mod transcript;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;
use std::{io, thread};

use anyhow::{Error, Result};
pub use saved::{folder as saved_folder, path as saved_path};
use session::Session;
use tau_agent::lock;
use tau_protocol::methods::widget::Widget;
use tau_protocol::{RpcError, SurfaceId};
use tau_service::{Call, Link, Service};

struct Hub {
    link: Link,
    state: Mutex<State>,
    /// Wakes the clock and every call that waits.
    changed: Condvar,
    /// Set once events are subscribed to, and the last process's sessions are back.
    ready: OnceLock<()>,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    sessions: Vec<Session>,
    /// When the clock wakes next.
    alarm: Option<Instant>,
    widgets: BTreeMap<String, Widget>,
    /// What the server may be keeping, and the text of the file.
    saved_keys: BTreeSet<String>,
    saved_file: String,
}

enum Look<T> {
    Ready(T),
    /// Look again after a change, or at this time.
    Again(Option<Instant>),
}

pub fn serve(service: Service) -> io::Result<()> {
    let hub = Arc::new(Hub {
        link: service.link(),
        state: Mutex::default(),
        changed: Condvar::new(),
        ready: OnceLock::new(),
    });
    let [starts, acts, waits, takes, clock, hears, reads] = std::array::from_fn(|_| hub.clone());
    service
        .method(move |start, call| starts.start(start, call).map_err(to_wire))
        .method(move |act, call| acts.act(&act, call).map_err(to_wire))
        .method(move |wait, call| waits.wait(&wait, call).map_err(to_wire))
        .method(move |acknowledge, _| Ok(takes.acknowledge(&acknowledge)))
        .on_start(move |_| {
            clock.subscribe();
            clock.restore();
            let _ = clock.ready.set(());
            thread::spawn(move || clock.keep_time());
        })
        .on_event(move |event| hears.hear(event))
        .on_output(move |output| reads.read(&output))
        .run()
}

fn to_wire(error: Error) -> RpcError {
    error.downcast().unwrap_or_else(|error| RpcError::invalid_params(format!("{error:#}")))
}

impl State {
    fn named(&mut self, id: &str) -> Result<&mut Session> {
        let Some(index) = self.sessions.iter().position(|session| !session.is_gone && session.record.id == id) else {
            let known = Vec::from_iter(self.listed().map(|session| session.record.id.as_str()));
            let others =
                if known.is_empty() { "there are none".into() } else { format!("there are {}", known.join(", ")) };
            return Err(RpcError::not_found(format!("there is no session {id:?}; {others}")).into());
        };
        Ok(&mut self.sessions[index])
    }

    fn listed(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(|session| !session.is_gone)
    }

    fn on_surface(&mut self, id: SurfaceId) -> Option<&mut Session> {
        self.sessions.iter_mut().find(|session| session.surface() == Some(id))
    }
}

impl Hub {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.ready.wait();
        lock(&self.state)
    }

    /// Call after any change: brings the sidebar, what is saved and all who wait up to date.
    fn settle(&self, state: &mut State) {
        state.sessions.retain(|session| !session.is_gone || session.record.plan.owner.is_some() && session.has_news());
        state.save(&self.link);
        state.publish(&self.link);
        self.changed.notify_all();
    }

    fn sleep<'a>(&self, state: MutexGuard<'a, State>, until: Option<Instant>) -> MutexGuard<'a, State> {
        let Some(until) = until else { return self.changed.wait(state).unwrap_or_else(PoisonError::into_inner) };
        let timeout = until.saturating_duration_since(Instant::now());
        self.changed.wait_timeout(state, timeout).unwrap_or_else(PoisonError::into_inner).0
    }

    /// Looks until there is an answer, or the caller has gone.
    fn until<T>(self: &Arc<Self>, call: &Call, mut look: impl FnMut(&mut State) -> Result<Look<T>>) -> Result<T> {
        let hub = self.clone();
        // The thread that cancels also reads the answers that the lock's holder may be waiting for.
        call.on_cancel(move || {
            thread::spawn(move || {
                let _state = hub.lock();
                hub.changed.notify_all();
            });
        });
        let mut state = self.lock();
        while !call.is_cancelled() {
            match look(&mut state) {
                Ok(Look::Again(until)) => state = self.sleep(state, until),
                Ok(Look::Ready(answer)) => {
                    self.settle(&mut state);
                    return Ok(answer);
                }
                Err(error) => {
                    self.settle(&mut state);
                    return Err(error);
                }
            }
        }
        Err(RpcError::cancelled("the caller has gone").into())
    }

    fn keep_time(&self) {
        let mut state = self.lock();
        loop {
            let now = Instant::now();
            if state.sessions.iter_mut().map(|session| session.meet_deadline(now)).filter(|&met| met).count() > 0 {
                self.settle(&mut state);
            }
            state.alarm = state.sessions.iter().filter_map(Session::next_deadline).min();
            let alarm = state.alarm;
            state = self.sleep(state, alarm);
        }
    }
}
