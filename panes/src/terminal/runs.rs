//! The fast paths for text: runs that stay clear of the margin and join no grapheme. `print` has every other case.

use super::Terminal;
use crate::cell::Cell;
use crate::scan::{self, PRINTABLE, WIDE_WINDOW, WINDOW};
use crate::utf8;

/// Where cells are gathered before they are written to the row. It is kept because clearing it anew costs 5% of a flood.
pub(super) struct Batch([Cell; WIDE_WINDOW + 1]);

impl Default for Batch {
    fn default() -> Self {
        Self([Cell::BLANK; _])
    }
}

impl Terminal {
    /// The columns that can be filled before anything but writing and advancing has to happen.
    #[inline(always)]
    fn plain_room(&self) -> usize {
        let is_special = self.caret.pending_wrap || self.modes.insert || self.caret.charsets.translates();
        if is_special { 0 } else { self.margins.right.saturating_sub(self.caret.col + 1) }
    }

    /// Prints printable ASCII from the start of `bytes`, which has some. Returns the bytes used.
    #[inline(always)]
    pub(super) fn print_leading_ascii(&mut self, bytes: &[u8]) -> usize {
        let (col, room, template) = (self.caret.col, self.plain_room(), self.template());
        let row = self.edit_row(self.caret.row);
        let mut used = 0;
        if col == row.cells().len() {
            while let Some(window) = bytes[used..].first_chunk()
                && let len = scan::prefix_len(window, PRINTABLE)
                && used + len <= room
            {
                row.append_ascii(window, len, template);
                used += len;
                if len < WINDOW {
                    break;
                }
            }
        }
        if used == 0 {
            used = scan::printable_len(bytes);
            if used > room {
                self.print_ascii(&bytes[..used]);
                return used;
            }
            row.write_ascii(col, &bytes[..used], template);
        }
        self.record_ascii(&bytes[..used]);
        self.caret.col += used;
        used
    }

    /// Prints characters of any script from the start of `bytes`. Returns the bytes used, which may be none.
    #[inline(never)]
    pub(super) fn print_leading_characters(&mut self, bytes: &[u8]) -> usize {
        let (col, room, template) = (self.caret.col, self.plain_room(), self.template());
        if !self.screen.grid[self.caret.row].ends_plainly_at(col) {
            return 0;
        }
        // With room to read four bytes at any place in the window.
        let mut padded = [0; WIDE_WINDOW + 4];
        let window = bytes.first_chunk().unwrap_or_else(|| {
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        });
        // No character has more columns than bytes, so these all fit.
        let mut ends = scan::character_ends(window) & ((1 << room.min(WIDE_WINDOW - 1)) - 1);
        let (mut used, mut len, mut last) = (0, 0, Cell::BLANK);
        while ends != 0
            && let end = ends.trailing_zeros() as usize + 1
            && let Some(&head) = window[used % WIDE_WINDOW..].first_chunk()
            && let Some(glyph) = utf8::decode(head, end - used)
        {
            // The next glyph overwrites the spacer of a narrow one, which saves a branch on the width.
            let pair = [Cell::from_bits(glyph.bits() | template.bits()), template.spacer()];
            self.batch.0[len % WIDE_WINDOW..][..2].copy_from_slice(&pair);
            (used, len, last, ends) = (end, len + 1 + usize::from(glyph.is_wide()), glyph, ends & (ends - 1));
        }
        if len == 0 {
            return 0;
        }
        self.edit_row(self.caret.row);
        self.screen.grid[self.caret.row].write_cells(col, &self.batch.0[..len]);
        self.outbox.tap(|tap| tap.push_str(str::from_utf8(&bytes[..used]).unwrap_or_default()));
        (self.caret.col, self.last_printed) = (col + len, last.character());
        used
    }
}
