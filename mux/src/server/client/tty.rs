//! The server's hold on a client's terminal.

use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};

use crate::platform::ProcessProbe;

/// Drawing trusts a check of the foreground for this long. Reading never does.
const DRAWING_TRUST: Duration = Duration::from_millis(100);

pub struct Tty {
    descriptor: Rc<OwnedFd>,
    /// The attach client's process, unless it relays: then the kernel's job control does this work.
    owner: Option<ProcessProbe>,
    checked: Instant,
}

impl Tty {
    /// Opens the same terminal afresh, so that making it non-blocking does not affect the user's shell.
    pub fn reopen(passed: &OwnedFd) -> io::Result<OwnedFd> {
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let ours = rustix::fs::open(rustix::termios::ttyname(passed, [])?, flags, Mode::empty())?;
        let identity = |descriptor| rustix::fs::fstat(descriptor).map(|stat| (stat.st_dev, stat.st_ino));
        // `/dev/tty` names a different terminal for each process.
        let is_same = identity(passed)? == identity(&ours)?;
        if is_same { Ok(ours) } else { Err(io::Error::other("its name leads to another device")) }
    }

    pub fn new(descriptor: Rc<OwnedFd>, owner: Option<u32>) -> Self {
        Self { descriptor, owner: owner.and_then(ProcessProbe::open), checked: Instant::now() }
    }

    pub fn descriptor(&self) -> &OwnedFd {
        &self.descriptor
    }

    /// Whether the client still has the terminal. Once it is stopped, keys belong to the user's shell.
    pub fn is_ours(&mut self) -> bool {
        self.checked = Instant::now();
        let has_it =
            |process: crate::platform::Process| process.foreground_group.is_none_or(|group| group == process.group);
        self.owner.as_ref().is_none_or(|owner| owner.read().is_some_and(has_it))
    }

    pub fn may_draw(&mut self) -> bool {
        self.checked.elapsed() < DRAWING_TRUST || self.is_ours()
    }
}
