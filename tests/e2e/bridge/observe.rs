//! What pi shows while it works.

use super::{Rig, assert_has};
use crate::support::model::{Model, Reply};
use crate::support::*;

fn notifications(tau: &Sandbox) -> Vec<String> {
    column(&tau.get("notification.list"), "title")
}

#[test]
#[ignore = "second tier"]
fn a_run_shows_in_the_sidebar_and_leaves_nothing_behind() {
    let rig = Rig::start(|_| {});
    let (tau, terminal) = (&rig.tau, &rig.terminal);
    terminal.wait_for("● τ-mux ws:1 surface:1");
    tau.sh("mkfifo hold").ok();
    rig.bash("cat hold; false");
    for shown in ["Label by m1", "bash cat hold; false", "░▒█─", "─█▒░"] {
        terminal.wait_for(shown);
    }
    tau.sh("echo oops > hold").ok();
    terminal.wait_for("Agent End : Label by m1");
    // Two turns and the label, at $0.00045 each.
    terminal.wait_for("Pi · 0% · $0.001");
    terminal.wait_for("turn 2 done · 0 tools");
    assert_eq!(column(&rig.card()["pills"], "key"), ["ctx"]);
    let log = column(&rig.card()["log"], "message");
    assert_eq!(log[..2], ["$ cat hold; false", "bash: oops"]);
    assert_has(&log[2], "turn 1 done · 1 tool · ");
    assert_has(&text(&tau.get("notification.list")[0]["body"]), "job 1.\nTook ");

    let primer = text(&rig.model.turns().iter().find(|turn| !turn.is_aside()).unwrap().body["messages"][0]["content"]);
    for part in ["<tau>", "the pane surface:1", "Use ht_run_in_split", "Use ht_plan_set", "user's approval"] {
        assert_has(&primer, part);
    }

    terminal.enter("fail");
    terminal.wait_for("Agent failed : 400");

    // A pi that this one starts is gated, and keeps out of the sidebar.
    assert_has(&rig.call("bash", json!({"command": "pi -p hello </dev/null"})), "Understood.");
    until(|| notifications(tau), |titles| titles.len() >= 3);
    assert_eq!(notifications(tau)[2..], ["Agent End : Label by m1"]);

    // Unwatched, the end of a run is still one notification.
    tau.ht("clear-notifications");
    rig.bash("cat hold");
    terminal.wait_for("bash cat hold");
    tau.split("down");
    tau.sh("echo > hold").ok();
    until_eq(|| notifications(tau), ["Agent End : Label by m1"]);
    tau.ht("focus-surface --surface surface:1");

    rig.bash("cat hold");
    terminal.wait_for("bash cat hold");
    let (pi, bridge) = (rig.pi_pid(), rig.bridge_pid());
    process::kill(pi);
    process::wait_for_end(bridge);
    assert_eq!(rig.card()["pills"], json!([]));
    tau.sh("echo <> hold").ok();
}

#[test]
#[ignore = "second tier"]
fn settings_pin_the_model_and_switch_things_off_and_compaction_shows() {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    let model = Model::start(move |turn| {
        if turn.prompt().contains("<conversation>") {
            let _ = released.lock().unwrap().recv();
        }
        Reply::Text(format!("Said by {} {}", text(&turn.body["model"]), "at length ".repeat(20)))
    });
    let mut tau = Sandbox::new();
    tau.use_bridged_pi(&model);
    let settings = json!({"defaultProvider": "mock", "defaultModel": "m1", "compaction": {"keepRecentTokens": 20}});
    tau.write(".pi/agent/settings.json", settings.to_string());
    let config = "[bridge.label]\nuse_session_model = false\nprovider = 'mock'\nmax_words = 3\n\
        [bridge.tools]\nnotify = false\n";
    tau.write(".config/tau/config.toml", config);
    tau.set_env("PI_HT_NOTIFY_MODEL", "m2");
    tau.set_env("PI_HT_BRIDGE_ACTIVITY_LOG", "0");
    tau.set_env("PI_HT_NOTIFY_TICKER_FORMAT", "wordy");
    tau.start();
    let terminal = tau.open_pi("--exclude-tools ht_screenshot");
    terminal.wait_for("PI_HT_NOTIFY_TICKER_FORMAT is ignored");
    for count in 1..=2 {
        terminal.enter("hello");
        until_eq(|| notifications(&tau), vec!["Agent End : Said by m2"; count]);
    }
    let request = model.turns().into_iter().find(|turn| !turn.is_aside()).unwrap().body.to_string();
    assert!(
        request.contains("Use ht_ask_user") && !request.contains("ht_notify") && !request.contains("ht_screenshot")
    );
    assert_eq!(tau.get("sidebar.get")["workspaces"][0]["log"], json!([]));

    terminal.slash("/compact");
    terminal.wait_for("Compacting…");
    drop(release);
    terminal.wait_for_no("Compacting…");
}

#[test]
#[ignore = "second tier"]
fn outside_tau_there_is_only_the_indicator() {
    let rig = Rig::start_with(|_| {}, |tau| tau.terminal(TerminalOptions { command: "pi", ..Default::default() }));
    rig.terminal.wait_for("● τ-mux (offline)");
    rig.tau.mkdir("scratch");
    assert_has(&rig.call("bash", json!({"command": "rm -rf scratch && echo gone"})), "gone");
    let requests = rig.model.turns();
    assert!(requests.iter().all(|turn| !turn.is_aside() && !turn.body.to_string().contains("ht_")));
    assert_eq!(rig.card()["pills"], json!([]));
}
