//! Changes the size of both screens. The main one is rewrapped and trades rows with history; the alternate one is
//! cropped, since its program redraws it.

use std::collections::VecDeque;
use std::mem::take;

use super::cursor::{Caret, Margins, default_tab_stops};
use super::reflow::{LogicalLine, Place, Places};
use super::{Screen, Terminal, dimensions};
use crate::grid::Grid;
use crate::size::Size;

impl Terminal {
    pub fn resize(&mut self, size: Size) {
        let (cols, rows) = dimensions(size);
        if (cols, rows) == (self.cols, self.rows) {
            return;
        }
        let (mut main, mut alternate) = (take(&mut self.screen), take(&mut self.hidden_screen));
        if self.alternate {
            std::mem::swap(&mut main, &mut alternate);
        }
        let mut caret = self.caret;
        let saved = main.saved_cursor.as_mut().map(|saved| &mut saved.caret);
        if self.alternate {
            // Under a full-screen program, the saved cursor is where the shell will carry on.
            self.reflow(&mut main.grid, [saved, None], cols, rows);
            crop(&mut alternate, Some(&mut caret), cols, rows);
            (self.screen, self.hidden_screen) = (alternate, main);
        } else {
            self.reflow(&mut main.grid, [Some(&mut caret), saved], cols, rows);
            crop(&mut alternate, None, cols, rows);
            (self.screen, self.hidden_screen) = (main, alternate);
        }
        self.tab_stops.extend(default_tab_stops(self.cols..cols));
        self.tab_stops.truncate(cols);
        (self.cols, self.rows, self.caret, self.margins) = (cols, rows, caret, Margins::whole(cols, rows));
        self.stamp_all_rows();
        self.collect_if_full();
        self.report_size_in_band();
    }

    /// The first of `carets` is the live one, which keeps its distance from the text.
    fn reflow(&mut self, grid: &mut Grid, carets: [Option<&mut Caret>; 2], cols: usize, rows: usize) {
        let places: Places = carets.each_ref().map(|caret| {
            caret.as_ref().map(|caret| Place { row: caret.row, col: caret.col + usize::from(caret.pending_wrap) })
        });
        let used = grid.used_height().max(places[0].map_or(1, |place| place.row + 1));
        let mut lines = VecDeque::from(LogicalLine::join(&take(grid).into_rows()[..used], places));
        // Text that reached the bottom stays there; otherwise the top stays.
        self.recall(&mut lines, cols, if used == self.rows { rows } else { 0 });

        let mut cut = Vec::new();
        let mut moved = Places::default();
        lines.iter().for_each(|line| line.cut(cols, &mut cut, &mut moved));
        let height = cut.len();
        let excess = height.saturating_sub(rows);
        cut.drain(..excess).for_each(|row| self.history.push(&row, &self.tables));
        *grid = Grid::from_rows(cut, rows);

        for (caret, moved) in carets.into_iter().zip(moved) {
            let Some(caret) = caret else { continue };
            let below_text = || Place { row: height + caret.row - used, col: caret.col.min(cols - 1) };
            let place = Some(moved.unwrap_or_else(below_text)).filter(|place| place.row >= excess);
            let Place { row, col } = place.unwrap_or(Place { row: excess, col: 0 });
            (caret.row, caret.col, caret.pending_wrap) = ((row - excess).min(rows - 1), col.min(cols - 1), col == cols);
        }
    }

    /// Takes back from history the start of the top line, and then more lines until there are `wanted` rows.
    fn recall(&mut self, lines: &mut VecDeque<LogicalLine>, cols: usize, wanted: usize) {
        let mut must_join = self.history.is_open();
        let mut height: usize = lines.iter().map(|line| line.row_starts(cols).len()).sum();
        while must_join || (height < wanted && self.history.next_line_id() > self.first_recallable_line) {
            must_join = false;
            let continues = self.history.is_open();
            let Some((cells, marks)) = self.history.pop_line(&mut self.tables) else { break };
            if continues {
                height -= lines[0].row_starts(cols).len();
            } else {
                lines.push_front(LogicalLine::default());
            }
            lines[0].prepend(&cells, &marks);
            height += lines[0].row_starts(cols).len();
        }
    }
}

fn crop(screen: &mut Screen, caret: Option<&mut Caret>, cols: usize, rows: usize) {
    let above = caret.as_ref().map_or(0, |caret| (caret.row + 1).saturating_sub(rows));
    for caret in caret.into_iter().chain(screen.saved_cursor.as_mut().map(|saved| &mut saved.caret)) {
        caret.row = caret.row.saturating_sub(above).min(rows - 1);
        (caret.col, caret.pending_wrap) = (caret.col.min(cols - 1), false);
    }
    if screen.grid.height() > 0 {
        let mut kept = take(&mut screen.grid).into_rows().split_off(above);
        for row in &mut kept {
            row.truncate(if row.lacks_spacer() { 0 } else { cols });
        }
        screen.grid = Grid::from_rows(kept, rows);
    }
}
