//! Text from outside stays text.

use std::path::Path;

use crate::chrome::text::{shorten_home, truncate, truncate_start, visible, wrap};

#[test]
fn controls_and_bidirectional_overrides_are_spelled_out() {
    assert_eq!(visible("a\x1b]0;b\x07\r\x7f\u{9b}\u{202e}\tc"), "a^[]0;b^G^M^?<U+009B><U+202E> c");
    assert_eq!(visible("שלום 👩‍👩‍👧"), "שלום 👩‍👩‍👧");
}

#[test]
fn truncation_keeps_graphemes_whole() {
    assert_eq!(
        [5, 4, 3, 2, 1, 0].map(|columns| truncate("e\u{301}界👩‍👩‍👧", columns)),
        ["e\u{301}界👩‍👩‍👧", "e\u{301}界…", "e\u{301}…", "e\u{301}…", "…", ""]
    );
    assert_eq!(truncate_start("~/src/翻訳", 6), "…/翻訳");
}

#[test]
fn wrapping_breaks_after_spaces_and_keeps_blank_lines() {
    assert_eq!(wrap("one two three\r\n\nabcdefghij", 8), ["one two ", "three", "", "abcdefgh", "ij"]);
    assert_eq!(wrap("界界", 1), ["界", "界"]);
}

#[test]
fn only_the_home_directory_itself_becomes_a_tilde() {
    let shorten = |path, home| shorten_home(Path::new(path), Some(Path::new(home)));
    assert_eq!(shorten("/home/me", "/home/me/"), "~");
    assert_eq!(shorten("/home/me/src", "/home/me"), "~/src");
    assert_eq!(shorten("/home/mel", "/home/me"), "/home/mel");
    assert_eq!(shorten("/etc", "/"), "/etc");
}
