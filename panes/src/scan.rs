//! Classifies bytes a window at a time, with no branch on any one of them.

use std::ops::RangeInclusive;

use wide::i8x16;

pub(crate) const WINDOW: usize = 16;
/// A byte for each bit of a word.
pub(crate) const WIDE_WINDOW: usize = 64;

pub(crate) const PRINTABLE: RangeInclusive<u8> = b' '..=b'~';

/// How many bytes at the start of `window` are in `range`, which is within ASCII.
#[inline(always)]
pub(crate) fn prefix_len(window: &[u8; WINDOW], range: RangeInclusive<u8>) -> usize {
    // Signed, so that whatever is not ASCII is below the range.
    let bytes = signed(window);
    let below = bytes.simd_lt(i8x16::splat(range.start().cast_signed()));
    let above = bytes.simd_gt(i8x16::splat(range.end().cast_signed()));
    ((below | above).to_bitmask() | 1 << WINDOW).trailing_zeros() as usize
}

/// How many bytes at the start are printable ASCII.
#[inline(always)]
pub(crate) fn printable_len(bytes: &[u8]) -> usize {
    let (windows, tail) = bytes.as_chunks();
    for (index, window) in windows.iter().enumerate() {
        let len = prefix_len(window, PRINTABLE);
        if len < WINDOW {
            return index * WINDOW + len;
        }
    }
    windows.len() * WINDOW + tail.iter().take_while(|byte| PRINTABLE.contains(byte)).count()
}

/// A bit for the last byte of each UTF-8 character, up to the last that is not ASCII before any control. Finding them
/// all at once spares the reader of one character from waiting for the length of the one before.
#[inline(always)]
pub(crate) fn character_ends(bytes: &[u8; WIDE_WINDOW + 4]) -> u64 {
    let foreign = bits_below(bytes, 0);
    let starts = !bits_below(bytes, -0x40);
    let controls = bits_below(bytes, 0x20) & !foreign;
    let before_control = controls.wrapping_sub(1) & !controls;
    starts >> 1 & u64::MAX.unbounded_shr((foreign & before_control).leading_zeros())
}

/// A bit for each byte that, read as signed, is below `limit`.
#[inline(always)]
fn bits_below(bytes: &[u8; WIDE_WINDOW + 4], limit: i8) -> u64 {
    let of = |window: &[u8; WINDOW]| signed(window).simd_lt(i8x16::splat(limit)).to_bitmask();
    bytes.as_chunks().0.iter().rfold(0, |bits, window| bits << WINDOW | u64::from(of(window)))
}

#[inline(always)]
fn signed(window: &[u8; WINDOW]) -> i8x16 {
    i8x16::from_array(window.map(u8::cast_signed))
}
