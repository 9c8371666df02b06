//! The fast paths for text: runs that stay clear of the margin and join no grapheme. `print` has every other case.

use super::Terminal;
use crate::cell::Cell;
use crate::scan::{self, PRINTABLE, WINDOW};
use crate::utf8;

/// Cells gathered before they are written to the row.
const BATCH: usize = 64;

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
        let (col, room, template) = (self.caret.col, self.plain_room().min(BATCH), self.template());
        let stands_alone = bytes.first_chunk().is_some_and(|&head| utf8::decode(head).is_some());
        if !(stands_alone && self.screen.grid[self.caret.row].ends_plainly_at(col)) {
            return 0;
        }
        let mut cells = [Cell::BLANK; BATCH + 1];
        let (mut rest, mut len, mut last) = (bytes, 0, Cell::BLANK);
        while len + 2 <= room
            && let Some(window @ &[a, b, c, d, ..]) = rest.first_chunk::<WINDOW>()
            && !scan::is_ascii(window)
            && let Some((glyph, size)) = utf8::decode([a, b, c, d])
        {
            // The next glyph overwrites the spacer of a narrow one, which saves a branch on the width.
            cells[len..len + 2].copy_from_slice(&[Cell::from_bits(glyph.bits() | template.bits()), template.spacer()]);
            (rest, len, last) = (&rest[size..], len + 1 + usize::from(glyph.is_wide()), glyph);
        }
        let used = bytes.len() - rest.len();
        if len > 0 {
            self.edit_row(self.caret.row).write_cells(col, &cells[..len]);
            self.outbox.tap(|tap| tap.push_str(str::from_utf8(&bytes[..used]).unwrap_or_default()));
            (self.caret.col, self.last_printed) = (col + len, last.character());
        }
        used
    }
}
