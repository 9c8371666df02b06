//! Bytes on their way to a non-blocking descriptor.

use std::os::fd::OwnedFd;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::io::Errno;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Server;
use super::reactor::{Flow, Job, Reactor};

/// A drained outbox keeps this much room, enough for a frame, and frees the rest.
const KEPT_CAPACITY: usize = 32 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flushed {
    All,
    Blocked,
    /// The other side is gone, and the bytes with it.
    Broken,
}

#[derive(Default)]
pub struct Outbox {
    /// Append here, then flush.
    pub bytes: Vec<u8>,
    written: usize,
    draining: Option<Job>,
}

impl Outbox {
    pub fn unsent(&self) -> &[u8] {
        &self.bytes[self.written..]
    }

    pub fn is_blocked(&self) -> bool {
        self.draining.is_some()
    }

    /// Writes what fits. If some is left, `retry` runs whenever there is room, and should call this again.
    pub fn flush(&mut self, to: &OwnedFd, reactor: &Reactor, retry: impl Fn(&mut Server) + Clone + 'static) -> Flushed {
        let written = write_what_fits(to, self.unsent()).map(|written| self.written += written);
        let outcome = match written {
            Ok(()) if self.unsent().is_empty() => Flushed::All,
            Ok(()) => Flushed::Blocked,
            Err(_) => Flushed::Broken,
        };
        if outcome != Flushed::Blocked {
            (self.written, self.draining) = (0, None);
            self.bytes.clear();
            self.bytes.shrink_to(KEPT_CAPACITY);
            return outcome;
        }
        if self.written > self.bytes.len() / 2 {
            self.bytes.drain(..std::mem::take(&mut self.written));
        }
        self.draining.get_or_insert_with(|| {
            reactor.on_writable(to, move |server| {
                retry(server);
                Flow::Drained
            })
        });
        outcome
    }
}

/// Returns how much was written. Fails if the other side is gone.
pub fn write_what_fits(to: &OwnedFd, bytes: &[u8]) -> rustix::io::Result<usize> {
    let mut written = 0;
    while written < bytes.len() {
        match rustix::io::write(to, &bytes[written..]) {
            Ok(length) => written += length,
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) if !is_hung_up(to) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(written)
}

/// Whether the other side has closed altogether, and not just its writing half.
pub fn is_hung_up(descriptor: &OwnedFd) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let mut polled = [PollFd::new(descriptor, PollFlags::OUT)];
    poll(&mut polled, Some(&Timespec::default())).is_ok()
        && polled[0].revents().intersects(PollFlags::HUP | PollFlags::ERR)
}

impl Serialize for Outbox {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(self.unsent()))
    }
}

impl<'de> Deserialize<'de> for Outbox {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
        Ok(Self { bytes, ..Self::default() })
    }
}
