//! A compressed block outside its history, to be searched or read on any thread.

use std::ops::Range;

use super::block::Block;
use super::line::{Line, LineId};
use super::packing;

#[derive(Clone, Debug)]
pub struct PackedBlock {
    bytes: Vec<u8>,
    /// The lines that were asked for. The block may hold more.
    range: Range<u64>,
}

/// Consecutive lines, each followed by a newline. So is each piece of a giant line.
#[derive(Clone, Copy, Debug)]
pub struct BlockText<'a> {
    pub first: LineId,
    pub text: &'a str,
}

impl PackedBlock {
    pub(super) fn new(bytes: Vec<u8>, range: Range<u64>) -> Self {
        Self { bytes, range }
    }

    pub fn range(&self) -> Range<LineId> {
        LineId(self.range.start)..LineId(self.range.end)
    }

    /// Whether the block's last line goes on beyond it.
    pub fn may_be_continued(&self) -> bool {
        packing::is_open(&self.bytes)
    }

    /// Unpacks only the text, into a buffer that can serve every block. A damaged block has none.
    pub fn text<'a>(&self, buffer: &'a mut Vec<u8>) -> Option<BlockText<'a>> {
        let held = packing::line_range(&self.bytes)?;
        packing::unpack_text(&self.bytes, buffer)?;
        let start = match (self.range.start - held.start).checked_sub(1) {
            Some(skipped) => memchr::memchr_iter(b'\n', buffer).nth(skipped as usize)? + 1,
            None => 0,
        };
        let end = memchr::memrchr_iter(b'\n', buffer).nth((held.end - self.range.end) as usize)? + 1;
        Some(BlockText { first: LineId(self.range.start), text: str::from_utf8(buffer.get(start..end)?).ok()? })
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line> + use<> {
        Block::lines(Box::new(Block::unpack(&self.bytes).unwrap_or_default()), self.range.clone())
    }
}

impl BlockText<'_> {
    /// The line that holds the byte at `offset`, and that line's place in the text, without its newline.
    pub fn line_at(&self, offset: usize) -> (LineId, Range<usize>) {
        let (before, after) = self.text.as_bytes().split_at(offset);
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let end = offset + memchr::memchr(b'\n', after).unwrap_or(after.len());
        (LineId(self.first.0 + memchr::memchr_iter(b'\n', before).count() as u64), start..end)
    }
}
