//! One line of history, and the cells and rows that show it at any width.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::block::Span;
use crate::{Cell, CellFlags, Link, Mark, Row, Style, Tables, width};

/// Counts from the pane's first line, so it survives scrolling and trimming.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LineId(pub u64);

/// The next `len` bytes of a line's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub len: usize,
    pub style: Style,
    pub link: Option<Arc<Link>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub id: LineId,
    pub text: String,
    /// They cover the whole text.
    pub runs: Vec<Run>,
    pub marks: Vec<Mark>,
    /// Whether it goes on with no line break: in the next line of history or, for the newest, on the screen.
    pub continued: bool,
    pub(super) clusters: Vec<Span>,
}

impl Line {
    /// The text of each run.
    pub fn spans(&self) -> impl Iterator<Item = (&str, &Run)> {
        self.runs.iter().scan(0, |at, run| {
            *at += run.len;
            Some((self.text.get(*at - run.len..*at)?, run))
        })
    }

    /// Each glyph's byte offset, text and width in columns, divided as it was on the screen.
    pub fn glyphs(&self) -> impl Iterator<Item = (usize, &str, usize)> {
        let mut clusters = self.clusters.iter().peekable();
        let mut at = 0;
        std::iter::from_fn(move || {
            let start = at;
            let cluster = clusters.next_if(|cluster| cluster.start as usize == start);
            at = match cluster {
                Some(cluster) => cluster.end as usize,
                None => start + self.text.get(start..)?.chars().next()?.len_utf8(),
            };
            let glyph = self.text.get(start..at)?;
            Some((start, glyph, cluster.map_or_else(|| width(glyph).max(1), |cluster| cluster.value as usize)))
        })
    }

    /// The line unwrapped, with a spacer after each wide cell.
    pub fn cells(&self, tables: &mut Tables) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.text.len());
        let mut glyphs = self.glyphs().peekable();
        let mut end = 0;
        for run in &self.runs {
            let style = tables.intern_style(run.style, run.link.as_deref());
            end += run.len;
            while let Some((_, glyph, columns)) = glyphs.next_if(|glyph| glyph.0 < end) {
                let cell = tables.intern_cell(glyph, style).without_flags(CellFlags::WIDE);
                if columns == 2 {
                    cells.extend([cell.with_flags(CellFlags::WIDE), cell.spacer()]);
                } else {
                    cells.push(cell);
                }
            }
        }
        cells
    }

    /// At least one row. The last is wrapped if the line is continued.
    pub fn rows(&self, cols: u16, tables: &mut Tables) -> Vec<Row> {
        let cols = usize::from(cols.max(1));
        let cells = self.cells(tables);
        let mut rows = Vec::new();
        let mut start = 0;
        loop {
            let mut end = cells.len().min(start + cols);
            let mut row = cells[start..end].to_vec();
            if let Some(last) = row.last_mut().filter(|last| last.is_wide()) {
                if cols == 1 {
                    *last = last.without_flags(CellFlags::WIDE);
                    end += 1;
                } else {
                    *last = Cell::BLANK.with_flags(CellFlags::WRAP_SPACER);
                    end -= 1;
                }
            }
            let is_last = end == cells.len();
            let mut row = Row::from_cells(row, !is_last || self.continued);
            for mark in &self.marks {
                let col = mark.col as usize;
                if col >= start && (col < end || is_last) {
                    row.add_mark(Mark { col: (col - start).min(cols) as u32, ..*mark });
                }
            }
            rows.push(row);
            if is_last {
                return rows;
            }
            start = end;
        }
    }

    /// The length of [`rows`](Self::rows), without building them.
    pub fn row_count(&self, cols: u16) -> usize {
        let cols = usize::from(cols.max(1));
        if self.text.is_ascii() {
            return self.text.len().div_ceil(cols).max(1);
        }
        let (mut rows, mut used) = (1, 0);
        for (.., columns) in self.glyphs() {
            if used > 0 && used + columns > cols {
                (rows, used) = (rows + 1, 0);
            }
            used += columns;
        }
        rows
    }
}
