//! The open block, and how rows are written into it. Every line of a flood passes through here.

use std::ops::Range;
use std::sync::Arc;

use super::block::{Block, MARK_BYTES, SPAN_BYTES, Span, link_bytes};
use crate::pen::Pen;
use crate::scan::WINDOW;
use crate::{Cell, Link, Mark, Row, StyleId, Tables, utf8};

/// Enough for a 256-colour picture. A style that loses its slot is only listed twice.
const LOOK_SLOTS: usize = 256;

/// How many of the newest links are checked for one that repeats in another style.
const RECENT_LINKS: usize = 8;

/// Cells whose styles are compared, a bit each, or whose text is encoded in one go.
const BATCH: usize = 64;

pub struct Tail {
    pub block: Block,
    /// For each style id, a guess at its place in the block's looks. Guesses are checked, so none goes stale.
    slots: Box<[u16; LOOK_SLOTS]>,
    /// Where a batch is encoded, kept so that it needs no clearing.
    encoded: Box<[u8; 4 * BATCH + 4]>,
}

impl Default for Tail {
    fn default() -> Self {
        Block::default().into()
    }
}

impl From<Block> for Tail {
    fn from(block: Block) -> Self {
        Self { block, slots: Box::new([0; _]), encoded: Box::new([0; _]) }
    }
}

impl Tail {
    #[inline]
    pub fn push(&mut self, row: &Row, tables: &Tables) {
        let block = &mut self.block;
        if block.open {
            block.text.pop();
        } else {
            block.lines += 1;
            block.open_cols = 0;
        }
        if !row.marks().is_empty() {
            self.push_marks(row.marks());
        }
        let mut cells = row.cells();
        while let [rest @ .., last] = cells
            && (last.is_wrap_spacer() || *last == Cell::BLANK && !row.wrapped())
        {
            cells = rest;
        }
        if row.is_ascii() {
            let start = self.block.text.len();
            push_ascii(cells, &mut self.block.text);
            if !row.is_unstyled() {
                self.style_ascii(cells, start, tables);
            }
        } else {
            self.push_unicode(cells, row.is_unstyled(), tables);
        }
        let block = &mut self.block;
        block.text.push(b'\n');
        block.open = row.wrapped();
        block.open_cols = block.open_cols.saturating_add(cells.len() as u32);
    }

    #[cold]
    fn push_marks(&mut self, marks: &[Mark]) {
        let block = &mut self.block;
        let in_line = |mark: &Mark| (block.lines - 1, Mark { col: mark.col.saturating_add(block.open_cols), ..*mark });
        block.marks.extend(marks.iter().map(in_line));
        block.side_bytes += marks.len() * MARK_BYTES;
    }

    /// Records the styles of cells whose text, a byte each, begins at `start`.
    #[inline(never)]
    fn style_ascii(&mut self, cells: &[Cell], start: usize, tables: &Tables) {
        for_each_run(cells, |run| self.style(start + run.start, start + run.end, cells[run.start].style(), tables));
    }

    #[inline(never)]
    fn push_unicode(&mut self, cells: &[Cell], is_unstyled: bool, tables: &Tables) {
        if is_unstyled {
            return self.push_text(cells, tables);
        }
        for_each_run(cells, |run| {
            let (start, style) = (self.block.text.len(), cells[run.start].style());
            self.push_text(&cells[run], tables);
            self.style(start, self.block.text.len(), style, tables);
        });
    }

    fn push_text(&mut self, cells: &[Cell], tables: &Tables) {
        let (block, bytes) = (&mut self.block, &mut *self.encoded);
        for batch in cells.chunks(BATCH) {
            let mut len = 0;
            for cell in batch {
                if let Some((encoded, size)) = utf8::encode(*cell) {
                    bytes[len % (4 * BATCH)..][..4].copy_from_slice(&encoded);
                    len += size;
                } else {
                    block.text.extend_from_slice(&bytes[..std::mem::take(&mut len)]);
                    push_cluster(cell, block, tables);
                }
            }
            block.text.extend_from_slice(&bytes[..len]);
        }
    }

    #[inline(always)]
    fn style(&mut self, start: usize, end: usize, id: StyleId, tables: &Tables) {
        if id != StyleId::DEFAULT && start < end {
            let mut pen = tables.pen(id);
            if let Some(link) = tables.link(id) {
                pen.set_link(Some(self.link_number(link)));
            }
            let block = &mut self.block;
            let slot = &mut self.slots[id.index() % LOOK_SLOTS];
            let mut look = usize::from(*slot);
            if block.looks.get(look) != Some(&pen) {
                look = block.looks.len();
                *slot = look as u16;
                block.looks.push(pen);
                block.side_bytes += size_of::<Pen>();
            }
            block.styled.push(Span { start: start as u32, end: end as u32, value: look as u32 });
            block.side_bytes += SPAN_BYTES;
        }
    }

    #[cold]
    fn link_number(&mut self, link: &Link) -> u32 {
        let block = &mut self.block;
        let mut recent = (0..block.links.len()).rev().take(RECENT_LINKS);
        // Ids are mostly empty, and so equal: the address rules a link out sooner.
        let is_same = |known: &Link| known.uri == link.uri && known.id == link.id;
        recent.find(|&index| is_same(&block.links[index])).unwrap_or_else(|| {
            block.links.push(Arc::new(link.clone()));
            block.side_bytes += link_bytes(link);
            block.links.len() - 1
        }) as u32
    }
}

#[inline(never)]
fn push_cluster(cell: &Cell, block: &mut Block, tables: &Tables) {
    let start = block.text.len() as u32;
    block.text.extend_from_slice(tables.text(cell, &mut [0; 4]).as_bytes());
    block.clusters.push(Span { start, end: block.text.len() as u32, value: 1 + u32::from(cell.is_wide()) });
    block.side_bytes += SPAN_BYTES;
}

/// Visits each stretch of one style. The edges are listed first, so that no branch depends on a stretch's length.
#[inline(always)]
fn for_each_run(cells: &[Cell], mut visit: impl FnMut(Range<usize>)) {
    let Some(first) = cells.first() else { return };
    let (mut start, mut style) = (0, first.style());
    for (index, batch) in cells.chunks(BATCH).enumerate() {
        let mut edges = 0_u64;
        for (offset, cell) in batch.iter().enumerate() {
            edges |= u64::from(std::mem::replace(&mut style, cell.style()) != style) << offset;
        }
        while edges != 0 {
            let end = index * BATCH + edges.trailing_zeros() as usize;
            visit(std::mem::replace(&mut start, end)..end);
            edges &= edges - 1;
        }
    }
    visit(start..cells.len());
}

/// Goes in whole windows, of which the last overlaps the one before, to avoid a ragged end.
#[inline(always)]
fn push_ascii(cells: &[Cell], text: &mut Vec<u8>) {
    // A cell that was never written reads as a space.
    let byte = |cell: &Cell| (cell.bits() as u8).max(b' ');
    let Some(last) = cells.last_chunk::<WINDOW>() else { return text.extend(cells.iter().map(byte)) };
    let end = text.len() + cells.len();
    for window in cells.as_chunks::<WINDOW>().0 {
        text.extend_from_slice(&window.each_ref().map(byte));
    }
    text.truncate(end - WINDOW);
    text.extend_from_slice(&last.each_ref().map(byte));
}
