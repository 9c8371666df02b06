//! What a pane holds, as `read-screen` and the pane's own program learn it.

use crate::support::*;

#[test]
fn read_screen_gives_the_screen_the_last_lines_or_everything() {
    let tau = Sandbox::started();
    let program = tau.puppet("--background --size 10x4");
    program.show("one\r\ntwo\r\nthree\r\na long line here\r\n\x1b[31mred\x1b[m  \x1b[H");
    assert_eq!(program.ht("read-screen"), "three\na long lin\ne here\nred");
    assert_eq!(program.ht("read-screen --join"), "three\na long line here\nred");
    assert_eq!(program.ht("read-screen --lines 1"), "red");
    assert_eq!(program.ht("capture-pane --lines 5"), "two\nthree\na long lin\ne here\nred");
    assert_eq!(program.ht("read-screen --scrollback --join"), "one\ntwo\nthree\na long line here\nred");
    assert!(program.ht("read-screen --ansi").contains("31mred"));
}

#[test]
fn rows_that_leave_a_top_region_go_to_history() {
    let tau = Sandbox::started();
    let lines = numbered("L", 100);
    let transcript = format!("\x1b[24;1HFOOT\x1b[1;20r\x1b[20;1H\r\n{}\x1b[r", lines.join("\r\n"));
    let program = tau.hidden_puppet();
    program.show(&transcript);
    let kept = || program.history().into_iter().filter(|line| line.starts_with('L')).collect::<Vec<_>>();
    assert_eq!((kept(), program.screen().lines[23].as_str()), (lines.clone(), "FOOT"));

    program.show(format!("\x1b[?1049h{transcript}\x1b[?1049l"));
    assert_eq!(kept(), lines);
}

#[test]
fn resizing_under_a_full_screen_program_keeps_the_lines_behind_it() {
    let tau = Sandbox::started();
    let mut lines: Vec<String> = (1..=60).map(|number| format!("{number:-<100}")).collect();
    let (shown, hidden, terminal) = (tau.focused_puppet(), tau.hidden_puppet(), tau.attach());
    for program in [&shown, &hidden] {
        program.show(lines.join("\r\n") + "\r\n\x1b[?1049h");
    }
    for (cols, rows, margin) in [(50, 15, 0), (120, 30, 26)] {
        hidden.ht(&format!("resize --size {cols}x{rows}"));
        terminal.resize(cols + margin, rows + 2);
        until_eq(|| [shown.tty_size(), hidden.tty_size()], [(cols, rows); 2]);
    }
    lines.push("END".into());
    for program in [&shown, &hidden] {
        program.show("\x1b[?1049lEND");
        assert_eq!(program.history(), lines);
        program.wait_for_line(&lines[59]);
    }
    terminal.wait_until(|screen| screen.contains(&lines[59]) && screen.contains("END"));
}

#[test]
fn a_program_that_never_reads_its_answers_gets_a_bounded_number_even_after_a_key() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    program.ht("send x");
    program.print("\x1b[c".repeat(200_000) + "asked");
    program.wait_for("asked");
    program.ht("send END");
    let mut input = Vec::new();
    while !input.ends_with(b"END") {
        input.extend(program.read_some(65_536));
    }
    assert!((1 << 20..5 << 18).contains(&input.len()), "{} bytes", input.len());
}

#[test]
fn answers_come_in_the_order_asked_with_or_without_a_client() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    let ask = || {
        program.print("\x1b]11;?\x1b\\\x1b[6n\x1b]4;1;?\x07\x1b[c");
        let background = program.read_through("\x1b\\");
        assert!(background.starts_with("\x1b]11;rgb:"), "{background:?}");
        program.reads("\x1b[1;1R\x1b]4;1;rgb:");
        program.read_through("\x1b[?");
        program.read_through("c");
        background
    };
    ask();
    let mut silent = tau.attach_with(TerminalOptions { answers: false, ..Default::default() });
    ask();
    silent.detach();
    let _terminal = tau.attach();
    until_eq(ask, "\x1b]11;rgb:1010/2020/3030\x1b\\");
}

#[test]
fn history_holds_a_hundred_thousand_lines() {
    let tau = Sandbox::started();
    let pane = tau.spawn("--background --keep", "seq 150000");
    pane.ht("wait --exit");
    let history = pane.history();
    assert!((100_000..110_000).contains(&history.len()), "{} lines", history.len());
    assert!(history == numbered("", 150_000)[150_000 - history.len()..]);
}

#[test]
fn a_closed_pipe_ends_ht_quietly() {
    let tau = Sandbox::started();
    let pane = tau.spawn("--background --keep", "seq 90000");
    pane.ht("wait --exit");
    let outcome = tau.sh(&format!("(ht read-screen --surface {pane} --scrollback; echo $? >status) | head -n 1"));
    assert_eq!([outcome.stdout, outcome.stderr, tau.read("status")], ["1\n", "", "0\n"]);
    let outcome = tau.sh("(ht events; echo $? >events) | true");
    assert_eq!([outcome.stderr, tau.read("events")], ["", "0\n"]);
}

#[test]
fn reading_a_long_history_holds_up_no_other_call_and_outlasts_an_upgrade() {
    let tau = Sandbox::started();
    let program = tau.puppet("--background --size 4x3");
    let lines = numbered("L", 5000);
    program.show(lines.join("\r\n"));
    let rows = Vec::from_iter(lines.iter().flat_map(|line| line.as_bytes().chunks(4)).map(String::from_utf8_lossy));
    assert_eq!(program.ht("read-screen --lines 3001"), rows[rows.len() - 3001..].join("\n"));

    let mut connection = tau.connect();
    let params = json!({"surface_id": program.id, "scrollback": true, "join": true});
    let read = json!({"jsonrpc": "2.0", "id": 1, "method": "surface.read_text", "params": params});
    let ping = json!({"jsonrpc": "2.0", "id": 2, "method": "system.ping"});
    let params = json!({"binary": built("tau")});
    let upgrade = json!({"jsonrpc": "2.0", "id": 3, "method": "system.upgrade", "params": params});
    let answers = connection.exchange(json!([read, ping, upgrade]).to_string());
    let answers = answers.as_array().unwrap();
    assert_eq!(answers[0]["id"], 2);
    assert_eq!(answers.iter().find(|answer| answer["id"] == 1).unwrap()["result"], lines.join("\n"));
}
