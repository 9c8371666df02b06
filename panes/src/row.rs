//! One row of a screen: its cells, its shell marks, and the edits that keep wide glyphs whole.

use serde::{Deserialize, Serialize};

use crate::cell::Cell;

/// A prompt that is redrawn in place repeats its marks; two commands' worth is all a row can mean.
const MAX_MARKS: usize = 8;

/// What a shell announced with OSC 133.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkKind {
    PromptStart,
    CommandStart,
    OutputStart,
    /// With the exit status, if the shell gave one.
    CommandEnd(Option<i32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub kind: MarkKind,
    /// Cells from the start of the row or, for a whole line, of the line.
    pub col: u32,
}

#[derive(Clone, Debug, Default)]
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
        if self.marks.len() == MAX_MARKS {
            self.marks.remove(0);
        }
        self.marks.push(mark);
    }
}
