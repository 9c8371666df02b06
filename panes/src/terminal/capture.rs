//! Freezes the history and the screen as one list of lines.

use super::Terminal;
use crate::history::{History, LineId};
use crate::scrollback::{Capture, Point};
use crate::{Row, Tables};

impl Terminal {
    /// The history, the main screen and, under a full-screen program, its screen too. Blocks stay compressed.
    pub fn capture(&self) -> Capture {
        let (first, next) = (self.history.first_line_id(), self.history.next_line_id());
        let finished = LineId(next.0 - u64::from(self.history.is_open()));
        let mut screen = ScreenLines::default();
        if let Some(open) = self.history.line(finished) {
            let mut tables = Tables::new();
            for row in open.rows(self.cols as u16, &mut tables) {
                screen.push(&row, &tables);
            }
        }
        if self.alternate {
            let main = &self.hidden_screen.grid;
            for row in main.iter().take(main.used_height()) {
                screen.push(row, &self.tables);
            }
            screen.lines.close_line();
        }
        let grid = &self.screen.grid;
        let height = if self.alternate { self.rows } else { grid.used_height().max(self.caret.row + 1) };
        let starts: Vec<Point> = grid.iter().take(height).map(|row| screen.push(row, &self.tables)).collect();

        let mut capture = Capture::starting_at(first);
        capture.extend(self.history.blocks(first..finished));
        let above = capture.line_count();
        capture.extend(screen.lines.blocks(LineId(0)..screen.lines.next_line_id()));
        let place = |row: usize, col: usize| Point::new(above + starts[row].line, starts[row].col + col);
        (capture.screen_top, capture.cursor) = (place(0, 0), place(self.caret.row, self.caret.col));
        capture
    }
}

#[derive(Default)]
struct ScreenLines {
    lines: History,
    /// Where the last row ended.
    end: Point,
}

impl ScreenLines {
    /// Returns where the row starts.
    fn push(&mut self, row: &Row, tables: &Tables) -> Point {
        // An empty row would vanish into the line that wrapped onto it.
        if row.cells().is_empty() {
            self.lines.close_line();
        }
        self.lines.push(row, tables);
        let line = self.lines.next_line_id().0 as usize - 1;
        let start = if line == self.end.line { self.end } else { Point::new(line, 0) };
        self.end = Point::new(line, start.col + row.cells().iter().filter(|cell| !cell.is_wrap_spacer()).count());
        start
    }
}
