//! The event loop, as callbacks that each get the whole server and run to completion.

use std::cell::RefCell;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::task::AbortHandle;

use super::Server;

/// How often a blocked write is tried when there is no descriptor to spare for watching it.
const WRITE_RETRY: Duration = Duration::from_millis(20);

/// What a callback found at its descriptor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// There may be more: call again once everyone else has had a turn.
    More,
    Drained,
    /// Leave the descriptor alone for this long, then call again.
    Rest(Duration),
    Stop,
}

/// Something that the loop will do, unless this is dropped first.
#[must_use]
pub struct Job(Option<AbortHandle>);

impl Job {
    /// Lets it run with nobody holding on to it.
    pub fn detach(mut self) {
        self.0 = None;
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortHandle::abort);
    }
}

#[derive(Clone)]
pub struct Reactor(pub Weak<RefCell<Server>>);

impl Reactor {
    /// Runs one callback, then lets the server record, answer and draw what it changed.
    pub fn turn<T>(&self, callback: impl FnOnce(&mut Server) -> T) -> T {
        let server = self.0.upgrade().expect("the server outlives its loop");
        let mut server = server.borrow_mut();
        let turn = std::panic::AssertUnwindSafe(|| {
            let result = callback(&mut server);
            server.settle();
            result
        });
        // The state may be half changed. The keeper's next server starts from the last whole one.
        std::panic::catch_unwind(turn).unwrap_or_else(|_| std::process::exit(101))
    }

    /// Boxed, or tokio's task machinery would be compiled again for every callback.
    fn spawn(task: impl Future<Output = ()> + 'static) -> Job {
        let task: Pin<Box<dyn Future<Output = ()>>> = Box::pin(task);
        Job(Some(tokio::task::spawn_local(task).abort_handle()))
    }

    pub fn on_readable<F: AsRawFd + 'static>(
        &self,
        descriptor: Rc<F>,
        callback: impl FnMut(&mut Server) -> Flow + 'static,
    ) -> io::Result<Job> {
        self.watch(descriptor, Interest::READABLE, callback)
    }

    /// Writes have a descriptor of their own, watched only while one is blocked: otherwise every read by the other
    /// side would wake us.
    pub fn on_writable(&self, descriptor: &OwnedFd, callback: impl Fn(&mut Server) -> Flow + Clone + 'static) -> Job {
        let watching =
            descriptor.try_clone().and_then(|twin| self.watch(twin.into(), Interest::WRITABLE, callback.clone()));
        watching.unwrap_or_else(|_| {
            let reactor = self.clone();
            Self::spawn(async move {
                while reactor.turn(&callback) != Flow::Stop {
                    tokio::time::sleep(WRITE_RETRY).await;
                }
            })
        })
    }

    fn watch<F: AsRawFd + 'static>(
        &self,
        descriptor: Rc<F>,
        interest: Interest,
        mut callback: impl FnMut(&mut Server) -> Flow + 'static,
    ) -> io::Result<Job> {
        // SAFETY: every `F` owns its descriptor, and the `Rc` keeps that open and unchanged while it is registered.
        let watched = unsafe { AsyncFd::register_with_interest(descriptor, interest) }?;
        let reactor = self.clone();
        Ok(Self::spawn(async move {
            loop {
                let ready = if interest.is_readable() {
                    std::future::poll_fn(|context| watched.poll_read_ready(context)).await
                } else {
                    std::future::poll_fn(|context| watched.poll_write_ready(context)).await
                };
                let Ok(mut ready) = ready else { return };
                match reactor.turn(&mut callback) {
                    Flow::More => tokio::task::yield_now().await,
                    Flow::Drained => ready.clear_ready(),
                    Flow::Rest(pause) => tokio::time::sleep(pause).await,
                    Flow::Stop => return,
                }
            }
        }))
    }

    /// Runs once everyone else has had a turn.
    pub fn soon(&self, callback: impl FnOnce(&mut Server) + 'static) -> Job {
        let reactor = self.clone();
        Self::spawn(async move {
            tokio::task::yield_now().await;
            reactor.turn(callback);
        })
    }

    pub fn at(&self, when: Instant, callback: impl FnOnce(&mut Server) + 'static) -> Job {
        self.at_boxed(when, Box::new(callback))
    }

    fn at_boxed(&self, when: Instant, callback: Box<dyn FnOnce(&mut Server)>) -> Job {
        let reactor = self.clone();
        Self::spawn(async move {
            tokio::time::sleep_until(when.into()).await;
            reactor.turn(callback);
        })
    }

    pub fn after(&self, delay: Duration, callback: impl FnOnce(&mut Server) + 'static) -> Job {
        /// `Instant` overflows long before `Duration` does.
        const FOREVER: Duration = Duration::from_secs(365 * 24 * 3600);
        self.at(Instant::now() + delay.min(FOREVER), callback)
    }

    /// Runs `work` on another thread, and then `done` on the loop.
    pub fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        done: impl FnOnce(&mut Server, T) + 'static,
    ) -> Job {
        let (reactor, working) = (self.clone(), tokio::task::spawn_blocking(work));
        Self::spawn(async move {
            if let Ok(result) = working.await {
                reactor.turn(|server| done(server, result));
            }
        })
    }
}
