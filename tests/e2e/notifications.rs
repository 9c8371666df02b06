//! Notifications from `ht notify`, the bell and escape sequences.

use crate::sidebar::card;
use crate::support::*;

fn listed(tau: &Sandbox) -> Vec<String> {
    let list = tau.get("notification.list");
    list.as_array().unwrap().iter().map(|it| format!("{}|{}", text(&it["title"]), text(&it["body"]))).collect()
}

#[test]
fn each_sequence_from_a_hidden_pane_gives_one_notification_and_no_text() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    program.show("\x1b]9;built\x07\x1b]777;notify;CI;green; at last\x07\x1b]99;;ready\x1b\\");
    program.show("\x1b]99;i=1:d=0;Two \x1b\\\x1b]99;i=1:d=0;pieces\x1b\\\x1b]99;i=1:p=body:e=1;w6k=\x1b\\");
    program.show("\x1b]9;4;1;50\x07\x1b]9;9;/tmp\x07\x1b]99;p=?;\x1b\\\x1b]777;precmd\x07");
    assert_eq!(listed(&tau), ["built|", "CI|green; at last", "ready|", "Two pieces|é"]);
    assert_eq!(column(&tau.get("notification.list"), "surface_id"), [program.id.as_str(); 4]);
    assert_eq!(program.screen().last_line(), "");
    assert_eq!((&card(&tau)["progress"]["value"], &card(&tau)["unread"]), (&json!(0.5), &json!(4)));
    program.show("\x1b]9;4;0\x07");
    assert_eq!(card(&tau)["progress"], Value::Null);
}

#[test]
fn a_notification_gives_a_toast_a_mark_and_the_desktop_its_text_until_its_pane_is_seen() {
    let mut tau = Sandbox::new();
    tau.set_env("TERM_PROGRAM", "ghostty");
    let terminal = tau.attach();
    let away = tau.focused_puppet();
    tau.workspace("");
    let here = tau.focused_puppet();
    away.ht("notify 'Build\x07' 'all \x1b]0;green'");
    terminal.wait_until(|screen| screen.contains("Build^G") && screen.last_line().contains("• 1 unread"));
    assert!(terminal.has_received("\x1b]777;notify;Build") && !terminal.has_received("\x1b]0;green"));
    terminal.send("a");
    here.reads("a");

    let mut events = tau.events();
    terminal.prefix("U");
    events.event("notification.read");
    terminal.wait_until(|screen| !screen.contains("Build") && !screen.contains("unread"));
    assert_eq!(tau.focused().id, away.id);

    tau.ht("notify 'From a script'");
    terminal.wait_for("1 unread");
    terminal.prefix("N");
    terminal.wait_until(|screen| screen.contains("• From a script") && !screen.contains("unread"));
}

#[test]
fn a_bell_notifies_once_and_only_from_a_pane_that_is_not_watched() {
    let tau = Sandbox::started();
    let (other, terminal) = (tau.focused_puppet(), tau.attach());
    other.ht("rename-surface make");
    other.show("\x07");
    assert_eq!(listed(&tau), [""; 0]);
    tau.workspace("");
    other.show("\x07");
    other.show("\x07");
    assert_eq!(listed(&tau), ["Bell|in make"]);
    terminal.prefix("l");
    until_eq(|| card(&tau)["unread"].clone(), 0);
}

#[test]
fn progress_that_a_job_leaves_behind_goes_with_it() {
    let tau = Sandbox::started();
    let pane = tau.focused().ready();
    pane.enter(r#"sh -c 'printf "\033]9;4;1;70\007"; exec cat'"#);
    until_eq(|| card(&tau)["progress"]["value"].clone(), 0.7);
    pane.ht("send-key ctrl+c");
    until_eq(|| card(&tau)["progress"].clone(), Value::Null);
}

#[test]
fn a_toast_stays_within_its_own_pane() {
    let tau = Sandbox::started();
    let terminal = tau.attach_sized(100, 24);
    let (left, _right) = (tau.focused(), tau.split("right"));
    left.ht("notify Finished");
    assert!(terminal.wait_for("Finished").find("Finished").unwrap().0 < 20);
}

#[test]
fn a_pane_takes_its_unread_count_and_its_own_pills_to_another_workspace() {
    let tau = Sandbox::started();
    let (mover, other) = (tau.split("right"), tau.workspace(""));
    mover.ht("notify Built");
    mover.call("sidebar.set_status", json!({"key": "own", "value": "1"}));
    mover.call("sidebar.set_status", json!({"key": "lent", "value": "1", "workspace_id": other.workspace()}));
    let cards = || {
        let describe = |card: &Value| format!("{} {}", card["unread"], column(&card["pills"], "key").join(" "));
        Vec::from_iter(tau.get("sidebar.get")["workspaces"].as_array().unwrap().iter().map(describe))
    };
    assert_eq!(cards(), ["1 own", "0 lent"]);
    mover.ht(&format!("move-surface --workspace {}", other.workspace()));
    assert_eq!(cards(), ["0 ", "1 own lent"]);
}
