//! Copy mode, searching, the clipboard, and erasing and recovering history.

use std::os::unix::fs::FileExt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

/// Lines `L1.` to `L{count}.`, so that none is part of another.
pub fn lines(count: usize) -> String {
    (1..=count).map(|number| format!("L{number}.\r\n")).collect()
}

fn osc_52(text: &str) -> String {
    format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text))
}

/// Waits until the last thing put on the terminal's clipboard is this.
#[track_caller]
pub fn wait_for_copy(terminal: &Terminal, text: &str) {
    let last = || {
        let received = String::from_utf8_lossy(&terminal.received()).into_owned();
        let (payload, _) = received.rsplit_once("\x1b]52;c;")?.1.split_once('\x07')?;
        String::from_utf8(BASE64_STANDARD.decode(payload).ok()?).ok()
    };
    until_eq(last, Some(text.to_owned()));
}

fn attach_with(tau: &Sandbox, variables: &str) -> Terminal {
    tau.attach_with(TerminalOptions { command: &format!("env {variables} tau"), ..Default::default() })
}

#[test]
fn vi_keys_search_select_copy_and_paste_in_the_order_typed() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), attach_with(&tau, "EDITOR=nvim"));
    let long = "wrapped ".repeat(20) + "end";
    program.show(format!("one two three\r\n{long}\r\n{}", lines(20_000)));
    terminal.prefix("[?t.o\rvj$y!");
    wait_for_copy(&terminal, &format!("two three\n{long}"));
    program.reads("!");
    terminal.prefix("]");
    program.reads(&format!("two three\r{long}"));

    terminal.prefix("[12Gl\x162jly");
    wait_for_copy(&terminal, "10\n11\n12");
    terminal.prefix("[3GV999jy");
    wait_for_copy(&terminal, lines(1000).replace('\r', "").trim_end());
    terminal.prefix("=three\r");
    program.reads(&format!("two three\r{long}"));
}

#[test]
fn emacs_keys_are_the_default_and_the_search_follows_each_key() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show(format!("alpha beta\r\n{}alps\r\n{}", lines(50), lines(50)));
    terminal.prefix("[\x12alp");
    terminal.wait_for("alps");
    terminal.send("h");
    terminal.wait_for("alpha beta");
    terminal.send("x");
    terminal.wait_for("not found");
    terminal.wait_for_no("alpha beta");
    terminal.send("\x7f\r\0\x1bf\x1bw");
    wait_for_copy(&terminal, "alpha");
    terminal.wait_for_no("COPY");
    program.reads_nothing_more();
}

#[test]
fn the_view_stays_put_through_output_that_outruns_the_history_and_through_a_resize() {
    let tau = Sandbox::new();
    tau.write(".config/tau/config.toml", "[history]\nlines = 200\n[copy]\nkeys = 'vi'\n");
    tau.start();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show(lines(100));
    terminal.prefix("\x1b[5~g");
    let before = terminal.wait_for("L1.");
    program.show("later\r\n".repeat(5000));
    assert_eq!(terminal.wait_for("new output").lines[1..23], before.lines[1..23]);
    terminal.resize(60, 12);
    until_eq(|| program.size(), (60, 10));
    terminal.wait_until(|screen| screen.lines[1] == "L1." && screen.lines[11].contains("COPY"));
    terminal.send("q");
    terminal.wait_for("later");
}

#[test]
fn copy_mode_reads_sealed_history_that_the_pane_has_since_dropped() {
    let tau = Sandbox::new();
    tau.write(".config/tau/config.toml", "[history]\nlines = 20000\n[copy]\nkeys = 'vi'\n");
    tau.start();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show(lines(19_000));
    terminal.prefix("[");
    terminal.wait_for("COPY");
    program.show("later\r\n".repeat(200_000));
    assert_eq!(program.history()[0], "later");
    terminal.send("g");
    terminal.wait_for("L1.");
    terminal.send("/L9000\r");
    terminal.wait_for("L9000.");
}

#[test]
fn marks_give_jumps_between_prompts_and_the_last_output() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    terminal.prefix("y");
    terminal.wait_for("OSC 133");
    for (command, output) in [("first", lines(60)), ("second", lines(2))] {
        program.show(format!("\x1b]133;A\x07$ {command}\r\n\x1b]133;C\x07{output}\x1b]133;D;0\x07"));
    }
    terminal.prefix("y");
    wait_for_copy(&terminal, "L1.\nL2.");
    terminal.prefix("[[[Vy");
    wait_for_copy(&terminal, "$ first");
}

#[test]
fn a_label_copies_and_its_capital_pastes() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show("see https://example.org/x, in 3f9a1c0");
    terminal.prefix("u");
    terminal.wait_for("see sttps://example.org/x, in af9a1c0");
    terminal.send("s");
    wait_for_copy(&terminal, "https://example.org/x");
    terminal.prefix("uA");
    program.reads("3f9a1c0");
}

#[test]
fn the_editor_gets_the_history_unwrapped_and_its_file_goes_with_it() {
    let tau = Sandbox::started();
    tau.script("vim", r#"cp "$2" "$HOME/edited"; echo "$1 $2" >"$HOME/arguments"; echo editing; read -r _"#);
    let (program, terminal) = (tau.focused_puppet(), attach_with(&tau, "EDITOR=vim"));
    let output = format!("{}\r\n{}", "x".repeat(200), lines(100));
    program.show(&output);
    for leaves_by in ["\r", "\x02xy"] {
        terminal.prefix("[7G\x1beq");
        terminal.wait_for("editing");
        assert_eq!(tau.read("edited"), output.replace('\r', ""));
        let arguments = tau.read("arguments");
        let file = std::path::Path::new(arguments.trim().strip_prefix("+7 ").unwrap());
        assert!(file.exists());
        terminal.send(leaves_by);
        until_eq(|| file.exists(), false);
        terminal.wait_for_no("editing");
    }
}

#[test]
fn a_big_copy_by_a_program_reaches_the_terminal_and_the_tool_whole() {
    let tau = Sandbox::started();
    tau.script("wl-copy", r#"cat >"$HOME/clipboard""#);
    let (program, terminal) = (tau.hidden_puppet(), attach_with(&tau, "WAYLAND_DISPLAY=none"));
    let text = "é line\n".repeat(128 << 10);
    osc_52(&text).as_bytes().chunks(300_000).for_each(|piece| program.print(piece));
    until(|| terminal.has_received(&osc_52(&text)), |&has| has);
    until(|| tau.read("clipboard") == text, |&is_whole| is_whole);
    tau.script("wl-copy", "exit 3");
    program.print(osc_52("more"));
    terminal.wait_for("tool failed: wl-copy");
}

#[test]
fn a_copy_that_may_not_arrive_is_reported() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    program.show(osc_52("kept"));
    let terminal = tau.attach();
    terminal.wait_for("copied while detached");
    tau.upgrade();
    terminal.prefix("]");
    program.reads("kept");
    program.print(osc_52(&"x".repeat(200_000)));
    terminal.wait_for("may drop so long a copy");
    program.print(format!("\x1b]52;c;{}\x07", "A".repeat(17 << 20)));
    terminal.wait_for("too long");
}

#[test]
fn ht_search_reads_every_pane() {
    let tau = Sandbox::started();
    let (one, other) = (tau.hidden_puppet(), tau.hidden_puppet());
    let wrapped = format!("{}Needle.", "x".repeat(77));
    one.show(format!("{wrapped}\r\n{}", lines(20_000)));
    other.show("a needle.\r\n\x1b[?1049hneedles");
    assert_eq!(tau.ht("search needle."), format!("{}:1: a needle.", other.id));
    assert_eq!(tau.ht("search -i needle."), format!("{}:1: {wrapped}\n{}:1: a needle.", one.id, other.id));
    assert_eq!(other.ht("search --regex 'needle.$'").lines().count(), 2);
    let newest = one.try_ht("search L1 --limit 2 --json").json();
    assert_eq!(
        (column(&newest["matches"], "text").join(""), &newest["truncated"]),
        ("L19998.L19999.".into(), &json!(true))
    );
    assert_eq!(tau.run("ht search absent").status, Some(1));
    tau.run("ht search --regex '('").fails_with("unclosed group");
    tau.run("ht search x --surface surface:99").fails_with("no surface");
}

#[test]
fn the_search_of_all_panes_goes_to_the_match() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    program.show(format!("{}a rare word\r\n{}", lines(100), lines(100)));
    tau.workspace("");
    let terminal = tau.attach();
    terminal.prefix("/rare");
    terminal.wait_for("a rare word");
    terminal.send("\r\x0b");
    wait_for_copy(&terminal, "rare word");
    assert_eq!(tau.focused(), *program);
}

#[test]
fn history_that_a_program_erased_comes_back_and_survives_a_crash() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    program.show(lines(100) + "\x1b[H\x1b[2J\x1b[3Jfresh");
    assert_eq!(program.history(), ["fresh"]);
    assert_eq!(tau.run("ht search L1.").status, Some(1));
    assert_eq!(program.ht("recover-history"), "lines recovered: 100");
    tau.crash();
    assert_eq!(program.history().len(), 101);
}

#[test]
fn clear_history_leaves_nothing_in_the_panes_memory_file() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    let secret = "Zq9#Xv7!";
    let holders = || {
        let files = std::fs::read_dir(format!("/proc/{}/fd", tau.server_pid())).unwrap().flatten();
        let panes =
            files.filter(|file| file.path().read_link().is_ok_and(|to| to.to_string_lossy().contains("tau-pane")));
        let holds = |file: &std::fs::DirEntry| {
            let file = std::fs::File::open(file.path()).unwrap();
            let mut bytes = vec![0; file.metadata().unwrap().len() as usize];
            file.read_exact_at(&mut bytes, 0).unwrap();
            String::from_utf8_lossy(&bytes).contains(secret)
        };
        panes.filter(holds).count()
    };
    program.show(format!("{secret}\r\n{}\x1b[3J{secret}\r\n{}", lines(10_000), lines(30)));
    assert_eq!(holders(), 1);
    program.ht("clear-history");
    assert_eq!(holders(), 0);
    tau.crash();
    assert_eq!(program.ht("recover-history"), "lines recovered: 0");
    assert_eq!(program.history()[0], "L8.");
}

#[test]
fn a_pane_cannot_read_what_was_copied() {
    let tau = Sandbox::started();
    let _terminal = tau.attach();
    let copier = tau.hidden_puppet();
    copier.show("\x1b]52;c;c2VjcmV0\x07");
    for action in ["paste", "choose-copy"] {
        let reader = tau.spawn("--background --keep", &format!("ht action {action}; echo status $?"));
        reader.wait_for_line("status 3");
    }
    copier.ht("action paste");
    copier.reads("secret");
}
