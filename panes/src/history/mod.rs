//! The lines that have scrolled off the top of the main screen.
//!
//! They are kept unwrapped, so a resize never touches them. The newest are in an open block in memory; older blocks
//! are compressed and exist only in a [`BlockStore`].

mod block;
mod line;
mod packed;
mod packing;
mod saved;
mod store;
mod tail;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

pub use line::{Line, LineId, Run};
pub use packed::{BlockText, PackedBlock};
pub use saved::DamagedHistory;
pub use store::{BlockStore, Loan, MemoryStore};

use crate::{Cell, Mark, Row, Tables};
use block::Block;
use tail::Tail;

/// A block is sealed at the first line end past this size. Larger ones compress little better, and every pane holds
/// one uncompressed. A line that takes its block to twice this size is cut into pieces.
const BLOCK_BYTES: usize = 32 << 10;

/// No real block comes near this. It bounds what a damaged index can make us allocate.
const MAX_SEALED_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryLimits {
    pub lines: usize,
    /// For sealed blocks, their index and the open block together. The last may pass its share by one row.
    pub bytes: usize,
}

impl Default for HistoryLimits {
    fn default() -> Self {
        Self { lines: 100_000, bytes: 32 << 20 }
    }
}

/// Where a sealed block is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Sealed {
    first: u64,
    offset: u64,
    lines: u32,
    len: u32,
}

impl Sealed {
    fn end(&self) -> u64 {
        self.first + u64::from(self.lines)
    }

    fn cost(&self) -> usize {
        self.len as usize + size_of::<Self>()
    }

    fn extent(&self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.len)
    }

    /// Its bytes, if `read` gives the ones that were stored.
    fn fetch(&self, read: impl FnOnce(u64, &mut [u8]) -> io::Result<()>) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.len as usize];
        read(self.offset, &mut bytes).ok()?;
        (packing::line_range(&bytes)? == (self.first..self.end())).then_some(bytes)
    }
}

/// Dropping a history leaves its blocks in the store, for a successor to [restore](Self::restore).
pub struct History {
    limits: HistoryLimits,
    store: Box<dyn BlockStore>,
    /// Oldest first. There is a gap where the store refused a block.
    sealed: VecDeque<Sealed>,
    sealed_bytes: usize,
    tail: Tail,
    /// Lines before this one are gone. The line limit may hide more: see `oldest_kept`.
    dropped_before: u64,
    /// Lines before this one are out of view, and can be recovered.
    erased_before: u64,
}

impl History {
    pub fn new(limits: HistoryLimits, store: Box<dyn BlockStore>) -> Self {
        let (sealed, tail) = Default::default();
        Self { limits, store, sealed, sealed_bytes: 0, tail, dropped_before: 0, erased_before: 0 }
    }

    pub fn in_memory() -> Self {
        Self::new(HistoryLimits::default(), Box::new(MemoryStore::default()))
    }

    /// Images keep their data here too.
    pub(crate) fn store(&self) -> &dyn BlockStore {
        &*self.store
    }

    pub(crate) fn store_mut(&mut self) -> &mut dyn BlockStore {
        &mut *self.store
    }

    pub fn limits(&self) -> HistoryLimits {
        self.limits
    }

    pub fn set_limits(&mut self, limits: HistoryLimits) {
        self.dropped_before = self.oldest_kept();
        self.limits = limits;
        // An open line must stay where the screen can continue or close it.
        if self.tail.block.size() >= 2 * self.block_bytes() && !self.tail.block.open {
            self.seal();
        }
        self.trim();
    }

    /// Adds a row as a new line or, if the row before was wrapped, as more of that line.
    #[inline]
    pub fn push(&mut self, row: &Row, tables: &Tables) {
        if self.tail.block.size() >= self.block_bytes() << u8::from(self.tail.block.open) {
            self.seal();
        }
        self.tail.push(row, tables);
    }

    /// Takes back the newest line, or the last piece of a giant one, after which the history [is open](Self::is_open).
    /// Wide cells come with their spacers.
    pub fn pop_line(&mut self, tables: &mut Tables) -> Option<(Vec<Cell>, Vec<Mark>)> {
        self.dropped_before = self.oldest_kept();
        self.reopen();
        if self.is_empty() {
            return None;
        }
        let line = self.tail.block.pop()?;
        self.reopen();
        Some((line.cells(tables), line.marks))
    }

    /// Whether the newest line continues on the screen's first row.
    pub fn is_open(&self) -> bool {
        self.tail.block.open && !self.is_empty()
    }

    /// Ends the newest line, for when what continued it on the screen is gone.
    pub fn close_line(&mut self) {
        self.tail.block.open = false;
    }

    /// Takes every line out of view, as `CSI 3 J` asks. They still count against the limits.
    pub fn erase_saved(&mut self) {
        self.close_line();
        self.erased_before = self.tail.block.end();
    }

    /// Brings back what was erased and is still within the limits. Returns the number of lines.
    pub fn recover_erased(&mut self) -> usize {
        std::mem::take(&mut self.erased_before).saturating_sub(self.oldest_kept()) as usize
    }

    /// Erases everything for good and releases its blocks. Line ids go on counting.
    pub fn clear(&mut self) {
        self.dropped_before = self.tail.block.end();
        self.tail = Tail::from(Block::starting_at(self.dropped_before));
        self.trim();
        self.sealed.shrink_to_fit();
    }

    pub fn first_line_id(&self) -> LineId {
        LineId(self.oldest_kept().max(self.erased_before))
    }

    /// One past the newest line, which may still be open.
    pub fn next_line_id(&self) -> LineId {
        LineId(self.tail.block.end())
    }

    pub fn len(&self) -> usize {
        (self.next_line_id().0 - self.first_line_id().0) as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What counts against the byte limit.
    pub fn stored_bytes(&self) -> usize {
        self.sealed_bytes + self.tail.block.size()
    }

    /// Unpacks a whole block, so read neighbouring lines with [`lines`](Self::lines).
    pub fn line(&self, id: LineId) -> Option<Line> {
        self.lines(id..LineId(id.0.saturating_add(1))).next()
    }

    /// The lines of `range` that exist, unpacked a block at a time from whichever end is read.
    pub fn lines(&self, range: Range<LineId>) -> impl DoubleEndedIterator<Item = Line> + '_ {
        let range = self.in_view(range);
        let tail = self.in_tail(&range).map(|range| Block::lines(&self.tail.block, range));
        self.sealed_blocks(range, None).flat_map(|block| block.lines()).chain(tail.into_iter().flatten())
    }

    /// The newest `count` lines, oldest first.
    pub fn lines_back(&self, count: usize) -> impl DoubleEndedIterator<Item = Line> + '_ {
        let next = self.next_line_id();
        self.lines(LineId(next.0.saturating_sub(count as u64))..next)
    }

    /// The blocks that hold `range`, as they are now and still compressed, for searching here or on another thread.
    pub fn blocks(&self, range: Range<LineId>) -> impl DoubleEndedIterator<Item = PackedBlock> + '_ {
        let range = self.in_view(range);
        let tail = self.in_tail(&range).into_iter().map(|range| PackedBlock::new(self.tail.block.pack(), range));
        let mut extents = self.sealed_in(&range).map(Sealed::extent);
        let extent = extents.next().map(|first| first.start..extents.next_back().unwrap_or(first).end);
        self.sealed_blocks(range, extent.and_then(|extent| self.store.lend(extent))).chain(tail)
    }

    fn in_view(&self, range: Range<LineId>) -> Range<u64> {
        range.start.max(self.first_line_id()).0..range.end.min(self.next_line_id()).0
    }

    fn in_tail(&self, range: &Range<u64>) -> Option<Range<u64>> {
        Some(range.start.max(self.tail.block.first)..range.end).filter(|range| !range.is_empty())
    }

    fn sealed_in(&self, range: &Range<u64>) -> impl DoubleEndedIterator<Item = &Sealed> + use<'_> {
        let from = self.sealed.partition_point(|sealed| sealed.end() <= range.start);
        let to = if range.is_empty() { from } else { self.sealed.partition_point(|sealed| sealed.first < range.end) };
        self.sealed.range(from..to)
    }

    fn sealed_blocks(
        &self,
        range: Range<u64>,
        loan: Option<Arc<dyn Loan>>,
    ) -> impl DoubleEndedIterator<Item = PackedBlock> + '_ {
        self.sealed_in(&range).filter_map(move |sealed| {
            let lines = range.start.max(sealed.first)..range.end.min(sealed.end());
            match &loan {
                Some(loan) => Some(PackedBlock::lent(Arc::clone(loan), *sealed, lines)),
                None => Some(PackedBlock::new(self.read(sealed)?, lines)),
            }
        })
    }

    fn read(&self, sealed: &Sealed) -> Option<Vec<u8>> {
        sealed.fetch(|offset, into| self.store.read(offset, into))
    }

    /// Worked out on demand, which keeps the line limit exact at no cost to `push`.
    fn oldest_kept(&self) -> u64 {
        self.dropped_before.max(self.tail.block.end().saturating_sub(self.limits.lines as u64))
    }

    #[inline]
    fn block_bytes(&self) -> usize {
        BLOCK_BYTES.min(self.limits.bytes / 4)
    }

    #[cold]
    fn seal(&mut self) {
        let block = &self.tail.block;
        if block.lines > 0 && block.end() > self.oldest_kept() {
            let bytes = block.pack();
            if bytes.len() <= MAX_SEALED_BYTES
                && let Ok(offset) = self.store.append(&bytes)
            {
                let sealed = Sealed { first: block.first, offset, lines: block.lines, len: bytes.len() as u32 };
                self.sealed_bytes += sealed.cost();
                self.sealed.push_back(sealed);
            }
        }
        self.tail.block.start_next(2 * BLOCK_BYTES);
        self.trim();
    }

    /// Releases the blocks that are past a limit, leaving room for the open one to fill.
    fn trim(&mut self) {
        self.dropped_before = self.oldest_kept();
        let room = self.limits.bytes - 2 * self.block_bytes();
        while let Some(oldest) =
            self.sealed.pop_front_if(|oldest| oldest.end() <= self.dropped_before || self.sealed_bytes > room)
        {
            self.dropped_before = self.dropped_before.max(oldest.end());
            self.release(oldest);
        }
        let oldest_stored = self.sealed.front().map_or(self.tail.block.first, |oldest| oldest.first);
        self.dropped_before = self.dropped_before.max(oldest_stored);
    }

    fn release(&mut self, sealed: Sealed) {
        self.sealed_bytes -= sealed.cost();
        self.store.release(sealed.extent());
    }

    /// Makes the newest readable block the open one, if the open one is empty.
    fn reopen(&mut self) {
        while self.tail.block.lines == 0 && !self.is_empty() {
            let first = self.first_line_id().0;
            let Some(newest) = self.sealed.pop_back_if(|newest| newest.end() > first) else {
                self.tail.block.first = first;
                return;
            };
            if let Some(mut block) = self.read(&newest).and_then(|bytes| Block::unpack(&bytes)) {
                block.open &= block.end() == self.tail.block.first;
                self.tail = block.into();
            }
            self.release(newest);
        }
    }
}

impl Default for History {
    fn default() -> Self {
        Self::in_memory()
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.first_line_id().0..self.next_line_id().0;
        f.debug_struct("History").field("lines", &lines).field("bytes", &self.stored_bytes()).finish_non_exhaustive()
    }
}
