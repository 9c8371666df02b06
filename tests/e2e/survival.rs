//! What lives through both a crash of the server and an upgrade.

use crate::support::*;

const MISHAPS: [fn(&Sandbox); 3] = [Sandbox::crash, Sandbox::upgrade, Sandbox::crash];

#[test]
fn processes_layout_focus_and_names_are_unchanged() {
    let tau = Sandbox::started();
    let shell = tau.focused().ready();
    shell.enter("kept=42");
    tau.split("right --ratio 0.3").ht("rename-surface named");
    tau.split("down").ht("zoom");
    tau.workspace("--name second --no-focus");
    tau.spawn("--background --keep --size 33x11", "exit 3").ht("wait --exit");
    let describe = || ["system.tree", "surface.list", "workspace.current", "pane.list"].map(|method| tau.get(method));
    let before = describe();
    for (round, mishap) in MISHAPS.into_iter().enumerate() {
        mishap(&tau);
        assert_eq!(describe(), before);
        shell.enter(&format!("echo $kept-{round}"));
        shell.wait_for(&format!("42-{round}"));
    }
}

#[test]
fn history_both_screens_titles_and_modes_return() {
    let tau = Sandbox::started();
    let (program, lines) = (tau.hidden_puppet(), numbered("\x1b[32mline\x1b[m 日本 ", 5000));
    program.show(lines.join("\r\n"));
    let styled = || program.ht("read-screen --scrollback --ansi");
    let main = styled();
    program.show("\x1b]2;editor\x07\x1b[?1049h\x1b[>1u\x1b[?1h\x1b[?2004h\x1b[3;9r\x1b[5;7H\x1b[1;35mfull screen");
    let alternate = styled();
    for mishap in MISHAPS {
        mishap(&tau);
        assert!(styled() == alternate);
        assert_eq!((program.cursor(), text(&program.info()["title"])), ((5, 18), "editor".into()));
        program.ht("send-key shift+enter");
        program.ht("send --paste x");
        program.reads("\x1b[13;2u\x1b[200~x\x1b[201~");
    }
    program.show("\x1b[<u\x1b[r\x1b[?1049l");
    assert!(styled() == main);
    assert_eq!(program.history().len(), 5000);
}

#[test]
fn output_that_was_cut_anywhere_goes_on() {
    let tau = Sandbox::started();
    let (program, output) = (tau.hidden_puppet(), "\x1b[38;5;208m界\x1b]2;title\x1b\\e\u{301}\x1b[m.\r\n".as_bytes());
    program.show(output);
    for mishap in &MISHAPS[..2] {
        for cut in [1, 6, 12, 19, 24, 26, 27] {
            program.print([b"|", &output[..cut]].concat());
            program.wait_until(|screen| screen.last_line().starts_with('|'));
            mishap(&tau);
            program.show([&output[cut..], b"\x1b[A\x1b[P\n-\r"].concat());
        }
    }
    let screen = program.ht("read-screen --ansi");
    let lines: Vec<&str> = screen.lines().take(15).collect();
    assert_eq!(lines, [lines[0]; 15]);
}

#[test]
fn old_output_has_no_effects_a_second_time() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show("\x1b]52;c;Y29waWVk\x07");
    assert_eq!(program.cursor(), (1, 1));
    until_eq(|| terminal.has_received("Y29waWVk"), true);
    for (round, mishap) in MISHAPS.into_iter().enumerate() {
        mishap(&tau);
        program.show(format!("round {round}"));
        terminal.wait_for(&format!("round {round}"));
    }
    assert_eq!(String::from_utf8_lossy(&terminal.received()).matches("Y29waWVk").count(), 1);
}

#[test]
fn attached_clients_redraw_where_they_were_and_are_restored_later() {
    let tau = Sandbox::started();
    let first = tau.focused_puppet();
    let direct = tau.attach();
    tau.workspace("");
    let second = tau.focused_puppet();
    let relayed = tau.attach_with(TerminalOptions { command: "env TAU_RELAY=1 tau", ..Default::default() });
    direct.prefix("1");
    until_eq(|| tau.focused(), (*first).clone());
    for (round, mishap) in MISHAPS.into_iter().enumerate() {
        mishap(&tau);
        for (program, terminal) in [(&first, &direct), (&second, &relayed)] {
            program.show(format!("\x1b[?1002h{} round {round}\r\n", program.id));
            assert!(terminal.wait_for(&format!("{} round {round}", program.id)).contains("round 0"));
            terminal.wait_for_mode(TermMode::MOUSE_DRAG | TermMode::DISAMBIGUATE_ESC_CODES, true);
            terminal.send("a");
            program.reads("a");
        }
    }
    for mut terminal in [direct, relayed] {
        terminal.detach();
        assert_eq!(terminal.modes(), TermMode::default());
    }
}

#[test]
fn ht_wait_and_ht_events_go_on() {
    for mishap in &MISHAPS[..2] {
        let tau = Sandbox::started();
        let pane = tau.spawn("--background", r"while read word; do printf '\a%s!\n' $word; done; exit 6");
        let events = tau.launch("ht events --kind bell");
        let [for_text, for_exit, for_nothing] = ["--text go!", "--exit", "--text never --timeout-ms 1500"]
            .map(|condition| tau.launch(&format!("ht wait --surface {pane} {condition}")));
        let hears_a_new_bell = || {
            let heard = events.stdout().matches("bell").count();
            let ring = || {
                pane.enter("ring");
                events.stdout()
            };
            until(ring, |printed| printed.matches("bell").count() > heard);
        };
        hears_a_new_bell();
        mishap(&tau);
        hears_a_new_bell();
        assert_eq!(for_nothing.finish().status, Some(2));
        pane.enter("go");
        assert_eq!(for_text.finish().ok(), "go!");
        pane.ht("send-key C-d");
        assert_eq!(for_exit.finish().ok(), "6");
    }
}

#[test]
fn exit_statuses_are_still_known() {
    let tau = Sandbox::started();
    let pane = tau.spawn("--background --keep", "read x; exit 9");
    MISHAPS.iter().for_each(|mishap| mishap(&tau));
    pane.enter("");
    assert_eq!(pane.ht("wait --exit"), "9");
}
