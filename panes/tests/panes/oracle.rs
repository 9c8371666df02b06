//! The screen agrees with alacritty_terminal's, wherever that follows xterm.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, TermMode};
use alacritty_terminal::vte::ansi::{self, Processor};
use proptest::prelude::*;
use proptest::sample::select;
use tau_panes::{Attributes, Color, Rgb, Underline};

use crate::streams::seeded;
use crate::term::term;

type Oracle = alacritty_terminal::Term<VoidListener>;

/// `#` and `%` take numbers. A change of region is followed by an absolute move, and so are IL and DL, after which
/// Alacritty keeps the column.
const STEPS: &[&str] = &[
    "a",
    "bc",
    "the quick brown fox",
    "é",
    "e\u{301}",
    "界",
    "x␛[#b",
    "\r",
    "\r\n",
    "\r\n",
    "\n",
    "\x08",
    "\t",
    "␛D",
    "␛E",
    "␛M",
    "␛7",
    "␛8",
    "␛H",
    "␛[g",
    "␛(0q␛(B",
    "␛[#A",
    "␛[#B",
    "␛[#C",
    "␛[#D",
    "␛[#E",
    "␛[#F",
    "␛[#G",
    "␛[#d",
    "␛[#;%H",
    "␛[#;%H",
    "␛[J",
    "␛[1J",
    "␛[2J",
    "␛[K",
    "␛[1K",
    "␛[2K",
    "␛[#X",
    "␛[#@",
    "␛[#P",
    "␛[#L\r",
    "␛[#M\r",
    "␛[#S",
    "␛[#T",
    "␛[#;%r",
    "␛[r",
    "␛[4h",
    "␛[4l",
    "␛[?6h",
    "␛[?6l␛[H",
    "␛[?7h",
    "␛[?7l",
    "␛[?1049h␛[H",
    "␛[m",
    "␛[1;3#m",
    "␛[4;4#m",
    "␛[3;7;9m",
    "␛[22;24;27m",
    "␛[38;5;#m",
    "␛[48;2;#;%;0m",
    "␛[4:3m",
];

/// Whether Alacritty, in its present state, departs from xterm on `step`.
fn departs(oracle: &Oracle, step: &str, (first, second): (usize, usize), has_region: bool) -> bool {
    let (cursor, mode) = (&oracle.grid().cursor, *oracle.mode());
    let is_any = |steps: &[&str]| steps.contains(&step);
    let is_wide = |cell: &alacritty_terminal::term::cell::Cell| {
        cell.flags.intersects(Flags::WIDE_CHAR | Flags::LEADING_WIDE_CHAR_SPACER)
    };
    let has_wide = oracle.grid().display_iter().any(|cell| is_wide(&cell));
    let edits = is_any(&["␛[J", "␛[1J", "␛[K", "␛[1K", "␛[#X", "␛[#@", "␛[#P", "␛[4h"]);
    let moves_vertically = is_any(&["␛[#A", "␛[#B", "␛[#E", "␛[#F"]);
    let ignores_pending_wrap = is_any(&["\n", "\t", "␛D", "␛M", "␛7", "␛[J", "␛[#X", "␛[#@", "␛[#P", "␛[?7h"]);
    (cursor.input_needs_wrap && ignores_pending_wrap)
        // It leaves halves of wide glyphs.
        || (has_wide && edits)
        || (step == "界" && (mode.contains(TermMode::INSERT) || !mode.contains(TermMode::LINE_WRAP)))
        // Its relative moves pass margins, and it does not save origin mode.
        || (has_region && moves_vertically)
        || (mode.contains(TermMode::ORIGIN) && (moves_vertically || is_any(&["␛[#G", "␛7", "␛8"])))
        || (step == "␛[#;%r" && (first.max(1) >= second || second > oracle.screen_lines()))
        || (step == "␛[1J" && cursor.point.line == 1)
        || (step == "␛[#P" && cursor.point.column.0 + first >= oracle.columns())
        || (step == "␛[?1049h␛[H" && mode.contains(TermMode::ALT_SCREEN))
}

fn color(color: ansi::Color) -> Color {
    match color {
        ansi::Color::Spec(rgb) => Color::Rgb(Rgb(rgb.r, rgb.g, rgb.b)),
        ansi::Color::Indexed(index) => Color::Indexed(index),
        ansi::Color::Named(name) => u8::try_from(name as usize).map_or(Color::Default, Color::Indexed),
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn the_screen_agrees_with_alacritty(
        steps in prop::collection::vec((select(STEPS), 0..8usize, 0..8usize), 1..80),
        cols in 2..24u16,
        rows in 2..7u16,
    ) {
        let mut oracle = Oracle::new(Config::default(), &TermSize::new(cols.into(), rows.into()), VoidListener);
        let (mut parser, mut ours) = (<Processor>::new(), term(cols, rows));
        let (mut has_region, mut fed) = (false, String::new());
        for (step, first, second) in steps {
            if !departs(&oracle, step, (first, second), has_region) {
                has_region = step == "␛[#;%r" || (has_region && step != "␛[r");
                let output = step.replace('#', &first.to_string()).replace('%', &second.to_string());
                parser.advance(&mut oracle, output.replace('␛', "\x1b").as_bytes());
                ours = ours.feed(&output);
                fed += &output;
            }
        }
        let (cursor, expected) = (ours.0.cursor(), oracle.grid().cursor.point);
        prop_assert_eq!(
            (usize::from(cursor.col), i32::from(cursor.row)),
            (expected.column.0, expected.line.0),
            "{:?}",
            fed
        );
        for (col, row) in (0..usize::from(cols)).flat_map(|col| (0..rows).map(move |row| (col, row))) {
            let (cell, style) = (ours.row(row).cell(col), ours.style(col, row));
            let expected = &oracle.grid()[Line(row.into())][Column(col)];
            let mut text = String::from(if expected.c == '\t' { ' ' } else { expected.c });
            text.extend(expected.zerowidth().unwrap_or_default());
            let shown = if cell.is_padding() { " ".into() } else { ours.tables().text(&cell, &mut [0; 4]).to_owned() };
            prop_assert_eq!(shown, text, "at {},{} after {:?}", col, row, fed);
            // What is left where a wide glyph did not fit has no agreed style.
            if expected.c != ' ' || !fed.contains('界') {
                let attributes = [Attributes::BOLD, Attributes::ITALIC, Attributes::REVERSE, Attributes::STRIKE];
                let flags = [Flags::BOLD, Flags::ITALIC, Flags::INVERSE, Flags::STRIKEOUT];
                prop_assert_eq!(
                    (
                        style.foreground,
                        style.background,
                        attributes.map(|flag| style.attributes.contains(flag)),
                        style.underline != Underline::None
                    ),
                    (
                        color(expected.fg),
                        color(expected.bg),
                        flags.map(|flag| expected.flags.contains(flag)),
                        expected.flags.intersects(Flags::ALL_UNDERLINES)
                    ),
                    "at {},{} after {:?}",
                    col,
                    row,
                    fed
                );
            }
        }
    }
}
