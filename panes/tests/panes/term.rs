//! The test language: `term(3, 2).feed("ab界").shows("ab/界").cursor(2, 1)`.
//!
//! `␛` stands for the escape byte and `/` divides rows. Positions are column and row, from 0.

use std::ops::{Deref, DerefMut};

use tau_panes::history::History;
use tau_panes::{Event, ReadOptions, Size, Style, Terminal};

pub const SCROLLBACK: ReadOptions = ReadOptions { lines: None, scrollback: true, join: true, ansi: false };

pub struct Term(pub Terminal);

pub fn term(cols: u16, rows: u16) -> Term {
    Term(Terminal::new(Size::new(cols, rows), History::in_memory()))
}

/// Nine numbered cells in three rows, to be edited.
pub fn digits() -> Term {
    term(3, 3).feed("123\r\n456\r\n789")
}

impl Term {
    #[track_caller]
    pub fn feed(mut self, output: &str) -> Self {
        self.0.feed(output.replace('␛', "\x1b").as_bytes());
        assert!(self.is_sound(), "unsound after {output:?}");
        self
    }

    #[track_caller]
    pub fn resize(mut self, cols: u16, rows: u16) -> Self {
        self.0.resize(Size::new(cols, rows));
        assert!(self.is_sound(), "unsound at {cols}x{rows}");
        self
    }

    #[track_caller]
    fn reads(self, options: ReadOptions, expected: &str) -> Self {
        assert_eq!(self.read_text(options).replace('\n', "/").replace('\x1b', "␛"), expected);
        self
    }

    #[track_caller]
    pub fn shows(self, rows: &str) -> Self {
        self.reads(ReadOptions::default(), rows)
    }

    #[track_caller]
    pub fn shows_styled(self, rows: &str) -> Self {
        self.reads(ReadOptions { ansi: true, ..ReadOptions::default() }, rows)
    }

    /// History and the screen together, unwrapped.
    #[track_caller]
    pub fn holds(self, lines: &str) -> Self {
        self.reads(SCROLLBACK, lines)
    }

    #[track_caller]
    pub fn cursor(self, col: u16, row: u16) -> Self {
        assert_eq!((self.0.cursor().col, self.0.cursor().row), (col, row));
        self
    }

    #[track_caller]
    pub fn replies(mut self, expected: &str) -> Self {
        assert_eq!(String::from_utf8_lossy(&self.take_replies()).replace('\x1b', "␛"), expected);
        self
    }

    #[track_caller]
    pub fn emits(mut self, expected: &[Event]) -> Self {
        assert_eq!(self.take_events(), expected);
        self
    }

    pub fn style(&self, col: usize, row: u16) -> Style {
        self.tables().style(self.row(row).cell(col).style())
    }

    pub fn saved(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.snapshot(&mut bytes);
        bytes
    }
}

impl Deref for Term {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.0
    }
}

impl DerefMut for Term {
    fn deref_mut(&mut self) -> &mut Terminal {
        &mut self.0
    }
}
