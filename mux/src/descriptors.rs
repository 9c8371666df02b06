//! Descriptors: passing one along with bytes on a Unix socket, and how many are left.

use std::io::{self, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Writes all of `bytes` to a blocking socket, with the descriptor attached to the first of them.
pub fn send(mut socket: &UnixStream, bytes: &[u8], descriptor: Option<BorrowedFd>) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if descriptor.is_some() {
        control.push(SendAncillaryMessage::ScmRights(descriptor.as_slice()));
    }
    let sent =
        retry_on_intr(|| rustix::net::sendmsg(socket, &[IoSlice::new(bytes)], &mut control, SendFlags::empty()))?;
    socket.write_all(&bytes[sent..])
}

/// One read, with the descriptor that came with it. The kernel drops the descriptor if our table is full.
pub fn receive(socket: impl AsFd, buffer: &mut [u8]) -> io::Result<(usize, Option<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut slices = [IoSliceMut::new(buffer)];
    let read = retry_on_intr(|| rustix::net::recvmsg(&socket, &mut slices, &mut control, RecvFlags::empty()))?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    if let Some(descriptor) = &descriptor {
        fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    Ok((read.bytes, descriptor))
}

fn limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Each pane costs several descriptors. Returns the limit as it was.
pub fn raise_limit() -> Option<u64> {
    const WANTED: [u64; 2] = [65_536, 10_240];
    let limit = getrlimit(Resource::Nofile);
    let raised = WANTED.map(|wanted| wanted.min(limit.maximum.unwrap_or(wanted)).max(limit.current.unwrap_or(wanted)));
    raised.into_iter().any(|current| setrlimit(Resource::Nofile, Rlimit { current: Some(current), ..limit }).is_ok());
    limit.current
}

/// Gives a child the user's own limit. It may be called between `fork` and `exec`.
pub fn restore_limit(current: Option<u64>) {
    if current.is_some() {
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..getrlimit(Resource::Nofile) });
    }
}

/// Whether `spare` more fit after this new one. It got the lowest free number, which shows how full the table is.
pub fn leaves(newest: &impl AsRawFd, spare: u64) -> bool {
    newest.as_raw_fd() as u64 + spare < limit()
}

pub fn shortage() -> String {
    format!("the limit on open files (ulimit -n) is {}", limit())
}
