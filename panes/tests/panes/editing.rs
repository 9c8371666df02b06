//! Cursor movement, erasing, scrolling, styles and the two screens.

use tau_panes::{Attributes, Color, ReadOptions, Rgb, Style, Underline};

use crate::term::{digits, term};

#[test]
fn the_cursor_moves_and_stops_at_the_edges() {
    for (sequence, col, row) in [
        ("␛[A", 4, 3),
        ("␛[0B", 4, 5),
        ("␛[2C", 6, 4),
        ("␛[99D", 0, 4),
        ("␛[2E", 0, 6),
        ("␛[F", 0, 3),
        ("␛[7G", 6, 4),
        ("␛[2d", 4, 1),
        ("␛[;3H", 2, 0),
        ("␛[99999;99999f", 9, 9),
        ("\x08", 3, 4),
        ("␛D", 4, 5),
        ("␛E", 0, 5),
        ("␛M", 4, 3),
        ("␛[20h\n", 0, 5),
        ("␛7␛[H␛8", 4, 4),
        ("␛[s␛[H␛[u", 4, 4),
        ("␛[1\x08D", 2, 4),
        ("␛[1\x18␛[C", 5, 4),
    ] {
        term(10, 10).feed("␛[5;5H").feed(sequence).cursor(col, row);
    }
}

#[test]
fn wrapping_waits_for_the_next_character() {
    term(3, 3).feed("abc").cursor(2, 0).feed("\r\nd").shows("abc/d");
    term(3, 3).feed("abc␛[m␛[Kd").shows("abc/d").holds("abcd");
    term(3, 3).feed("abc\x08d").shows("adc");
    term(3, 3).feed("abc␛7␛[H␛8d").shows("abc/d");
    term(3, 3).feed("␛[?7labcdef").shows("abf");
    term(3, 3).feed("␛[?45habcd\x08\x08x").shows("abx/d");
}

#[test]
fn cells_and_lines_are_erased_inserted_and_deleted() {
    for (sequence, rows) in [
        ("␛[K", "123/4/789"),
        ("␛[1K", "123/  6/789"),
        ("␛[2K", "123//789"),
        ("␛[J", "123/4"),
        ("␛[1J", "/  6/789"),
        ("␛[2J", ""),
        ("␛[X", "123/4 6/789"),
        ("␛[9X", "123/4/789"),
        ("␛[@", "123/4 5/789"),
        ("␛[9@", "123/4/789"),
        ("␛[P", "123/46/789"),
        ("␛[9P", "123/4/789"),
        ("␛[4hx", "123/4x5/789"),
        ("␛[L", "123//456"),
        ("␛[M", "123/789"),
        ("␛[S", "456/789"),
        ("␛[2T", "//123"),
        ("x␛[b", "123/4xx/789"),
        ("␛#8", "EEE/EEE/EEE"),
        ("␛[?2J␛[?K", "123/456/789"),
        ("␛[^", "/123/456"),
        ("␛[ @", "23/56/89"),
        ("␛[2 A", "  1/  4/  7"),
        ("␛['}", "1 2/4 5/7 8"),
        ("␛[1;2r␛[2G␛['~", "13/46/789"),
        ("␛[1;2r␛[3H␛['~␛[ @", "123/456/789"),
        ("␛[1;2r␛[9ex", "123/456/x89"),
        ("␛[1;2r␛[?6h␛[9ex", "123/x56/789"),
        ("␛[?69h␛[1;2s␛[9ax", "12x/456/789"),
        ("␛(0␛(%5q", "123/4q6/789"),
        ("␛[?3h", ""),
        // What `tput init` sends.
        ("␛[!p␛[?3;4l␛[4l␛>", "123/456/789"),
    ] {
        digits().feed("␛[2;2H").feed(sequence).shows(rows);
    }
}

#[test]
fn a_repeat_longer_than_the_screen_ends_where_it_should() {
    term(3, 2).feed("x␛[999b").shows("xxx/x");
    term(5, 2).feed("界␛[1000b").shows("界界/界");
}

#[test]
fn erasing_leaves_the_background_colour_alone() {
    for sequence in ["␛[K", "␛[J", "␛[2J", "␛[3X", "␛[3@", "␛[3P", "␛[L", "␛[M", "␛[S", "\n"] {
        let term = digits().feed("\r␛[1;4;31;44m").feed(sequence);
        assert_eq!(term.style(2, 2), Style { background: Color::Indexed(4), ..Style::default() }, "{sequence}");
    }
}

#[test]
fn margins_confine_scrolling() {
    digits().feed("␛[2;3r").cursor(0, 0).feed("␛[3H\n").holds("123/789");
    digits().feed("␛[1;2r␛M").shows("/123/789");
    digits().feed("␛[1;2r␛[3H\n␛[L␛[M").shows("123/456/789");
    digits().feed("␛[3;2r␛[S").shows("456/789");
    digits().feed("␛[?69h␛[2;3s␛[S").holds("156/489/7");
    term(4, 2).feed("␛[?69h␛[2;3s␛[2Gabc").shows(" ab/ c");
    term(5, 5).feed("␛[2;4r␛[3H␛[9A").cursor(0, 1).feed("␛[9B").cursor(0, 3);
}

#[test]
fn origin_mode_counts_from_the_region() {
    term(5, 5).feed("␛[2;4r␛[?6h").cursor(0, 1).feed("␛[9;2H␛[6n").cursor(1, 3).replies("␛[3;2R");
    term(5, 5).feed("␛[2;4r␛[?6h␛7␛[?6l␛8␛[H").cursor(0, 1);
}

#[test]
fn rows_that_leave_a_region_at_the_top_go_to_history() {
    let lines: String = (1..=100).map(|n| format!("L{n}/")).collect();
    for (bottom, scroll) in [(20, "\r\n"), (2, "␛E"), (23, "␛[S\r"), (20, "\r␛D")] {
        let mut term = term(80, 24).feed(&format!("␛[24;1HFOOT␛[1;{bottom}r␛[{bottom};1H"));
        for n in 1..=100 {
            term = term.feed(&format!("{scroll}L{n}"));
        }
        term.feed("␛[r").holds(&format!("{}{lines}{}FOOT", "/".repeat(bottom), "/".repeat(23 - bottom)));
    }
}

#[test]
fn nothing_else_adds_to_history() {
    for sequence in ["␛[?1049ha\n\n\n\n␛[S␛[2J", "␛[?47h␛[1;2r\n\n\n", "␛[2;3r␛[3H\n\n", "␛[H␛[M"] {
        assert!(digits().feed(sequence).history().is_empty(), "{sequence}");
    }
}

#[test]
fn clearing_the_screen_keeps_its_text_in_history() {
    digits().feed("␛[H␛[2Jx").shows("x").holds("123/456/789/x").feed("␛[3J").holds("x");
}

#[test]
fn tab_stops_are_set_and_cleared() {
    term(20, 1).feed("\t").cursor(8, 0).feed("␛[5I").cursor(19, 0).feed("␛[2Z").cursor(8, 0);
    term(20, 1).feed("␛[3g␛[4G␛H\r\t").cursor(3, 0).feed("␛[g\r\t").cursor(19, 0);
    term(10, 1).resize(30, 1).feed("\t\t\t").cursor(24, 0);
}

#[test]
fn the_alternate_screen_leaves_the_main_one_as_it_was() {
    term(5, 2).feed("ab␛[?1049h").shows("").feed("␛[31m\r\nx␛[?1049lc").shows_styled("abc");
    term(5, 2).feed("ab␛[?47hx␛[?47l").shows("ab").feed("␛[?47h").shows("  x");
    term(5, 2).feed("␛[?1047hx␛[?1047l␛[?1047h").shows("");
    term(5, 2).feed("ab␛[?1049h␛[H␛7␛[?1049h␛[?1049lc").shows("abc");
    term(5, 2).feed("ab␛[?1049lc").shows("abc");
}

#[test]
fn leaving_the_alternate_screen_twice_overwrites_nothing() {
    term(5, 3).feed("␛[?1049h␛[?1049la\r\nb␛[?1049lc").shows("a/bc");
}

#[test]
fn every_rendition_is_set_and_reset() {
    let plain = Style::default();
    let with = |attributes| Style { attributes, ..plain };
    let rgb = Color::Rgb(Rgb(1, 2, 3));
    for (on, off, style) in [
        ("1;2", "22", with(Attributes::BOLD | Attributes::DIM)),
        ("3", "23", with(Attributes::ITALIC)),
        ("5", "25", with(Attributes::BLINK)),
        ("7", "27", with(Attributes::REVERSE)),
        ("8", "28", with(Attributes::HIDDEN)),
        ("9", "29", with(Attributes::STRIKE)),
        ("53", "55", with(Attributes::OVERLINE)),
        ("4", "24", Style { underline: Underline::Single, ..plain }),
        ("21", "", Style { underline: Underline::Double, ..plain }),
        ("4:3", "4:0", Style { underline: Underline::Curly, ..plain }),
        ("4:5", "0", Style { underline: Underline::Dashed, ..plain }),
        ("91", "39", Style { foreground: Color::Indexed(9), ..plain }),
        ("38;5;200", "39", Style { foreground: Color::Indexed(200), ..plain }),
        ("38:2::1:2:3", "39", Style { foreground: rgb, ..plain }),
        ("48;2;1;2;3;1", "49;22", Style { background: rgb, ..with(Attributes::BOLD) }),
        ("58:2:1:2:3", "59", Style { underline_color: rgb, ..plain }),
        ("38;5;256;3", "23", with(Attributes::ITALIC)),
    ] {
        let term = term(5, 1).feed(&format!("␛[{on}ma␛[{off}mb"));
        assert_eq!((term.style(0, 0), term.style(1, 0)), (style, plain), "{on}");
    }
}

#[test]
fn resets_restore_the_defaults() {
    let changed = || term(4, 3).feed("a␛[31m␛(0␛[2;3r␛[?6h␛[4h␛[?25;7l␛[?1h␛[>4;2m");
    let fresh = term(4, 3);
    let soft = changed().feed("␛[!p␛[Hqqqqq").shows_styled("qqqq/q");
    let hard = changed().feed("␛[?1049;1003;2004;2026h␛[>1u␛[5 q␛]2;t\x07␛c").shows("").holds("a");
    assert_eq!((soft.input_modes(), hard.input_modes()), (fresh.input_modes(), fresh.input_modes()));
    assert_eq!((hard.0.cursor(), hard.title(), hard.synchronized()), (fresh.0.cursor(), "", false));
}

#[test]
fn a_frame_is_synchronized_across_reads_and_can_be_painted_at_its_end() {
    let mut term = term(9, 1).feed("␛[?2026h␛[2J");
    assert!(term.synchronized());
    assert_eq!(term.feed_to_frame_end(b"one\x1b[?20"), 8);
    assert_eq!(term.feed_to_frame_end(b"26l\x1b[?2026h\rtwo"), 3);
    assert!(!term.synchronized());
    let mut term = term.shows("one").feed("␛[?2026h");
    term.end_synchronized();
    assert!(!term.synchronized());
}

#[test]
fn a_change_marks_only_its_own_row() {
    let versions = |term: &crate::term::Term| [0, 1, 2].map(|y| term.row(y).version());
    let term = digits();
    let before = versions(&term);
    let term = term.feed("␛[?2026h␛[2;2H*␛[?2026l");
    let after = versions(&term);
    assert!(after[0] == before[0] && after[1] != before[1] && after[2] == before[2]);
    assert_eq!(versions(&term.feed("␛[S"))[..2], after[1..]);
}

#[test]
fn the_last_rows_are_read_from_history_and_the_screen() {
    let term = term(3, 2).feed("a\r\nbbbbb\r\nc\r\nd");
    let last = |lines, join| term.read_text(ReadOptions { lines: Some(lines), join, ..ReadOptions::default() });
    assert_eq!([last(1, false), last(3, false), last(9, true)], ["d", "bb\nc\nd", "a\nbbbbb\nc\nd"]);
}

#[test]
fn the_tap_has_the_text_without_wraps_or_styles() {
    let mut term = term(6, 2);
    term.set_tap(true);
    assert_eq!(term.feed("a␛[1m界␛[Cbcdefg\r\ne\u{301}\r\n\r\n").take_tap(), "a界 bcdefg\r\ne\u{301}\r\n\r\n");
}

#[test]
fn text_that_runs_into_the_left_margin_is_inserted_from_there() {
    for modes in ["␛[4h", "␛[4h␛[?7l"] {
        term(8, 1).feed("abcd␛[?69h␛[3s").feed(modes).feed("1234").shows("1234cd");
    }
}
