//! Classifies bytes a window at a time, with no branch on any one of them.

use std::ops::RangeInclusive;

pub(crate) const WINDOW: usize = 16;

const ONES: u128 = u128::MAX / 0xff;

pub(crate) const PRINTABLE: RangeInclusive<u8> = b' '..=b'~';

/// How many bytes at the start of `window` are in `range`, which is within ASCII.
#[inline(always)]
pub(crate) fn prefix_len(window: &[u8; WINDOW], range: RangeInclusive<u8>) -> usize {
    let word = u128::from_le_bytes(*window);
    // A byte's top bit is set if it is below or above the range. Carries only spoil later bytes.
    let below = word.wrapping_sub(ONES * u128::from(*range.start()));
    let above = word.wrapping_add(ONES * u128::from(0x7f - range.end()));
    ((below | above) & (ONES * 0x80)).trailing_zeros() as usize / 8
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

#[inline(always)]
pub(crate) fn is_ascii(window: &[u8; WINDOW]) -> bool {
    u128::from_le_bytes(*window) & (ONES * 0x80) == 0
}
