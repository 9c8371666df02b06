//! The append-only part of a pane's memory file: which ranges are in use, so that every page between them can be
//! given back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, MutexGuard};

use tau_panes::history::{BlockStore, Loan};

use crate::platform;

/// Clones share it. A worker that reads lent blocks takes the lock only to return them.
#[derive(Clone, Debug)]
pub struct Store {
    file: Arc<File>,
    ledger: Arc<Mutex<Ledger>>,
}

#[derive(Debug, Default)]
struct Ledger {
    extent: Range<u64>,
    /// The start and end of each range that still has its pages.
    held: BTreeMap<u64, u64>,
    /// Released, but the last checkpoint may still point to them.
    released: BTreeSet<u64>,
    /// Released, and kept only for a loan.
    overdue: BTreeSet<u64>,
    lent: Vec<Range<u64>>,
}

impl Ledger {
    fn append(&mut self, file: &File, bytes: &[u8]) -> io::Result<Range<u64>> {
        let range = self.extent.end..self.extent.end + bytes.len() as u64;
        file.write_all_at(bytes, range.start)?;
        self.held.insert(range.start, range.end);
        self.extent.end = range.end;
        Ok(range)
    }

    fn free_overdue(&mut self, file: &File) {
        let is_free = |start: &u64| !self.lent.iter().any(|loan| loan.contains(start));
        let freed: Vec<u64> = self.overdue.extract_if(.., is_free).collect();
        for start in &freed {
            self.held.remove(start);
        }
        let mut gaps: Vec<Range<u64>> = freed.into_iter().map(|start| self.gap_around(start)).collect();
        gaps.dedup();
        for gap in gaps {
            let _ = platform::punch_hole(file, gap);
        }
    }

    fn gap_around(&self, offset: u64) -> Range<u64> {
        let start = self.held.range(..offset).next_back().map_or(self.extent.start, |(_, &end)| end);
        start..self.held.range(offset..).next().map_or(self.extent.end, |(&start, _)| start)
    }
}

impl Store {
    pub fn new(file: Arc<File>, extent: Range<u64>) -> Self {
        Self { file, ledger: Arc::new(Mutex::new(Ledger { extent, ..Ledger::default() })) }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        tau_protocol::lock(&self.ledger)
    }

    /// Writes the ranges in use and then `snapshot`, and releases the checkpoint at `old`.
    pub fn append_checkpoint(&self, old: Range<u64>, snapshot: &[u8]) -> io::Result<Range<u64>> {
        let ledger = &mut *self.ledger();
        if !old.is_empty() {
            ledger.released.insert(old.start);
        }
        let is_used = |start: &u64| !ledger.released.contains(start) && !ledger.overdue.contains(start);
        let used: Vec<(&u64, &u64)> = ledger.held.iter().filter(|(start, _)| is_used(start)).collect();
        let mut record = postcard::to_stdvec(&used).map_err(io::Error::other)?;
        record.extend_from_slice(snapshot);
        ledger.append(&self.file, &record)
    }

    /// Returns the snapshot. Changes nothing in the file.
    pub fn load_checkpoint(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let ledger = &mut *self.ledger();
        if range.is_empty() || range.end > ledger.extent.end {
            return Err(io::Error::other("there is no checkpoint"));
        }
        let mut record = vec![0; (range.end - range.start) as usize];
        self.file.read_exact_at(&mut record, range.start)?;
        let (used, snapshot): (Vec<(u64, u64)>, _) = postcard::take_from_bytes(&record).map_err(io::Error::other)?;
        ledger.held = used.into_iter().chain([(range.start, range.end)]).collect();
        // All else is released: blocks sealed since the checkpoint, which the replay seals again, and those that the
        // last server still kept for a loan.
        let gap_starts = [ledger.extent.start].into_iter().chain(ledger.held.values().copied());
        let gap_ends = ledger.held.keys().copied().chain([ledger.extent.end]);
        let gaps = Vec::from_iter(gap_starts.zip(gap_ends).filter(|(start, end)| start < end));
        ledger.released.extend(gaps.iter().map(|&(start, _)| start));
        ledger.held.extend(gaps);
        Ok(snapshot.to_vec())
    }

    /// Call once no checkpoint points to what was released.
    pub fn free_released(&self) {
        let ledger = &mut *self.ledger();
        ledger.overdue.extend(std::mem::take(&mut ledger.released));
        ledger.free_overdue(&self.file);
    }
}

impl BlockStore for Store {
    fn append(&mut self, bytes: &[u8]) -> io::Result<u64> {
        Ok(self.ledger().append(&self.file, bytes)?.start)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(into, offset)
    }

    fn release(&mut self, range: Range<u64>) {
        let ledger = &mut *self.ledger();
        ledger.released.extend(ledger.held.range(range).map(|(&start, _)| start));
    }

    fn lend(&self, range: Range<u64>) -> Option<Arc<dyn Loan>> {
        self.ledger().lent.push(range.clone());
        Some(Arc::new(Lent { store: self.clone(), range }))
    }
}

#[derive(Debug)]
struct Lent {
    store: Store,
    range: Range<u64>,
}

impl Loan for Lent {
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.store.read(offset, into)
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let ledger = &mut *self.store.ledger();
        if let Some(index) = ledger.lent.iter().position(|loan| *loan == self.range) {
            ledger.lent.swap_remove(index);
        }
        ledger.free_overdue(&self.store.file);
    }
}
