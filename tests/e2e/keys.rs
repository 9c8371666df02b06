//! Keys, the mouse and focus, on their way to a pane.

use crate::support::*;

#[test]
fn shift_enter_is_encoded_as_each_pane_asked() {
    let tau = Sandbox::started();
    let terminal = tau.attach();
    for (asked, expected) in [("\x1b[>1u", "\x1b[13;2u"), ("\x1b[>4;2m", "\x1b[27;2;13~"), ("", "\r")] {
        let program = tau.focused_puppet();
        program.show(asked);
        for arrives in ["\x1b[13;2u", "\x1b[27;2;13~"] {
            terminal.send(format!("{arrives}\r"));
            program.reads(&format!("{expected}\r"));
        }
        program.ht("send-key shift+enter enter");
        program.reads(&format!("{expected}\r"));
    }
}

#[test]
fn the_outer_terminal_is_asked_to_tell_shift_enter_apart() {
    let tau = Sandbox::new();
    tau.attach().wait_for_mode(TermMode::DISAMBIGUATE_ESC_CODES, true);
    let terminal = tau.attach_with(TerminalOptions { kitty_keyboard: false, ..Default::default() });
    until_eq(|| terminal.has_received("\x1b[>4;2m"), true);
}

#[test]
fn no_key_but_the_prefix_is_taken() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    let terminal = tau.attach_with(TerminalOptions { kitty_keyboard: false, ..Default::default() });
    let plain = (0..128u8).filter(|byte| ![0x02, 0x1b].contains(byte)).map(|byte| char::from(byte).to_string());
    let alt = ('a'..='z').chain('0'..='9').map(|key| format!("\x1b{key}"));
    let modified = (2..=8).flat_map(|modifiers| "ABCDHFPQS".chars().map(move |key| format!("\x1b[1;{modifiers}{key}")));
    let tildes =
        [2, 3, 5, 6, 15, 17, 24].into_iter().flat_map(|key| [format!("\x1b[{key}~"), format!("\x1b[{key};2~")]);
    let others = ["\x1b[A", "\x1b[Z", "\x1bOP", "é", "日本", "👩‍💻"].map(str::to_owned);
    for key in plain.chain(alt).chain(modified).chain(tildes).chain(others) {
        terminal.send(&key);
        program.reads(&key);
    }
    program.reads_nothing_more();
}

#[test]
fn keys_from_a_kitty_terminal_reach_a_plain_program_as_ever() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    terminal.send("\x1b[99;5u\x1b[27u\x1b[120;3u\x1b[9;2u");
    program.reads("\x03\x1b\x1bx\x1b[Z");
    program.show("\x1b[?1h");
    terminal.send("\x1b[A");
    program.reads("\x1bOA");
}

#[test]
fn no_fragment_of_a_split_report_is_typed() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    let halves = [
        ("\x1b[<6", "4;10;5M"),
        ("\x1b[<0;10;5", "m"),
        ("\x1b[?6", "2;22c"),
        ("\x1b]11;rgb:10", "10/2020/3030\x1b\\"),
        ("\x1b[?2026;", "2$y"),
        // Last, since it draws more questions, whose answers would land between the next halves.
        ("\x1bP>|Some", "Term 1.0\x1b\\"),
    ];
    for (first, second) in halves {
        terminal.send(first);
        input_gap(300);
        terminal.send(format!("{second}a"));
        program.reads("a");
    }
}

#[test]
fn late_answers_to_the_probe_are_not_typed() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    let terminal = tau.attach_with(TerminalOptions { answers: false, ..Default::default() });
    terminal.send("a");
    program.reads("a");
    input_gap(1500);
    let answers = terminal.take_answers();
    assert!(answers.contains("rgb:"));
    terminal.send(answers + "b");
    program.reads("b");
}

#[test]
fn escape_arrives_alone_or_before_a_mouse_report() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    let terminal = tau.attach_with(TerminalOptions { kitty_keyboard: false, ..Default::default() });
    terminal.send("\x1b");
    program.reads("\x1b");
    program.show("\x1b[?1003h\x1b[?1006h");
    for gap in [0, 30] {
        terminal.send("\x1b");
        input_gap(gap);
        terminal.send("\x1b[<35;10;5M");
        program.reads("\x1b\x1b[<35;10;4M");
    }
}

#[test]
fn the_mouse_is_reported_in_the_panes_own_coordinates() {
    let tau = Sandbox::started();
    let terminal = tau.attach();
    let program = tau.puppet("--split right --focus");
    program.show("\x1b[?1000h\x1b[?1006h\x1b[3;7Hhere");
    terminal.wait_for_mode(TermMode::SGR_MOUSE, true);
    let (col, row) = terminal.wait_for("here").find("here").unwrap();
    terminal.send(format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", col + 1, row + 1));
    program.reads("\x1b[<0;7;3M\x1b[<0;7;3m");
}

#[test]
fn a_pane_hears_when_it_gains_and_loses_the_focus() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    tau.split("--no-focus");
    program.print("\x1b[?1004h\x1b[5n");
    program.read_through("\x1b[0n");
    let steps =
        [("\x02o", "\x1b[O"), ("\x02o", "\x1b[I"), ("\x1b[O", "\x1b[O"), ("\x1b[I", "\x1b[I"), ("\x02d", "\x1b[O")];
    for (arrives, expected) in steps {
        terminal.send(arrives);
        program.reads(expected);
    }
}

#[test]
fn send_key_knows_names_and_encodes_for_the_mode() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    let cases = [
        ("", "enter Tab BSpace Escape space", "\r\t\x7f\x1b "),
        ("", "ctrl+c C-d M-x alt+enter BTab", "\x03\x04\x1bx\x1b\r\x1b[Z"),
        ("", "F1 f5 shift+F12 PPage NPage DC IC", "\x1bOP\x1b[15~\x1b[24;2~\x1b[5~\x1b[6~\x1b[3~\x1b[2~"),
        ("", "up M-Left C-S-Right C-b", "\x1b[A\x1b[1;3D\x1b[1;6C\x02"),
        ("\x1b[?1h", "up Home", "\x1bOA\x1bOH"),
        ("\x1b[>1u", "C-c Escape enter", "\x1b[99;5u\x1b[27u\r"),
    ];
    for (mode, keys, expected) in cases {
        program.show(mode);
        program.ht(&format!("send-key {keys}"));
        program.reads(expected);
    }
    program.try_ht("send-key enter hyperdrive").fails_with("hyperdrive");
    program.reads_nothing_more();
}

#[test]
fn send_unescapes_unless_told_not_to() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    program.ht(r"send 'a\tb\x1b\\n\n'");
    program.reads("a\tb\x1b\\n\r");
    program.ht(r"send --literal -- '-a\n'");
    program.reads(r"-a\n");
    tau.sh(&format!(r"printf 'x\377\000\n' | ht send --surface {} -", program.id)).ok();
    assert_eq!([(); 4].map(|()| program.read_some(1)[0]), *b"x\xff\0\n");
    program.reads_nothing_more();
}
