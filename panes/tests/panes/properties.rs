//! What holds for any output.

use proptest::prelude::*;
use proptest::sample::Index;
use tau_panes::history::{LineId, MemoryStore};
use tau_panes::{ReadOptions, Terminal};

use crate::streams::{output, seeded, size, text};
use crate::term::{SCROLLBACK, Term, term};

/// All that the owner of a terminal can see.
fn observe(term: &mut Term) -> impl PartialEq + std::fmt::Debug + use<> {
    let rows: Vec<_> = (0..term.size().rows).map(|y| (term.row(y).wrapped(), term.row(y).marks().to_vec())).collect();
    let history: Vec<_> = term.history().lines(LineId(0)..LineId(u64::MAX)).collect();
    let screen = term.read_text(ReadOptions { ansi: true, ..ReadOptions::default() });
    let state = (term.0.cursor(), term.input_modes(), term.title().to_owned(), term.synchronized());
    (screen, rows, history, state, term.take_replies(), term.take_events(), term.take_tap())
}

fn damaged_output() -> impl Strategy<Value = Vec<u8>> {
    (output(), prop::collection::vec(any::<(Index, u8)>(), 0..4)).prop_map(|(output, damage)| {
        let mut bytes = output.into_bytes();
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn neither_splitting_nor_restoring_changes_the_screen(
        bytes in damaged_output(), (cols, rows) in size(), piece in 1..20usize, cut: Index, tap: bool,
    ) {
        let [mut whole, mut split] = [(); 2].map(|()| term(cols, rows));
        whole.set_tap(tap);
        split.set_tap(tap);
        whole.0.feed(&bytes);
        let (head, rest) = bytes.split_at(cut.index(bytes.len()));
        head.chunks(piece).for_each(|piece| split.0.feed(piece));
        split.0 = Terminal::restore(&split.saved(), Box::new(MemoryStore::default())).unwrap();
        rest.chunks(piece).for_each(|piece| split.0.feed(piece));
        prop_assert_eq!(observe(&mut whole), observe(&mut split));
    }

    #[test]
    fn invariants_hold_through_any_output_and_resize(steps in prop::collection::vec((output(), size()), 1..4)) {
        let mut term = term(10, 4);
        for (output, (cols, rows)) in steps {
            term = term.feed(&output).resize(cols, rows);
        }
    }

    #[test]
    fn a_row_that_keeps_its_version_keeps_its_cells(before in output(), after in output(), (cols, rows) in size()) {
        let term = term(cols, rows).feed(&before);
        let old: Vec<_> = (0..rows).map(|y| term.row(y).clone()).collect();
        let term = term.feed(&after);
        for row in (0..rows).map(|y| term.row(y)) {
            prop_assert!(old.iter().all(|old| old.version() != row.version() || old.cells() == row.cells()));
        }
    }

    #[test]
    fn resizing_there_and_back_loses_no_text(
        lines in prop::collection::vec(prop::collection::vec((text(), 0..3u8), 0..4), 1..12),
        (cols, rows) in size(),
        sizes in prop::collection::vec(size(), 1..4),
        full_screen: bool,
    ) {
        let line = |runs: &Vec<(String, u8)>| runs.iter().map(|(text, look)| format!("␛[{look}m.{text}.")).collect();
        let output = lines.iter().map(line).collect::<Vec<String>>().join("\r\n");
        let mut resized = term(cols, rows).feed(&output).feed(if full_screen { "␛[?1049h" } else { "" });
        for (cols, rows) in sizes {
            resized = resized.resize(cols, rows);
        }
        let options = ReadOptions { ansi: true, ..SCROLLBACK };
        prop_assert_eq!(
            resized.resize(cols, rows).feed("␛[?1049lEND").read_text(options),
            term(cols, rows).feed(&output).feed("END").read_text(options)
        );
    }
}
