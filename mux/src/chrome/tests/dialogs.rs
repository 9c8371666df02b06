//! How each dialog looks, and what its keys do.

use insta::assert_snapshot;
use tau_panes::input::{Key, KeyCode, Modifiers, MouseButton, MouseEvent, MouseKind};

use super::*;
use crate::chrome::dialog::{Confirm, Dialog, Outcome, Pager, PaneNumbers, Prompt};

fn shown(dialog: &impl Dialog, size: Size) -> String {
    picture(&overlay(size, [dialog.render(&Theme::default(), size)]))
}

fn snapshot(name: &str, draw: impl Fn(Size) -> String) {
    for size in [NORMAL, TINY] {
        assert_snapshot!(format!("{name}_{}x{}", size.cols, size.rows), draw(size));
    }
}

/// Presses keys by their names, and returns the last outcome.
fn press<D: Dialog>(dialog: &mut D, names: &str) -> Outcome<D::Value> {
    names.split(' ').fold(Outcome::Open, |_, name| dialog.on_key(&name.parse().unwrap()))
}

fn click(col: u16, row: u16) -> MouseEvent {
    MouseEvent { kind: MouseKind::Press, button: MouseButton::Left, col, row, modifiers: Modifiers::empty() }
}

fn click_on<D: Dialog>(dialog: &mut D, label: &str) -> Outcome<D::Value> {
    let screen = shown(dialog, NORMAL);
    let (row, line) = (0..).zip(screen.lines()).find(|(_, line)| line.contains(label)).unwrap();
    dialog.on_mouse(&click(crate::chrome::text::width(&line[..line.find(label).unwrap()]), row), NORMAL)
}

fn numbered_lines() -> Pager {
    Pager::new("Messages", (1..=100).map(|number| format!("line {number}.\n")).collect::<String>())
}

#[test]
fn every_dialog_at_a_normal_and_a_tiny_size() {
    let theme = Theme::default();
    let panes = |size| Regions::new(size, SidebarMode::Auto, SIDEBAR_WIDTH).panes;
    let mut previewing = sample_picker();
    previewing.set_preview(vec!["$ cargo test".to_owned(), "test result: \x1b[32mok".to_owned()]);

    snapshot("prompt", |size| shown(&Prompt::new("Rename workspace", "release notes"), size));
    snapshot("confirm", |size| shown(&Confirm::new("Close pane", "vim is still running. Close it anyway?"), size));
    let mut line = crate::chrome::dialog::SearchLine::new("Search up");
    line.on_paste("error");
    snapshot("search_line", |size| shown(&line, size));
    snapshot("picker_fed", |size| shown(&Picker::<()>::fed("Search all panes"), size));
    snapshot("picker", |size| shown(&sample_picker(), size));
    snapshot("picker_preview", |size| shown(&previewing, size));
    snapshot("key_help", |size| shown(&sample_help(), size));
    snapshot("key_panel", |size| picture(&overlay(size, [sample_help().render_panel(&theme, panes(size))])));
    let asked = serde_json::json!({
        "request_id": "req:1", "created_at": 0, "asker": "surface:2 · pi · shop", "kind": "confirm-command",
        "title": "pi wants to run a command", "body": "cd build\nrm -rf \u{202e}out", "cwd": "/home/me/shop",
        "reasons": ["deletes a directory and all in it"],
    });
    let question = serde_json::from_value(asked).unwrap();
    let banner = crate::chrome::dialog::Banner::new(&question, 2, "Ctrl+B a".to_owned());
    snapshot("banner", |size| picture(&overlay(size, [banner.render(&theme, panes(size))])));
    snapshot("question", |size| shown(&crate::chrome::dialog::QuestionDialog::new(question.clone(), (1, 2)), size));
    snapshot("pager", |size| shown(&numbered_lines(), size));
    snapshot("numbers", |size| picture(&overlay(size, PaneNumbers::new(&sample_borders(panes(size))).render(&theme))));
}

#[test]
fn the_prompt_has_readlines_keys() {
    for (initial, keys, expected) in [
        ("one two", "C-w x", "one x"),
        ("a/b c/d", "M-BSpace", "a/b c/"),
        ("one two", "M-b C-k C-a C-y Space", "two one "),
        ("one two", "Home M-d DC M-f !", "two!"),
        ("one two", "C-Left C-u End s", "twos"),
        ("e\u{301}👩‍👩‍👧界", "Left BSpace", "e\u{301}界"),
        ("e\u{301}x", "C-a C-d", "x"),
        ("", "BSpace DC Left Right C-w F5", ""),
    ] {
        let outcome = press(&mut Prompt::new("", initial), &format!("{keys} Enter"));
        assert_eq!(outcome, Outcome::Done(expected.to_owned()), "{keys}");
    }
    for key in ["Escape", "C-c", "C-g"] {
        assert_eq!(press(&mut Prompt::new("", "x"), key), Outcome::Cancelled);
    }
}

#[test]
fn a_paste_becomes_one_line_of_text_or_is_refused_whole() {
    let mut prompt = Prompt::new("", "");
    prompt.on_paste("one\r\ntwo\x1b[2J\n");
    prompt.on_paste(&"x".repeat(5000));
    assert!(shown(&prompt, NORMAL).contains("too long"));
    assert_eq!(press(&mut prompt, "Enter"), Outcome::Done("one two^[[2J".to_owned()));
}

#[test]
fn a_long_line_scrolls_to_keep_the_cursor_on_its_character() {
    let mut prompt = Prompt::new("", &format!("a{}z", "界".repeat(100)));
    for (keys, expected) in [("Left", "z"), ("Left Left", "界"), ("Home", "a")] {
        assert_eq!(press(&mut prompt, keys), Outcome::Open);
        let drawn = prompt.render(&Theme::default(), NORMAL);
        assert_eq!(drawn.buffer[drawn.cursor.unwrap()].symbol(), expected);
    }
}

#[test]
fn confirm_defaults_to_no() {
    let confirm = || Confirm::new("Close pane", "Close it?");
    for keys in ["Enter", "n", "Escape", "Tab Tab Enter"] {
        assert_eq!(press(&mut confirm(), keys), Outcome::Cancelled, "{keys}");
    }
    for keys in ["y", "Y", "Left Enter"] {
        assert_eq!(press(&mut confirm(), keys), Outcome::Done(()), "{keys}");
    }
    assert_eq!(press(&mut confirm(), "Space"), Outcome::Open);
    assert!(blank(TINY).area.positions().all(|at| confirm().on_mouse(&click(at.x, at.y), TINY) != Outcome::Done(())));
    assert_eq!(
        [click_on(&mut confirm(), "Yes"), click_on(&mut confirm(), "No")],
        [Outcome::Done(()), Outcome::Cancelled]
    );
}

#[test]
fn the_picker_filters_by_label_first_and_then_by_detail() {
    for (keys, expected) in [
        ("Enter", Outcome::Done(0)),
        ("Up Enter", Outcome::Done(3)),
        ("r l n Enter", Outcome::Done(2)),
        ("a p i Down Enter", Outcome::Done(2)),
        ("w e b Space s h o p Enter", Outcome::Done(1)),
        ("本 Enter", Outcome::Done(3)),
        ("z z Down Enter", Outcome::Open),
        ("z z C-u Down Enter", Outcome::Done(1)),
    ] {
        assert_eq!(press(&mut sample_picker(), keys), expected, "{keys}");
    }
    assert_eq!(sample_picker().on_mouse(&click(0, 0), NORMAL), Outcome::Cancelled);
}

#[test]
fn the_picker_takes_symbols_literally_and_copes_with_long_text() {
    let long = "a".repeat(100_000);
    for (query, expected) in [("!b", 1), ("^c$", 2), (&long[..4000], 0), (&"a ".repeat(2000), 0)] {
        let mut picker = Picker::new("", vec![Item::new(&long, 0), Item::new("!b", 1), Item::new("x^c$y", 2)]);
        picker.on_paste(query);
        assert!(shown(&picker, NORMAL).contains("1/3"));
        assert_eq!(picker.selected(), Some(&expected));
    }
}

#[test]
fn a_long_list_scrolls_to_the_selection_and_clicks_follow() {
    let mut picker = Picker::new("", (0..100).map(|number| Item::new(format!("item {number}"), number)).collect());
    picker.select(70);
    assert!(shown(&picker, NORMAL).contains("▌ item 70"));
    assert_eq!(click_on(&mut picker, "item 65"), Outcome::Done(65));
}

#[test]
fn the_pager_stops_at_either_end() {
    let mut pager = numbered_lines();
    assert!(shown(&pager, NORMAL).contains("1-20 of 100"));
    for (keys, expected) in [("k j", "2-21 of"), ("Space", "22-41 of"), ("G j j k", "80-99 of"), ("g", " 1-20 of")] {
        assert_eq!(press(&mut pager, keys), Outcome::Open);
        assert!(shown(&pager, NORMAL).contains(expected), "{keys}");
    }
    assert_eq!(press(&mut pager, "q"), Outcome::Cancelled);
}

#[test]
fn key_help_scrolls_to_its_last_key() {
    let (mut help, size) = (sample_help(), Size::new(40, 10));
    assert!(!shown(&help, size).contains("These keys"));
    assert_eq!(press(&mut help, "End"), Outcome::Open);
    assert!(shown(&help, size).contains("These keys"));
}

#[test]
fn a_pane_number_that_starts_another_waits() {
    let mut borders = sample_borders(Rect::new(0, 0, 80, 23));
    borders.titles[2].number = 12;
    let type_keys = |keys: &[Key]| {
        let mut numbers = PaneNumbers::new(&borders);
        keys.iter().fold(Outcome::Open, |_, key| numbers.on_key(key))
    };
    assert_eq!(type_keys(&['2'.into()]), Outcome::Done(SurfaceId(2)));
    assert_eq!(type_keys(&['1'.into()]), Outcome::Open);
    assert_eq!(type_keys(&['1'.into(), '2'.into()]), Outcome::Done(SurfaceId(3)));
    assert_eq!(type_keys(&['1'.into(), KeyCode::Enter.into()]), Outcome::Done(SurfaceId(1)));
    assert_eq!([type_keys(&['7'.into()]), type_keys(&['x'.into()])], [Outcome::Cancelled, Outcome::Cancelled]);
    assert_eq!(PaneNumbers::new(&borders).on_mouse(&click(60, 20)), Outcome::Done(SurfaceId(3)));
}
