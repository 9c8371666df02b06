//! Garbage, giant lines and endless redrawing leave the terminal small and usable.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tau_panes::history::MemoryStore;
use tau_panes::{Color, Rgb, SnapshotError, Terminal};

use crate::term::term;

#[test]
fn a_reset_recovers_from_garbage_at_any_size() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut term, mut garbage) = (term(80, 24), vec![0; 300_000]);
    for (cols, rows) in [(80, 24), (1, 1), (2, 1), (1, 9), (200, 50), (3, 3)] {
        rng.fill_bytes(&mut garbage);
        term = term.resize(cols, rows);
        term.0.feed(&garbage);
        term = term.feed("");
    }
    for unfinished in ["", "␛", "␛[1;", "␛]52;c;", "␛P", "␛_", "␛X", "␛(", "␛]0;␛"] {
        term = term.feed(unfinished).feed("␛cok").shows_styled("ok");
    }
}

#[test]
fn a_giant_line_survives_shrinking_to_one_cell() {
    let part = "0123456789界".repeat(50_000);
    let term = term(80, 24).feed(&part).resize(1, 1).feed(&part).resize(80, 24).feed(&part);
    assert!(term.saved().len() < 100_000);
    assert!(term.read_text(crate::term::SCROLLBACK) == part.repeat(3));
}

#[test]
fn redrawing_in_place_keeps_memory_flat() {
    let redraws: [fn(u32) -> String; 4] = [
        |n| format!("\r␛[2K␛[38;2;{};{};{}mx", n >> 16, n >> 8 & 255, n & 255),
        |n| format!("\r␛[48;2;{};{};{}m␛[K", n >> 16, n >> 8 & 255, n & 255),
        |n| format!("\r␛]8;;file:{n}\x07x␛]133;D;{n}\x07␛[22t␛[>1u"),
        |n| format!("\r{}\u{301}", char::from_u32(0x4e00 + n % 20_000).unwrap()),
    ];
    for redraw in redraws {
        let mut term = term(80, 24).feed("␛[38;2;1;2;3mkept\r\n").feed(&(0..50_000).map(redraw).collect::<String>());
        term.take_events();
        assert!(term.tables().entries() < 2000 && term.history().is_empty() && term.saved().len() < 50_000);
        assert_eq!(term.style(0, 0).foreground, Color::Rgb(Rgb(1, 2, 3)));
    }
}

#[test]
fn endless_sequences_and_unread_answers_are_bounded() {
    for (start, filler) in [("␛[", "1;"), ("␛]0;", "xx"), ("␛P", "xx"), ("␛_", "xx"), ("e", "\u{301}"), ("", "␛[c")]
    {
        assert!(term(9, 2).feed(start).feed(&filler.repeat(600_000)).saved().len() < 300_000, "{start}{filler}");
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_usable() {
    let saved = term(4, 2).feed("␛[31m界e\u{301}␛]8;;x\x07abcdefghi␛7␛[?1049h␛[1").saved();
    let restore = |bytes: &[u8]| Terminal::restore(bytes, Box::new(MemoryStore::default()));
    assert_eq!(restore(&[200]).err(), Some(SnapshotError::UnknownFormat(200)));
    for at in 0..saved.len() {
        assert!(restore(&saved[..at]).is_err());
        for bit in 0..8 {
            let mut damaged = saved.clone();
            damaged[at] ^= 1 << bit;
            if let Ok(mut terminal) = restore(&damaged) {
                terminal.feed("mx界\x1b[?1049l\u{301}\r\n\n\n".as_bytes());
                terminal.resize(tau_panes::Size::new(3, 5));
                terminal.read_text(crate::term::SCROLLBACK);
            }
        }
    }
}
