//! Reflow, and what moves with the text.

use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use tau_panes::history::{BlockStore, History, HistoryLimits, MemoryStore};
use tau_panes::{Size, Terminal};

use crate::term::{Term, digits, term};

#[test]
fn lines_are_rewrapped_and_the_cursor_follows() {
    term(6, 4).feed("abcdefgh\r\n$ ").resize(3, 4).shows("abc/def/gh/$").cursor(2, 3).resize(9, 4).shows("abcdefgh/$");
    term(6, 3).feed("abcd").resize(4, 3).feed("e").shows("abcd/e");
    term(4, 3).feed("abcd").resize(6, 3).feed("e").shows("abcde");
    term(6, 3).feed("a界界").resize(4, 3).shows("a界/界").resize(5, 3).shows("a界界");
    term(6, 3).feed("abcd␛7ef\r\n").resize(3, 3).feed("␛8X").shows("abc/dXf");
}

#[test]
fn rows_go_to_history_and_come_back() {
    digits().resize(3, 1).shows("789").resize(3, 4).shows("123/456/789").cursor(2, 2);
    term(3, 5).feed("a").resize(3, 1).shows("a");
    digits().feed("␛[H␛[2J␛[3H$").resize(3, 6).shows("//$");
}

#[test]
fn the_main_screen_is_rewrapped_under_a_full_screen_program() {
    let lines: Vec<_> = (1..=60).map(|n| format!("{n:-<100}")).collect();
    for sizes in [[(50, 15), (120, 30)], [(1, 1), (80, 24)], [(200, 70), (33, 5)]] {
        let mut term = term(80, 24).feed(&lines.join("\r\n")).feed("\r\n␛[?1049h␛[Hvim");
        for (cols, rows) in sizes {
            term = term.resize(cols, rows);
        }
        term.feed("␛[?1049lEND").holds(&format!("{}/END", lines.join("/")));
    }
}

#[test]
fn the_alternate_screen_is_cropped() {
    term(4, 2).feed("␛[?1049ha界bcd").resize(2, 2).shows("a/cd").resize(4, 2).shows("a/cd");
}

#[derive(Clone, Default)]
struct CountingStore(MemoryStore, Rc<Cell<usize>>);

impl BlockStore for CountingStore {
    fn append(&mut self, block: &[u8]) -> io::Result<u64> {
        self.0.append(block)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.1.set(self.1.get() + 1);
        self.0.read(offset, into)
    }

    fn release(&mut self, range: Range<u64>) {
        self.0.release(range);
    }
}

#[test]
fn a_resize_reads_no_more_history_than_the_screen_shows() {
    let store = CountingStore::default();
    let history = History::new(HistoryLimits::default(), Box::new(store.clone()));
    let mut term = Term(Terminal::new(Size::new(80, 24), history)).feed(&"a line of history\r\n".repeat(100_000));
    for (cols, rows) in [(10, 10), (200, 60), (80, 24)] {
        term = term.resize(cols, rows);
    }
    assert!(store.1.get() <= 1 && term.history().len() > 99_000);
}
