//! How an image is fitted to cells, and which of its pixels fall in some of those cells.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Encoding;
use super::command::Command;

/// The most columns or rows. It bounds the scrolling that a few bytes can ask for.
const MAX_CELLS: u64 = 1000;
/// For an image whose size nothing tells, which can only be a labelled box.
const UNKNOWN_SIZE: (u16, u16) = (40, 3);

/// One direction of a placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub cells: u16,
    /// The first of the image's pixels that shows, and how many do.
    start: u32,
    pixels: u32,
    /// Into the first cell, in pixels.
    offset: u32,
}

/// The pixels that some cells show, and how far into the first cell they begin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crop {
    pub pixels: Range<u32>,
    pub offset: u32,
}

impl Span {
    /// `cell` is a cell's size in pixels if the image keeps its own size. Without it, the image fills its cells.
    pub fn crop(&self, cells: Range<u16>, cell: Option<u16>) -> Crop {
        let edge = |at: u16| match cell {
            Some(cell) => (u64::from(at) * u64::from(cell)).saturating_sub(self.offset.into()),
            None => u64::from(at) * u64::from(self.pixels) / u64::from(self.cells.max(1)),
        };
        let from = edge(cells.start).min(self.pixels.saturating_sub(1).into()) as u32;
        let to = (edge(cells.end).min(self.pixels.into()) as u32).max(from + 1);
        let offset = if cells.start == 0 && cell.is_some() { self.offset } else { 0 };
        Crop { pixels: self.start.saturating_add(from)..self.start.saturating_add(to), offset }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placement {
    /// Unique within the terminal, as is the image's.
    pub serial: u32,
    pub image: u32,
    pub across: Span,
    pub down: Span,
    /// The size of a cell at which the image has its own size, unless it is scaled.
    pub unscaled_at: Option<(u16, u16)>,
    pub z: i32,
    /// The program's name for it, or 0.
    pub(crate) id: u32,
    /// It shows through Unicode placeholders, of which this many columns and rows come before it.
    pub(crate) margin: Option<(u16, u16)>,
}

impl Placement {
    pub(crate) fn new(serial: u32, image: u32, encoding: &Encoding, command: &Command, cell: (u16, u16)) -> Self {
        let (cell_width, cell_height) = (u64::from(cell.0.max(1)), u64::from(cell.1.max(1)));
        let span = |whole: u32, start: u32, extent: u32, offset: u32, cell: u64| {
            let start = start.min(whole.saturating_sub(1));
            let pixels = if extent == 0 { whole - start } else { extent.min(whole - start) };
            Span { cells: 1, start, pixels, offset: offset.min(cell as u32 - 1) }
        };
        let mut across = span(encoding.pixels.0, command.corner.0, command.extent.0, command.offset.0, cell_width);
        let mut down = span(encoding.pixels.1, command.corner.1, command.extent.1, command.offset.1, cell_height);
        let (width, height) = (u64::from(across.pixels.max(1)), u64::from(down.pixels.max(1)));
        let rows_for = |cols: u64| (cols * cell_width * height).div_ceil(width * cell_height);
        let cols_for = |rows: u64| (rows * cell_height * width).div_ceil(height * cell_width);
        let own = (
            (width + u64::from(across.offset)).div_ceil(cell_width),
            (height + u64::from(down.offset)).div_ceil(cell_height),
        );
        let asked = (u64::from(command.cells.0).min(MAX_CELLS), u64::from(command.cells.1).min(MAX_CELLS));
        let (cols, rows) = match asked {
            (0, 0) if across.pixels == 0 => (UNKNOWN_SIZE.0.into(), UNKNOWN_SIZE.1.into()),
            (0, 0) => own,
            (cols, 0) => (cols, rows_for(cols)),
            (0, rows) => (cols_for(rows), rows),
            // Placeholders give a box, in which the image keeps its shape.
            (cols, rows) if command.is_virtual => (cols.min(cols_for(rows)), rows.min(rows_for(cols))),
            both => both,
        };
        (across.cells, down.cells) = (cols.clamp(1, MAX_CELLS) as u16, rows.clamp(1, MAX_CELLS) as u16);
        let margin = |asked: u64, used: u16| (asked as u16).saturating_sub(used) / 2;
        Self {
            serial,
            image,
            across,
            down,
            unscaled_at: (asked == (0, 0) && cols.max(rows) <= MAX_CELLS).then_some(cell),
            z: command.z,
            id: command.placement,
            margin: command.is_virtual.then(|| (margin(asked.0, across.cells), margin(asked.1, down.cells))),
        }
    }
}
