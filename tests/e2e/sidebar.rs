//! Pills, progress, plans, widgets and the log: whose they are, how they look, and the keys that reach them.

use crate::support::*;

/// The sidebar's entry for the first workspace.
pub fn card(tau: &Sandbox) -> Value {
    tau.run("ht sidebar --json").json()["workspaces"][0].clone()
}

/// The sidebar's columns of a wide terminal.
fn left(screen: &Screen) -> Vec<String> {
    screen.lines.iter().map(|line| line.chars().take(25).collect::<String>().trim_end().to_owned()).collect()
}

fn shows(terminal: &Terminal, rows: &[&str]) {
    until(|| left(&terminal.screen()), |lines| lines.windows(rows.len()).any(|window| window == rows));
}

#[test]
fn a_pill_belongs_to_the_pane_that_set_it_and_goes_with_it() {
    let tau = Sandbox::started();
    let (first, second) = (tau.focused().ready(), tau.split("right"));
    first.enter("ht set-status task reading");
    until_eq(|| column(&card(&tau)["pills"], "surface_id"), [first.id.as_str()]);
    second.ht("set-status task writing");
    second.ht("set-progress 40%");
    assert_eq!(column(&card(&tau)["pills"], "value"), ["reading", "writing"]);
    first.ht("clear-status task");
    assert_eq!(column(&card(&tau)["pills"], "value"), ["writing"]);

    first.ht("set-status task again");
    let mut events = tau.events();
    second.ht("close-surface");
    assert_eq!(events.event("sidebar.status")["value"], Value::Null);
    assert_eq!((column(&card(&tau)["pills"], "value"), &card(&tau)["progress"]), (vec!["again".into()], &Value::Null));
    tau.ht("clear-status task");
    assert_eq!(card(&tau)["pills"], json!([]));
}

#[test]
fn the_card_shows_everything_and_the_bar_what_matters_when_it_is_folded() {
    let tau = Sandbox::started();
    let (pane, terminal) = (tau.focused(), tau.attach_sized(120, 40));
    tau.write(".git/HEAD", "ref: refs/heads/fix/login\n");
    tau.workspace(&format!("--name shop --cwd {}", tau.path(""))).ht("rename-surface pi");
    pane.ht("close-surface");
    let pane = tau.focused();
    pane.ht("set-status Pi 'Fix the login form' --icon bolt --color '#a6e3a1'");
    pane.ht("set-status ctx_pct 0.5");
    for line in [
        "set-status load_sparkline '1 2 8 4'",
        "set-status _secret hidden",
        "set-progress 0.25 --label tests",
        r#"plan set --json '[{"id":"a","title":"Read","state":"done"},{"id":"b","title":"Edit","state":"active"}]'"#,
        r##"widget set ci '{"title":"CI","note":"#4","rows":[{"title":"lint","state":"err","depth":1,
            "started_at":1000,"ended_at":66000}],"actions":[{"id":"retry"}]}'"##,
        "log 'no \x1b[2Jdisk' --level error",
    ] {
        tau.ht(line);
    }
    shows(
        &terminal,
        &[
            "▌ 1 shop",
            "▌   ~",
            "▌   ⎇ fix/login",
            "▌   ▸ pi",
            "▌     ↯ Pi",
            "▌     Fix the login form",
            "▌     ◦ ctx ━━━━──── 50%",
            "▌   ◦ load        ▁▂█▄ 4",
            "▌   tests ━━──────── 25%",
            "▌   Plan             1/2",
            "▌   ✓ Read",
            "▌   ● Edit",
            "▌   CI                #4",
            "▌     ✗ lint      1m 05s",
            "▌   ↳ retry",
            "▌   ✗ no ^[[2Jdisk",
            "",
        ],
    );
    assert_eq!(format!("{:?}", terminal.cell_of("Fix the").fg), "Spec(Rgb { r: 166, g: 227, b: 161 })");
    terminal.prefix("b");
    terminal.wait_until(|screen| screen.last_line().ends_with("ctx 50%  Pi Fix the login form  1/2 Edit  25% tests"));
}

#[test]
fn keys_reach_a_widgets_rows_and_actions_even_when_the_sidebar_is_folded() {
    let tau = Sandbox::started();
    let (program, hidden, terminal) = (tau.focused_puppet(), tau.hidden_puppet(), tau.attach());
    hidden.show("from the background");
    let mut publisher = tau.events();
    let mut rows =
        Vec::from_iter((0..60).map(|n| json!({"id": n.to_string(), "title": format!("job {n}"), "action": "open"})));
    rows.push(json!({"title": "shell", "surface_id": hidden.id}));
    tau.call("widget.set", json!({"id": "jobs", "rows": rows, "actions": [{"id": "stop"}]}));

    terminal.prefix("B");
    terminal.send("Gkk");
    terminal.wait_until(|screen| screen.contains("›   job 59") && screen.contains("SIDEBAR"));
    // The cursor stays with its row, wherever that goes.
    rows.swap(0, 59);
    tau.call("widget.set", json!({"id": "jobs", "rows": rows, "actions": [{"id": "stop"}]}));
    terminal.send("\r");
    let event = publisher.event("widget.action");
    assert_eq!([&event["widget_id"], &event["action"], &event["row_id"]], ["jobs", "open", "59"]);
    terminal.prefix("B");
    terminal.send("G\r");
    assert_eq!(publisher.event("widget.action")["action"], "stop");
    terminal.send("a");
    program.reads("a");

    terminal.prefix("B");
    terminal.send("Gk\r");
    terminal.wait_for("from the background");
    assert_eq!(tau.focused().id, hidden.id);
}

#[test]
fn a_key_dismisses_one_thing_once_even_across_an_upgrade() {
    let tau = Sandbox::started();
    let terminal = tau.attach_sized(120, 24);
    tau.ht("set-status one 1");
    tau.ht("set-status two 2");
    terminal.prefix("B");
    terminal.send("Gx");
    until_eq(|| column(&card(&tau)["pills"], "key"), ["one"]);
    tau.upgrade();
    assert_eq!(column(&card(&tau)["pills"], "key"), ["one"]);
}

#[test]
fn elapsed_time_counts_only_while_a_row_is_live() {
    let tau = Sandbox::started();
    let terminal = tau.attach_sized(120, 24);
    let started = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let set = |state| {
        tau.call("widget.set", json!({"id": "w", "rows": [{"title": "job", "state": state, "started_at": started}]}))
    };
    set("active");
    let row = || left(&terminal.screen()).into_iter().find(|line| line.contains("● job")).unwrap_or_default();
    let first = until(row, |row| row.ends_with('s'));
    until(row, |row| row.ends_with('s') && *row != first);
    set("done");
    process::wait_for_silence([tau.server_pid()], 1500);
}

#[test]
fn a_widget_lives_as_its_publisher_chose() {
    let tau = Sandbox::started();
    let (pane, mut publisher) = (tau.workspace(""), tau.connect());
    for lifetime in ["surface", "connection", "manual"] {
        publisher.call("widget.set", json!({"id": lifetime, "lifetime": lifetime, "surface_id": pane.id}));
    }
    let listed = || column(&card(&tau)["widgets"], "id");
    tau.upgrade();
    pane.ht("close-surface");
    assert_eq!(listed(), ["connection", "manual"]);
    drop(publisher);
    until_eq(listed, ["manual"]);
    tau.ht("widget remove manual");
    assert_eq!(tau.ht("widget"), "(none)");
}

#[test]
fn all_of_it_survives_a_crash_and_an_upgrade() {
    let tau = Sandbox::started();
    let (program, mut publisher) = (tau.focused_puppet(), tau.connect());
    for line in ["set-status b 1", "set-status gone 2", "set-status a 3", "clear-status gone", "set-progress 0.5"] {
        program.ht(line);
    }
    for line in ["log one", "notify hello", "notify gone", "dismiss-notification notif:2", r#"plan set '[{"id":"a"}]'"#]
    {
        tau.ht(line);
    }
    program.show("\x1b]9;4;1;30\x07");
    publisher.call("widget.set", json!({"id": "w", "lifetime": "connection"}));
    let before = tau.get("sidebar.get");
    tau.upgrade();
    assert_eq!(tau.get("sidebar.get"), before);
    tau.crash();
    assert_eq!(tau.get("sidebar.get"), before);
    tau.ht("notify later");
    assert_eq!(column(&tau.get("notification.list"), "id"), ["notif:1", "notif:3"]);
}

#[test]
fn lists_keep_their_newest_and_what_is_too_big_is_refused() {
    let tau = Sandbox::started();
    let mut wire = tau.connect();
    for n in 1..=510 {
        wire.call("sidebar.set_status", json!({"key": n.to_string(), "value": n}));
        wire.call("sidebar.log", json!({"message": n}));
        wire.call("plan.set", json!({"agent_id": n.to_string(), "steps": []}));
        wire.call("notification.create", json!({"title": n.to_string()}));
    }
    let (card, notifications) = (card(&tau), tau.get("notification.list"));
    let lists =
        [(&card["pills"], "key"), (&card["log"], "message"), (&card["plans"], "agentId"), (&notifications, "title")];
    assert_eq!(
        lists.map(|(list, member)| column(list, member)),
        [32, 200, 32, 500].map(|cap| numbered("", 510).split_off(510 - cap))
    );

    for n in 0..256 {
        wire.call("widget.set", json!({"id": n.to_string()}));
    }
    for (method, params, cause) in [
        ("widget.set", json!({"id": "more"}), "widgets: at most 256"),
        ("widget.set", json!({"id": "0", "rows": vec![json!({}); 501]}), "rows: at most 500"),
        ("plan.set", json!({"steps": vec![json!({}); 201]}), "steps: at most 200"),
        ("sidebar.set_status", json!({"key": "k", "value": "x".repeat(16385)}), "value: at most 16384 bytes"),
        ("sidebar.set_progress", json!({"value": 40}), "value: 40 is not between 0 and 1"),
        ("sidebar.log", json!({"message": "m", "workspace": "ws:9"}), "there is no workspace ws:9"),
    ] {
        assert_eq!(wire.error(method, params)["message"], cause);
    }
}

#[test]
fn a_subscriber_that_stops_reading_is_dropped_with_a_notice_and_holds_up_nobody() {
    let tau = Sandbox::started();
    let (mut stalled, mut wire) = (tau.events(), tau.connect());
    for round in 0..400 {
        wire.call("sidebar.set_status", json!({"key": "k", "value": format!("{round:x<8000}")}));
    }
    assert!(text(&stalled.event("dropped")["reason"]).contains("dropped"));
    assert_eq!(stalled.line(), "");
}
