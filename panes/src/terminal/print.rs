//! Puts text on the screen in every case: at margins, in insert mode, and joined into graphemes.

use super::Terminal;
use crate::cell::{Cell, CellFlags};
use crate::unicode::Properties;

impl Terminal {
    /// `text` is printable ASCII, and not empty.
    #[inline(never)]
    pub(super) fn print_ascii(&mut self, mut text: &[u8]) {
        if self.caret.charsets.translates() {
            for &byte in text {
                let character = self.caret.charsets.translate(byte);
                self.print(character);
            }
            return;
        }
        self.record_ascii(text);
        let template = self.template();
        while !text.is_empty() {
            if self.caret.pending_wrap {
                self.wrap();
            }
            let (col, edge) = (self.caret.col, self.right_edge());
            // Insertion begins at the left margin.
            let stop = if col < self.margins.left { self.margins.left } else { edge };
            let piece;
            (piece, text) = text.split_at(text.len().min(stop - col));
            self.make_room(piece.len());
            self.edit_row(self.caret.row).write_ascii(col, piece, template);
            self.advance(piece.len(), edge);
            if !self.modes.autowrap && self.caret.pending_wrap {
                // The rest would land on the last column, one over another.
                text = &text[text.len().saturating_sub(1)..];
            }
        }
    }

    #[inline(always)]
    pub(super) fn record_ascii(&mut self, text: &[u8]) {
        self.last_printed = text.last().map(|&byte| byte.into());
        self.outbox.tap(|tap| tap.push_str(str::from_utf8(text).unwrap_or_default()));
    }

    #[inline(never)]
    pub(super) fn print(&mut self, character: char) {
        let properties = Properties::of(character);
        let joined = !character.is_ascii() && self.join(character, properties);
        if !joined {
            if properties.width() == 0 {
                return;
            }
            self.last_printed = Some(character);
            let cell = self.template().with_glyph(character.into());
            self.put(cell, properties.width());
        }
        self.outbox.tap(|tap| tap.push(character));
    }

    /// REP. Whole rows beyond a screenful would only scroll by, so they are skipped to bound the cost of a few bytes.
    pub(super) fn repeat(&mut self, count: usize) {
        let Some(character) = self.last_printed else { return };
        let per_row = (self.margins.cols().len() / Properties::of(character).width().max(1)).max(1);
        let screenful = self.cols * (self.rows + 1);
        let count = count.checked_sub(screenful).map_or(count, |surplus| screenful + surplus % per_row);
        match character {
            ' '..='~' => self.print_ascii(&vec![character as u8; count]),
            _ => (0..count).for_each(|_| self.print(character)),
        }
    }

    /// Adds `character` to the grapheme before the caret, if it belongs there.
    fn join(&mut self, character: char, properties: Properties) -> bool {
        let row = &self.screen.grid[self.caret.row];
        let Some(mut col) = (self.caret.col + usize::from(self.caret.pending_wrap)).checked_sub(1) else {
            return false;
        };
        col -= usize::from(row.cell(col).is_spacer());
        let base = row.cell(col);
        if !(properties.may_join() || base.is_cluster()) || base.is_padding() {
            return false;
        }
        self.collect_if_full();
        let Some((cluster, width)) = self.tables.extend(base, character) else { return false };
        if (width == 2) == base.is_wide() {
            let width = width.min(self.cols);
            self.edit_row(self.caret.row).write_glyph(col, cluster, width);
            return true;
        }
        // The grapheme's width has changed, so take it back and print it afresh.
        (self.caret.col, self.caret.pending_wrap) = (col, false);
        if self.modes.insert {
            self.delete_cells(1 + usize::from(base.is_wide()));
        } else {
            self.edit_row(self.caret.row).write_glyph(col, Cell::blank(base.style()), 1);
        }
        self.put(cluster, width);
        true
    }

    fn put(&mut self, mut cell: Cell, mut width: usize) {
        if width > self.cols {
            // One column holds a wide glyph without its spacer, so that widening finds the text whole.
            (cell, width) = (cell.with_flags(CellFlags::WIDE), 1);
        }
        if self.caret.pending_wrap {
            self.wrap();
        }
        if self.caret.col + width > self.right_edge() {
            if !self.modes.autowrap {
                return;
            }
            let col = self.caret.col;
            let filler = if self.wraps_line() { Cell::BLANK.with_flags(CellFlags::WRAP_SPACER) } else { Cell::BLANK };
            self.edit_row(self.caret.row).write_glyph(col, filler, 1);
            self.wrap();
        }
        let (col, edge) = (self.caret.col, self.right_edge());
        self.make_room(width);
        self.edit_row(self.caret.row).write_glyph(col, cell, width);
        self.advance(width, edge);
    }

    fn make_room(&mut self, width: usize) {
        if self.modes.insert {
            self.insert_cells(width);
        }
    }

    fn advance(&mut self, width: usize, edge: usize) {
        self.caret.pending_wrap = self.caret.col + width == edge;
        self.caret.col = (self.caret.col + width).min(edge - 1);
    }

    /// Whether wrapping here continues the line on the row below.
    fn wraps_line(&self) -> bool {
        let has_next_row = self.caret.row + 1 < self.rows || self.margins.bottom == self.rows;
        has_next_row && self.is_full_width()
    }

    fn wrap(&mut self) {
        self.caret.pending_wrap = false;
        if !self.modes.autowrap {
            return;
        }
        if self.wraps_line() {
            let cols = self.cols;
            self.edit_row(self.caret.row).wrap(cols);
        }
        self.caret.col = self.margins.left;
        self.index();
    }

    #[inline(always)]
    pub(super) fn template(&mut self) -> Cell {
        *self.template.get_or_insert_with(|| Cell::blank(self.tables.intern_pen(self.caret.pen)))
    }
}
