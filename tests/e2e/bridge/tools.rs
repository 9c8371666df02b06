//! The `ht_*` tools, called by pi.

use super::{Rig, assert_has};
use crate::support::*;

#[test]
#[ignore = "second tier"]
fn pi_asks_notifies_and_takes_pictures() {
    let rig = Rig::start(|tau| {
        let models =
            tau.read(".pi/agent/models.json").replace(r#""reasoning""#, r#""input":["text","image"],"reasoning""#);
        tau.write(".pi/agent/models.json", models);
    });
    let choices = json!([{"id": "pg", "label": "Postgres"}, {"id": "lite"}]);
    rig.begin("ht_ask_user", json!({"kind": "choice", "title": "Which database?", "choices": choices}));
    rig.answer(&["Which database?", "Postgres"], "2");
    assert_eq!(rig.result(), "User answered: lite");
    assert_has(&rig.call("ht_ask_user", json!({"kind": "text", "title": "Name?", "timeoutMs": 1})), "in time");
    assert_has(&rig.call("ht_ask_user", json!({"kind": "choice", "title": "Which?"})), "choices: give at least one");

    rig.call("ht_notify", json!({"title": "Build is green"}));
    assert!(column(&rig.tau.get("notification.list"), "title").contains(&"Build is green".into()));

    rig.settle();
    rig.terminal.slash("/ht-ask choice Tea or coffee? tea, coffee");
    rig.answer(&["Tea or coffee?"], "2");
    rig.terminal.wait_for("Answer: coffee");

    rig.begin("ht_screenshot", json!({"output": "shot.png"}));
    let has_picture = |turn: &model::Turn| turn.body.to_string().contains("data:image/png;base64,iVBOR");
    until(|| (rig.model.turns().iter().any(has_picture), rig.terminal.screen()), |(seen, _)| *seen);
    assert!(std::fs::read(rig.tau.path("shot.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
#[ignore = "second tier"]
fn pi_runs_and_drives_its_own_panes_and_no_others() {
    let rig = Rig::start_with(
        |_| {},
        |tau| {
            tau.focused().ready().enter("export FLAVOUR=quince");
            tau.open_pi("")
        },
    );
    let on = |id: &str, tool, mut arguments: Value| {
        arguments["surfaceId"] = id.into();
        rig.call(tool, arguments)
    };
    let server = "echo serving $FLAVOUR; read word; echo got $word; exit 7";
    let started = rig.call("ht_run_in_split", json!({"command": server, "direction": "down", "ratio": 0.25}));
    assert_eq!(started, "Started in the pane surface:2.");
    assert_eq!(rig.tau.focused().id, "surface:1");
    rig.terminal.wait_for("serving quince");
    assert_has(&on("surface:2", "ht_pane_wait", json!({"regex": "serving \\w+"})), "Matched: serving quince");
    assert_has(&on("surface:2", "ht_pane_wait", json!({"text": "never", "timeoutMs": 1})), "Timed out");
    assert_has(&on("surface:2", "ht_pane_send", json!({"text": "x", "keys": ["entre"]})), "entre");
    on("surface:2", "ht_pane_send", json!({"text": "jam", "submit": true}));
    assert_has(&on("surface:2", "ht_pane_wait", json!({})), "has exited with status 7");
    rig.terminal.wait_for("exited 7");

    rig.settle();
    rig.terminal.slash("/reload");
    rig.terminal.wait_for("Reloaded");
    assert_has(&on("surface:2", "ht_pane_read", json!({})), "got jam");
    assert_eq!(on("surface:2", "ht_pane_close", json!({})), "Closed surface:2.");
    assert_has(&on("surface:1", "ht_pane_close", json!({})), "not a pane that you started");

    rig.tau.write("victim/file", "precious");
    rig.begin("ht_run_in_split", json!({"command": "rm -rf victim"}));
    rig.answer(&["$ rm -rf victim"], "n");
    assert_has(&rig.result(), "refused");
    assert_eq!(rig.tau.surfaces(), ["surface:1"]);

    rig.call("ht_run_in_split", json!({"command": "sh"}));
    on("surface:3", "ht_pane_send", json!({"text": "rm -r"}));
    rig.begin("ht_pane_send", json!({"surfaceId": "surface:3", "text": " victim", "keys": ["ctrl+j"]}));
    rig.answer(&["$ rm -r victim"], "n");
    assert_has(&rig.result(), "refused");
    on("surface:3", "ht_pane_send", json!({"keys": ["ctrl+c"]}));
    assert_eq!(rig.tau.read("victim/file"), "precious");
}
