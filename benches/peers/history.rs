//! Working in a pane with a long history.

use std::fmt::Write;
use std::time::Duration;

use crate::session::{COLS, Session};
use crate::{Group, Row};

const LINES: usize = 100_000;
const FIRST_LINE: &str = "the oldest line";
const NARROW: u16 = 70;
/// The last line is this wide, so that it wraps when narrow and only then.
const LAST_COLS: usize = 90;

pub const GROUP: Group = Group {
    name: "In a history of 100,000 lines",
    output: log,
    rows: &[
        Row { name: "Enter copy mode and jump to the top", sample: jump_to_top },
        Row { name: "Search for a missing word, then jump to the top", sample: search_in_vain },
        Row { name: "Draw after a resize", sample: resize },
        Row { name: "Echo a key in another pane, 1 ms into a resize", sample: echo_beside_resize },
    ],
};

/// Lines of 30 to 95 columns with some colour, from words in no order that would compress well.
pub fn log() -> String {
    let words: Vec<&str> = include_str!("../../LICENSE").split(|c: char| !c.is_alphabetic()).collect();
    let (mut log, mut state) = (format!("{FIRST_LINE}\n"), 1_u64);
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    for number in 2..LINES {
        let text: Vec<&str> = (0..30).map(|_| words[random(words.len())]).collect();
        let (color, hash, width) = (31 + random(6), random(1 << 30), 14 + random(66));
        writeln!(log, "\x1b[{color}m{number:06}\x1b[m {hash:08x} {:.width$}", text.join(" ")).unwrap();
    }
    log + &"=".repeat(LAST_COLS) + "\n"
}

/// Sends the keys, and leaves copy mode once they have brought the top into view.
fn time_to_top(session: &mut Session, keys: &str) -> Duration {
    let began = session.send(keys);
    let time = session.until(|screen| screen.contains(FIRST_LINE)) - began;
    session.send("q");
    session.until(|screen| !screen.contains(FIRST_LINE));
    session.settle();
    time
}

fn jump_to_top(session: &mut Session, _: usize) -> Duration {
    time_to_top(session, "\x02[g")
}

/// Both take the key after a search only when it has ended, so the jump marks that moment.
fn search_in_vain(session: &mut Session, _: usize) -> Duration {
    session.send("\x02[?");
    session.until(|screen| screen.contains("earch up"));
    time_to_top(session, "zeppelin\rg")
}

/// Narrow and wide by turns.
fn resize(session: &mut Session, number: usize) -> Duration {
    let cols = if number.is_multiple_of(2) { NARROW } else { COLS };
    let last_row = "=".repeat(LAST_COLS % usize::from(cols));
    let began = session.resize(cols);
    let time = session.until(|screen| screen.lines().any(|row| row == last_row)) - began;
    session.settle();
    time
}

fn echo_beside_resize(session: &mut Session, number: usize) -> Duration {
    if number == 0 {
        session.send("\x02\"");
        session.settle();
    }
    session.resize(NARROW + 1 + number as u16);
    std::thread::sleep(Duration::from_millis(1));
    let began = session.send("~");
    let time = session.until(|screen| screen.lines().any(|row| row == "~".repeat(number + 1))) - began;
    session.settle();
    time
}
