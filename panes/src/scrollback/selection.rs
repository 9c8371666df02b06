//! What lies between an anchor and the cursor, and its text.

use std::ops::Range;

use super::capture::append_line;
use super::sheet::Wrapped;
use super::{Point, Sheet};

/// What ends a word for a double click. Paths, URLs and options stay whole.
const WORD_BREAKS: &str = "\"'`()[]{}<>|,;│";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Both ends are in, as in vi and with the mouse.
    Character,
    /// The later end is out, as in Emacs.
    Between,
    Word,
    /// Whole lines, however many rows they take.
    Line,
    /// A rectangle of the screen.
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub anchor: Point,
    pub unit: Unit,
}

/// The cells that a selection covers.
pub(super) struct Extent {
    range: Range<Point>,
    /// For a block, the columns of each row.
    columns: Option<Range<usize>>,
}

impl Extent {
    pub fn of(range: Range<Point>) -> Self {
        Self { range, columns: None }
    }

    /// The cells covered among `row`, which are those of one row of `line`.
    pub fn within(&self, line: usize, row: Range<usize>) -> Range<usize> {
        let Range { start, end } = self.range;
        let bound = |point: Point| point.clamp(Point::new(line, row.start), Point::new(line, row.end)).col;
        let covered = bound(start)..bound(end);
        match &self.columns {
            Some(columns) if !covered.is_empty() => row.start + columns.start..(row.start + columns.end).min(row.end),
            _ => covered,
        }
    }
}

impl Selection {
    pub(super) fn extent(&self, sheet: &Sheet, cursor: Point) -> Extent {
        let (first, last) = (self.anchor.min(cursor), self.anchor.max(cursor));
        let glyph = |point: Point| sheet.line(point.line).glyph(point.col);
        let cols = match self.unit {
            Unit::Character => glyph(first).start..glyph(last).end,
            Unit::Between => first.col..last.col,
            Unit::Word => sheet.word_at(first).start..sheet.word_at(last).end,
            Unit::Line => 0..usize::MAX,
            Unit::Block => sheet.row_start(first).col..last.col + 1,
        };
        let columns = (self.unit == Unit::Block).then(|| {
            let [one, other] = [first, last].map(|end| sheet.column(end)..sheet.column(end) + glyph(end).len());
            one.start.min(other.start)..one.end.max(other.end)
        });
        Extent { range: Point::new(first.line, cols.start)..Point::new(last.line, cols.end), columns }
    }

    /// Wrapped rows are joined, and lines lose their trailing blanks. No newline follows the last.
    pub fn text(&self, sheet: &Sheet, cursor: Point) -> String {
        sheet.text_of(&self.extent(sheet, cursor))
    }
}

impl Sheet {
    /// The cells of the word at `point`, or of its one glyph if that is no part of a word.
    pub(super) fn word_at(&self, point: Point) -> Range<usize> {
        self.run_at(point, |character| !character.is_whitespace() && !WORD_BREAKS.contains(character))
    }

    fn run_at(&self, point: Point, belongs: impl Fn(char) -> bool) -> Range<usize> {
        let line = self.line(point.line);
        let is_outside = |col: &usize| !belongs(line.character(*col));
        if is_outside(&point.col) {
            return line.glyph(point.col);
        }
        (0..point.col).rfind(is_outside).map_or(0, |col| col + 1)..(point.col..).find(is_outside).unwrap_or(point.col)
    }

    /// The letters and digits around `point`, and where they start.
    pub fn name_at(&self, point: Point) -> (Point, String) {
        let cols = self.run_at(point, |character| character.is_alphanumeric() || character == '_');
        (Point::new(point.line, cols.start), self.line(point.line).text(cols).trim().to_owned())
    }

    pub(super) fn text_of(&self, extent: &Extent) -> String {
        let (Range { start, end }, mut text) = (extent.range.clone(), String::new());
        for (number, line) in self.capture().lines(start.line..end.line + 1) {
            let continued = line.continued;
            if extent.columns.is_none() && start.line < number && number < end.line {
                append_line(&mut text, &line.text, continued);
                continue;
            }
            let line = Wrapped::new(line, self.cols());
            if extent.columns.is_none() {
                let cols = extent.within(number, 0..line.width());
                append_line(&mut text, line.text(cols.clone()), continued || cols.end < line.text_width());
                continue;
            }
            let rows = (0..line.row_count()).map(|row| line.row(row));
            for row in rows.filter(|row| extent.range.contains(&Point::new(number, row.start))) {
                append_line(&mut text, line.text(extent.within(number, row)), false);
            }
        }
        text.truncate(text.strip_suffix('\n').map_or(text.len(), str::len));
        text
    }
}
