//! Saves a terminal's whole state, and restores it only if every invariant holds.

use std::fmt;

use super::cursor::Caret;
use super::{MAX_DIMENSION, Screen, Terminal};
use crate::history::{BlockStore, History};

const FORMAT: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SnapshotError {
    UnknownFormat(u8),
    Damaged,
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownFormat(format) => write!(formatter, "the saved screen has format {format}, not {FORMAT}"),
            Self::Damaged => formatter.write_str("the saved screen is damaged"),
        }
    }
}

impl std::error::Error for SnapshotError {}

impl Terminal {
    /// Appends the format's number, the terminal's fields in postcard's encoding, and history's index and open block.
    ///
    /// postcard does not name fields, so a change to any saved type needs a new format and a way to read the old.
    pub fn snapshot(&self, out: &mut Vec<u8>) {
        out.push(FORMAT);
        *out = postcard::to_extend(self, std::mem::take(out)).expect("every field can be encoded");
        self.history.save(out);
    }

    /// Takes exactly what [`snapshot`](Self::snapshot) wrote, and the store that held that terminal's history.
    pub fn restore(bytes: &[u8], store: Box<dyn BlockStore>) -> Result<Self, SnapshotError> {
        let (mut terminal, history): (Self, _) = match bytes {
            [FORMAT, rest @ ..] => postcard::take_from_bytes(rest).map_err(|_| SnapshotError::Damaged)?,
            [format, ..] => return Err(SnapshotError::UnknownFormat(*format)),
            [] => return Err(SnapshotError::Damaged),
        };
        terminal.history = History::restore(history, store).map_err(|_| SnapshotError::Damaged)?;
        if terminal.is_sound() { Ok(terminal) } else { Err(SnapshotError::Damaged) }
    }

    /// Whether the invariants that the emulator relies on all hold. It reads every cell.
    pub fn is_sound(&self) -> bool {
        let margins = self.margins;
        let may_be_absent = !self.alternate && self.hidden_screen.grid.height() == 0;
        margins.top < margins.bottom
            && margins.bottom <= self.rows
            && margins.left < margins.right
            && margins.right <= self.cols
            && self.cols.max(self.rows) <= MAX_DIMENSION.into()
            && self.tab_stops.len() == self.cols
            && self.clock < u64::MAX / 2
            && !self.title.contains(char::is_control)
            && !self.last_printed.is_some_and(char::is_control)
            && self.screen.grid.height() == self.rows
            && (self.hidden_screen.grid.height() == self.rows || may_be_absent)
            && self.parser.is_sound()
            && self.tables.is_sound()
            && self.is_caret_sound(&self.caret)
            && self.is_screen_sound(&self.screen)
            && self.is_screen_sound(&self.hidden_screen)
    }

    fn is_caret_sound(&self, caret: &Caret) -> bool {
        caret.col < self.cols && caret.row < self.rows && self.tables.knows_pen(caret.pen)
    }

    fn is_screen_sound(&self, screen: &Screen) -> bool {
        screen.grid.is_sound(self.cols)
            && screen.grid.iter().flat_map(|row| row.cells()).all(|&cell| self.tables.knows_cell(cell))
            && screen.saved_cursor.is_none_or(|saved| self.is_caret_sound(&saved.caret))
    }
}
