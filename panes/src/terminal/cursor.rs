//! The cursor, the margins that bound it, and the ways it moves.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Terminal;
use crate::charset::Charsets;
use crate::pen::Pen;

/// The cursor as it is drawn. Positions count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub col: u16,
    pub row: u16,
    pub visible: bool,
    /// The DECSCUSR number: 0 is the user's own shape.
    pub shape: u8,
}

/// Where the next character goes and how it will look.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Caret {
    pub col: usize,
    pub row: usize,
    /// The last column has just been written, so the caret is really after it.
    pub pending_wrap: bool,
    pub pen: Pen,
    pub charsets: Charsets,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct SavedCursor {
    pub caret: Caret,
    pub origin: bool,
}

/// The scroll region. `bottom` and `right` are one past its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Margins {
    pub top: usize,
    pub bottom: usize,
    pub left: usize,
    pub right: usize,
}

impl Margins {
    pub fn whole(cols: usize, rows: usize) -> Self {
        Self { top: 0, bottom: rows, left: 0, right: cols }
    }

    pub fn rows(self) -> Range<usize> {
        self.top..self.bottom
    }

    pub fn cols(self) -> Range<usize> {
        self.left..self.right
    }
}

pub(super) fn default_tab_stops(cols: Range<usize>) -> impl Iterator<Item = bool> {
    cols.map(|col| col % 8 == 0)
}

impl Terminal {
    pub fn cursor(&self) -> Cursor {
        Cursor {
            col: self.caret.col as u16,
            row: self.caret.row as u16,
            visible: self.modes.cursor_visible,
            shape: self.cursor_shape,
        }
    }

    #[inline]
    pub(super) fn move_to(&mut self, col: usize, row: usize) {
        let from = &self.caret;
        self.outbox.tap(|tap| match row == from.row {
            true => tap.extend((from.col..col).map(|_| ' ')),
            false => tap.push('\n'),
        });
        (self.caret.col, self.caret.row, self.caret.pending_wrap) = (col, row, false);
    }

    /// The area that positions count from and stay within.
    pub(super) fn addressable(&self) -> Margins {
        if self.modes.origin { self.margins } else { Margins::whole(self.cols, self.rows) }
    }

    /// Moves to a position given by the program. `None` keeps that coordinate.
    pub(super) fn address(&mut self, col: Option<usize>, row: Option<usize>) {
        let area = self.addressable();
        self.move_to(
            col.map_or(self.caret.col, |col| (area.left + col).min(area.right - 1)),
            row.map_or(self.caret.row, |row| (area.top + row).min(area.bottom - 1)),
        );
    }

    /// HPR and VPR, which unlike CUF and CUD pass the margins unless origin mode is set.
    #[cold]
    pub(super) fn address_further(&mut self, cols: usize, rows: usize) {
        let area = self.addressable();
        self.move_to((self.caret.col + cols).min(area.right - 1), (self.caret.row + rows).min(area.bottom - 1));
    }

    pub(super) fn move_home(&mut self) {
        self.address(Some(0), Some(0));
    }

    /// A margin stops the cursor only from the inside.
    #[inline]
    pub(super) fn left_edge(&self) -> usize {
        if self.caret.col >= self.margins.left { self.margins.left } else { 0 }
    }

    #[inline]
    pub(super) fn right_edge(&self) -> usize {
        if self.caret.col < self.margins.right { self.margins.right } else { self.cols }
    }

    pub(super) fn move_up(&mut self, count: usize) {
        let top = if self.caret.row >= self.margins.top { self.margins.top } else { 0 };
        self.move_to(self.caret.col, self.caret.row.saturating_sub(count).max(top));
    }

    pub(super) fn move_down(&mut self, count: usize) {
        let bottom = if self.caret.row < self.margins.bottom { self.margins.bottom } else { self.rows };
        self.move_to(self.caret.col, (self.caret.row + count).min(bottom - 1));
    }

    pub(super) fn move_right(&mut self, count: usize) {
        self.move_to((self.caret.col + count).min(self.right_edge() - 1), self.caret.row);
    }

    pub(super) fn move_left(&mut self, mut count: usize) {
        let Caret { mut col, mut row, .. } = self.caret;
        if self.modes.reverse_wrap && self.modes.autowrap {
            count -= usize::from(self.caret.pending_wrap);
            while count > col && row > 0 && self.screen.grid[row - 1].wrapped() {
                (count, col, row) = (count - col - 1, self.cols - 1, row - 1);
            }
        }
        self.move_to(col.saturating_sub(count).max(self.left_edge()), row);
    }

    #[inline]
    pub(super) fn carriage_return(&mut self) {
        self.outbox.tap(|tap| tap.push('\r'));
        self.return_to_margin();
    }

    #[inline]
    pub(super) fn return_to_margin(&mut self) {
        (self.caret.col, self.caret.pending_wrap) = (self.left_edge(), false);
    }

    pub(super) fn tab_forward(&mut self, count: usize) {
        self.outbox.tap(|tap| tap.push('\t'));
        let last = self.right_edge() - 1;
        self.caret.col = (self.caret.col + 1..last).filter(|&col| self.tab_stops[col]).nth(count - 1).unwrap_or(last);
    }

    pub(super) fn tab_backward(&mut self, count: usize) {
        let first = self.addressable().left.min(self.caret.col);
        let col = (first..self.caret.col).rev().filter(|&col| self.tab_stops[col]).nth(count - 1);
        self.move_to(col.unwrap_or(first), self.caret.row);
    }

    /// Takes rows counted from 1, where a `last` of 0 is the screen's.
    pub(super) fn set_vertical_margins(&mut self, first: usize, last: usize) {
        if let Some(span) = margin_span(first, last, self.rows) {
            (self.margins.top, self.margins.bottom) = span;
            self.move_home();
        }
    }

    pub(super) fn set_side_margins(&mut self, first: usize, last: usize) {
        if let Some(span) = margin_span(first, last, self.cols) {
            (self.margins.left, self.margins.right) = span;
            self.move_home();
        }
    }

    pub(super) fn save_cursor(&mut self) {
        self.screen.saved_cursor = Some(SavedCursor { caret: self.caret, origin: self.modes.origin });
    }

    pub(super) fn restore_cursor(&mut self) {
        let saved = self.screen.saved_cursor.unwrap_or_default();
        self.move_to(saved.caret.col, saved.caret.row);
        self.caret = saved.caret;
        self.modes.origin = saved.origin;
        self.template = None;
    }
}

fn margin_span(first: usize, last: usize, size: usize) -> Option<(usize, usize)> {
    let last = if last == 0 { size } else { last.min(size) };
    (first < last).then_some((first - 1, last))
}
