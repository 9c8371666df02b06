//! Unicode placeholders: cells whose colours name an image and whose diacritics name a part of it.

use crate::{Cell, Color, Rgb, Tables};

pub const PLACEHOLDER: char = '\u{10eeee}';

/// The protocol's 297 diacritics, which count from 0, as runs: the first code point and how many follow from it.
#[rustfmt::skip]
const DIACRITICS: [(u32, u32); 86] = [
    (0x305, 1), (0x30d, 2), (0x310, 1), (0x312, 1), (0x33d, 3), (0x346, 1), (0x34a, 3), (0x350, 3),
    (0x357, 1), (0x35b, 1), (0x363, 13), (0x483, 5), (0x592, 4), (0x597, 3), (0x59c, 6), (0x5a8, 2),
    (0x5ab, 2), (0x5af, 1), (0x5c4, 1), (0x610, 8), (0x657, 5), (0x65d, 2), (0x6d6, 7), (0x6df, 4),
    (0x6e4, 1), (0x6e7, 2), (0x6eb, 2), (0x730, 1), (0x732, 2), (0x735, 2), (0x73a, 1), (0x73d, 1),
    (0x73f, 3), (0x743, 1), (0x745, 1), (0x747, 1), (0x749, 2), (0x7eb, 7), (0x7f3, 1), (0x816, 4),
    (0x81b, 9), (0x825, 3), (0x829, 5), (0x951, 1), (0x953, 2), (0xf82, 2), (0xf86, 2), (0x135d, 3),
    (0x17dd, 1), (0x193a, 1), (0x1a17, 1), (0x1a75, 8), (0x1b6b, 1), (0x1b6d, 7), (0x1cd0, 3), (0x1cda, 2),
    (0x1ce0, 1), (0x1dc0, 2), (0x1dc3, 7), (0x1dcb, 2), (0x1dd1, 22), (0x1dfe, 1), (0x20d0, 2), (0x20d4, 4),
    (0x20db, 2), (0x20e1, 1), (0x20e7, 1), (0x20e9, 1), (0x20f0, 1), (0x2cef, 3), (0x2de0, 32), (0xa66f, 1),
    (0xa67c, 2), (0xa6f0, 2), (0xa8e0, 18), (0xaab0, 1), (0xaab2, 2), (0xaab7, 2), (0xaabe, 2), (0xaac1, 1),
    (0xfe20, 7), (0x10a0f, 1), (0x10a38, 1), (0x1d185, 5), (0x1d1aa, 4), (0x1d242, 3),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placeholder {
    /// The low 24 bits of the image's id, and the placement's id.
    colors: (u32, u32),
    high_byte: u16,
    pub row: u16,
    pub col: u16,
}

impl Placeholder {
    /// What the cell leaves out follows from the placeholder to its `left`.
    pub fn read(cell: &Cell, tables: &Tables, left: Option<Self>) -> Option<Self> {
        let mut buffer = [0; 4];
        let mut numbers = tables.text(cell, &mut buffer).strip_prefix(PLACEHOLDER)?.chars().map_while(diacritic_number);
        let (row, col, high_byte) = (numbers.next(), numbers.next(), numbers.next());
        let style = tables.style(cell.style());
        let colors = (color_number(style.foreground), color_number(style.underline_color));
        let next = left.map(|left| Self { col: left.col.saturating_add(1), ..left }).filter(|next| {
            next.colors == colors && row.is_none_or(|row| row == next.row) && col.is_none_or(|col| col == next.col)
        });
        let implied = next.unwrap_or(Self { colors, high_byte: 0, row: row.unwrap_or(0), col: col.unwrap_or(0) });
        Some(Self { high_byte: high_byte.unwrap_or(implied.high_byte), ..implied })
    }

    /// The program's ids for the image and the placement.
    pub fn ids(&self) -> (u32, u32) {
        (u32::from(self.high_byte as u8) << 24 | self.colors.0, self.colors.1)
    }
}

fn diacritic_number(mark: char) -> Option<u16> {
    let mut before = 0;
    for (first, count) in DIACRITICS {
        match u32::from(mark).checked_sub(first)? {
            within if within < count => return Some((before + within) as u16),
            _ => before += count,
        }
    }
    None
}

fn color_number(color: Color) -> u32 {
    match color {
        Color::Default => 0,
        Color::Indexed(index) => index.into(),
        Color::Rgb(Rgb(red, green, blue)) => u32::from_be_bytes([0, red, green, blue]),
    }
}
