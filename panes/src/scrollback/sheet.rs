//! A capture wrapped at one width. Only the lines that are asked for are unpacked and measured.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::{Capture, Point, Way};
use crate::history::Line;

/// A screen of the shortest lines spans two blocks.
const CACHED_BLOCKS: usize = 3;
/// A few screens of text. A line counts as a row of cells more than it has.
const CACHED_CELLS: usize = 1 << 18;

/// One line, measured.
pub(super) struct Wrapped {
    pub line: Line,
    /// Where each cell's glyph starts in the text, so both halves of a wide one have the same. Then the text's end.
    bytes: Vec<u32>,
    /// The cell at which each row starts.
    starts: Vec<usize>,
}

impl Wrapped {
    pub fn new(line: Line, cols: usize) -> Self {
        let (mut bytes, mut starts, mut used) = (Vec::with_capacity(line.text.len() + 1), vec![0], 0);
        for (byte, _, width) in line.glyphs() {
            if used > 0 && used + width > cols {
                starts.push(bytes.len());
                used = 0;
            }
            bytes.extend(std::iter::repeat_n(byte as u32, width));
            used += width;
        }
        bytes.push(line.text.len() as u32);
        Self { line, bytes, starts }
    }

    pub fn width(&self) -> usize {
        self.bytes.len() - 1
    }

    /// The width without trailing blanks.
    pub fn text_width(&self) -> usize {
        self.col_at(self.line.text.trim_end_matches(' ').len())
    }

    pub fn byte_at(&self, col: usize) -> usize {
        self.bytes[col.min(self.width())] as usize
    }

    /// The first cell that starts at or after the byte.
    pub fn col_at(&self, byte: usize) -> usize {
        self.bytes.partition_point(|&start| (start as usize) < byte)
    }

    /// The cells of the glyph at `col`. Past the end, each cell stands alone.
    pub fn glyph(&self, col: usize) -> Range<usize> {
        if col >= self.width() {
            return col..col + 1;
        }
        let is_same = |other: usize| self.bytes.get(other) == self.bytes.get(col);
        col - usize::from(is_same(col.wrapping_sub(1)))..col + 1 + usize::from(is_same(col + 1))
    }

    /// The glyph's first character, or a newline past the end.
    pub fn character(&self, col: usize) -> char {
        self.line.text[self.byte_at(col)..].chars().next().unwrap_or('\n')
    }

    /// The text of every glyph that `cols` touches.
    pub fn text(&self, cols: Range<usize>) -> &str {
        if cols.is_empty() {
            return "";
        }
        &self.line.text[self.byte_at(cols.start)..self.byte_at(self.glyph(cols.end - 1).end)]
    }

    /// The cells of every glyph that `bytes` touches.
    pub fn cols_of(&self, bytes: Range<usize>) -> Range<usize> {
        let start = self.col_at(bytes.start);
        let is_inside = self.byte_at(start) > bytes.start;
        (if is_inside { self.glyph(start - 1).start } else { start })..self.col_at(bytes.end)
    }

    pub fn row_count(&self) -> usize {
        self.starts.len()
    }

    pub fn row_of(&self, col: usize) -> usize {
        self.starts.partition_point(|&start| start <= col) - 1
    }

    /// The cells of a row. The last one has no end.
    pub fn row(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts.get(row + 1).copied().unwrap_or(usize::MAX)
    }
}

#[derive(Default)]
struct Cache {
    blocks: VecDeque<(usize, Vec<Line>)>,
    lines: BTreeMap<usize, Rc<Wrapped>>,
    cells: usize,
}

pub struct Sheet {
    capture: Arc<Capture>,
    cols: usize,
    cache: RefCell<Cache>,
}

impl Sheet {
    pub fn new(capture: Arc<Capture>, cols: usize) -> Self {
        Self { capture, cols: cols.max(1), cache: RefCell::default() }
    }

    pub fn capture(&self) -> &Arc<Capture> {
        &self.capture
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    pub(super) fn last_line(&self) -> usize {
        self.capture.line_count() - 1
    }

    pub(super) fn line(&self, number: usize) -> Rc<Wrapped> {
        let cache = &mut *self.cache.borrow_mut();
        if let Some(known) = cache.lines.get(&number) {
            return Rc::clone(known);
        }
        let block = self.capture.block_of(number);
        let slot = cache.blocks.iter().position(|(held, _)| *held == block).unwrap_or_else(|| {
            cache.blocks.truncate(CACHED_BLOCKS - 1);
            cache.blocks.push_front((block, self.capture.unpack(block)));
            0
        });
        let line = cache.blocks[slot].1.get(number - self.capture.blocks[block].0.start).cloned();
        let wrapped = Rc::new(Wrapped::new(line.unwrap_or_default(), self.cols));
        if cache.cells > CACHED_CELLS {
            (cache.lines, cache.cells) = Default::default();
        }
        cache.cells += wrapped.width() + self.cols;
        cache.lines.insert(number, Rc::clone(&wrapped));
        wrapped
    }

    /// The first cell of the row that holds `point`.
    pub(super) fn row_start(&self, point: Point) -> Point {
        let line = self.line(point.line);
        Point::new(point.line, line.row(line.row_of(point.col)).start)
    }

    /// The column of the screen that `point` falls in.
    pub(super) fn column(&self, point: Point) -> usize {
        (point.col - self.row_start(point).col).min(self.cols - 1)
    }

    /// The glyph in that column of the row that holds `point`.
    pub(super) fn at_column(&self, point: Point, column: usize) -> Point {
        let line = self.line(point.line);
        let row = line.row(line.row_of(point.col));
        Point::new(point.line, line.glyph((row.start + column).min(row.end - 1)).start)
    }

    /// The start of each row, from the one that holds `from`.
    pub(super) fn rows(&self, from: Point, way: Way) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(self.row_start(from)), move |start| match way {
            Way::Back if start.col > 0 => Some(self.row_start(Point::new(start.line, start.col - 1))),
            Way::Back => Some(self.row_start(Point::new(start.line.checked_sub(1)?, usize::MAX))),
            Way::Forward => {
                let line = self.line(start.line);
                match line.row_of(start.col) + 1 {
                    next if next < line.row_count() => Some(Point::new(start.line, line.row(next).start)),
                    _ => (start.line < self.last_line()).then(|| Point::new(start.line + 1, 0)),
                }
            }
        })
    }

    /// The start of the row that is `rows` below, or as far as there are any.
    pub(super) fn step(&self, from: Point, rows: isize) -> Point {
        let way = if rows < 0 { Way::Back } else { Way::Forward };
        self.rows(from, way).take(rows.unsigned_abs() + 1).last().unwrap_or(from)
    }

    /// Each glyph from the one at `from`, with a newline after the last of each line.
    pub(super) fn glyphs(&self, from: Point, way: Way) -> impl Iterator<Item = (Point, char)> {
        let mut line = self.line(from.line);
        let mut next = Some(Point::new(from.line, line.glyph(from.col.min(line.width())).start));
        std::iter::from_fn(move || {
            let at = next?;
            let character = line.character(at.col);
            next = match way {
                Way::Back if at.col > 0 => Some(Point::new(at.line, line.glyph(at.col - 1).start)),
                Way::Forward if at.col < line.width() => Some(Point::new(at.line, line.glyph(at.col).end)),
                _ => {
                    at.line.checked_add_signed(way.signed(1)).filter(|&other| other <= self.last_line()).map(|other| {
                        line = self.line(other);
                        Point::new(other, if way == Way::Back { line.width() } else { 0 })
                    })
                }
            };
            Some((at, character))
        })
    }
}
