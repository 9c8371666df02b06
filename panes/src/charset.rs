//! The character sets G0 to G3, by which older programs draw lines.

use serde::{Deserialize, Serialize};

/// DEC Special Graphics, for `_` to `~`.
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─', '⎼', '⎽', '├', '┤',
    '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Charset {
    #[default]
    Ascii,
    LineDrawing,
    British,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Charsets {
    sets: [Charset; 4],
    active: u8,
    /// The set for the next character alone.
    single_shift: Option<u8>,
}

impl Charsets {
    pub fn designate(&mut self, slot: u8, name: u8) {
        self.sets[usize::from(slot & 3)] = match name {
            b'0' => Charset::LineDrawing,
            b'A' => Charset::British,
            _ => Charset::Ascii,
        };
    }

    pub fn shift(&mut self, slot: u8) {
        self.active = slot;
    }

    pub fn shift_once(&mut self, slot: u8) {
        self.single_shift = Some(slot);
    }

    #[inline]
    pub fn translates(&self) -> bool {
        self.single_shift.is_some() || self.sets[usize::from(self.active & 3)] != Charset::Ascii
    }

    pub fn translate(&mut self, byte: u8) -> char {
        let slot = self.single_shift.take().unwrap_or(self.active);
        match (self.sets[usize::from(slot & 3)], byte) {
            (Charset::LineDrawing, b'_'..=b'~') => LINE_DRAWING[usize::from(byte - b'_')],
            (Charset::British, b'#') => '£',
            _ => byte.into(),
        }
    }
}
