//! `ht wait` and `ht events`.

use crate::support::*;

#[test]
fn exit_is_reported_after_all_output() {
    let tau = Sandbox::started();
    let pane = tau.spawn("--background --keep", "seq 50000; exit 7");
    assert_eq!(pane.ht("wait --exit"), "7");
    assert_eq!(pane.screen().last_line(), "50000");
    assert_eq!(tau.spawn("--background --keep", "kill -TERM $$").ht("wait --exit"), "143");
}

#[test]
fn exit_is_reported_for_a_surface_that_is_not_kept_or_whose_tty_stays_open() {
    let tau = Sandbox::started();
    let (pane, mut wire) = (tau.spawn("--background", "trap '' HUP; exec 3<&0; cat <&3 & sleep 3600"), tau.connect());
    until(|| process::children(pane.pid()), |children| children.len() == 2);
    let children = process::children(pane.pid());
    wire.begin(1, "surface.wait", json!({"surface": pane.id, "exit": true}));
    process::kill(pane.pid());
    let reply = wire.receive();
    children.into_iter().for_each(process::kill);
    assert_eq!(reply["result"]["exit"]["signal"], 9);
}

#[test]
fn text_matches_the_screen_and_new_matches_only_later_output() {
    let tau = Sandbox::started();
    let (program, mut wire) = (tau.hidden_puppet(), tau.connect());
    program.show("run 1 FINISHED\r\n");
    assert_eq!(program.ht("wait --text FINISHED"), "run 1 FINISHED");
    assert_eq!(program.ht(r"wait --regex '^run \d'"), "run 1 FINISHED");
    assert_eq!(program.try_ht("wait --new --text FINISHED --timeout-ms 50").status, Some(2));

    wire.begin(1, "surface.wait", json!({"surface": program.id, "text": "FINISHED", "new": true}));
    program.show("\r\n".repeat(22));
    program.show("run 2 FINI");
    program.show("\x1b[1mSHED\r\n");
    assert_eq!(wire.receive()["result"]["line"], "run 2 FINISHED");
}

#[test]
fn text_is_found_though_it_wraps_or_flies_past() {
    let tau = Sandbox::started();
    let (program, mut wire) = (tau.puppet("--background --size 20x5"), tau.connect());
    for needle in ["short", "a needle that is longer than a row"] {
        wire.begin(1, "surface.wait", json!({"surface": program.id, "regex": format!("^{needle}$")}));
        program.show(format!("{0}{needle}\r\n{0}", "hay\r\n".repeat(3000)));
        assert_eq!(wire.receive()["result"]["line"], needle);
    }
}

#[test]
fn an_anchored_wait_is_not_fooled_by_the_echo_of_the_command() {
    let tau = Sandbox::started();
    let (shell, mut wire) = (tau.focused().ready(), tau.connect());
    wire.begin(1, "surface.wait", json!({"surface": shell.id, "regex": "^FINISHED$", "new": true}));
    shell.enter("read x; echo FINISHED");
    shell.wait_for("echo FINISHED");
    assert_eq!(wire.call("system.ping", json!({})), "PONG");
    shell.enter("");
    assert_eq!(wire.receive()["result"]["line"], "FINISHED");
}

#[test]
fn quiet_waits_for_the_output_to_stop() {
    let tau = Sandbox::started();
    let pane = tau.spawn("--background", "yes; read x");
    pane.wait_for_line("y");
    assert_eq!(pane.try_ht("wait --quiet 5000 --timeout-ms 200").status, Some(2));
    let waiter = tau.launch(&format!("ht wait --surface {pane} --quiet 100"));
    process::kill(process::children(pane.pid())[0]);
    assert_eq!(waiter.finish().ok(), "OK");
}

#[test]
fn a_wait_that_can_never_end_fails() {
    let tau = Sandbox::started();
    let (closed, ended, mut wire) = (tau.hidden_puppet(), tau.spawn("--background --keep", "read x"), tau.connect());
    wire.begin(1, "surface.wait", json!({"surface": closed.id, "text": "never"}));
    closed.ht("close-surface");
    assert!(text(&wire.receive()["error"]["message"]).contains(&closed.id));
    wire.begin(2, "surface.wait", json!({"surface": ended.id, "text": "never"}));
    ended.enter("");
    assert!(text(&wire.receive()["error"]["message"]).contains(&ended.id));
    ended.try_ht("wait --text never").fails_with(&ended.id);
}

#[test]
fn events_tell_a_surfaces_life_in_order() {
    let tau = Sandbox::started();
    let mut events = tau.events();
    let pane = tau.spawn("--background", r"printf '\033]2;hello\007\007'; read x; exit 4");
    assert_eq!(events.event("surface.created")["surface_id"], pane.id);
    events.event("bell");
    pane.ht("resize --size 30x9");
    assert_eq!(events.event("surface.resized")["cols"], 30);
    assert_eq!(pane.info()["title"], "hello");
    pane.enter("");
    assert_eq!(events.event("surface.exited")["exit"]["code"], 4);
    assert_eq!(events.event("surface.closed")["surface_id"], pane.id);
}

#[test]
fn events_tell_of_workspaces_focus_titles_and_clients() {
    let tau = Sandbox::started();
    let (program, mut events) = (tau.focused_puppet(), tau.events());
    let workspace = tau.workspace("--name new").workspace();
    assert_eq!(events.event("workspace.created")["name"], "new");
    assert_eq!(events.event("workspace.selected")["workspace_id"], workspace);
    let split = tau.split("down");
    until_eq(|| events.event("surface.focused")["surface_id"].take(), split.id.clone());
    tau.ht("rename-workspace newer");
    until_eq(|| events.event("workspace.renamed")["name"].take(), "newer");
    program.show("\x1b]2;titled\x07");
    until_eq(|| events.event("surface.title")["title"].take(), "titled");
    split.enter("cd /usr");
    until_eq(|| events.event("surface.directory")["cwd"].take(), "/usr");
    let mut terminal = tau.attach();
    terminal.detach();
    for kind in ["client.attached", "client.detached"] {
        assert_eq!(events.event(kind)["pid"], terminal.pid());
    }
    tau.ht(&format!("close-workspace --workspace {workspace}"));
    assert_eq!(events.event("workspace.closed")["workspace_id"], workspace);
}

#[test]
fn ht_events_prints_only_the_kinds_asked_for() {
    let tau = Sandbox::started();
    let (program, watcher) = (tau.hidden_puppet(), tau.launch("ht events --kind bell"));
    let ring = || {
        program.show("\x1b]2;one\x07\x07\x1b]2;two\x07");
        watcher.stdout()
    };
    for line in until(ring, |printed| printed.ends_with('\n')).lines() {
        assert_eq!(serde_json::from_str::<Value>(line).unwrap(), json!({"type": "bell", "surface_id": program.id}));
    }
}

#[test]
fn a_subscriber_that_falls_behind_is_told_of_the_gap() {
    let tau = Sandbox::started();
    let (mut events, mut wire) = (tau.events(), tau.connect());
    for round in 0..8000 {
        wire.call("workspace.rename", json!({"name": format!("{round:x<200}")}));
    }
    assert!(events.event("dropped")["reason"].is_string());
}
