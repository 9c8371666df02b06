//! Joins rows into logical lines and cuts them again at another width, carrying positions along with their text.

use crate::cell::{Cell, CellFlags};
use crate::row::{Mark, Row};

/// A position that follows its text.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub row: usize,
    /// One past the last column while a wrap is pending.
    pub col: usize,
}

/// The live cursor and the saved one.
pub(super) type Places = [Option<Place>; 2];

#[derive(Default)]
pub(super) struct LogicalLine {
    /// Every wide glyph has its spacer, and there are no wrap spacers.
    cells: Vec<Cell>,
    marks: Vec<Mark>,
    /// Where each of the [`Places`] is, if on this line.
    offsets: [Option<usize>; 2],
}

impl LogicalLine {
    pub fn join(rows: &[Row], places: Places) -> Vec<Self> {
        let mut lines = Vec::new();
        let mut line = Self::default();
        for (y, row) in rows.iter().enumerate() {
            let start = line.cells.len();
            line.append(row.cells(), row.marks());
            for (offset, place) in line.offsets.iter_mut().zip(places) {
                if let Some(place) = place.filter(|place| place.row == y) {
                    *offset = Some(start + (place.col << usize::from(row.lacks_spacer())));
                }
            }
            if !row.wrapped() || y + 1 == rows.len() {
                lines.push(std::mem::take(&mut line));
            }
        }
        lines
    }

    /// Puts text from history in front.
    pub fn prepend(&mut self, cells: &[Cell], marks: &[Mark]) {
        let rest = std::mem::take(self);
        self.append(cells, marks);
        self.offsets = rest.offsets.map(|offset| Some(offset? + self.cells.len()));
        self.append(&rest.cells, &rest.marks);
    }

    fn append(&mut self, cells: &[Cell], marks: &[Mark]) {
        let start = self.cells.len() as u32;
        self.marks.extend(marks.iter().map(|mark| Mark { col: start.saturating_add(mark.col), ..*mark }));
        for &cell in cells.iter().filter(|cell| !cell.is_padding()) {
            self.cells.push(cell);
            self.cells.extend(cell.is_wide().then(|| cell.spacer()));
        }
    }

    /// The offset at which each row starts. Trailing blanks make no rows, unless the live cursor is beyond them.
    pub fn row_starts(&self, cols: usize) -> Vec<usize> {
        let text_len = self.cells.iter().rposition(|cell| !cell.is_space()).map_or(0, |last| last + 1);
        let len = text_len.max(self.offsets[0].unwrap_or(0));
        let mut starts = vec![0];
        let mut start = 0;
        loop {
            start += cols;
            if self.cells.get(start).is_some_and(|cell| cell.is_spacer()) {
                start = if cols == 1 { start + 1 } else { start - 1 };
            }
            if start >= len {
                return starts;
            }
            starts.push(start);
        }
    }

    /// Adds the line's rows to `rows`, and records the `places` that fall on them.
    pub fn cut(&self, cols: usize, rows: &mut Vec<Row>, places: &mut Places) {
        let starts = self.row_starts(cols);
        let first = rows.len();
        for (index, &start) in starts.iter().enumerate() {
            let next = starts.get(index + 1).copied();
            let end = next.unwrap_or(usize::MAX).min(start + cols);
            let mut cells = self.cells[start.min(self.cells.len())..end.min(self.cells.len())].to_vec();
            if next.is_some() {
                cells.resize(end - start, Cell::BLANK);
                cells.resize(cols, Cell::BLANK.with_flags(CellFlags::WRAP_SPACER));
            }
            rows.push(Row::from_cells(cells, next.is_some()));
        }
        let locate = |offset: usize| {
            let index = starts.partition_point(|&start| start <= offset) - 1;
            Place { row: first + index, col: (offset - starts[index]).min(cols) }
        };
        for mark in &self.marks {
            let place = locate(mark.col as usize);
            rows[place.row].add_mark(Mark { col: place.col as u32, ..*mark });
        }
        for (place, offset) in places.iter_mut().zip(self.offsets) {
            *place = offset.map(locate).or(*place);
        }
    }
}
