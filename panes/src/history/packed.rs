//! A compressed block outside its history, to be searched or read on any thread.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::block::Block;
use super::line::{Line, LineId};
use super::{Loan, Sealed, packing};

#[derive(Clone, Debug)]
pub struct PackedBlock {
    source: Source,
    /// The lines that were asked for. The block may hold more.
    range: Range<u64>,
}

#[derive(Clone, Debug)]
enum Source {
    Copied(Vec<u8>),
    Lent(Arc<dyn Loan>, Sealed),
}

/// Consecutive lines, each followed by a newline. So is each piece of a giant line.
#[derive(Clone, Copy, Debug)]
pub struct BlockText<'a> {
    pub text: &'a str,
    /// Whether the block's last line goes on beyond it.
    pub may_be_continued: bool,
}

impl PackedBlock {
    pub(super) fn new(bytes: Vec<u8>, range: Range<u64>) -> Self {
        Self { source: Source::Copied(bytes), range }
    }

    pub(super) fn lent(loan: Arc<dyn Loan>, sealed: Sealed, range: Range<u64>) -> Self {
        Self { source: Source::Lent(loan, sealed), range }
    }

    fn bytes(&self) -> Option<Cow<'_, [u8]>> {
        match &self.source {
            Source::Copied(bytes) => Some(bytes.into()),
            Source::Lent(loan, sealed) => sealed.fetch(|offset, into| loan.read(offset, into)).map(Cow::from),
        }
    }

    pub fn range(&self) -> Range<LineId> {
        LineId(self.range.start)..LineId(self.range.end)
    }

    /// Unpacks only the text, into a buffer that can serve every block. A damaged block has none.
    pub fn text<'a>(&self, buffer: &'a mut Vec<u8>) -> Option<BlockText<'a>> {
        let bytes = self.bytes()?;
        let held = packing::line_range(&bytes)?;
        packing::unpack_text(&bytes, buffer)?;
        let start = match (self.range.start - held.start).checked_sub(1) {
            Some(skipped) => memchr::memchr_iter(b'\n', buffer).nth(skipped as usize)? + 1,
            None => 0,
        };
        let end = memchr::memrchr_iter(b'\n', buffer).nth((held.end - self.range.end) as usize)? + 1;
        let text = str::from_utf8(buffer.get(start..end)?).ok()?;
        Some(BlockText { text, may_be_continued: packing::is_open(&bytes) })
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line> + use<> {
        let block = self.bytes().and_then(|bytes| Block::unpack(&bytes));
        Block::lines(Box::new(block.unwrap_or_default()), self.range.clone())
    }
}
