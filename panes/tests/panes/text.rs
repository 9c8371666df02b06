//! Graphemes, wide characters, invalid bytes and character sets.

use crate::term::term;

const GRAPHEMES: [(&str, u16); 13] = [
    ("e\u{301}", 1),
    ("\u{e17}\u{e35}\u{e48}", 1),
    ("界\u{301}", 2),
    ("👩\u{200d}💻", 2),
    ("👨\u{200d}👩\u{200d}👧\u{200d}👦", 2),
    ("🏳\u{fe0f}\u{200d}🌈", 2),
    ("👍🏽", 2),
    ("🇩🇪", 2),
    ("❤\u{fe0f}", 2),
    ("1\u{fe0f}\u{20e3}", 2),
    ("⌚\u{fe0e}", 1),
    ("\u{1112}\u{1161}\u{11ab}", 2),
    ("क्षि", 2),
];

#[test]
fn a_grapheme_is_one_glyph_however_it_arrives() {
    for (grapheme, width) in GRAPHEMES {
        let text = format!("{grapheme}{grapheme}|");
        let mut bytewise = term(9, 1);
        text.bytes().for_each(|byte| bytewise.0.feed(&[byte]));
        for term in [term(9, 1).feed(&text), bytewise] {
            assert_eq!(term.tables().text(&term.row(0).cell(0), &mut [0; 4]), grapheme);
            term.cursor(2 * width + 1, 0).shows(&text).feed("\n").holds(&text);
        }
    }
}

#[test]
fn a_grapheme_at_the_edge_stays_whole() {
    for (grapheme, _) in GRAPHEMES {
        for before in ["a", "ab", "abc"] {
            let text = format!("{before}{grapheme}|");
            term(3, 2).feed(&text).holds(&text).resize(1, 1).holds(&text).resize(9, 2).shows(&text);
        }
    }
    term(3, 2).feed("ab界").shows("ab/界").cursor(2, 1);
    term(3, 2).feed("ab❤\u{fe0f}").shows("ab/❤\u{fe0f}");
    term(3, 2).feed("␛[?7lab界").shows("ab");
}

#[test]
fn no_half_of_a_wide_glyph_is_left() {
    for wrap in ["␛[?7h", "␛[?7l"] {
        for (edit, row) in [
            ("\rx", "x 本"),
            ("␛[2Gx", " x本"),
            ("␛[2Gé", " é本"),
            ("␛[2G語", " 語"),
            ("␛[2Gxy", " xy"),
            ("␛[2G␛[X", "  本"),
            ("␛[4G␛[K", "日"),
            ("␛[3G␛[1K", ""),
            ("\r␛[P", " 本"),
            ("␛[2G␛[@", "   本"),
            ("\r␛[2@", "  日"),
            ("␛[2G␛[4hx", " x 本"),
        ] {
            term(5, 1).feed(wrap).feed("日本").feed(edit).shows(row);
        }
    }
}

#[test]
fn invalid_bytes_become_replacement_characters() {
    for bytes in [&b"a\xffb"[..], b"\xe6\x97b", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe0\x80\x80."] {
        for size in 1..5 {
            let mut term = term(9, 1);
            bytes.chunks(size).for_each(|piece| term.0.feed(piece));
            term.shows(&String::from_utf8_lossy(bytes));
        }
    }
    term(9, 1).feed("\u{301}a\u{9b}\u{200b}\x7f\0b").shows("ab");
}

#[test]
fn character_sets_draw_lines() {
    term(9, 1).feed("␛(0lqk␛(Bq").shows("┌─┐q");
    term(9, 1).feed("␛)0q\x0eq\x0fq").shows("q─q");
    term(9, 1).feed("␛*0␛Nqq␛(A#").shows("─q£");
    term(9, 1).feed("␛(0␛7␛(B␛8q␛[2b").shows("───");
}
