//! Scrolling, selecting and searching in a capture.

use proptest::prelude::*;
use tau_panes::scrollback::Way::{Back, Forward};
use tau_panes::scrollback::{Emphasis, Jump, Motion, Pattern, Point, Seek, Unit, Viewer, Way, WordEdge};
use tau_panes::{Row, Size, Tables};

use crate::term::{Term, term};

fn view(term: &Term) -> Viewer {
    Viewer::new(term.capture(), term.size())
}

fn viewing(cols: u16, rows: u16, output: &str) -> Viewer {
    view(&term(cols, rows).feed(&output.replace('\n', "\r\n")))
}

fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

fn text_of(row: &Row, tables: &Tables) -> String {
    row.cells().iter().map(|cell| tables.text(cell, &mut [0; 4]).to_owned()).collect::<String>().trim_end().to_owned()
}

fn shown(viewer: &Viewer) -> String {
    let picture = viewer.picture();
    picture.rows.iter().map(|row| text_of(row, &picture.tables)).collect::<Vec<_>>().join("/")
}

fn selected(viewer: &mut Viewer, unit: Unit, from: (usize, usize), to: (usize, usize)) -> String {
    viewer.move_to(viewer.point_at(from.0, from.1));
    viewer.select(unit);
    viewer.move_to(viewer.point_at(to.0, to.1));
    viewer.selection.unwrap().text(viewer.sheet(), viewer.cursor())
}

fn seek(viewer: &mut Viewer, seek: &Seek, way: Way) -> Option<(usize, usize)> {
    let found = viewer.sheet().seek(seek, viewer.cursor(), way, &|| true)?;
    viewer.show(&found);
    Some((found.line, found.cols.start))
}

fn text(pattern: &str) -> Seek {
    Seek::Text(Pattern::typed(pattern).unwrap())
}

#[test]
fn scrolling_goes_by_rows_and_stops_at_both_ends() {
    let mut viewer = viewing(4, 2, "abcdefghij\nk\nl");
    assert_eq!(shown(&viewer), "k/l");
    viewer.scroll(-2);
    assert_eq!((shown(&viewer).as_str(), viewer.is_at_bottom()), ("efgh/ij", false));
    viewer.scroll(-9);
    assert_eq!(shown(&viewer), "abcd/efgh");
    viewer.scroll(99);
    assert_eq!((shown(&viewer).as_str(), viewer.is_at_bottom()), ("k/l", true));
}

#[test]
fn a_resize_and_a_refresh_keep_the_text_in_view() {
    let mut pane = term(20, 3).feed(&numbered(20_000).replace('\n', "\r\n"));
    let mut viewer = view(&pane);
    viewer.apply(Motion::Line(9_999), 1);
    viewer.resize(Size::new(6, 3));
    assert_eq!(shown(&viewer), "line 1/0000/line 1");
    viewer.resize(Size::new(20, 3));
    pane = pane.feed(&"more\r\n".repeat(85_000));
    viewer.refresh(pane.capture());
    assert_eq!(shown(&viewer), "line 10000/line 10001/line 10002");
}

#[test]
fn a_full_screen_program_is_captured_below_the_main_screen() {
    let mut viewer = viewing(6, 2, "old\nshell\n␛[?1049h␛[Hvim");
    assert_eq!(shown(&viewer), "vim/");
    viewer.scroll(-2);
    assert_eq!(shown(&viewer), "old/shell");
}

#[test]
fn wrapped_lines_copy_as_one_even_from_history_onto_the_screen() {
    let mut viewer = viewing(4, 2, "abc界 efgh  \nz");
    viewer.scroll(-1);
    assert_eq!(selected(&mut viewer, Unit::Line, (1, 0), (1, 0)), "abc界 efgh");
    let giant = "0123456789".repeat(20_000);
    let mut viewer = viewing(80, 2, &giant);
    viewer.select(Unit::Line);
    viewer.apply(Motion::Line(0), 1);
    assert!(viewer.selection.unwrap().text(viewer.sheet(), viewer.cursor()) == giant);
}

#[test]
fn each_unit_selects_its_own_shape() {
    let mut viewer = viewing(20, 4, "see (src/a.rs) now\n界e\u{301}x\n\n0123456789");
    assert_eq!(selected(&mut viewer, Unit::Character, (2, 1), (15, 0)), "now\n界e\u{301}");
    assert_eq!(selected(&mut viewer, Unit::Character, (1, 1), (1, 1)), "界");
    assert_eq!(selected(&mut viewer, Unit::Character, (0, 0), (3, 0)), "see ");
    assert_eq!(selected(&mut viewer, Unit::Between, (0, 3), (3, 3)), "012");
    assert_eq!(selected(&mut viewer, Unit::Word, (8, 0), (8, 0)), "src/a.rs");
    assert_eq!(selected(&mut viewer, Unit::Word, (8, 0), (1, 0)), "see (src/a.rs");
    assert_eq!(selected(&mut viewer, Unit::Block, (5, 0), (2, 3)), "e (s\ne\u{301}x\n\n2345");
    let columns: Vec<_> = viewer.picture().stretches.into_iter().map(|stretch| stretch.cols).collect();
    assert_eq!(columns, [2..6, 2..6, 2..6, 2..6]);
}

#[test]
fn motions_go_where_an_editors_do() {
    let mut viewer = viewing(40, 4, "  foo.bar(a, [b]) 界界\n\nend");
    let jump = |way, to, stops_short| Motion::Jump(Jump { way, to, stops_short });
    for (motion, count, line, col) in [
        (Motion::Line(0), 1, 0, 0),
        (Motion::Indent, 1, 0, 2),
        (Motion::Word(WordEdge::NextStart), 2, 0, 6),
        (Motion::Word(WordEdge::NextLast), 1, 0, 8),
        (Motion::Bracket, 1, 0, 16),
        (Motion::Bracket, 1, 0, 9),
        (jump(Forward, 'b', true), 1, 0, 13),
        (jump(Back, 'o', false), 2, 0, 3),
        (jump(Forward, 'n', false), 1, 0, 3),
        (Motion::Word(WordEdge::NextEnd), 1, 0, 5),
        (Motion::Field(WordEdge::NextStart), 1, 0, 13),
        (Motion::LastGlyph, 1, 0, 20),
        (Motion::Glyph(Back), 1, 0, 18),
        (Motion::Row(Forward), 1, 1, 0),
        (Motion::Row(Back), 1, 0, 18),
        (Motion::Word(WordEdge::NextStart), 1, 2, 0),
        (Motion::Field(WordEdge::PreviousStart), 3, 0, 2),
        (Motion::View(2), 1, 2, 0),
    ] {
        viewer.apply(motion, count);
        assert_eq!(viewer.cursor(), Point::new(line, col), "{motion:?}");
    }
}

#[test]
fn a_search_crosses_blocks_and_wraps_and_goes_round() {
    let mut viewer = viewing(8, 3, &format!("界 Needle needle\n{}", numbered(20_000)));
    assert_eq!(seek(&mut viewer, &text("needle"), Back), Some((0, 10)));
    assert_eq!(seek(&mut viewer, &text("needle"), Back), Some((0, 3)));
    viewer.pattern = Pattern::typed("needle").ok();
    let stretches: Vec<_> = viewer.picture().stretches.into_iter().map(|at| (at.row, at.cols, at.emphasis)).collect();
    assert_eq!(stretches, [(0, 3..8, Emphasis::Current), (1, 0..1, Emphasis::Current), (1, 2..8, Emphasis::Match)]);
    assert_eq!(seek(&mut viewer, &text("Needle"), Forward), Some((0, 3)));
    assert_eq!(seek(&mut viewer, &text(r"^line \d{5}$"), Forward), Some((10_000, 0)));
    assert_eq!(seek(&mut viewer, &text(r"\Aline 12345\z"), Forward), Some((12_345, 0)));
    assert_eq!(seek(&mut viewer, &text(r"1\s+line"), Forward), None);
    assert_eq!(viewer.sheet().seek(&text("needle"), viewer.cursor(), Back, &|| false), None);
}

#[test]
fn what_is_no_regular_expression_is_searched_for_as_it_stands() {
    assert_eq!(seek(&mut viewing(20, 2, "a call(x\n"), &text("call("), Back), Some((0, 2)));
}

#[test]
fn hits_come_newest_first_and_long_lines_are_cut() {
    let capture = term(80, 2).feed(&format!("a x\r\nb\r\n{0}x{0}\r\n", "é".repeat(3000))).capture();
    let hits: Vec<_> = capture.hits(&Pattern::literal("x", false).unwrap(), 1, || true).collect();
    assert_eq!(hits.iter().map(|hit| hit.number).collect::<Vec<_>>(), [3, 1]);
    assert_eq!(hits[0].text, format!("…{0}x{0}…", "é".repeat(500)));
    assert_eq!(hits[1].context, ["a x", "b"]);
    assert!(hits[0].text[hits[0].offset..].starts_with('x'));
}

#[test]
fn prompts_paragraphs_and_the_last_output_are_found() {
    let command =
        |line: &str, output: &str| format!("␛]133;A\x07$ ␛]133;B\x07{line}\n␛]133;C\x07{output}␛]133;D;0\x07");
    let session = command("one", "1\n\n2\n") + &command("two", "a long line\nb\n");
    let mut viewer = viewing(8, 3, &format!("{session}␛]133;A\x07$ three\n␛]133;C\x07running"));
    assert_eq!(viewer.sheet().last_output().unwrap(), "a long line\nb");
    let lines: Vec<_> = std::iter::from_fn(|| seek(&mut viewer, &Seek::Prompt, Back)).map(|at| at.0).collect();
    assert_eq!(lines, [7, 4, 0]);
    assert_eq!(seek(&mut viewer, &Seek::Paragraph, Forward), Some((2, 0)));
    assert_eq!(seek(&mut viewer, &Seek::Prompt, Forward), Some((4, 0)));
    assert_eq!(viewing(8, 3, "$ ls\nfile\n$ ").sheet().last_output(), None);
}

#[test]
fn hints_leave_out_the_sentence_around_them() {
    let output = "See (https://a.org/x_(y)), e.g. src/é.rs:3:7 or ~/b. In 3f9a1c0: Cargo.toml, 10.0.0.1:80 \
                  git@a.org:b/c.git ␛]8;;file:///d\x07d.txt␛]8;;\x07";
    let texts: Vec<_> = viewing(30, 9, output).find_hints().all.into_iter().map(|hint| hint.text).collect();
    let expected = "file:///d https://a.org/x_(y) src/é.rs:3:7 ~/b 3f9a1c0 Cargo.toml 10.0.0.1:80 git@a.org:b/c.git";
    assert_eq!(texts.join(" "), expected);
}

#[test]
fn every_label_can_be_typed() {
    for count in [1, 26, 27, 51, 52, 300] {
        let output: String = (0..count).map(|number| format!("/p/{number} /p/{number} ")).collect();
        let hints = viewing(200, 50, &output).find_hints();
        assert_eq!(hints.all.len(), 2 * count);
        for hint in &hints.all {
            let mut typing = hints.clone();
            assert_eq!(hint.label.chars().find_map(|letter| typing.press(letter)).as_ref(), Some(&hint.text));
        }
    }
}

proptest! {
    #[test]
    fn a_new_view_is_the_screen_and_its_cursor_never_leaves_it(
        output in "[ab 界\n]{0,120}", cols in 2..9_u16, rows in 1..6_u16,
        steps in prop::collection::vec((0..7_u8, -9..9_isize), 0..20),
    ) {
        let pane = term(cols, rows).feed(&output.replace('\n', "\r\n"));
        let mut viewer = view(&pane);
        let screen: Vec<_> = (0..rows).map(|y| text_of(pane.row(y), pane.tables())).collect();
        assert_eq!(shown(&viewer).trim_end_matches('/'), screen.join("/").trim_end_matches('/'));
        for (step, amount) in steps {
            let (way, count) = (if amount < 0 { Back } else { Forward }, amount.unsigned_abs());
            match step {
                0 => viewer.scroll(amount),
                1 => viewer.page(amount),
                2 => viewer.apply(Motion::Glyph(way), count),
                3 => viewer.apply(Motion::Row(way), count),
                4 => viewer.resize(Size::new(count as u16 + 1, count as u16 % 4 + 1)),
                5 => viewer.select([Unit::Block, Unit::Word, Unit::Between][count % 3]),
                _ => drop(seek(&mut viewer, &text("界|b*"), way)),
            }
            let (col, row) = viewer.picture().cursor;
            prop_assert_eq!(viewer.point_at(col.into(), row.into()).line, viewer.cursor().line);
            viewer.selection.map(|selection| selection.text(viewer.sheet(), viewer.cursor()));
        }
    }
}
