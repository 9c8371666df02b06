//! What a pane reads for each key, click and paste, in each mode that it can ask for.

use proptest::prelude::*;
use tau_panes::input::*;
use tau_panes::{InputModes, MouseEncoding, MouseTracking};

fn kitty(kitty_flags: u8) -> InputModes {
    InputModes { kitty_flags, ..Default::default() }
}

fn other_keys(modify_other_keys: u8) -> InputModes {
    InputModes { modify_other_keys, ..Default::default() }
}

fn decode(bytes: &[u8]) -> Input {
    let (mut decoder, mut out) = (Decoder::new(), Vec::new());
    decoder.push(bytes, &mut out);
    decoder.expire(&mut out);
    assert_eq!(out.len(), 1, "{bytes:?} gave {out:?}");
    out.remove(0)
}

fn event(bytes: &str) -> KeyEvent {
    let Input::Key(event) = decode(bytes.as_bytes()) else { panic!("{bytes:?} is no key") };
    event
}

fn encode(event: &KeyEvent, modes: InputModes) -> String {
    let mut out = Vec::new();
    encode_key(event, &modes, &mut out);
    String::from_utf8(out).unwrap()
}

fn key(name: &str) -> Key {
    name.parse().unwrap()
}

#[test]
fn keys_have_the_names_that_other_tools_give_them() {
    for names in [
        "Ctrl+B ctrl+b CTRL-B C-b c-B ^b",
        "Alt+Left M-Left alt-left option+ArrowLeft",
        "Alt+B M-b alt+b",
        "Alt+Shift+B M-B M-S-b",
        "Ctrl+Alt+Shift+F12 C-M-S-f12 shift+alt+ctrl+F12",
        "Backspace BSpace",
        "PageDown NPage pgdn",
        "PageUp PPage pgup",
        "Delete DC del",
        "Insert IC",
        "Shift+Tab BTab S-Tab",
        "Enter return",
        "Esc escape",
        "KP0 kp0",
        "KP- kp-",
        "Ctrl+KP+ C-kp+",
        "KPEnter kpenter",
        "Ctrl++ C-+",
        "Ctrl+- C--",
        "Ctrl+\\ ctrl+\\",
        "A shift+a",
        "% S-5",
        "^",
        "-",
    ] {
        for name in names.split(' ') {
            assert_eq!(key(name).to_string(), names.split(' ').next().unwrap(), "{name}");
        }
    }
}

#[test]
fn an_unknown_name_is_an_error_that_names_it() {
    for name in ["", "Entr", "F0", "F36", "F+1", "ctrl+", "C-foo", "win+a", "KPx", "ab"] {
        assert!(name.parse::<Key>().unwrap_err().to_string().contains(&format!("{name:?}")), "{name}");
    }
}

#[test]
fn each_protocol_has_its_own_form() {
    let modes = [other_keys(0), other_keys(1), other_keys(2), kitty(1), kitty(31)];
    for (name, forms) in [
        ("a", ["a", "a", "a", "a", "\x1b[97;;97u"]),
        ("A", ["A", "A", "A", "A", "\x1b[97:65;2;65u"]),
        ("%", ["%", "%", "%", "%", "\x1b[53:37;2;37u"]),
        ("Enter", ["\r", "\r", "\r", "\r", "\x1b[13u"]),
        ("Esc", ["\x1b", "\x1b", "\x1b", "\x1b[27u", "\x1b[27u"]),
        ("C-c", ["\x03", "\x03", "\x1b[27;5;99~", "\x1b[99;5u", "\x1b[99;5u"]),
        ("C-S-c", ["\x03", "\x03", "\x1b[27;6;67~", "\x1b[99;6u", "\x1b[99:67;6u"]),
        ("C-1", ["1", "\x1b[27;5;49~", "\x1b[27;5;49~", "\x1b[49;5u", "\x1b[49;5u"]),
        ("C-Space", ["\0", "\0", "\x1b[27;5;32~", "\x1b[32;5u", "\x1b[32;5u"]),
        ("C-BSpace", ["\x08", "\x08", "\x1b[27;5;127~", "\x1b[127;5u", "\x1b[127;5u"]),
        ("M-x", ["\x1bx", "\x1bx", "\x1b[27;3;120~", "\x1b[120;3u", "\x1b[120;3u"]),
        ("M-Enter", ["\x1b\r", "\x1b\r", "\x1b[27;3;13~", "\x1b[13;3u", "\x1b[13;3u"]),
        ("Super+c", ["", "", "\x1b[27;9;99~", "\x1b[99;9u", "\x1b[99;9u"]),
        ("BTab", ["\x1b[Z", "\x1b[Z", "\x1b[Z", "\x1b[9;2u", "\x1b[9;2u"]),
        ("F1", ["\x1bOP", "\x1bOP", "\x1bOP", "\x1b[P", "\x1b[P"]),
        ("S-F3", ["\x1b[1;2R", "\x1b[1;2R", "\x1b[1;2R", "\x1b[13;2~", "\x1b[13;2~"]),
        ("F17", ["\x1b[15;2~", "\x1b[15;2~", "\x1b[15;2~", "\x1b[57380u", "\x1b[57380u"]),
        ("KP5", ["5", "5", "5", "5", "\x1b[57404;;53u"]),
        ("Home", ["\x1b[H"; 5]),
        ("C-Left", ["\x1b[1;5D"; 5]),
        ("M-NPage", ["\x1b[6;3~"; 5]),
    ] {
        assert_eq!(modes.map(|modes| encode(&key(name).into(), modes)), forms, "{name}");
    }
}

#[test]
fn application_and_newline_modes_change_their_keys() {
    let modes = InputModes { application_cursor: true, application_keypad: true, newline: true, ..kitty(0) };
    let keys = ["Up", "End", "S-Up", "KP0", "KPEnter", "Enter"].map(|name| encode(&key(name).into(), modes));
    assert_eq!(keys, ["\x1bOA", "\x1bOF", "\x1b[1;2A", "\x1bOp", "\x1bOM", "\r\n"]);
    assert_eq!(encode(&event("\x1b[A"), modes), "\x1bOA");
    assert_eq!(encode(&event("\x1bOA"), InputModes { kitty_flags: 1, ..modes }), "\x1b[A");
}

#[test]
fn shift_enter_reaches_each_pane_as_it_asked() {
    for form in ["\x1b[13;2u", "\x1b[27;2;13~", "\x1b[13;2:1u"] {
        let read = [kitty(1), kitty(7), other_keys(2), other_keys(1), kitty(0)].map(|modes| {
            assert_eq!(encode(&event("\r"), modes), "\r");
            encode(&event(form), modes)
        });
        assert_eq!(read, ["\x1b[13;2u", "\x1b[13;2u", "\x1b[27;2;13~", "\x1b[27;2;13~", "\r"]);
    }
}

#[test]
fn a_pane_gets_only_the_details_that_it_asked_for() {
    for (arrives, flags, read) in [
        ("\x1b[97;5:3u", 0, ""),
        ("\x1b[97;5:3u", 1, ""),
        ("\x1b[97;5:3u", 3, "\x1b[97;5:3u"),
        ("\x1b[97;5:2u", 0, "\x01"),
        ("\x1b[97;5:2u", 1, "\x1b[97;5u"),
        ("\x1b[97;1:3u", 3, "\x1b[97;1:3u"),
        ("\x1b[13;1:3u", 3, ""),
        ("\x1b[13;2:3u", 3, ""),
        ("\x1b[13;2:3u", 11, "\x1b[13;2:3u"),
        ("\x1b[13;129u", 1, "\r"),
        ("\x1b[1;1:3A", 2, "\x1b[1;1:3A"),
        ("\x1b[57441;2u", 0, ""),
        ("\x1b[57441;2u", 7, ""),
        ("\x1b[1089::99;5u", 0, "\x03"),
        ("\x1b[1089::99;5u", 1, "\x1b[1089;5u"),
        ("\x1b[97:65;2;65u", 0, "A"),
        ("\x1b[97:65;2;65u", 8, "\x1b[97;2u"),
        ("\x1b[0;;26085:26412u", 0, "日本"),
        ("\x1b[57414u", 0, "\r"),
        ("\x1b[57414u", 1, "\x1b[57414u"),
        ("\x1f", 1, "\x1f"),
        ("\x1b[99~", 1, "\x1b[99~"),
    ] {
        assert_eq!(encode(&event(arrives), kitty(flags)), read, "{arrives:?} under {flags}");
    }
}

#[test]
fn bytes_already_in_the_right_form_pass_unchanged() {
    let full = ["\x1b[1089::99;5u", "\x1b[38:49;2;49u", "\x1b[97;65;65u", "\x1b[57441;2:3u", "\x1b[0;;26085:26412u"];
    for form in full {
        assert_eq!(encode(&event(form), kitty(31)), form);
    }
    for c in ('\0'..='\u{24f}').filter(|&c| c != '\x1b') {
        for form in [format!("{c}"), format!("\x1b{c}")] {
            assert_eq!(encode(&event(&form), kitty(0)), form);
        }
    }
}

#[test]
fn every_key_survives_its_name_and_the_protocols_that_can_carry_it() {
    let named = "Enter Tab BSpace Esc Up Down Left Right Home End PgUp PgDn IC DC Begin Menu".split(' ');
    let characters = (' '..='~').chain("éÉßяЯ界🚀".chars()).map(KeyCode::Char);
    for code in named.map(|name| key(name).code).chain((1..=35).map(KeyCode::F)).chain(characters) {
        for bits in 0..64 {
            let sent = Key::new(code, Modifiers::from_bits_truncate(bits));
            assert_eq!(Key::new(sent.code, sent.modifiers), sent);
            assert_eq!(key(&sent.to_string()), sent);
            let xterm = (bits < 16 && !matches!(code, KeyCode::F(13..))).then(|| other_keys(2));
            for modes in [1, 5, 8, 31].map(kitty).into_iter().chain(xterm) {
                // Without the flag for all keys, Shift+Space is only a space.
                if sent != key("S-Space") || modes.kitty_flags & 9 != 1 {
                    assert_eq!(event(&encode(&sent.into(), modes)).key, sent, "{modes:?}");
                }
            }
        }
    }
}

fn mouse(kind: MouseKind, button: MouseButton, col: u16) -> MouseEvent {
    MouseEvent { kind, button, col, row: 4, modifiers: Modifiers::CTRL }
}

fn report(event: MouseEvent, mouse_tracking: MouseTracking, mouse_encoding: MouseEncoding) -> Vec<u8> {
    let mut out = Vec::new();
    let sent = encode_mouse(&event, &InputModes { mouse_tracking, mouse_encoding, ..kitty(0) }, (8, 16), &mut out);
    assert_eq!(sent, !out.is_empty());
    out
}

#[test]
fn each_mouse_encoding_has_its_own_form() {
    use MouseEncoding::*;
    use MouseKind::*;
    for (kind, col, encoding, bytes) in [
        (Press, 9, X10, &b"\x1b[M2*%"[..]),
        (Release, 9, X10, b"\x1b[M3*%"),
        (Press, 222, X10, b"\x1b[M2\xff%"),
        (Press, 223, X10, b""),
        (Release, 300, X10, b"\x1b[M3\xff%"),
        (Press, 223, Utf8, "\x1b[M2\u{100}%".as_bytes()),
        (Drag, 9, Sgr, b"\x1b[<50;10;5M"),
        (Release, 9, Sgr, b"\x1b[<18;10;5m"),
        (Press, 9, Urxvt, b"\x1b[50;10;5M"),
        (Press, 9, SgrPixels, b"\x1b[<18;77;73M"),
    ] {
        assert_eq!(report(mouse(kind, MouseButton::Right, col), MouseTracking::Motion, encoding), bytes);
    }
}

#[test]
fn each_tracking_mode_reports_more_than_the_last() {
    use MouseTracking::*;
    let events = [
        mouse(MouseKind::Press, MouseButton::Back, 0),
        mouse(MouseKind::Release, MouseButton::Left, 1),
        mouse(MouseKind::Wheel, MouseButton::WheelDown, 2),
        mouse(MouseKind::Drag, MouseButton::Middle, 200),
        mouse(MouseKind::Move, MouseButton::None, 4),
    ];
    for (tracking, count) in [(Off, 0), (Presses, 1), (Clicks, 3), (Drags, 4), (Motion, 5)] {
        for (index, event) in events.into_iter().enumerate() {
            assert_eq!(report(event, tracking, MouseEncoding::Sgr).is_empty(), index >= count);
        }
    }
    for event in events {
        assert_eq!(decode(&report(event, Motion, MouseEncoding::Sgr)), Input::Mouse(event));
        let button = if event.kind == MouseKind::Release { MouseButton::None } else { event.button };
        for old in [MouseEncoding::X10, MouseEncoding::Urxvt] {
            assert_eq!(decode(&report(event, Motion, old)), Input::Mouse(MouseEvent { button, ..event }));
        }
    }
}

#[test]
fn focus_is_reported_only_when_asked_for() {
    let mut out = Vec::new();
    encode_focus(true, &kitty(0), &mut out);
    encode_focus(false, &InputModes { focus_reports: true, ..kitty(0) }, &mut out);
    assert_eq!(out, b"\x1b[O");
}

fn paste(text: &str, bracketed_paste: bool) -> String {
    String::from_utf8(encode_paste(text.into(), &InputModes { bracketed_paste, ..kitty(1) })).unwrap()
}

#[test]
fn a_big_paste_arrives_whole_between_one_pair_of_brackets() {
    let text: String = (0..100_000).map(|n| format!("{n}\x02é\r\n\x1b[20")).collect();
    assert!(paste(&text, true) == format!("\x1b[200~{text}\x1b[201~"));
    assert!(paste(&text, false) == text);
}

proptest! {
    #![proptest_config(crate::streams::seeded(2000))]

    #[test]
    fn nothing_inside_a_paste_ends_it(
        parts in prop::collection::vec(prop::sample::select(&["\x1b[201~", "\x1b", "[201~", "\x1b[20", "1~", "x"]), 0..12),
    ) {
        let read = paste(&parts.concat(), true);
        prop_assert_eq!(read.find("\x1b[201~"), Some(read.len() - 6));
        prop_assert_eq!(read.replace('␛', "\x1b"), format!("\x1b[200~{}\x1b[201~", parts.concat()));
    }
}
