//! What a viewer shows: rows of cells, and the stretches of them that stand out.

use std::ops::Range;

use super::selection::Extent;
use super::sheet::Wrapped;
use super::{Found, Pattern, Point, Viewer};
use crate::{Cell, Row, StyleId, Tables};

/// How far outside the view a match may reach and still be shown. It bounds the work on a giant line.
const MATCH_MARGIN: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emphasis {
    Match,
    /// The match under the cursor.
    Current,
    Selection,
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub row: u16,
    pub cols: Range<u16>,
    pub emphasis: Emphasis,
}

#[derive(Default)]
pub struct Picture {
    pub rows: Vec<Row>,
    pub tables: Tables,
    /// Later ones lie over earlier ones.
    pub stretches: Vec<Stretch>,
    /// The column and the row.
    pub cursor: (u16, u16),
}

impl Picture {
    fn emphasise(&mut self, row: u16, cols: Range<usize>, emphasis: Emphasis) {
        if !cols.is_empty() {
            self.stretches.push(Stretch { row, cols: cols.start as u16..cols.end as u16, emphasis });
        }
    }
}

impl Viewer {
    pub fn picture(&self) -> Picture {
        let (mut picture, cols) = (Picture::default(), self.sheet.cols());
        let starts: Vec<Point> = self.rows().collect();
        let selected = self.selection.map(|selection| selection.extent(&self.sheet, self.cursor()));
        for starts in starts.chunk_by(|one, next| one.line == next.line) {
            let (number, line) = (starts[0].line, self.sheet.line(starts[0].line));
            let first = line.row_of(starts[0].col);
            let matches = self.matches_on(number, &line, starts[0].col..starts[starts.len() - 1].col + cols);
            let rows = line.line.rows(cols as u16, &mut picture.tables);
            for (index, mut row) in rows.into_iter().enumerate().skip(first).take(starts.len()) {
                let (y, cells) = (picture.rows.len() as u16, line.row(index));
                let on_row = |extent: &Extent| {
                    let covered = extent.within(number, cells.clone());
                    let [start, end] = [covered.start, covered.end].map(|col| (col - cells.start).min(cols));
                    start..end
                };
                for found in &matches {
                    let is_current = self.hints.is_none() && found.start() == self.cursor();
                    let extent = Extent::of(found.start()..Point::new(number, found.cols.end));
                    picture.emphasise(y, on_row(&extent), if is_current { Emphasis::Current } else { Emphasis::Match });
                }
                picture.emphasise(y, selected.as_ref().map(on_row).unwrap_or_default(), Emphasis::Selection);
                for (col, label) in self.labels_on(number, cells.clone()) {
                    let start = (col - cells.start).min(cols.saturating_sub(label.len()));
                    row.write_ascii(start, label.as_bytes(), Cell::blank(StyleId::DEFAULT));
                    picture.emphasise(y, start..start + label.len(), Emphasis::Label);
                }
                if self.cursor().line == number && cells.contains(&self.cursor().col) {
                    picture.cursor = (self.sheet.column(self.cursor()) as u16, y);
                }
                picture.rows.push(row);
            }
        }
        picture
    }

    fn matches_on(&self, number: usize, line: &Wrapped, shown: Range<usize>) -> Vec<Found> {
        match (&self.hints, &self.pattern) {
            (Some(hints), _) => hints.open().map(|hint| &hint.place).filter(|at| at.line == number).cloned().collect(),
            (None, Some(Pattern(regex))) => {
                let start = line.byte_at(shown.start.saturating_sub(MATCH_MARGIN));
                let matches = regex.find_iter(&line.line.text[start..line.byte_at(shown.end + MATCH_MARGIN)]);
                let cols = matches.map(|found| line.cols_of(start + found.start()..start + found.end()));
                cols.map(|cols| Found { line: number, cols }).collect()
            }
            (None, None) => Vec::new(),
        }
    }

    /// What is left to type of each label that starts among these cells.
    fn labels_on(&self, number: usize, cells: Range<usize>) -> Vec<(usize, &str)> {
        let Some(hints) = &self.hints else { return Vec::new() };
        let here = hints.open().filter(|hint| hint.place.line == number && cells.contains(&hint.place.cols.start));
        here.map(|hint| (hint.place.cols.start, &hint.label[hints.typed.len()..])).collect()
    }
}
