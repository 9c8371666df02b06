//! The memory file in which one pane outlives the server.
//!
//! It holds a header, a log of the output since the last checkpoint, and then an append-only store of checkpoints and
//! sealed history. The PTY is read straight into the log. The next server restores the checkpoint and replays the log.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::mm::{MapFlags, ProtFlags};
use tau_panes::history::BlockStore;

use super::store::Store;
use crate::platform;

/// What one pane may parse in a turn. It is also all that Linux gives in one read of a PTY.
pub const READ_BYTES: usize = 4096;
/// A flood pays for one checkpoint each time that it fills the log, and a recovery replays at most this much.
const MAPPED_BYTES: usize = 512 * 1024;
const LOG_BYTES: usize = MAPPED_BYTES - size_of::<Header>();
/// A quiet pane keeps a log up to this long, since a checkpoint would be no smaller.
const QUIET_LOG_BYTES: usize = 8 * 1024;

#[repr(C)]
struct Header {
    /// A [`Position`], so that every step is one store.
    position: AtomicU64,
    /// The start and end of two checkpoints. The spare one is filled, and then the position switches to it.
    checkpoints: [[AtomicU64; 2]; 2],
}

#[derive(Clone, Copy, Default)]
struct Position {
    slot: usize,
    /// The log up to here has had its effects: replies were sent and events raised.
    parsed: usize,
    read: usize,
}

pub struct PaneMemory {
    file: Arc<File>,
    mapped: NonNull<Header>,
    store: Store,
    /// How much of the log has been written since its pages were last given back.
    touched: usize,
}

impl PaneMemory {
    pub fn create() -> io::Result<Self> {
        let file = platform::memory_file("tau-pane")?;
        file.set_len(MAPPED_BYTES as u64)?;
        Self::open(file)
    }

    pub fn open(file: File) -> io::Result<Self> {
        let end = file.metadata()?.len();
        if end < MAPPED_BYTES as u64 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping, of a part of the file that exists and that nobody truncates.
        let mapped =
            unsafe { rustix::mm::mmap(std::ptr::null_mut(), MAPPED_BYTES, access, MapFlags::SHARED, &file, 0) }?;
        let mapped = NonNull::new(mapped.cast()).ok_or(io::ErrorKind::OutOfMemory)?;
        let file = Arc::new(file);
        let store = Store::new(Arc::clone(&file), MAPPED_BYTES as u64..end);
        Ok(Self { file, mapped, store, touched: LOG_BYTES })
    }

    pub fn block_store(&self) -> Box<dyn BlockStore> {
        Box::new(self.store.clone())
    }

    fn header(&self) -> &Header {
        // SAFETY: the mapping is aligned and lives as long as `self`, and any bits are a valid header.
        unsafe { self.mapped.as_ref() }
    }

    fn log(&mut self) -> &mut [u8] {
        // SAFETY: the log fills the mapping after the header, and only one server at a time writes to it.
        unsafe { std::slice::from_raw_parts_mut(self.mapped.add(1).cast().as_ptr(), LOG_BYTES) }
    }

    fn position(&self) -> Position {
        let bits = self.header().position.load(Ordering::Acquire);
        let read = (bits as u32 as usize).min(LOG_BYTES);
        Position { slot: (bits >> 32) as usize & 1, parsed: ((bits >> 33) as usize).min(read), read }
    }

    fn set_position(&self, Position { slot, parsed, read }: Position) {
        self.header().position.store((parsed as u64) << 33 | (slot as u64) << 32 | read as u64, Ordering::Release);
    }

    /// Whether the next read needs a checkpoint first.
    pub fn is_full(&self) -> bool {
        self.position().read + READ_BYTES > LOG_BYTES
    }

    pub fn is_worth_a_checkpoint(&self) -> bool {
        self.touched > QUIET_LOG_BYTES
    }

    pub fn read_from(&mut self, pty: impl AsFd) -> rustix::io::Result<usize> {
        let position = self.position();
        let length = rustix::io::read(pty, &mut self.log()[position.read..][..READ_BYTES])?;
        self.set_position(Position { read: position.read + length, ..position });
        self.touched = self.touched.max(position.read + length);
        Ok(length)
    }

    /// The output since the checkpoint that an earlier server had parsed.
    pub fn parsed(&mut self) -> &[u8] {
        let end = self.position().parsed;
        &self.log()[..end]
    }

    pub fn unparsed(&mut self) -> &[u8] {
        let Position { parsed, read, .. } = self.position();
        &self.log()[parsed..read]
    }

    pub fn mark_parsed(&self, length: usize) {
        let position = self.position();
        self.set_position(Position { parsed: position.parsed + length, ..position });
    }

    fn checkpoint_range(&self) -> Range<u64> {
        let [start, end] = &self.header().checkpoints[self.position().slot];
        start.load(Ordering::Acquire)..end.load(Ordering::Acquire)
    }

    /// Makes `snapshot`, which includes the whole log, the checkpoint. If that fails there is none until the next.
    pub fn save(&mut self, snapshot: &[u8]) -> io::Result<()> {
        let (old, slot) = (self.checkpoint_range(), 1 - self.position().slot);
        let saved = self.store.append_checkpoint(old, snapshot);
        let range = saved.as_ref().map_or(0..0, Range::clone);
        let [start, end] = &self.header().checkpoints[slot];
        start.store(range.start, Ordering::Release);
        end.store(range.end, Ordering::Release);
        self.set_position(Position { slot, ..Position::default() });
        self.store.free_released();
        saved.map(drop)
    }

    /// The snapshot in the checkpoint. Changes nothing in the file, which the old server of an upgrade still needs.
    pub fn load(&mut self) -> io::Result<Vec<u8>> {
        self.store.load_checkpoint(self.checkpoint_range())
    }

    /// Gives back the log's pages, and erases what was in them. Call it right after a checkpoint.
    pub fn release_log(&mut self) {
        debug_assert_eq!(self.position().read, 0);
        let _ = platform::punch_hole(&self.file, size_of::<Header>() as u64..MAPPED_BYTES as u64);
        self.touched = 0;
    }
}

impl AsFd for PaneMemory {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

impl Drop for PaneMemory {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `open` made, and no reference to it outlives `self`.
        let _ = unsafe { rustix::mm::munmap(self.mapped.as_ptr().cast(), MAPPED_BYTES) };
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    fn reopen(memory: &PaneMemory) -> PaneMemory {
        PaneMemory::open(memory.file.try_clone().unwrap()).unwrap()
    }

    #[test]
    fn the_next_server_finds_the_checkpoint_and_what_was_and_was_not_parsed() {
        let (reader, mut writer) = io::pipe().unwrap();
        let mut memory = PaneMemory::create().unwrap();
        memory.save(b"screen").unwrap();
        writer.write_all(b"seen, not yet").unwrap();
        memory.read_from(&reader).unwrap();
        memory.mark_parsed(6);

        let mut heir = reopen(&memory);
        assert_eq!(heir.load().unwrap(), b"screen");
        assert_eq!(heir.parsed(), b"seen, ");
        assert_eq!(heir.unparsed(), b"not yet");
    }

    #[test]
    fn what_an_heir_stores_is_there_for_the_next_one() {
        let mut memory = PaneMemory::create().unwrap();
        memory.save(b"first").unwrap();
        for sealed_since in [0, 5000, 0] {
            memory.block_store().append(&vec![1; sealed_since]).unwrap();
            memory = reopen(&memory);
            memory.load().unwrap();
            let offset = memory.block_store().append(&[7; 5000]).unwrap();
            memory.save(b"next").unwrap();
            let (mut heir, mut block) = (reopen(&memory), [0; 5000]);
            heir.block_store().read(offset, &mut block).unwrap();
            assert_eq!((heir.load().unwrap(), block), (b"next".to_vec(), [7; 5000]));
        }
    }

    #[test]
    fn a_released_block_stays_until_no_checkpoint_needs_it_and_then_all_its_pages_go() {
        let mut memory = PaneMemory::create().unwrap();
        let mut blocks = memory.block_store();
        for _ in 0..200 {
            let offset = blocks.append(&[7; 5000]).unwrap();
            memory.save(b"screen").unwrap();
            blocks.release(offset..offset + 5000);
            let mut read = [0; 5000];
            reopen(&memory).block_store().read(offset, &mut read).unwrap();
            assert_eq!(read, [7; 5000]);
        }
        memory.save(b"screen").unwrap();
        assert!(memory.file.metadata().unwrap().blocks() * 512 <= 3 * 65536);
    }

    #[test]
    fn a_lent_block_outlives_its_release_and_goes_with_the_last_loan() {
        let mut memory = PaneMemory::create().unwrap();
        let mut blocks = memory.block_store();
        let [first, second] = [1, 2].map(|byte| blocks.append(&[byte; 200_000]).unwrap());
        let [both, one] = [second + 200_000, second].map(|end| blocks.lend(first..end).unwrap());
        blocks.release(first..second + 200_000);
        memory.save(b"screen").unwrap();
        let byte_at = |offset: u64| {
            let mut byte = [9];
            blocks.read(offset + 100_000, &mut byte).map(|()| byte[0]).unwrap()
        };
        let mut block = vec![0; 200_000];
        both.read(second, &mut block).unwrap();
        assert!(block.iter().all(|&byte| byte == 2));

        std::thread::spawn(|| drop(both)).join().unwrap();
        assert_eq!([first, second].map(byte_at), [1, 0]);
        drop(one);
        assert_eq!([first, second].map(byte_at), [0, 0]);
        assert_eq!(reopen(&memory).load().unwrap(), b"screen");
    }

    #[test]
    fn the_next_server_erases_what_was_still_on_loan() {
        let mut memory = PaneMemory::create().unwrap();
        let mut blocks = memory.block_store();
        let [cleared, kept] = [1, 2].map(|byte| blocks.append(&[byte; 100]).unwrap());
        std::mem::forget(blocks.lend(cleared..kept));
        blocks.release(cleared..kept);
        memory.save(b"screen").unwrap();

        let mut heir = reopen(&memory);
        heir.load().unwrap();
        heir.save(b"screen").unwrap();
        let mut both = [9; 200];
        heir.block_store().read(cleared, &mut both).unwrap();
        assert_eq!(both[..], [[0; 100], [2; 100]].concat());
    }
}
