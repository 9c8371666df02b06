//! What particular changes cost, and how they look.

use ratatui::buffer::Buffer;
use regex::Regex;

use super::*;

/// Lines of coloured words, no two alike.
fn prose(lines: std::ops::Range<usize>, cols: usize) -> String {
    let word = |seed: usize| format!("\x1b[3{}m{:08x}\x1b[m ", seed % 7 + 1, (seed as u32).wrapping_mul(0x9e37_79b9));
    lines.map(|line| format!("\r\n{}", (0..cols / 9).map(|at| word(line * 50 + at)).collect::<String>())).collect()
}

fn sprite(lines: &[&str]) -> (Rect, Sprite) {
    let buffer = Buffer::with_lines(lines.iter().copied());
    (buffer.area, Sprite::from(&buffer))
}

fn held(terminal: &Terminal) -> Layer<'_> {
    Layer { content: Content::Held(terminal), ..live(1, 0, 0, terminal) }
}

#[test]
fn an_echo_is_just_the_character() {
    let (mut client, mut shell) = (Client::new(200, 50, RICH), pane(170, 50, "$ "));
    client.draw(&[live(1, 30, 0, &shell)]);
    for key in ["a", " ", "α"] {
        shell.feed(key.as_bytes());
        assert_eq!(client.draw(&[live(1, 30, 0, &shell)]), key);
    }
}

#[test]
fn a_spinner_in_a_full_pane_costs_a_few_bytes() {
    let page = prose(0..49, 200);
    let (mut client, mut agent) = (Client::new(200, 50, RICH), pane(200, 50, &page));
    assert!(client.draw(&[live(1, 0, 0, &agent)]).starts_with("\x1b[?2026h"));
    for spinner in ["⠋", "⠙", "✻", "|"] {
        agent.feed(format!("\x1b[?2026h\x1b[H\x1b[2J{page}\x1b7\x1b[25;100H{spinner}\x1b8").as_bytes());
        assert_eq!(client.draw(&[held(&agent)]), "");
        agent.feed(b"\x1b[?2026l");
        let sent = client.draw(&[live(1, 0, 0, &agent)]);
        assert!(sent.contains(spinner) && sent.len() < 40, "{sent:?}");
    }
}

#[test]
fn a_held_pane_keeps_its_picture_and_cursor_while_others_change() {
    let mut client = Client::new(20, 2, RICH);
    let (mut agent, mut other) = (pane(10, 2, "old 日本\r\n> "), pane(10, 2, ""));
    client.draw(&[live(2, 10, 0, &other), held(&agent)]);
    agent.feed(b"\x1b[?25l\x1b[H\x1b[2Jnew");
    other.feed(b"busy");
    client.draw(&[live(2, 10, 0, &other), held(&agent)]);
    assert_eq!((&*client.line(0), client.cursor()), ("old 日本  busy", Some((2, 1))));
    client.draw(&[live(2, 10, 0, &other), live(1, 0, 0, &agent)]);
    assert_eq!((&*client.line(0), client.cursor()), ("new       busy", None));
}

#[test]
fn a_dialog_that_closes_over_a_held_pane_leaves_no_trace() {
    let (mut client, mut agent, (area, dialog)) = (Client::new(10, 1, RICH), pane(10, 1, "old old"), sprite(&["###"]));
    client.draw(&[live(1, 0, 0, &agent), Layer::new(2, area, Content::Sprite(&dialog))]);
    agent.feed(b"\rnew new");
    client.draw(&[held(&agent)]);
    assert_eq!(client.line(0), "new old");
}

#[test]
fn a_scroll_is_sent_as_a_scroll_unless_it_would_spoil_more() {
    for (left_cols, side_margins, budget) in [(0, false, 400), (100, true, 300), (100, false, 8000)] {
        let cols = 200 - left_cols;
        let mut client = Client::new(200, 50, Drawing { side_margins, ..RICH });
        let (left, mut log) = (pane(100, 50, &prose(100..150, 100)), pane(cols, 48, &prose(0..50, cols.into())));
        client.draw(&[live(1, 0, 0, &left), live(2, left_cols, 1, &log)][usize::from(left_cols == 0)..]);
        let second = client.line(2).split_off(left_cols.into());
        log.feed(prose(50..51, cols.into()).as_bytes());
        let sent = client.draw(&[live(1, 0, 0, &left), live(2, left_cols, 1, &log)][usize::from(left_cols == 0)..]);
        assert!(sent.len() < budget, "{} bytes: {sent:?}", sent.len());
        assert_eq!(client.line(1).split_off(left_cols.into()), second);
    }
}

#[test]
fn a_sidebar_is_repaired_after_a_scroll_across_the_full_width() {
    let mut lines = vec!["         │"; 50];
    lines[1] = "workspace│";
    let ((area, sidebar), mut log) = (sprite(&lines), pane(190, 50, &prose(0..50, 190)));
    let (mut client, sidebar) = (Client::new(200, 50, RICH), Layer::new(1, area, Content::Sprite(&sidebar)));
    client.draw(&[sidebar, live(2, 10, 0, &log)]);
    log.feed(prose(50..51, 190).as_bytes());
    assert!(client.draw(&[sidebar, live(2, 10, 0, &log)]).len() < 450);
    assert!((0..50).all(|row| client.line(row).starts_with(lines[usize::from(row)])));
}

#[test]
fn a_border_stays_straight_on_a_terminal_that_measures_emoji_differently() {
    // Alacritty gives these four, one, eight and four columns.
    for emoji in ["👩\u{200d}💻", "❤\u{fe0f}", "👨\u{200d}👩\u{200d}👧\u{200d}👦", "👍🏽"] {
        let (mut client, mut chat, (area, rest)) = (Client::new(14, 1, RICH), pane(4, 1, "xyz"), sprite(&["│ next"]));
        let rest = Layer::new(2, Rect { x: 4, ..area }, Content::Sprite(&rest));
        client.draw(&[rest, live(1, 0, 0, &chat)]);
        chat.feed(format!("\r{emoji}|").as_bytes());
        assert!(client.draw(&[rest, live(1, 0, 0, &chat)]).contains(emoji));
        assert_eq!((2..14).map(|col| client.seen(col, 0).text).collect::<String>(), "| │ next    ");
        assert!(!client.line(0).contains('y'));
    }
}

#[test]
fn no_half_of_a_wide_character_remains() {
    let (mut client, mut shell) = (Client::new(5, 1, RICH), pane(9, 1, "日本語"));
    client.draw(&[live(1, 0, 0, &shell)]);
    assert_eq!(client.line(0), "日本");
    shell.feed(b"\rx");
    client.draw(&[live(1, 0, 0, &shell)]);
    assert_eq!(client.line(0), "x 本");
}

#[test]
fn a_plain_terminal_gets_no_sequence_that_it_lacks() {
    let rich = "\x1b[5 q\x1b[3;4:3;58;5;9;38;2;250;10;10m\x1b]8;;http://a\x07┌──日e\u{301}\x1b]8;;\x07============\x1b[0;48;5;21m\x1b[K\x1b[m";
    let (mut client, shell) = (Client::new(400, 2, Drawing { utf8: false, ..Drawing::PLAIN }), pane(400, 2, rich));
    let sent = client.draw(&[live(1, 0, 0, &shell)]);
    let known = Regex::new(r"\x1b\[(\?(7|25)[hl]|[\d;]*[ABCDGHJr]|((0|4|24|[34][0-79]|9[0-7]|10[0-7]);?)*m)").unwrap();
    assert!(sent.is_ascii() && !known.replace_all(&sent, "").contains('\x1b'), "{sent:?}");
    assert_eq!(client.line(0), "+--? e============");
    assert_eq!(client.seen(399, 0).style.background, Color::Indexed(12));
}

#[test]
fn text_from_chrome_and_links_stays_text() {
    let mut buffer = Buffer::empty(Rect::new(0, 0, 8, 1));
    for (cell, symbol) in
        buffer.content.iter_mut().zip(["\x1b", "\u{9b}", "\u{202e}", "a\x07", "\u{301}", "bc", "", "日"])
    {
        cell.set_symbol(symbol);
    }
    let (title, linked) = (Sprite::from(&buffer), pane(8, 1, "\x1b]8;;http://a/é b\x07link"));
    let mut client = Client::new(8, 2, RICH);
    client.draw(&[Layer::new(1, buffer.area, Content::Sprite(&title)), live(2, 0, 1, &linked)]);
    assert_eq!(client.line(0), "\u{fffd}\u{fffd}\u{fffd}a b");
    assert_eq!(client.seen(0, 1).link.as_deref(), Some("http://a/%C3%A9%20b"));
}

#[test]
fn colours_that_a_program_redefines_stay_in_its_pane() {
    let (mut client, mut shell) = (Client::new(8, 2, RICH), pane(4, 2, "\x1b[31mx"));
    client.draw(&[live(1, 0, 0, &shell)]);
    shell.feed(b"\x1b]4;1;#010203\x07\x1b]11;#040506\x07");
    client.draw(&[live(1, 0, 0, &shell)]);
    assert_eq!(client.seen(0, 0).style.foreground, Color::Rgb(Rgb(1, 2, 3)));
    assert_eq!([3, 4].map(|col| client.seen(col, 1).style.background), [Color::Rgb(Rgb(4, 5, 6)), Color::Default]);
}

#[test]
fn a_pane_taller_than_its_area_keeps_its_cursor_in_view() {
    let (mut client, shell) = (Client::new(5, 2, RICH), pane(9, 5, "1\r\n2\r\n3\r\n$ "));
    client.draw(&[Layer::new(1, Rect::new(0, 0, 5, 2), Content::Pane(&shell))]);
    assert_eq!((&*client.line(0), &*client.line(1), client.cursor()), ("3", "$", Some((2, 1))));
}

#[test]
fn endless_colours_leave_the_rest_of_the_picture_alone() {
    let (mut client, mut shell) = (Client::new(8, 2, RICH), pane(8, 2, "\x1b[35me\u{301}日\r\n"));
    for shade in 0..5000_u32 {
        let color = Rgb((shade >> 8) as u8, shade as u8, 0);
        shell.feed(format!("\r\x1b[38;2;{};{};0mx", color.0, color.1).as_bytes());
        if shade % 100 == 0 {
            shell.feed(b"\x1b7\x1b[1;8H\x1b[K\x1b8");
        }
        let sent = client.draw(&[live(1, 0, 0, &shell)]);
        assert!(shade == 0 || !sent.contains('日'));
        assert_eq!(client.seen(0, 1).style.foreground, Color::Rgb(color));
    }
    assert_eq!((&*client.line(0), client.seen(0, 0).style.foreground), ("e\u{301}日", Color::Indexed(5)));
}
