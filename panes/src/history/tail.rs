//! The open block, and how rows are written into it. Every line of a flood passes through here.

use std::sync::Arc;

use super::block::{Block, Look, MARK_BYTES, SPAN_BYTES, Span, link_bytes};
use crate::{Cell, Mark, Row, StyleId, Tables};

/// Enough for a 256-colour picture. A style that loses its slot is only listed twice.
const LOOK_SLOTS: usize = 256;

/// How many of the newest links are checked for one that repeats in another style.
const RECENT_LINKS: usize = 8;

pub struct Tail {
    pub block: Block,
    /// For each style id, a guess at its place in the block's looks. Guesses are checked, so none goes stale.
    slots: Box<[u16; LOOK_SLOTS]>,
}

impl Default for Tail {
    fn default() -> Self {
        Block::default().into()
    }
}

impl From<Block> for Tail {
    fn from(block: Block) -> Self {
        Self { block, slots: Box::new([0; LOOK_SLOTS]) }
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
            self.block.text.extend(cells.iter().map(ascii_byte));
            if !row.is_unstyled() {
                self.style_ascii(cells, start, tables);
            }
        } else {
            self.push_unicode(cells, tables);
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
    fn style_ascii(&mut self, cells: &[Cell], mut start: usize, tables: &Tables) {
        for run in cells.chunk_by(|left, right| left.style() == right.style()) {
            self.style(start, start + run.len(), run[0].style(), tables);
            start += run.len();
        }
    }

    fn push_unicode(&mut self, cells: &[Cell], tables: &Tables) {
        for run in cells.chunk_by(|left, right| left.style() == right.style()) {
            let block = &mut self.block;
            let start = block.text.len();
            for cell in run {
                if cell.is_ascii() {
                    block.text.push(ascii_byte(cell));
                } else if !cell.is_padding() {
                    let start = block.text.len() as u32;
                    block.text.extend_from_slice(tables.text(cell, &mut [0; 4]).as_bytes());
                    if cell.is_cluster() {
                        let width = 1 + u32::from(cell.is_wide());
                        block.clusters.push(Span { start, end: block.text.len() as u32, value: width });
                        block.side_bytes += SPAN_BYTES;
                    }
                }
            }
            self.style(start, self.block.text.len(), run[0].style(), tables);
        }
    }

    #[inline]
    fn style(&mut self, start: usize, end: usize, id: StyleId, tables: &Tables) {
        if id != StyleId::DEFAULT && start < end {
            let value = self.look(id, tables);
            self.block.styled.push(Span { start: start as u32, end: end as u32, value });
            self.block.side_bytes += SPAN_BYTES;
        }
    }

    #[inline]
    fn look(&mut self, id: StyleId, tables: &Tables) -> u32 {
        let block = &mut self.block;
        let slot = &mut self.slots[id.index() % LOOK_SLOTS];
        let (style, link) = (tables.style(id), tables.link(id));
        if let Some(look) = block.looks.get(usize::from(*slot))
            && look.style == style
            && look.link.map(|index| &*block.links[index as usize]) == link
        {
            return (*slot).into();
        }
        let link = link.map(|link| {
            let mut recent = (0..block.links.len()).rev().take(RECENT_LINKS);
            recent.find(|&index| *block.links[index] == *link).unwrap_or_else(|| {
                block.links.push(Arc::new(link.clone()));
                block.side_bytes += link_bytes(link);
                block.links.len() - 1
            }) as u32
        });
        let index = block.looks.len();
        block.looks.push(Look { style, link });
        block.side_bytes += size_of::<Look>();
        *slot = index as u16;
        index as u32
    }
}

/// A cell that was never written reads as a space.
#[inline]
fn ascii_byte(cell: &Cell) -> u8 {
    (cell.bits() as u8).max(b' ')
}
