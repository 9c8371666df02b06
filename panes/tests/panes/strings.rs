//! Titles, links, directories, marks, the clipboard and other control strings.

use tau_panes::history::LineId;
use tau_panes::{Directory, Event, Mark, MarkKind, Oversized};

use crate::term::term;

#[test]
fn titles_are_plain_text_and_can_be_stacked() {
    let term = term(9, 1).feed("␛]0;a;é\u{9b}\n\x07").emits(&[Event::Title]);
    assert_eq!(term.feed("␛[22t␛]2;other␛\\␛[23t").shows("").title(), "a;é");
}

#[test]
fn a_link_outlives_style_resets_and_scrolling() {
    let term = term(9, 1).feed("␛]8;id=1;http:x;y␛\\a␛[mb␛]8;;␛\\c").shows_styled("␛]8;id=1;http:x;y␛\\ab␛]8;;␛\\c");
    let line = term.feed("\n").history().line(LineId(0)).unwrap();
    assert_eq!((line.runs[0].len, &*line.runs[0].link.as_ref().unwrap().uri), (2, "http:x;y"));
}

#[test]
fn the_directory_is_decoded() {
    let directory = Directory { host: "box".into(), path: "/a b/é".into() };
    term(9, 1).feed("␛]7;file://box/a%20b/%C3%A9\x07␛]7;nonsense\x07").emits(&[Event::Directory(directory)]);
}

#[test]
fn shell_marks_follow_their_text() {
    let term = term(9, 2).feed("␛]133;D;3\x07␛]133;A\x07abc$ ␛]133;B\x07ls").resize(4, 2);
    assert_eq!(term.row(1).marks(), [Mark { kind: MarkKind::CommandStart, col: 1 }]);
    let marks = term.feed("\n\n").history().line(LineId(0)).unwrap().marks;
    let expected = [(MarkKind::CommandEnd(Some(3)), 0), (MarkKind::PromptStart, 0), (MarkKind::CommandStart, 5)];
    assert_eq!(marks, expected.map(|(kind, col)| Mark { kind, col }));
}

#[test]
fn a_big_copy_arrives_whole_or_is_reported() {
    let megabyte = "QUJD".repeat(1 << 18);
    let copy =
        |megabytes| (0..megabytes).fold(term(9, 1).feed("␛]52;c;"), |term, _| term.feed(&megabyte)).feed("\x07x");
    copy(2).shows("x").emits(&[Event::Clipboard { selection: "c".into(), payload: megabyte.repeat(2) }]);
    copy(17).shows("x").emits(&[Event::Oversized { what: Oversized::Clipboard }]);
}

#[test]
fn other_commands_become_events_and_leave_no_text() {
    for (code, payload, end) in [(9, "built", "\x07"), (777, "notify;CI;green", "\x07"), (99, ";ready", "␛\\")] {
        let event = Event::Osc { code, payload: payload.into() };
        term(9, 1).feed(&format!("␛]{code};{payload}{end}")).shows("").emits(&[event]);
    }
    term(9, 1).feed("␛_Ga=T␛\\␛Pq#0␛\\␛^x␛\\␛]9;no\x18a\x07\x07").shows("a").emits(&[Event::Bell]);
}
