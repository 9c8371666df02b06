//! What is learnt of a terminal, and what it is sent.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use tau_panes::input::{ModeState, Reply};
use tau_panes::{MouseTracking, Rgb};
use tau_themes::Depth;

use super::*;

fn outer(env: &str) -> Outer {
    let pairs = env.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    Outer::new(&pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect::<BTreeMap<_, _>>())
}

fn sent<T>(write: impl FnOnce(&mut Vec<u8>) -> T) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8(out).unwrap()
}

fn everything() -> Wanted {
    Wanted { mouse: MouseTracking::Motion, kitty_flags: 31, application_keypad: true, title: "work".into() }
}

fn kitty_replies() -> Vec<Reply> {
    let modes = [2026, 2027, 2031, 69].map(|mode| Reply::Mode { mode, state: ModeState::Reset });
    let mut replies = vec![Reply::Version("kitty(0.40.1)".into()), Reply::KittyKeyboard(0)];
    replies.push(Reply::PrimaryAttributes(vec![62]));
    replies.extend(modes);
    replies.push(Reply::PrimaryAttributes(vec![62]));
    replies.push(Reply::Graphics { id: Some(31), message: "OK".into() });
    replies.push(Reply::PrimaryAttributes(vec![62]));
    replies
}

/// All that a terminal is sent in a session that uses every feature.
fn session(outer: &mut Outer, replies: &[Reply]) -> String {
    sent(|out| {
        outer.start(out);
        for reply in replies {
            outer.on_reply(reply, out);
        }
        outer.set_modes(&everything(), out);
        outer.notification("title", "body", out);
        outer.clipboard("aGk=", out);
    })
}

/// What is still set after these bytes, and how deep the keyboard and title stacks are.
fn left_on(bytes: &str) -> (BTreeSet<String>, usize, usize) {
    let (mut modes, mut keyboards, mut titles) = (BTreeSet::new(), 0_usize, 0_usize);
    let mut set = |mode: &str, on: bool| if on { modes.insert(mode.to_owned()) } else { modes.remove(mode) };
    for found in Regex::new(r"\x1b(?:\[([?<>]?)([\d;]*)([hlmut])|[=>])").unwrap().captures_iter(bytes) {
        match [1, 2, 3].map(|group| found.get(group).map_or("", |part| part.as_str())) {
            ["?", mode @ ("7" | "25"), action] => _ = set(mode, action == "l"),
            ["?", mode, action @ ("h" | "l")] => _ = set(mode, action == "h"),
            [">", level, "m"] => _ = set("other keys", level == "4;2"),
            [">", _, "u"] => keyboards += 1,
            ["<", _, "u"] => keyboards = keyboards.saturating_sub(1),
            ["", "22;2", "t"] => titles += 1,
            ["", "23;2", "t"] => titles = titles.saturating_sub(1),
            ["", "", ""] => _ = set("keypad", &found[0] == "\x1b="),
            _ => {}
        }
    }
    (modes, keyboards, titles)
}

#[test]
fn the_environment_gives_first_guesses() {
    for (env, depth, utf8, links) in [
        ("TERM=xterm-256color", Depth::Ansi256, true, false),
        ("TERM=xterm-256color COLORTERM=truecolor LANG=de_DE.utf8", Depth::TrueColor, true, false),
        ("TERM=xterm LANG=en_US.UTF-8 LC_ALL=C", Depth::Ansi16, false, false),
        ("TERM=xterm-kitty LANG=C", Depth::TrueColor, true, true),
        ("TERM=vte-256color", Depth::TrueColor, true, true),
        ("TERM=linux COLORTERM=truecolor", Depth::Ansi16, true, false),
        ("TERM=screen-256color TERM_PROGRAM=iTerm.app COLORTERM=truecolor", Depth::Ansi256, true, false),
        ("TERM=vt220 LANG=en_US.ISO-8859-1", Depth::Mono, false, false),
    ] {
        let drawing = outer(env).capabilities().drawing;
        assert_eq!((drawing.depth, drawing.utf8, drawing.hyperlinks), (depth, utf8, links), "{env}");
    }
    let colourless = outer("TERM=xterm-256color NO_COLOR=1").capabilities().clone();
    assert_eq!((colourless.chrome_depth(), colourless.drawing.depth), (Depth::Mono, Depth::Ansi256));
}

#[test]
fn answers_reveal_a_terminal_that_its_environment_hides() {
    let mut outer = outer("TERM=xterm-256color SSH_TTY=/dev/pts/1");
    let mut out = Vec::new();
    outer.start(&mut out);
    for reply in kitty_replies() {
        assert!(outer.probing());
        outer.on_reply(&reply, &mut out);
    }
    assert!(!outer.probing());
    let found = outer.capabilities();
    assert_eq!((&*found.name, &*found.version, found.drawing.depth), ("kitty", "0.40.1", Depth::TrueColor));
    assert!(found.kitty_keyboard && found.kitty_graphics && found.clipboard);
    assert!(found.drawing.synchronized_output && found.drawing.graphemes && found.drawing.side_margins);
    assert!(String::from_utf8_lossy(&out).contains("\x1b[>5u"));
    assert!(!outer.on_reply(&Reply::KittyKeyboard(5), &mut out));
    assert_eq!(serde_json::from_str::<Outer>(&serde_json::to_string(&outer).unwrap()).unwrap(), outer);
}

#[test]
fn a_plain_terminal_is_sent_nothing_that_it_would_print() {
    for (env, attributes, unwelcome) in [
        ("TERM=linux", vec![6], r"\x1b[\]P_]|\x1b\[[<>=]|\x1b\[[?\d;]*[ $tu]"),
        ("TERM=xterm-256color TERM_PROGRAM=Apple_Terminal", vec![1, 2], r"\x1b[P_]|\x1b\[[<>=]|\x1b\[[?\d;]*[ $u]"),
        ("TERM=xterm-256color COLORTERM=truecolor SSH_TTY=x", vec![1, 2], r"\x1b[P_]|\x1b\[[?\d;]*[ $]"),
    ] {
        let mut outer = outer(env);
        let bytes = session(&mut outer, &[Reply::PrimaryAttributes(attributes)]) + &outer.restore_sequence();
        assert_eq!(Regex::new(unwelcome).unwrap().find(&bytes), None, "{env}");
        assert!(!outer.probing());
    }
}

#[test]
fn tmux_is_asked_for_modified_keys_and_not_about_graphics() {
    let bytes = session(&mut outer("TERM=tmux-256color"), &[Reply::Version("tmux 3.6a".into())]);
    assert!(left_on(&bytes).0.contains("other keys") && !bytes.contains("\x1b_"));
}

#[test]
fn restoring_undoes_every_mode_even_from_a_copy_made_before_the_answers() {
    for (env, replies) in [("TERM=xterm", kitty_replies()), ("TERM=xterm", vec![]), ("TERM=linux", vec![])] {
        let mut outer = outer(env);
        let early = outer.restore_sequence();
        let bytes = session(&mut outer, &replies) + "\x1b[?7l\x1b[?25l";
        assert!(left_on(&bytes).0.is_superset(&["1049", "2004", "keypad"].map(String::from).into()));
        for restore in [early, outer.restore_sequence()] {
            assert_eq!(left_on(&(bytes.clone() + &restore)), Default::default(), "{env}");
        }
    }
}

#[test]
fn servers_that_replace_each_other_pile_nothing_up() {
    let one = session(&mut outer("TERM=xterm"), &kitty_replies());
    assert_eq!(left_on(&one.repeat(3)), left_on(&one));
    assert_eq!((left_on(&one).1, left_on(&one).2), (1, 1));
    let fresh = sent(|out| outer("TERM=xterm").start(out));
    assert!(!left_on(&(one + &fresh)).0.contains("1003"));
}

#[test]
fn only_changed_modes_are_written() {
    let mut outer = outer("TERM=xterm");
    session(&mut outer, &kitty_replies());
    assert_eq!(sent(|out| outer.set_modes(&everything(), out)), "");
    let fewer = Wanted { mouse: MouseTracking::Drags, kitty_flags: 2, ..everything() };
    assert_eq!(sent(|out| outer.set_modes(&fewer, out)), "\x1b[?1003l\x1b[?1002h\x1b[<u\x1b[>7u");
}

#[test]
fn a_change_of_scheme_brings_new_colours() {
    let mut outer = outer("TERM=foot");
    outer.on_reply(&Reply::Background(Rgb(16, 16, 16)), &mut Vec::new());
    assert_eq!(outer.colors().dark, Some(true));
    let asked = sent(|out| outer.on_reply(&Reply::ColorScheme { dark: false }, out));
    assert!(asked.contains("\x1b]11;?") && asked.contains("\x1b]4;15;?"));
    assert!(outer.on_reply(&Reply::Background(Rgb(250, 250, 240)), &mut Vec::new()));
    assert_eq!(outer.colors().dark, Some(false));
}

#[test]
fn text_cannot_escape_its_sequence() {
    let text = "a\x07\x1b[2J\u{9c}\u{202e};b\nc";
    let mut foot = outer("TERM=foot");
    assert_eq!(sent(|out| foot.notification(text, text, out)), "\x1b]777;notify;a[2J,b c;a[2J,b c\x07");
    assert_eq!(sent(|out| outer("TERM_PROGRAM=iTerm.app").notification("", "4;1;50", out)), "\x1b]9;4,1,50\x07");
    assert_eq!(sent(|out| foot.clipboard("?", out)), "");
    assert_eq!(sent(|out| foot.clipboard("aGk=", out)), "\x1b]52;c;aGk=\x07");
    let titled = Wanted { title: text.into(), ..Wanted::default() };
    assert!(sent(|out| foot.set_modes(&titled, out)).ends_with("\x1b]2;a[2J;b c\x07"));
}
