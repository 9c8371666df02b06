//! Turns UTF-8 into cells and back through tables of recent results, which all terminals share.
//!
//! Converting afresh branches on each character's length, and in mixed scripts that is mispredicted at every word.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::cell::{Cell, CellFlags, StyleId};
use crate::pen::slot;
use crate::unicode::Properties;

/// More than the characters of everyday Chinese.
const SLOTS: usize = 4096;

/// From the low end: a character's bytes, and its cell without a style, or 0 if it does not stand alone.
static CELLS: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; _];

/// From the low end: a cell's glyph and flags, inverted so that a blank misses an empty slot; its bytes; their count.
static BYTES: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; _];
const KEY_BITS: u32 = 29;
const KEY_MASK: u32 = (1 << KEY_BITS) - 1;

/// By a character's length. No character is longer than four bytes.
const MASKS: [u32; 6] = [0, 0xff, 0xffff, 0xff_ffff, !0, 0];

/// The cell of the first `len` of `bytes`, if they are one character and it [stands alone](Properties::width_alone).
#[inline(always)]
pub(crate) fn decode(bytes: [u8; 4], len: usize) -> Option<Cell> {
    let key = u32::from_le_bytes(bytes) & MASKS[len.min(5)];
    let slot = &CELLS[slot(key.into(), 0, SLOTS)];
    let entry = Some(slot.load(Relaxed)).filter(|&entry| entry as u32 == key);
    match entry.unwrap_or_else(|| learn_cell(key, slot)) >> 32 {
        0 => None,
        bits => Some(Cell::from_bits(bits)),
    }
}

#[cold]
fn learn_cell(key: u32, slot: &AtomicU64) -> u64 {
    let character = str::from_utf8(&key.to_le_bytes()).ok().and_then(|text| text.chars().next());
    let cell = character.and_then(|character| {
        let flags = if Properties::of(character).width_alone()? == 2 { CellFlags::WIDE } else { CellFlags::empty() };
        Some(Cell::new(character, StyleId::DEFAULT).with_flags(flags))
    });
    let entry = cell.unwrap_or_default().bits() << 32 | u64::from(key);
    slot.store(entry, Relaxed);
    entry
}

/// The bytes of a cell's text, and how many of them count; `None` for a cluster.
#[inline(always)]
pub(crate) fn encode(cell: Cell) -> Option<([u8; 4], usize)> {
    let key = !cell.bits() as u32 & KEY_MASK;
    let slot = &BYTES[slot(key.into(), 0, SLOTS)];
    let mut entry = slot.load(Relaxed);
    if entry as u32 & KEY_MASK != key {
        entry = learn_bytes(cell, key, slot)?;
    }
    Some((((entry >> KEY_BITS) as u32).to_le_bytes(), (entry >> (KEY_BITS + 32)) as usize))
}

#[cold]
fn learn_bytes(cell: Cell, key: u32, slot: &AtomicU64) -> Option<u64> {
    let mut bytes = [0; 4];
    let len = if cell.is_padding() { 0 } else { cell.character()?.encode_utf8(&mut bytes).len() };
    let entry = ((len as u64) << 32 | u64::from(u32::from_le_bytes(bytes))) << KEY_BITS | u64::from(key);
    slot.store(entry, Relaxed);
    Some(entry)
}

/// The character that starts `bytes`, if it is valid, and the bytes that it takes. `None` until all have come.
pub(crate) fn first_character(bytes: &[u8]) -> Option<(Option<char>, usize)> {
    let head = &bytes[..bytes.len().min(4)];
    match head.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
        Some(character) => Some((Some(character), character.len_utf8())),
        None => Some((None, str::from_utf8(head).err()?.error_len()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_that_share_a_slot_are_told_apart() {
        for character in (' '..='~').chain('一'..='鿿').chain('𠀀'..='𠿿').cycle().take(60_000) {
            let mut bytes = [0xbf; 4];
            let len = character.encode_utf8(&mut bytes).len();
            let cell = decode(bytes, len).unwrap();
            let (encoded, encoded_len) = encode(cell).unwrap();
            assert_eq!((cell.character(), &encoded[..encoded_len]), (Some(character), &bytes[..len]));
        }
    }
}
