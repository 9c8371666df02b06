//! Where sealed blocks are kept.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// An error costs the block in question and nothing else.
pub trait BlockStore {
    /// Stores a block and returns its offset.
    fn append(&mut self, block: &[u8]) -> io::Result<u64>;

    /// Fills `into` with the whole block at `offset`.
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()>;

    /// Gives up one whole block: usually the oldest, but the newest when lines return to the screen.
    fn release(&mut self, range: Range<u64>);

    /// Keeps the blocks in `range` readable on any thread, even once released, until the loan is dropped. The blocks
    /// of a store that does not lend are copied.
    fn lend(&self, _range: Range<u64>) -> Option<Arc<dyn Loan>> {
        None
    }
}

pub trait Loan: std::fmt::Debug + Send + Sync {
    /// As [`BlockStore::read`].
    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()>;
}

/// Blocks on the heap. Clones share them, as two processes share a file.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(Rc<RefCell<Blocks>>);

#[derive(Debug, Default)]
struct Blocks {
    by_offset: BTreeMap<u64, Box<[u8]>>,
    end: u64,
}

impl MemoryStore {
    pub fn held_bytes(&self) -> usize {
        self.0.borrow().by_offset.values().map(|block| block.len()).sum()
    }
}

impl BlockStore for MemoryStore {
    fn append(&mut self, block: &[u8]) -> io::Result<u64> {
        let mut blocks = self.0.borrow_mut();
        let offset = blocks.end;
        blocks.end += block.len() as u64;
        blocks.by_offset.insert(offset, block.into());
        Ok(offset)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let blocks = self.0.borrow();
        let block = blocks.by_offset.get(&offset).filter(|block| block.len() == into.len());
        into.copy_from_slice(block.ok_or(io::ErrorKind::NotFound)?);
        Ok(())
    }

    fn release(&mut self, range: Range<u64>) {
        self.0.borrow_mut().by_offset.remove(&range.start);
    }
}
