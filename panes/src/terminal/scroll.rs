//! Moves rows within the scroll region, and hands those that leave the top of the main screen to history.

use std::ops::Range;

use super::Terminal;
use crate::cell::Cell;

impl Terminal {
    #[inline]
    pub(super) fn line_feed(&mut self) {
        self.outbox.tap(|tap| tap.push('\n'));
        self.index();
    }

    #[inline]
    pub(super) fn index(&mut self) {
        self.caret.pending_wrap = false;
        if self.caret.row + 1 != self.margins.bottom {
            self.caret.row = (self.caret.row + 1).min(self.rows - 1);
        } else if self.margins.cols().contains(&self.caret.col) {
            self.scroll_up(1);
        }
    }

    pub(super) fn reverse_index(&mut self) {
        if self.caret.row != self.margins.top {
            self.move_up(1);
        } else if self.margins.cols().contains(&self.caret.col) {
            self.outbox.tap(|tap| tap.push('\n'));
            self.caret.pending_wrap = false;
            self.scroll_down(1);
        }
    }

    #[inline(always)]
    pub(super) fn scroll_up(&mut self, count: usize) {
        self.shift_up(self.margins.rows(), count, self.margins.top == 0 && !self.alternate);
    }

    pub(super) fn scroll_down(&mut self, count: usize) {
        self.shift_down(self.margins.rows(), count);
    }

    pub(super) fn insert_lines(&mut self, count: usize) {
        if self.is_caret_in_region() {
            self.shift_down(self.caret.row..self.margins.bottom, count);
            self.return_to_margin();
        }
    }

    pub(super) fn delete_lines(&mut self, count: usize) {
        if self.is_caret_in_region() {
            self.shift_up(self.caret.row..self.margins.bottom, count, false);
            self.return_to_margin();
        }
    }

    /// SL, SR, DECIC and DECDC: moves the region's columns, from `first` on.
    #[cold]
    pub(super) fn shift_columns(&mut self, first: usize, count: usize, rightwards: bool) {
        if self.is_caret_in_region() {
            let (cols, blank) = (first..self.margins.right, self.blank());
            for y in self.margins.rows() {
                match rightwards {
                    true => self.edit_row(y).insert(cols.clone(), count, blank),
                    false => self.edit_row(y).delete(cols.clone(), count, blank),
                }
            }
        }
    }

    #[inline]
    pub(super) fn is_full_width(&self) -> bool {
        self.margins.right - self.margins.left == self.cols
    }

    /// Row `y` is being replaced, so whatever is above it no longer continues there.
    #[inline]
    pub(super) fn end_line_above(&mut self, y: usize) {
        if y > 0 {
            if self.screen.grid[y - 1].wrapped() {
                self.edit_row(y - 1).end_line();
            }
        } else if !self.alternate {
            self.history.close_line();
        }
    }

    fn is_caret_in_region(&self) -> bool {
        self.margins.rows().contains(&self.caret.row) && self.margins.cols().contains(&self.caret.col)
    }

    #[inline(always)]
    fn shift_up(&mut self, rows: Range<usize>, count: usize, keep: bool) {
        let count = count.min(rows.len());
        let blank = self.blank();
        if !self.is_full_width() {
            return self.shift_between_side_margins(rows.clone(), rows.skip(count), blank);
        }
        if !keep {
            self.end_line_above(rows.start);
        }
        for _ in 0..count {
            let row = self.screen.grid.rotate_up(rows.clone());
            if keep {
                self.history.push(row, &self.tables);
            }
            row.clear();
            self.clock += 1;
            if blank != Cell::BLANK {
                self.fill_row(rows.end - 1, blank);
            }
            if !self.graphics.overhang.is_empty() {
                self.extend_images(rows.end - 1);
            }
        }
    }

    fn shift_down(&mut self, rows: Range<usize>, count: usize) {
        let count = count.min(rows.len());
        let blank = self.blank();
        if !self.is_full_width() {
            return self.shift_between_side_margins(rows.clone().rev(), rows.rev().skip(count), blank);
        }
        self.screen.grid.rotate_down(rows.clone(), count);
        for y in rows.start..rows.start + count {
            self.clear_row(y, blank);
        }
        self.end_line_above(rows.start);
        self.end_line_above(rows.end);
    }

    /// Copies each of `sources` over the matching one of `targets`, and blanks the targets left over.
    #[cold]
    fn shift_between_side_margins(
        &mut self,
        targets: impl Iterator<Item = usize>,
        mut sources: impl Iterator<Item = usize>,
        blank: Cell,
    ) {
        let cols = self.margins.cols();
        for target in targets {
            let cells = match sources.next() {
                Some(source) => self.screen.grid[source].copy(cols.clone()),
                None => vec![blank; cols.len()],
            };
            let row = self.edit_row(target);
            row.end_line();
            row.write_cells(cols.start, &cells);
        }
    }
}
