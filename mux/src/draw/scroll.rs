//! Finds rows that only moved, and moves them on the outer terminal when that is cheaper than printing them again.

use std::ops::Range;

use ratatui::layout::Rect;
use tau_panes::Cell;

use super::compose::BLANK;
use super::writer::{Writer, csi, csi_pair};

/// About what the sequences of a scroll cost, and what reaching a spoiled part of a row costs, in bytes.
const SCROLL_BYTES: usize = 24;
const REPAIR_BYTES: usize = 12;

/// A rectangle of the screen whose content moves vertically, with blanks coming in.
pub(super) struct Scroll {
    pub rows: Range<usize>,
    cols: Range<usize>,
    /// A row's content comes from this many rows below it.
    shift: isize,
}

impl Scroll {
    /// The move that explains the most rows of an area, given their marks before and now.
    pub fn find(area: Rect, before: &[u64], now: &[u64]) -> Option<Self> {
        let moved = |row: usize, shift: isize| {
            now[row] != 0 && row.checked_add_signed(shift).and_then(|from| before.get(from)) == Some(&now[row])
        };
        let mut best: Option<(usize, isize)> = None;
        for row in (0..now.len()).filter(|&row| now[row] != 0 && before.get(row) != Some(&now[row])) {
            if best.is_some_and(|(_, shift)| moved(row, shift)) {
                continue;
            }
            let Some(from) = before.iter().position(|&mark| mark == now[row]) else { continue };
            let shift = from as isize - row as isize;
            best = best.max(Some(((0..now.len()).filter(|&row| moved(row, shift)).count(), shift)));
        }
        let (_, shift) = best?;
        let mut rows = (0..now.len()).filter(|&row| moved(row, shift));
        let first = rows.next()?;
        let last = rows.next_back().unwrap_or(first);
        let (top, left) = (usize::from(area.y), usize::from(area.x));
        Some(Self {
            rows: top + first.strict_add_signed(shift.min(0))..top + last.strict_add_signed(shift.max(0)) + 1,
            cols: left..left + usize::from(area.width),
            shift,
        })
    }

    /// The scroll to send, if any is worth it. Without margins it takes the full width, and the neighbours, like
    /// whatever covers the layer (all but `visible`), have to be repaired.
    pub fn weigh(self, shown: &[Cell], width: usize, visible: &[Rect], margins: bool) -> Option<Self> {
        let line = |row: usize| &shown[row * width..][..width];
        let cuts_glyph = |col: usize| col < width && self.rows.clone().any(|row| line(row)[col].is_spacer());
        let narrow = margins && self.cols.len() > 1 && !cuts_glyph(self.cols.start) && !cuts_glyph(self.cols.end);
        let cols = if narrow { self.cols.clone() } else { 0..width };
        let (mut saved, mut spent) = (0, SCROLL_BYTES);
        for row in self.rows.clone() {
            let source = self.source(row);
            let differing = |cols: Range<usize>| match source {
                Some(from) => line(row)[cols.clone()].iter().zip(&line(from)[cols]).filter(|(a, b)| a != b).count(),
                None => line(row)[cols].iter().filter(|cell| **cell != BLANK).count(),
            };
            let parts = visible.iter().filter(|part| (part.top()..part.bottom()).contains(&(row as u16)));
            let inside: usize = parts.map(|part| differing(part.left().into()..part.right().into())).sum();
            let outside = differing(cols.clone()) - inside;
            if source.is_some() && inside > 0 {
                saved += inside + REPAIR_BYTES / 2;
            }
            if outside > 0 {
                spent += outside + REPAIR_BYTES;
            }
        }
        (saved > spent).then_some(Self { cols, ..self })
    }

    /// Whether it takes the full width of the screen.
    pub fn spans(&self, width: usize) -> bool {
        self.cols.len() == width
    }

    fn source(&self, row: usize) -> Option<usize> {
        row.checked_add_signed(self.shift).filter(|from| self.rows.contains(from))
    }

    /// Scrolls the terminal, and `shown` with it. The pen must have the default background. Deleting and inserting
    /// lines works on more terminals than SU and SD, the Linux console among them.
    pub fn apply(&self, shown: &mut [Cell], width: usize, writer: &mut Writer, out: &mut Vec<u8>) {
        let narrow = !self.spans(width);
        let short = self.rows.end * width < shown.len();
        if narrow {
            out.extend_from_slice(b"\x1b[?69h");
            csi_pair(self.cols.start + 1, self.cols.end, b's', out);
        }
        if short {
            csi_pair(self.rows.start + 1, self.rows.end, b'r', out);
        }
        if narrow || short {
            writer.forget_position();
        }
        writer.move_to(self.cols.start, self.rows.start, out);
        csi(self.shift.unsigned_abs(), if self.shift > 0 { b'M' } else { b'L' }, out);
        if short {
            out.extend_from_slice(b"\x1b[r");
        }
        if narrow {
            out.extend_from_slice(b"\x1b[s\x1b[?69l");
        }
        if narrow || short {
            writer.forget_position();
        }
        for step in 0..self.rows.len() {
            let row = if self.shift > 0 { self.rows.start + step } else { self.rows.end - 1 - step };
            let cells = |row: usize| row * width + self.cols.start..row * width + self.cols.end;
            match self.source(row) {
                Some(from) => shown.copy_within(cells(from), cells(row).start),
                None => shown[cells(row)].fill(BLANK),
            }
        }
    }
}
