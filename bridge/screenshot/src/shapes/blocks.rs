//! Block elements and sextants. All of them cut a cell at the same places, so that they tile.

use std::ops::Range;

use crate::canvas::{Metrics, Stamp};

/// The pixels of the parts `range`, of `length` cut into `parts`.
fn share(length: i32, range: Range<i32>, parts: i32) -> Range<i32> {
    let edge = |part: i32| (length * part + parts / 2) / parts;
    edge(range.start)..edge(range.end)
}

/// Two columns and `rows` rows, with a bit for each piece in reading order.
fn mosaic(bits: u32, rows: i32, metrics: Metrics) -> Stamp {
    let mut stamp = Stamp::cell(metrics);
    for (col, row) in (0..2 * rows).filter(|bit| bits >> bit & 1 == 1).map(|bit| (bit % 2, bit / 2)) {
        stamp.set(share(metrics.width, col..col + 1, 2), share(metrics.height, row..row + 1, rows), u8::MAX);
    }
    stamp
}

pub fn element(character: char, metrics: Metrics) -> Stamp {
    const QUADRANTS: [u32; 10] = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];
    let from = |first: char| character as i32 - first as i32;
    // In eighths.
    let (xs, ys, coverage) = match character {
        '▀' => (0..8, 0..4, u8::MAX),
        '▁'..='█' => (0..8, 7 - from('▁')..8, u8::MAX),
        '▉'..='▏' => (0..7 - from('▉'), 0..8, u8::MAX),
        '▐' => (4..8, 0..8, u8::MAX),
        '░'..='▓' => (0..8, 0..8, 64 * (1 + from('░')) as u8),
        '▔' => (0..8, 0..1, u8::MAX),
        '▕' => (7..8, 0..8, u8::MAX),
        _ => return mosaic(QUADRANTS[from('▖') as usize], 2, metrics),
    };
    let mut stamp = Stamp::cell(metrics);
    stamp.set(share(metrics.width, xs, 8), share(metrics.height, ys, 8), coverage);
    stamp
}

/// Unicode lists the patterns in order, without the blank and the two that are half blocks.
pub fn sextant(index: u32, metrics: Metrics) -> Stamp {
    mosaic(index + 1 + index / 20, 3, metrics)
}
