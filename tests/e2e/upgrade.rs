//! `tau upgrade`, which keeps even what a crash may lose.

use crate::support::*;

#[test]
fn the_server_and_the_keeper_move_to_the_binary_on_disk() {
    let tau = Sandbox::new();
    let installed = tau.install(&built("tau"), "tau");
    tau.start();
    let (keeper, shell) = (tau.keeper_pid(), tau.focused().pid());
    tau.install(&built("tau"), "tau");
    tau.crash();
    assert_eq!([tau.server_pid(), keeper].map(process::executable), [(); 2].map(|()| format!("{installed} (deleted)")));

    tau.upgrade();
    assert_eq!([tau.server_pid(), keeper].map(process::executable), [installed.as_str(); 2]);
    assert_eq!((tau.keeper_pid(), process::parent(shell)), (keeper, keeper));
}

#[test]
fn connections_keep_their_half_lines_waits_and_subscriptions() {
    let tau = Sandbox::started();
    let (program, mut events) = (tau.hidden_puppet(), tau.events());
    let [mut half, mut waiting, mut sending] = [(); 3].map(|()| tau.connect());
    half.call("system.ping", json!({}));
    half.write(r#"{"id":1,"method":"system."#);
    waiting.begin(2, "surface.wait", json!({"surface": program.id, "text": "both halves", "new": true}));
    sending.call("surface.send_text", json!({"surface": program.id, "text": "begun ", "more": true}));
    program.show("both ha");
    tau.upgrade();

    assert_eq!(half.exchange(r#"ping"}"#)["result"], "PONG");
    program.show("lves\x07");
    assert_eq!(waiting.receive()["result"]["line"], "both halves");
    assert_eq!(events.event("bell")["surface_id"], program.id);
    sending.call("surface.send_text", json!({"text": "and ended"}));
    program.reads("begun and ended");
}

#[test]
fn requests_around_the_upgrade_run_once_each() {
    let tau = Sandbox::started();
    let (program, mut wire) = (tau.hidden_puppet(), tau.connect());
    let send = |id: u64| json!({"id": id, "method": "surface.send_text", "params": {"surface": program.id, "text": format!("{id},")}});
    let upgrade = json!({"id": 2, "method": "system.upgrade", "params": {"binary": built("tau")}});
    wire.write(format!("{}\n{upgrade}\n{}\n{}\n", send(1), send(3), send(4)));
    let mut replies = [(); 4].map(|()| wire.receive());
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert!(replies.iter().zip(1..).all(|(reply, id)| reply["id"] == id && reply["error"].is_null()), "{replies:?}");
    program.reads("1,3,4,");
    program.reads_nothing_more();
}

#[test]
fn unread_input_and_unread_answers_are_kept() {
    let tau = Sandbox::started();
    let (program, words) = (tau.hidden_puppet(), numbered("word ", 20_000));
    program.show(words.join("\r\n"));
    program.call("surface.send_text", json!({"text": words.concat()}));
    let mut slow = tau.connect();
    slow.call("system.ping", json!({}));
    (0..8).for_each(|id| slow.request(id, "surface.read_text", json!({"surface": program.id, "scrollback": true})));
    tau.upgrade();
    program.reads(&words.concat());
    (0..8).for_each(|_| assert!(slow.receive()["result"] == words.join("\n")));
}

#[test]
fn a_client_keeps_its_half_typed_key_its_paste_and_its_dialog() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show("\x1b[?2004h");
    terminal.send("\x1b[200~before ");
    tau.upgrade();
    terminal.send("\x02after\x1b[201~\x02");
    program.reads("\x1b[200~before \x02after\x1b[201~");

    terminal.wait_for("PREFIX");
    tau.upgrade();
    terminal.send(",\x15half");
    terminal.wait_for("half");
    tau.upgrade();
    terminal.enter(" and half");
    until_eq(|| tau.get("workspace.current")["name"].clone(), "half and half");
    program.reads_nothing_more();
}

#[test]
fn no_line_of_a_flood_is_lost_or_repeated() {
    let tau = Sandbox::started();
    let terminal = tau.attach();
    let program = tau.puppet("--focus");
    let lines = numbered("", 90_000);
    for part in lines.chunks(30_000) {
        std::thread::scope(|scope| {
            let upgrade = scope.spawn(|| tau.upgrade());
            for burst in part.chunks(100) {
                program.print(burst.join("\r\n") + "\r\n");
                input_gap(u64::from(!upgrade.is_finished()));
            }
        });
    }
    terminal.wait_for("90000");
    assert!(program.history() == lines);
}

#[test]
fn if_the_new_binary_fails_the_old_one_carries_on() {
    let tau = Sandbox::started();
    let (program, terminal, mut wire) = (tau.focused_puppet(), tau.attach(), tau.connect());
    let pids = [tau.server_pid(), tau.keeper_pid()];
    let open = process::descriptors(pids[1]).len();
    let binaries = [
        tau.script("failing", "exit 3"),
        tau.script("crashing", "kill -KILL $$"),
        tau.script("hanging", "exec sleep 3600"),
        tau.write("not-executable", ""),
        tau.path("missing"),
    ];
    for (round, binary) in binaries.iter().enumerate() {
        assert!(text(&wire.error("system.upgrade", json!({"binary": binary}))["message"]).contains(binary));
        program.show(format!("round {round}"));
        terminal.wait_for(&format!("round {round}"));
    }
    assert_eq!(([tau.server_pid(), tau.keeper_pid()], process::descriptors(pids[1]).len()), (pids, open));
    tau.upgrade();
    tau.crash();
    assert_eq!(program.history(), ["round 0round 1round 2round 3round 4"]);
}

#[test]
fn two_hundred_panes_move_even_under_a_low_file_limit() {
    let tau = Sandbox::new();
    tau.sh("ulimit -S -n 256; tau start").ok();
    let mut wire = tau.connect();
    let params = json!({"argv": ["sh", "-c", "echo $HT_SURFACE; exec cat"], "placement": "background"});
    let panes: Vec<Pane> =
        (0..200).map(|_| tau.pane(text(&wire.call("surface.spawn", params.clone())["id"]))).collect();
    let pids = || column(&tau.get("surface.list"), "pid");
    let before = pids();
    tau.upgrade();
    tau.crash();
    assert_eq!(pids(), before);
    for pane in panes {
        pane.enter("alive");
        pane.wait_until(|screen| screen.contains(&pane.id) && screen.lines.concat().matches("alive").count() == 2);
    }
}

#[test]
fn a_client_of_another_version_is_told_what_to_run() {
    let tau = Sandbox::started();
    let error = tau.connect().error("client.attach", json!({"version": "99.0.0"}));
    assert!(error["code"] == -32008 && text(&error["message"]).contains("tau upgrade"), "{error}");
}
