//! Turns one row of the outer terminal into the row that is wanted, touching only what differs.

use tau_panes::{Cell, Color, Tables};

use super::glyph::{is_doubtful, widest};
use super::writer::{Writer, csi, erased_background};
use crate::outer::Drawing;

/// Runs shorter than these cost less to print. Erasing in mid-row also costs a move past the run.
const MIN_ERASE_TO_EDGE: usize = 4;
const MIN_ERASE: usize = 10;
const MIN_REPEAT: usize = 8;

pub(super) struct Repaint<'a> {
    pub writer: &'a mut Writer,
    pub tables: &'a Tables,
    pub features: Drawing,
    pub out: &'a mut Vec<u8>,
    pub row: usize,
    pub wanted: &'a [Cell],
    /// Cells before this column may have been spoiled by a glyph that the terminal drew wider than we measure.
    pub spoiled_to: usize,
}

impl Repaint<'_> {
    pub fn run(mut self, shown: &mut [Cell]) {
        let wanted = self.wanted;
        let changed_to = wanted.len() - common_suffix(wanted, shown);
        let mut col = 0;
        loop {
            if col >= self.spoiled_to {
                col += common_prefix(&wanted[col.min(changed_to)..changed_to], &shown[col.min(changed_to)..changed_to]);
            }
            let end = changed_to.max(self.spoiled_to);
            if col >= end {
                break;
            }
            col -= usize::from(wanted[col].is_spacer());
            self.writer.move_along(wanted, col, self.row, self.out);
            col = match wanted[col] {
                cell if cell.is_space() => self.spaces(col, end, shown),
                cell if cell.is_ascii() => self.ascii(col, end, shown),
                _ => self.glyph(col),
            };
        }
        shown[..changed_to].copy_from_slice(&wanted[..changed_to]);
    }

    /// Returns `col`, where the cursor now is. After the last column terminals disagree on that.
    fn printed_to(&mut self, col: usize) -> usize {
        self.writer.col = (col < self.wanted.len()).then_some(col);
        col
    }

    fn spaces(&mut self, col: usize, end: usize, shown: &[Cell]) -> usize {
        let cell = self.wanted[col];
        let run_end = col + self.wanted[col..].iter().take_while(|next| **next == cell).count();
        let limit = run_end.min(end);
        let unchanged = common_suffix(&self.wanted[col + 1..limit], &shown[col + 1..limit]);
        let count = (limit - unchanged).max(self.spoiled_to.min(limit)) - col;
        self.writer.set_pen_for_spaces(cell.style(), self.tables, self.out);
        let erasable = count >= MIN_ERASE_TO_EDGE
            && erased_background(cell.style(), self.tables)
                .is_some_and(|background| background == Color::Default || self.features.erases_in_color);
        if erasable && run_end == self.wanted.len() {
            self.out.extend_from_slice(b"\x1b[K");
        } else if erasable && (count >= MIN_ERASE || count > MIN_ERASE_TO_EDGE && count < run_end - col) {
            csi(count, b'X', self.out);
        } else {
            self.out.extend(std::iter::repeat_n(b' ', count));
            self.printed_to(col + count);
        }
        col + count
    }

    /// Prints text in one style until it meets a stretch that is unchanged, blank or repeated.
    fn ascii(&mut self, start: usize, end: usize, shown: &[Cell]) -> usize {
        let (wanted, first) = (&self.wanted[..end], self.wanted[start]);
        self.writer.set_pen(first.style(), self.tables, self.out);
        if self.features.repeats && wanted.get(start + MIN_REPEAT - 1) == Some(&first) {
            let count = wanted[start..].iter().take_while(|next| **next == first).count();
            if count >= MIN_REPEAT {
                self.out.push(first.glyph() as u8);
                csi(count - 1, b'b', self.out);
                return self.printed_to(start + count);
            }
        }
        // Four dull cells in a row are where a move or an erase starts to pay. Tracking them as bits spares a branch
        // on every cell.
        let (mut col, mut dull) = (start + 1, 0_u32);
        for (cell, old) in wanted[col..].iter().zip(&shown[col..]) {
            if !cell.is_ascii() || cell.style() != first.style() || dull & 0b1111 == 0b1111 {
                break;
            }
            dull = dull << 1 | u32::from((cell == old) | cell.is_space());
            col += 1;
        }
        col -= dull.trailing_ones() as usize;
        self.out.extend(wanted[start..col].iter().map(|cell| cell.glyph() as u8));
        self.printed_to(col)
    }

    fn glyph(&mut self, col: usize) -> usize {
        let cell = self.wanted[col];
        let width = 1 + usize::from(cell.is_wide());
        self.writer.set_pen(cell.style(), self.tables, self.out);
        let mut buffer = [0; 4];
        let text = self.tables.text(&cell, &mut buffer);
        let widest = cell.character().map_or_else(|| widest(text, width), |only| is_doubtful(only).then_some(2));
        let Some(widest) = widest else {
            self.out.extend_from_slice(text.as_bytes());
            return self.printed_to(col + width);
        };
        if !self.features.graphemes {
            if cell.is_wide() {
                // A terminal that draws it narrower would leave the old right half.
                csi(2, b'X', self.out);
            }
            self.spoiled_to = self.spoiled_to.max(col + widest).min(self.wanted.len());
        }
        self.out.extend_from_slice(text.as_bytes());
        self.writer.col = None;
        col + width
    }
}

/// Cells compared at once, with no branch between them.
const STRIDE: usize = 8;

#[inline]
fn same(one: &[Cell; STRIDE], other: &[Cell; STRIDE]) -> bool {
    one.iter().zip(other).fold(0, |bits, (a, b)| bits | a.bits() ^ b.bits()) == 0
}

#[inline]
fn common_prefix(one: &[Cell], other: &[Cell]) -> usize {
    if one.first() != other.first() {
        return 0;
    }
    let strides = one.as_chunks().0.iter().zip(other.as_chunks().0);
    let skipped = STRIDE * strides.take_while(|(a, b)| same(a, b)).count();
    skipped + one[skipped..].iter().zip(&other[skipped..]).take_while(|(a, b)| a == b).count()
}

/// The slices are equally long.
#[inline]
fn common_suffix(one: &[Cell], other: &[Cell]) -> usize {
    let strides = one.as_rchunks().1.iter().rev().zip(other.as_rchunks().1.iter().rev());
    let skipped = STRIDE * strides.take_while(|(a, b)| same(a, b)).count();
    let rest = one.len() - skipped;
    skipped + one[..rest].iter().rev().zip(other[..rest].iter().rev()).take_while(|(a, b)| a == b).count()
}
