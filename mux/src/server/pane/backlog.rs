//! Input that a pane's program has not yet taken. It was acknowledged, so it waits in a memory file that the keeper
//! holds: a header with the range still to send, and then the bytes.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;

use crate::platform;
use crate::server::outbox::write_what_fits;

const HEADER_BYTES: u64 = 16;
/// One write, which is also the most that a crash can cost.
const PIECE_BYTES: u64 = 4096;
/// Sent input is given back this much at a time.
const FREED_BYTES: u64 = 256 * 1024;

pub struct Backlog {
    file: File,
    unsent: Range<u64>,
}

impl Backlog {
    pub fn open(file: File) -> Self {
        let mut header = [0; HEADER_BYTES as usize];
        let bits = file.read_exact_at(&mut header, 0).map_or(0, |()| u128::from_le_bytes(header));
        let unsent = Some(bits as u64..(bits >> 64) as u64).filter(|unsent| !unsent.is_empty());
        Self { file, unsent: unsent.unwrap_or(HEADER_BYTES..HEADER_BYTES) }
    }

    pub fn len(&self) -> usize {
        (self.unsent.end - self.unsent.start) as usize
    }

    fn record(&mut self, unsent: Range<u64>) -> io::Result<()> {
        self.unsent = unsent;
        self.file.write_all_at(&(u128::from(self.unsent.end) << 64 | u128::from(self.unsent.start)).to_le_bytes(), 0)
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all_at(bytes, self.unsent.end)?;
        self.record(self.unsent.start..self.unsent.end + bytes.len() as u64)
    }

    /// Writes what fits, and says whether some is left. If the program's side is gone, so is the backlog.
    pub fn flush(&mut self, pty: &OwnedFd) -> bool {
        let before = self.unsent.start;
        let is_blocked = self.send(pty).unwrap_or(false);
        if !is_blocked {
            self.unsent = HEADER_BYTES..HEADER_BYTES;
            let _ = self.file.set_len(0);
        } else if before / FREED_BYTES != self.unsent.start / FREED_BYTES {
            let _ = platform::punch_hole(&self.file, HEADER_BYTES..self.unsent.start);
        }
        is_blocked
    }

    fn send(&mut self, pty: &OwnedFd) -> io::Result<bool> {
        while !self.unsent.is_empty() {
            let Range { start, end } = self.unsent;
            let piece = &mut [0; PIECE_BYTES as usize][..PIECE_BYTES.min(end - start) as usize];
            self.file.read_exact_at(piece, start)?;
            // Recorded first: after a crash, input that is typed twice is worse than input that is lost.
            self.record(start + piece.len() as u64..end)?;
            let written = write_what_fits(pty, piece)?;
            if written < piece.len() {
                return self.record(start + written as u64..end).map(|()| true);
            }
        }
        Ok(false)
    }
}

impl AsFd for Backlog {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
