//! What the outer terminal shows.

use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::{Color, Rgb};

use crate::support::*;

fn filled(glyph: &str, (cols, rows): (u16, u16)) -> String {
    format!("\x1b[H{}", glyph.repeat(usize::from(cols) * usize::from(rows)))
}

#[test]
fn a_pane_shows_under_its_title_with_its_styles_and_cursor() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show("\x1b]2;my title\x07plain \x1b[1;3;38;2;1;2;3;48;5;200mfancy\x1b[m\x1b[5;9H");
    terminal.wait_until(|screen| screen.lines[0].contains("my title") && screen.lines[1] == "plain fancy");
    terminal.wait_until(|screen| screen.lines[23].contains("Ctrl+B ?"));
    let fancy = terminal.cell_of("fancy");
    assert_eq!((fancy.fg, fancy.bg), (Color::Spec(Rgb { r: 1, g: 2, b: 3 }), Color::Indexed(200)));
    assert_eq!((fancy.flags, terminal.cell_of("plain").flags), (Flags::BOLD | Flags::ITALIC, Flags::empty()));
    until_eq(|| terminal.cursor(), Some((8, 5)));
    program.show("\x1b[?25l");
    until_eq(|| terminal.cursor(), None);
}

#[test]
fn the_sidebar_folds_away_on_a_narrow_screen() {
    let tau = Sandbox::started();
    tau.ht("rename-workspace alpha");
    let terminal = tau.attach_sized(110, 24);
    terminal.wait_until(|screen| screen.find("1 alpha").is_some_and(|(col, row)| col < 26 && row < 23));
    assert_eq!(tau.focused().size(), (84, 22));
    terminal.resize(109, 24);
    terminal.wait_until(|screen| screen.lines[23].contains("1 alpha"));
    assert_eq!(tau.focused().size(), (109, 22));
}

#[test]
fn names_and_titles_are_shown_as_text() {
    let tau = Sandbox::started();
    let terminal = tau.attach_sized(120, 24);
    let name = |word| json!({"name": format!("{word}\x1b]0;leak\x07\u{9b}31m\r\n")});
    tau.call("workspace.rename", name("space"));
    tau.call("surface.rename", name("pane"));
    terminal.wait_until(|screen| screen.contains("space") && screen.lines[0].contains("pane"));
    assert!(!terminal.has_received("\x1b]0;leak") && !terminal.has_received("\u{9b}"));
    assert!(!tau.ht("tree").contains(['\x1b', '\u{9b}']));
}

#[test]
fn a_synchronized_frame_shows_all_at_once() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    let is_filled = |screen: &Screen, glyph: &str| screen.lines[1..23].iter().all(|line| *line == glyph.repeat(80));
    let other = tau.hidden_puppet();
    // A frame is given up on after a second, which a loaded machine can spend on this one.
    let pictures_in_time = || {
        program.show(filled("o", (80, 22)));
        terminal.wait_until(|screen| is_filled(screen, "o"));
        let (start, began) = (terminal.received().len(), std::time::Instant::now());
        program.show("\x1b[?2026h\x1b[H\x1b[2J");
        // Other reasons to draw must not show the half-made frame either.
        program.call("surface.rename", json!({"name": start.to_string()}));
        other.show(format!("\x1b]2;{start}\x07"));
        input_gap(100);
        program.show(filled("n", (80, 22)) + "\x1b[?2026l");
        let in_time = began.elapsed().as_millis() < 500;
        terminal.wait_until(|screen| is_filled(screen, "n"));
        in_time.then(|| terminal.pictures_since(start))
    };
    for picture in until(pictures_in_time, Option::is_some).unwrap() {
        assert!(is_filled(&picture, "o") || is_filled(&picture, "n"), "{picture:?}");
    }
}

#[test]
fn a_frame_that_never_ends_is_drawn_all_the_same() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show("\x1b[?2026hunfinished");
    terminal.wait_for("unfinished");
}

#[test]
fn a_small_change_costs_few_bytes() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach_sized(226, 52));
    let page = filled("x", (200, 50));
    for (redrawn, frames) in [("", 'A'..='J'), (page.as_str(), 'K'..='T')] {
        program.show(format!("{page}\x1b[25;100H#"));
        terminal.wait_until(|screen| screen.contains("x#x") && screen.lines[50].ends_with('x'));
        let start = terminal.received().len();
        for spinner in frames {
            program.show(format!("\x1b[?2026h{redrawn}\x1b[25;100H{spinner}\x1b[?2026l"));
            terminal.wait_for(&format!("x{spinner}x"));
        }
        let bytes = terminal.received().len() - start;
        assert!(bytes < 10 * 150, "ten frames took {bytes} bytes");
    }
}

#[test]
fn a_hidden_pane_draws_nothing() {
    let tau = Sandbox::started();
    let (hidden, terminal) = (tau.focused_puppet(), tau.attach());
    tau.workspace("");
    terminal.wait_for(PROMPT);
    hidden.show("unseen\r\n".repeat(100));
    terminal.enter("echo $((6 * 7))");
    terminal.wait_for("42");
    assert!(!terminal.has_received("unseen"));
    terminal.prefix("1");
    terminal.wait_for("unseen");
}

#[test]
fn combining_marks_are_drawn_and_read_back() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    let line = "e\u{301}\u{e17}\u{e35}\u{e48}|";
    // A mark may come after its base has been drawn.
    for character in line.chars() {
        program.show(character.to_string());
        terminal.wait_until(|screen| screen.lines[1].ends_with(character));
    }
    assert_eq!((terminal.screen().lines[1].as_str(), terminal.cell(2, 1).c), (line, '|'));
    assert_eq!((program.cursor(), program.ht("read-screen").trim_end()), ((1, 4), line));
    program.show("\r\n".repeat(50));
    assert_eq!(program.history(), [line]);
}

#[test]
fn a_joined_emoji_is_two_columns_and_bends_no_border() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    tau.split("right").enter("echo beside-$((1))");
    let (border, _) = terminal.wait_for("beside-1").find("│").unwrap();
    let line = "\u{1f469}\u{200d}\u{1f4bb}|";
    for (row, piece_length) in [(1, line.len()), (2, 1)] {
        for piece in line.as_bytes().chunks(piece_length) {
            program.print(piece);
            input_gap(5);
        }
        assert_eq!(program.cursor(), (row, 4));
        program.show("\r\n");
        // Alacritty takes this emoji for four columns.
        until_eq(|| [2, border].map(|col| terminal.cell(col, row.into()).c), ['|', '│']);
    }
    assert_eq!(program.history(), [line, line]);
    assert!(terminal.has_received(line.trim_end_matches('|')) && terminal.screen().contains("beside-1"));
}

#[test]
fn overwriting_half_a_wide_character_leaves_no_other_half() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    for wrapping in ["\x1b[?7h", "\x1b[?7l"] {
        for (change, expected) in [("\rx", "x 本"), ("\x1b[2Gx", " x本"), ("\x1b[4G\x1b[X", "日"), ("\r\x1b[P", " 本")]
        {
            program.show(format!("{wrapping}\r\x1b[K日本"));
            terminal.wait_until(|screen| screen.lines[1] == "日本");
            program.show(change);
            terminal.wait_until(|screen| screen.lines[1] == expected);
            assert_eq!(program.screen().lines[0], expected);
        }
    }
}

#[test]
fn a_pane_cannot_read_the_clipboard() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show("\x1b]52;c;?\x07asked");
    terminal.wait_for("asked");
    assert!(!terminal.has_received("52;c;?"));
}
