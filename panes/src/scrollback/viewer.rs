//! A window onto a sheet, with a cursor that never leaves it.

use std::ops::Range;
use std::sync::Arc;

use super::{Capture, Found, Hints, Motion, Pattern, Point, Selection, Sheet, Unit, Way};
use crate::Size;

pub struct Viewer {
    pub(super) sheet: Sheet,
    pub(super) height: usize,
    /// In the first row. It keeps its place in the text through a resize.
    top: Point,
    cursor: Point,
    /// The column that moving up and down tries to keep.
    goal: Option<usize>,
    pub selection: Option<Selection>,
    /// Its matches are shown.
    pub pattern: Option<Pattern>,
    pub hints: Option<Hints>,
}

impl Viewer {
    /// Shows just what the screen did.
    pub fn new(capture: Capture, size: Size) -> Self {
        let (top, cursor) = (capture.screen_top, capture.cursor);
        let (sheet, height) = (Sheet::new(Arc::new(capture), size.cols.into()), size.rows.max(1).into());
        Self { sheet, height, top, cursor, goal: None, selection: None, pattern: None, hints: None }
    }

    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn top(&self) -> Point {
        self.top
    }

    pub fn cursor(&self) -> Point {
        self.cursor
    }

    pub fn resize(&mut self, size: Size) {
        let (cols, height) = (usize::from(size.cols), usize::from(size.rows.max(1)));
        if (cols, height) != (self.sheet.cols(), self.height) {
            (self.sheet, self.height) = (Sheet::new(Arc::clone(self.sheet.capture()), cols), height);
            self.top = self.top.min(self.lowest_top());
            self.reveal();
        }
    }

    /// Takes a later capture of the same pane, and stays on the same text.
    pub fn refresh(&mut self, capture: Capture) {
        let old = Arc::clone(self.sheet.capture());
        let moved = |point: Point| Point::new(capture.line_of(old.id_of(point.line)), point.col);
        let (top, cursor) = (moved(self.top), moved(self.cursor));
        self.selection = self.selection.map(|selection| Selection { anchor: moved(selection.anchor), ..selection });
        self.sheet = Sheet::new(Arc::new(capture), self.sheet.cols());
        self.restore(top, cursor);
    }

    /// Goes back to an earlier [`top`](Self::top) and [`cursor`](Self::cursor).
    pub fn restore(&mut self, top: Point, cursor: Point) {
        self.top = top.min(self.lowest_top());
        self.move_to(cursor);
    }

    /// Whether it cannot scroll further down.
    pub fn is_at_bottom(&self) -> bool {
        self.sheet.row_start(self.top) >= self.lowest_top()
    }

    fn lowest_top(&self) -> Point {
        let last_page = self.sheet.step(Point::new(self.sheet.last_line(), usize::MAX), 1 - self.height as isize);
        last_page.max(self.sheet.row_start(self.sheet.capture().screen_top))
    }

    /// The start of each row in view.
    pub(super) fn rows(&self) -> impl Iterator<Item = Point> {
        self.sheet.rows(self.top, Way::Forward).take(self.height)
    }

    pub(super) fn shown(&self) -> Range<Point> {
        let last = self.rows().last().unwrap_or(self.top);
        let line = self.sheet.line(last.line);
        self.sheet.row_start(self.top)..Point::new(last.line, line.row(line.row_of(last.col)).end)
    }

    /// The text under a cell of the view, or the end of it all for a cell below that.
    pub fn point_at(&self, col: usize, row: usize) -> Point {
        match self.rows().nth(row) {
            Some(start) => self.sheet.at_column(start, col),
            None => Point::new(self.sheet.last_line(), self.sheet.line(self.sheet.last_line()).width()),
        }
    }

    /// Moves the view down. The cursor stays on its text for as long as that shows.
    pub fn scroll(&mut self, rows: isize) {
        self.top = self.sheet.step(self.top, rows).min(self.lowest_top());
        let shown = self.shown();
        if !shown.contains(&self.cursor) {
            let edge = if self.cursor < shown.start { 0 } else { self.height - 1 };
            self.move_to_row(self.sheet.step(self.top, edge as isize));
        }
    }

    /// Moves the view and the cursor alike.
    pub fn page(&mut self, rows: isize) {
        self.top = self.sheet.step(self.top, rows).min(self.lowest_top());
        self.move_to_row(self.sheet.step(self.cursor, rows));
    }

    /// Scrolls to put the cursor's row in the middle.
    pub fn centre(&mut self) {
        self.top = self.sheet.step(self.cursor, -(self.height as isize / 2)).min(self.lowest_top());
    }

    pub fn apply(&mut self, motion: Motion, count: usize) {
        match motion {
            Motion::Row(way) => self.move_to_row(self.sheet.step(self.cursor, way.signed(count))),
            Motion::View(halves) => {
                let row = (self.rows().count() - 1) * halves / 2;
                self.move_to(self.sheet.step(self.top, row as isize));
            }
            // A block's corner can be where there is no text.
            Motion::Glyph(way) if self.is_selecting_block() => {
                let glyph = self.sheet.line(self.cursor.line).glyph(self.cursor.col);
                let column = self.sheet.column(self.cursor) + if way == Way::Forward { glyph.len() - 1 } else { 0 };
                let column = column.saturating_add_signed(way.signed(count)).min(self.sheet.cols() - 1);
                self.move_to(self.sheet.at_column(self.cursor, column));
            }
            _ => self.move_to(self.sheet.destination(self.cursor, motion, count).unwrap_or(self.cursor)),
        }
    }

    pub fn move_to(&mut self, point: Point) {
        (self.cursor, self.goal) = (Point::new(point.line.min(self.sheet.last_line()), point.col), None);
        self.reveal();
    }

    /// Puts the cursor there, in the middle of the view if it was out of sight.
    pub fn show(&mut self, found: &Found) {
        let is_shown = self.shown().contains(&found.start());
        self.move_to(found.start());
        if !is_shown {
            self.centre();
        }
    }

    fn move_to_row(&mut self, start: Point) {
        let goal = self.goal.unwrap_or_else(|| self.sheet.column(self.cursor));
        let mut point = self.sheet.at_column(start, goal);
        if !self.is_selecting_block() {
            point.col = point.col.min(self.sheet.line(point.line).width());
        }
        self.move_to(point);
        self.goal = Some(goal);
    }

    fn reveal(&mut self) {
        let shown = self.shown();
        if self.cursor < shown.start {
            self.top = self.sheet.row_start(self.cursor);
        } else if self.cursor >= shown.end {
            self.top = self.sheet.step(self.cursor, 1 - self.height as isize);
        }
    }

    fn is_selecting_block(&self) -> bool {
        self.selection.is_some_and(|selection| selection.unit == Unit::Block)
    }

    /// Starts a selection at the cursor.
    pub fn select(&mut self, unit: Unit) {
        self.selection = Some(Selection { anchor: self.cursor, unit });
    }

    /// Moves the cursor to the selection's other end.
    pub fn swap_ends(&mut self) {
        if let Some(selection) = &mut self.selection {
            let anchor = std::mem::replace(&mut selection.anchor, self.cursor);
            self.move_to(anchor);
        }
    }
}
