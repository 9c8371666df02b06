//! Lending a terminal to the server, and getting it back.

use rustix::fs::OFlags;

use crate::support::*;

const COMMANDS: [&str; 2] = ["tau", "env TAU_RELAY=1 tau"];
const EVERY_MODE: &str =
    "\x1b[>31u\x1b[>4;2m\x1b[?1003h\x1b[?1006h\x1b[?1004h\x1b[?2004h\x1b[?1h\x1b=\x1b[?25l\x1b[5 q";

#[test]
fn tau_starts_a_shell_that_is_still_there_after_detaching() {
    for command in COMMANDS {
        let tau = Sandbox::new();
        let mut terminal = tau.attach_with(TerminalOptions { command, ..Default::default() });
        terminal.wait_for(PROMPT);
        terminal.enter("kept=$((6 * 7)); stty size");
        terminal.wait_for("22 80");
        terminal.detach();
        assert!(terminal.screen().contains("detached"));

        let terminal = tau.attach_with(TerminalOptions { command, ..Default::default() });
        terminal.wait_for("22 80");
        terminal.enter("echo kept $kept");
        terminal.wait_for("kept 42");
    }
}

#[test]
fn the_pane_follows_the_size_of_the_terminal() {
    for command in COMMANDS {
        let tau = Sandbox::started();
        let program = tau.focused_puppet();
        let terminal = tau.attach_with(TerminalOptions { command, ..Default::default() });
        for (cols, rows, expected) in [(100, 30, (100, 28)), (120, 40, (94, 38)), (20, 5, (20, 3))] {
            terminal.resize(cols, rows);
            until_eq(|| program.tty_size(), expected);
            program.show(format!("\x1b[2J\x1b[999;{}H{cols:3}", expected.0 - 2));
            terminal.wait_until(|screen| {
                screen.find(&format!("{cols:3}")) == Some((usize::from(cols) - 3, usize::from(rows) - 2))
            });
        }
    }
}

#[test]
fn every_way_out_gives_the_terminal_back() {
    let signals = [None, Some(Signal::TERM), Some(Signal::HUP), Some(Signal::INT)];
    for (command, kitty_keyboard) in [(COMMANDS[0], true), (COMMANDS[0], false), (COMMANDS[1], true)] {
        let tau = Sandbox::started();
        let program = tau.focused_puppet();
        program.show(format!("{EVERY_MODE}\x1b]2;busy\x07running"));
        for signal in signals {
            let mut terminal = tau.attach_with(TerminalOptions { command, kitty_keyboard, ..Default::default() });
            terminal.wait_for("running");
            terminal.wait_for_mode(TermMode::MOUSE_MOTION | TermMode::FOCUS_IN_OUT | TermMode::APP_KEYPAD, true);
            assert!(!terminal.is_cooked() && !terminal.file_flags().contains(OFlags::NONBLOCK));
            match signal {
                Some(signal) => process::signal(terminal.pid(), signal),
                None => terminal.prefix("d"),
            }
            terminal.wait_for_exit();

            assert_eq!(terminal.modes(), TermMode::default(), "{command} after {signal:?}");
            assert!(terminal.is_cooked() && terminal.title().is_empty() && !terminal.screen().contains("running"));
            let received = String::from_utf8_lossy(&terminal.received()).into_owned();
            assert!(received.rfind("\x1b[>4m") > received.rfind("\x1b[>4;2m"));
            assert!(received.rfind("\x1b[0 q") > received.rfind("\x1b[5 q"));
            assert!(process::is_alive(program.pid()));
        }
    }
}

#[test]
fn a_closed_window_or_a_killed_client_leaves_the_panes() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let shell = tau.focused().ready();
    process::kill(terminal.pid());
    until_eq(|| tau.status()["clients"].clone(), 0);
    let window = tau.shell_terminal();
    window.enter("tau");
    window.wait_until_attached();
    let client = process::children(window.pid())[0];
    drop(window);
    process::wait_for_end(client);
    until_eq(|| tau.status()["clients"].clone(), 0);
    shell.enter("echo $((6 * 7))");
    shell.wait_for_line("42");
}

#[test]
fn keys_go_to_the_shell_of_a_suspended_client() {
    for command in COMMANDS {
        for signal in [None, Some(Signal::TSTP), Some(Signal::STOP)] {
            let tau = Sandbox::started();
            let program = tau.focused_puppet();
            program.show("inside");
            let terminal = tau.shell_terminal();
            terminal.enter(command);
            terminal.wait_for("inside");
            terminal.wait_for_mode(TermMode::DISAMBIGUATE_ESC_CODES, true);
            terminal.send("a");
            program.reads("a");
            match signal {
                Some(signal) => process::signal(process::children(terminal.pid())[0], signal),
                None => terminal.prefix("\x1a"),
            }
            terminal.wait_for("Stopped");
            // A client that is stopped outright leaves the tty raw, where only a line feed ends the line.
            terminal.send("echo outside >typed\n");
            until_eq(|| tau.read("typed"), "outside\n");
            program.show(" and later");
            // The server is not told of an outright stop, and takes a moment to notice.
            assert!(!terminal.has_received("later") || signal == Some(Signal::STOP));

            terminal.send("fg\n");
            terminal.wait_for("inside and later");
            terminal.send("b");
            program.reads("b");
        }
    }
}

#[test]
fn a_terminal_gets_only_the_colours_that_it_has() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    program.show("\x1b[38;2;255;0;0mred \x1b[4:3m\x1b]8;;https://example.com\x1b\\link");
    for (term, wanted, unwanted) in [("xterm-256color", "38;5;196", "38;2"), ("linux", "red", "38;")] {
        let command = &format!("env -u COLORTERM TERM={term} tau");
        let terminal = tau.attach_with(TerminalOptions { command, answers: false, ..Default::default() });
        terminal.wait_for("red link");
        assert!(terminal.has_received(wanted));
        for unwanted in [unwanted, "4:3", "example.com", "?2026h"] {
            assert!(!terminal.has_received(unwanted), "{term} got {unwanted}");
        }
    }
    assert!(format!("{:?}", tau.attach().cell_of("red").fg).contains("r: 255, g: 0, b: 0"));
}

#[test]
fn no_size_of_terminal_is_too_small() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let panes = [tau.focused().ready(), tau.split("right"), tau.split("down")];
    let sizes = panes.each_ref().map(Pane::size);
    for (cols, rows) in [(2, 1), (3, 2), (5, 3), (300, 2), (2, 100)] {
        terminal.resize(cols, rows);
        terminal.enter("true");
        until(|| panes[2].size(), |size| size.0 <= cols && size.1 <= rows);
    }
    terminal.resize(80, 24);
    until_eq(|| panes.each_ref().map(Pane::size), sizes);
    terminal.enter("echo $((6 * 7))");
    terminal.wait_for("42");
}

#[test]
fn suspending_from_the_palette_interrupts_no_dialog() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.shell_terminal());
    program.show("inside");
    terminal.enter("tau");
    terminal.wait_for("inside");
    terminal.prefix(":suspend");
    terminal.wait_for("ht action suspend");
    terminal.send("\r");
    terminal.wait_for("Stopped");
    terminal.enter("fg");
    terminal.wait_for("inside");
    terminal.send("a");
    program.reads("a");
}
