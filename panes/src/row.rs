//! One row of a screen: its cells, its shell marks, and the edits that keep wide glyphs whole.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::cell::{Cell, CellFlags};
use crate::scan::WINDOW;

/// A prompt that is redrawn in place repeats its marks; two commands' worth is all a row can mean.
const MAX_MARKS: usize = 8;
/// Enough for a row of thumbnails.
const MAX_IMAGE_MARKS: usize = 64;

/// Rows grow in steps of this many cells, so that short lines stay small and long ones reallocate rarely.
const GROWTH: usize = 32;

/// What a shell announced with OSC 133, or where an image lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkKind {
    PromptStart,
    CommandStart,
    OutputStart,
    /// With the exit status, if the shell gave one.
    CommandEnd(Option<i32>),
    /// This row of the placement with this serial begins here.
    Image {
        placement: u32,
        row: u16,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub kind: MarkKind,
    /// Cells from the start of the row or, for a whole line, of the line.
    pub col: u32,
}

impl Mark {
    /// The serial of its placement, if it is an image's.
    pub fn image(&self) -> Option<u32> {
        match self.kind {
            MarkKind::Image { placement, .. } => Some(placement),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    cells: Vec<Cell>,
    marks: Vec<Mark>,
    version: u64,
    /// The bits of every cell written since the row was cleared, ORed: what the row may contain.
    seen: u64,
    wrapped: bool,
}

impl Row {
    pub fn from_cells(cells: Vec<Cell>, wrapped: bool) -> Self {
        let seen = cells.iter().fold(0, |seen, cell| seen | cell.bits());
        Self { cells, seen, wrapped, ..Self::default() }
    }

    /// The written part. The rest of the row is blank, in the default style.
    #[inline]
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    #[inline]
    pub fn cell(&self, col: usize) -> Cell {
        self.cells.get(col).copied().unwrap_or_default()
    }

    /// Whether the line continues on the next row.
    #[inline]
    pub fn wrapped(&self) -> bool {
        self.wrapped
    }

    /// In the order they arrived.
    #[inline]
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// A stamp, unique within the terminal, that changes with the content and follows the row as it scrolls.
    /// Empty rows may share 0.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// True only if every cell [is ASCII](Cell::is_ascii). A row that once held more may say false.
    #[inline]
    pub fn is_ascii(&self) -> bool {
        (self.seen as u32) < 0x80
    }

    /// True only if every cell has the default style. A row that once held more may say false.
    #[inline]
    pub fn is_unstyled(&self) -> bool {
        self.seen >> 32 == 0
    }

    pub fn add_mark(&mut self, mark: Mark) {
        self.marks.retain(|old| *old != mark);
        let is_alike = |old: &Mark| old.image().is_some() == mark.image().is_some();
        let limit = if mark.image().is_some() { MAX_IMAGE_MARKS } else { MAX_MARKS };
        if self.marks.iter().filter(|old| is_alike(old)).count() == limit {
            self.marks.remove(self.marks.iter().position(is_alike).unwrap_or_default());
        }
        self.marks.push(mark);
    }

    pub(crate) fn retain_marks(&mut self, keep: impl Fn(&Mark) -> bool) {
        self.marks.retain(keep);
    }

    /// Whether it shows no text and carries no mark.
    pub(crate) fn is_unused(&self) -> bool {
        self.marks.is_empty() && self.cells.iter().all(|cell| cell.is_space())
    }

    /// Whether it is a wide glyph that had a one-column screen to itself.
    pub(crate) fn lacks_spacer(&self) -> bool {
        matches!(self.cells[..], [only] if only.is_wide())
    }

    /// Whether its flags tell the truth and its wide glyphs are whole.
    pub(crate) fn is_sound(&self, cols: usize) -> bool {
        let paired = |col: usize| self.cell(col).is_wide() == self.cell(col + 1).is_spacer();
        self.cells.len() <= cols
            && (!self.wrapped || self.cells.len() == cols)
            && self.cells.iter().all(|cell| cell.bits() & !self.seen & !0x7f == 0)
            && !self.cell(0).is_spacer()
            && (cols == 1 || (0..self.cells.len()).all(paired))
    }

    #[inline]
    pub(crate) fn stamp(&mut self, version: u64) {
        self.version = version;
    }

    /// Empties the row and keeps its memory.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.cells.clear();
        self.marks.clear();
        (self.version, self.seen, self.wrapped) = (0, 0, false);
    }

    /// A wrapped row is always written to its last column.
    pub(crate) fn wrap(&mut self, cols: usize) {
        self.pad_to(cols);
        self.wrapped = true;
    }

    #[inline]
    pub(crate) fn end_line(&mut self) {
        if std::mem::take(&mut self.wrapped)
            && let Some(last) = self.cells.last_mut()
        {
            *last = last.without_flags(CellFlags::WRAP_SPACER);
        }
    }

    /// Writes printable ASCII with the style and flags of `template`.
    #[inline]
    pub(crate) fn write_ascii(&mut self, col: usize, text: &[u8], template: Cell) {
        self.seen |= template.bits();
        self.write(col, text.iter().map(|&byte| template.with_glyph(byte.into())));
    }

    /// Adds the first `len` bytes of `window`, which are printable ASCII, after the last cell. Writing the whole
    /// window and dropping the surplus costs less than a loop whose length cannot be predicted.
    #[inline(always)]
    pub(crate) fn append_ascii(&mut self, window: &[u8; WINDOW], len: usize, template: Cell) {
        let col = self.cells.len();
        self.reserve(col + WINDOW);
        self.cells.extend(window.iter().map(|&byte| template.with_glyph(byte.into())));
        self.cells.truncate(col + len);
        self.seen |= template.bits();
    }

    /// Writes one glyph, and its spacer if `width` is 2.
    pub(crate) fn write_glyph(&mut self, col: usize, cell: Cell, width: usize) {
        match width {
            2 => self.write_cells(col, &[cell.with_flags(CellFlags::WIDE), cell.spacer()]),
            _ => self.write_cells(col, &[cell]),
        }
    }

    /// Whether the glyph that ends just before `col` is no cluster, and so cannot end in a joiner.
    #[inline(always)]
    pub(crate) fn ends_plainly_at(&self, col: usize) -> bool {
        let [last, before] = [1, 2].map(|back| self.cell(col.wrapping_sub(back)));
        !(last.is_cluster() | (last.is_spacer() & before.is_cluster()))
    }

    /// Writes whole glyphs.
    #[inline(always)]
    pub(crate) fn write_cells(&mut self, col: usize, cells: &[Cell]) {
        self.write(col, cells.iter().copied());
        self.seen |= cells.iter().fold(0, |seen, cell| seen | cell.bits());
    }

    #[inline]
    pub(crate) fn fill(&mut self, cols: Range<usize>, cell: Cell) {
        if cell == Cell::BLANK && cols.end >= self.cells.len() && !self.wrapped {
            self.truncate(cols.start);
        } else {
            self.seen |= cell.bits();
            self.write(cols.start, cols.map(|_| cell));
        }
    }

    #[inline]
    pub(crate) fn truncate(&mut self, cols: usize) {
        self.end_line();
        self.split_at(cols);
        self.cells.truncate(cols);
        if cols == 0 {
            self.seen = 0;
        }
    }

    /// The cells in `cols`, with a blank for any half of a wide glyph.
    pub(crate) fn copy(&self, cols: Range<usize>) -> Vec<Cell> {
        let is_cut = |col: usize, cell: Cell| {
            cell.is_wrap_spacer() || (cell.is_spacer() && col == cols.start) || (cell.is_wide() && col + 1 == cols.end)
        };
        let cells = cols.clone().map(|col| (col, self.cell(col)));
        cells.map(|(col, cell)| if is_cut(col, cell) { Cell::blank(cell.style()) } else { cell }).collect()
    }

    /// Moves the cells in `cols` right by `count`; those that leave the range are lost.
    pub(crate) fn insert(&mut self, cols: Range<usize>, count: usize, blank: Cell) {
        let count = count.min(cols.len());
        let kept = self.copy(cols.start..(cols.end - count).min(self.cells.len()));
        self.fill(cols.start..cols.start + count, blank);
        if !kept.is_empty() {
            self.write_cells(cols.start + count, &kept);
        }
    }

    /// Moves the cells in `cols` left by `count`; those that leave the range are lost.
    pub(crate) fn delete(&mut self, cols: Range<usize>, count: usize, blank: Cell) {
        let count = count.min(cols.len());
        let kept = self.copy(cols.start + count..cols.end);
        self.end_line();
        self.write_cells(cols.start, &kept);
        self.fill(cols.end - count..cols.end, blank);
    }

    #[inline(always)]
    fn write(&mut self, col: usize, cells: impl ExactSizeIterator<Item = Cell>) {
        let end = col + cells.len();
        if col < self.cells.len() {
            self.split_at(col);
            self.split_at(end);
        }
        if end < self.cells.len() {
            self.cells[col..end].iter_mut().zip(cells).for_each(|(old, new)| *old = new);
            return;
        }
        self.reserve(end);
        if col > self.cells.len() {
            self.pad_to(col);
        }
        self.cells.truncate(col);
        self.cells.extend(cells);
    }

    /// Blanks the wide glyph, if any, whose halves lie on either side of the left edge of `col`.
    #[inline]
    fn split_at(&mut self, col: usize) {
        if self.cell(col).is_spacer() {
            let blank = Cell::blank(self.cells[col].style());
            self.cells[col - 1..=col].fill(blank);
        }
    }

    #[inline]
    fn reserve(&mut self, len: usize) {
        if len > self.cells.capacity() {
            self.cells.reserve_exact(len.next_multiple_of(GROWTH) - self.cells.len());
        }
    }

    fn pad_to(&mut self, len: usize) {
        self.reserve(len);
        self.cells.resize(len.max(self.cells.len()), Cell::BLANK);
    }
}
