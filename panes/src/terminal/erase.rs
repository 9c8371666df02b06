//! Erases, inserts and deletes cells. What is erased takes the current background colour.

use std::ops::Range;

use super::Terminal;
use super::cursor::Margins;
use crate::cell::Cell;
use crate::pen::Pen;

impl Terminal {
    #[inline]
    pub(super) fn blank(&mut self) -> Cell {
        match self.caret.pen.background_only() {
            Pen::PLAIN => Cell::BLANK,
            pen => Cell::blank(self.tables.intern_pen(pen)),
        }
    }

    #[inline]
    pub(super) fn clear_row(&mut self, y: usize, blank: Cell) {
        self.clock += 1;
        self.screen.grid[y].clear();
        if blank != Cell::BLANK {
            self.fill_row(y, blank);
        }
    }

    #[inline(never)]
    pub(super) fn fill_row(&mut self, y: usize, cell: Cell) {
        let cols = self.cols;
        self.edit_row(y).fill(0..cols, cell);
    }

    pub(super) fn erase_in_line(&mut self, mode: u16) {
        // After the last column there is nothing to erase: grep's colours rely on that.
        let after = self.caret.col + usize::from(self.caret.pending_wrap);
        let cols = match mode {
            0 if after < self.cols => after..self.cols,
            1 => 0..self.caret.col + 1,
            2 => 0..self.cols,
            _ => return,
        };
        if mode == 2 {
            self.end_line_above(self.caret.row);
        }
        self.erase(self.caret.row, cols);
    }

    pub(super) fn erase_in_display(&mut self, mode: u16) {
        let rows = match mode {
            0 => self.caret.row + 1..self.rows,
            1 => 0..self.caret.row,
            2 => return self.clear_screen(),
            3 if !self.alternate => {
                self.clock += 1;
                return self.history.erase_saved();
            }
            _ => return,
        };
        self.erase_in_line(mode);
        let blank = self.blank();
        if !rows.is_empty() {
            self.end_line_above(rows.start);
        }
        for y in rows {
            self.clear_row(y, blank);
        }
    }

    /// What the main screen showed moves to history, as in tmux, so that Ctrl+L loses nothing.
    pub(super) fn clear_screen(&mut self) {
        if !self.alternate {
            for y in 0..self.screen.grid.used_height() {
                self.history.push(&self.screen.grid[y], &self.tables);
            }
            self.end_line_above(0);
            self.first_recallable_line = self.history.next_line_id();
        }
        let blank = self.blank();
        (0..self.rows).for_each(|y| self.clear_row(y, blank));
    }

    /// DECALN.
    pub(super) fn fill_screen(&mut self, cell: Cell) {
        self.end_line_above(0);
        (0..self.rows).for_each(|y| self.clear_row(y, cell));
        self.margins = Margins::whole(self.cols, self.rows);
        self.move_home();
    }

    pub(super) fn erase_cells(&mut self, count: usize) {
        self.caret.pending_wrap = false;
        self.erase(self.caret.row, self.caret.col..(self.caret.col + count).min(self.cols));
    }

    pub(super) fn insert_cells(&mut self, count: usize) {
        if let Some(cols) = self.movable_cols() {
            let blank = self.blank();
            self.edit_row(self.caret.row).insert(cols, count, blank);
        }
    }

    pub(super) fn delete_cells(&mut self, count: usize) {
        if let Some(cols) = self.movable_cols() {
            let blank = self.blank();
            self.edit_row(self.caret.row).delete(cols, count, blank);
        }
    }

    fn movable_cols(&mut self) -> Option<Range<usize>> {
        self.caret.pending_wrap = false;
        self.margins.cols().contains(&self.caret.col).then_some(self.caret.col..self.margins.right)
    }

    /// Keeps the row's marks: shells erase the row between announcing a prompt and drawing it.
    fn erase(&mut self, y: usize, cols: Range<usize>) {
        let blank = self.blank();
        if blank == Cell::BLANK && cols.start >= self.screen.grid[y].cells().len() {
            return;
        }
        let reaches_end = cols.end == self.cols;
        let row = self.edit_row(y);
        if reaches_end {
            row.end_line();
        }
        row.fill(cols, blank);
    }
}
