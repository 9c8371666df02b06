//! Where states come from, how they are corrected, and how they show.

use super::*;

#[track_caller]
fn report(pane: &Pane, state: &str) {
    assert_eq!(pane.call("agent.report", json!({"state": state}))["accepted"], true);
}

#[test]
fn any_program_that_sends_its_status_is_followed_with_events() {
    let tau = Sandbox::started();
    let (agent, mut events) = (tau.hidden_puppet(), tau.events());
    agent.show("\x1b]7501;state=working:app=deploy\x07\x1b]7501;state=error:id=subtask\x07\x1b]7501;state=odd\x07");
    agent.show("\x1b]7501;state=blocked:app=deploy:kind=question:msg=V2hpY2gbPw==\x07");
    assert_eq!(events.event("agent.state")["state"], "working");
    let event = events.event("agent.state");
    assert_eq!([&event["agent"], &event["state"], &event["message"]], ["deploy", "blocked", "Which ?"]);
    assert_eq!(status(&agent)["blocked_on"], "question");
    assert_eq!(agent.try_ht("wait --state idle --timeout-ms 1").status, Some(2));
    agent.show("\x1b]7501;state=clear\x07");
    events.event("agent.gone");
    assert_eq!(tau.ht("agent status"), "(none)");
}

#[test]
fn an_agent_is_blocked_until_the_last_of_its_commands_is_answered() {
    let tau = Sandbox::started();
    let agent = tau.hidden_puppet();
    let pending = || column(&tau.pending(), "request_id");
    let ask = |arguments: &str| {
        let before = pending().len();
        let asking = tau.launch(&format!("ht ask {arguments} --surface {agent}"));
        (until(pending, |ids| ids.len() > before).remove(before), asking)
    };
    agent.show(osc("working"));
    let _older = ask("yesno Unrelated");
    assert_eq!(state(&agent), "working");
    let commands = [ask("confirm-command One --body true"), ask("confirm-command Two --body true")];
    for (id, _) in &commands {
        assert_eq!(state(&agent), "blocked");
        agent.show(osc("working"));
        assert_eq!(state(&agent), "blocked");
        tau.ht(&format!("ask cancel {id}"));
    }
    assert_eq!(state(&agent), "working");
}

#[test]
fn the_screen_alone_gives_every_state() {
    let tau = with_puppet_agents();
    let agent = tau.hidden_puppet();
    let steps = [
        (frame("", ""), "idle"),
        (frame("✻ Pouncing…", ""), "working"),
        (DIALOG.to_owned(), "blocked"),
        (frame("● Shall I go on? (y/n)", ""), "done"),
        (frame("✻ Pouncing…", ""), "working"),
        (frame("∷ API Error: 429", ""), "failed"),
    ];
    for (screen, expected) in steps {
        agent.show(screen);
        becomes(&agent, expected);
    }
    assert!(tau.ht(&format!("agent explain --surface {agent}")).contains("MATCH    failed"));
}

#[test]
fn a_reminder_after_a_question_in_prose_is_no_call_for_attention() {
    let tau = with_puppet_agents();
    let agent = tau.hidden_puppet();
    report(&agent, "working");
    agent.show(frame("● Do you want to proceed?\r\n  1. Yes\r\n  2. No", ""));
    report(&agent, "done");
    report(&agent, "blocked");
    assert_eq!(state(&agent), "done");
}

#[test]
fn a_turns_end_is_one_notification_whichever_way_comes_first() {
    let tau = with_puppet_agents();
    let ways: [fn(&Puppet, &str); 2] = [
        |agent, title| drop(agent.ht(&format!("notify --title {title}"))),
        |agent, title| agent.show(format!("\x1b]9;{title}\x07")),
    ];
    for (tell, (end, plain)) in ways.into_iter().zip([("done", "is done"), ("failed", "failed")]) {
        let [early, late, silent] = [(); 3].map(|()| tau.hidden_puppet());
        [&early, &late, &silent].into_iter().for_each(|agent| report(agent, "working"));
        tell(&early, "early");
        [&early, &late, &silent].into_iter().for_each(|agent| report(agent, end));
        tell(&late, "late");
        let titles = column(&tau.get("notification.list"), "title");
        assert!(
            matches!(&titles[..], [early, ours, late] if early == "early" && ours.ends_with(plain) && late == "late"),
            "{titles:?}"
        );
        tau.get("notification.clear");
    }
}

#[test]
fn a_report_that_has_gone_stale_is_corrected_by_the_screen() {
    let tau = with_puppet_agents();
    let [interrupted, limited, answered] = [(); 3].map(|()| tau.hidden_puppet());
    for agent in [&interrupted, &limited, &answered] {
        agent.show(frame("✻ Pouncing…", ""));
        report(agent, "working");
    }
    interrupted.show(frame("  ⎿  Interrupted", ""));
    limited.show(frame("∷ API Error: 429 rate limit", ""));
    answered.show(DIALOG);
    report(&answered, "blocked");
    answered.ht("send 1");
    answered.reads("1");
    answered.show(frame("✻ Pouncing…", ""));
    becomes(&answered, "working");
    becomes(&interrupted, "done");
    becomes(&limited, "failed");
}

#[test]
fn an_agent_that_is_killed_in_a_turn_has_failed_and_one_that_quits_is_gone() {
    let tau = Sandbox::started();
    tau.script("claude", "ht agent report $1; echo $$ >pid; read line");
    let shell = tau.focused().ready();
    shell.enter("claude working");
    process::kill(until(|| tau.read("pid"), |pid| pid.ends_with('\n')).trim().parse().unwrap());
    becomes(&shell, "failed");
    shell.enter("claude idle");
    becomes(&shell, "idle");
    shell.enter("bye");
    until_eq(|| tau.ht("agent status"), "(none)");
}

#[test]
fn an_agent_started_by_the_panes_agent_does_not_speak_for_the_pane() {
    let tau = Sandbox::started();
    tau.script("claude", "ht agent report --agent claude done >nested; true");
    tau.script("pi", "ht agent report working; claude; read line");
    let agent = tau.spawn("--background", "exec pi");
    until_eq(|| tau.read("nested"), "ignored\n");
    assert_eq!([&status(&agent)["agent"], &status(&agent)["state"]], ["pi", "working"]);
}

#[test]
fn a_reported_command_resumes_the_agent_after_a_reboot() {
    let tau = Sandbox::started();
    let agent = tau.puppet("");
    let resume = json!(["sh", "-c", "echo resumed; read line"]);
    agent.call("agent.report", json!({"agent": "claude", "state": "idle", "resume": resume}));
    tau.stop();
    tau.start();
    agent.wait_for_line("resumed");
}

#[test]
fn states_show_in_words_and_one_key_visits_those_who_wait_in_order() {
    let tau = Sandbox::started();
    let terminal = tau.attach_sized(140, 30);
    let home = tau.focused();
    let agents =
        ["one", "two"].map(|name| tau.puppet(&format!("--surface {}", tau.workspace(&format!("--name {name}")))));
    home.ht("focus-surface");
    agents[1].show(osc("working") + &osc("done"));
    input_gap(2);
    agents[0].show(osc("working") + &osc("blocked"));
    terminal.wait_until(|screen| ["✓ done", "? blocked", "2 waiting"].iter().all(|text| screen.contains(text)));
    assert_eq!(column(&tau.get("notification.list"), "title"), ["claude is done", "claude needs approval"]);
    assert!(tau.ht("sidebar --json").contains(r#""agent_state": "blocked""#));
    terminal.prefix("b");
    terminal.wait_until(|screen| screen.last_line().contains("one ?") && screen.last_line().contains("two ✓"));

    terminal.prefix("A");
    terminal.wait_until(|screen| screen.lines[0].contains("○ idle"));
    assert_eq!(tau.focused(), *agents[1]);
    terminal.prefix("A");
    terminal.wait_until(|screen| screen.lines[0].contains("? blocked"));
    agents[0].show(osc("working") + &osc("done"));
    assert_eq!(state(&agents[0]), "idle");
    terminal.prefix("A");
    terminal.wait_for("no agent is waiting");
    assert_eq!(tau.get("notification.list"), json!([]));
}

#[test]
fn a_state_and_a_wait_outlast_a_crash_and_an_upgrade() {
    let tau = Sandbox::started();
    let agent = tau.hidden_puppet();
    agent.show(osc("working") + &osc("blocked"));
    let (before, waiting) = (status(&agent), tau.launch(&format!("ht wait --surface {agent} --state done")));
    tau.crash();
    let mut carried = tau.connect();
    carried.begin(7, "agent.wait", json!({"surface_id": agent.id, "turn": 1}));
    tau.upgrade();
    assert_eq!(status(&agent), before);
    agent.show(osc("done"));
    assert_eq!(carried.receive()["result"]["state"], "done");
    assert_eq!(waiting.finish().ok(), "done");
}

#[test]
fn no_pane_can_type_into_a_permission_prompt() {
    let tau = with_puppet_agents();
    let agent = tau.hidden_puppet();
    agent.show(DIALOG);
    becomes(&agent, "blocked");
    let attempts =
        ["send 1", "send-key enter", "send --paste 1"].map(|verb| format!("ht {verb} --surface {agent}; echo $?"));
    let lie = format!("ht agent report --surface {agent} working");
    let other = tau.spawn("--background --keep --size 120x24", &format!("{lie}; {}", attempts.join("; ")));
    other.ht("wait --exit");
    assert_eq!(other.history().iter().filter(|line| *line == "3").count(), 3);
    other.wait_for("only the user may answer");
    agent.reads_nothing_more();

    tau.ht(&format!("send --surface {agent} 2"));
    agent.reads("2");
    agent.show(frame("", "") + &osc("idle"));
    tau.spawn("--background", &format!("ht send --surface {agent} hello"));
    agent.reads("hello");
}

#[test]
fn renaming_an_agent_by_a_report_does_not_open_its_prompt_to_panes() {
    let tau = with_puppet_agents();
    let agent = tau.hidden_puppet();
    agent.show(frame("", ""));
    becomes(&agent, "idle");
    agent.call("agent.report", json!({"agent": "pi", "state": "idle"}));
    agent.show(DIALOG);
    tau.spawn("--background --keep", &format!("ht send --surface {agent} 1; echo status $?")).wait_for_line("status 3");
    agent.reads_nothing_more();
}

#[test]
fn synchronized_typing_passes_over_a_permission_prompt() {
    let tau = with_puppet_agents();
    let terminal = tau.attach();
    let (typed_at, agent) = (tau.focused_puppet(), tau.puppet("--split down"));
    agent.show(DIALOG);
    becomes(&agent, "blocked");
    terminal.prefix("S");
    terminal.send("1\r");
    typed_at.reads("1\r");
    agent.reads_nothing_more();
}

#[test]
fn users_add_agents_and_a_bad_pattern_is_named() {
    let tau = Sandbox::new();
    let rules = "[agents.robot]\nnames = ['sleep']\n\n[[agents.robot.rules]]\nstate = 'working'\nscreen = '^beep$'\n";
    tau.write(CONFIG, rules);
    tau.start();
    let agent = tau.hidden_puppet();
    agent.show("hello");
    becomes(&agent, "idle");
    agent.show("\r\nbeep");
    becomes(&agent, "working");
    agent.show("\x1b[2J");
    becomes(&agent, "done");
    tau.write(CONFIG, rules.replace("^beep", "(beep"));
    let error = text(&tau.connect().error("config.reload", json!({}))["message"]);
    assert!(error.contains("'(beep$' is not a regular expression: unclosed group"), "{error}");
}

#[test]
fn twenty_idle_agents_wake_nothing() {
    let tau = with_puppet_agents();
    let _terminal = tau.attach();
    let agents = [(); 20].map(|()| tau.hidden_puppet());
    for (agent, own_word) in agents.iter().zip([osc("idle"), String::new()].iter().cycle()) {
        agent.show(frame("", "") + own_word);
        becomes(agent, "idle");
    }
    process::wait_for_silence([tau.server_pid()], 2500);
}

#[test]
fn each_state_is_told_once_and_by_its_name() {
    let tau = Sandbox::new();
    let terminal = tau.attach_sized(150, 30);
    let agent = tau.focused_puppet();
    agent.show(osc("working"));
    let asking = format!("ht ask confirm-command Clean? --body clean --surface {agent}");
    let _asking = tau.launch(&asking);
    assert!(!terminal.wait_until(|screen| screen.lines[0].contains("? blocked")).lines[0].contains("asks"));
    tau.call("agent.ask_cancel", json!({"request_id": tau.pending()[0]["request_id"]}));

    terminal.prefix("c");
    terminal.wait_until(|screen| !screen.lines[0].contains(&agent.to_string()));
    let _asking = tau.launch(&asking);
    until_eq(|| column(&tau.get("notification.list"), "title"), ["claude needs approval"]);
    tau.call("agent.ask_cancel", json!({"request_id": tau.pending()[0]["request_id"]}));

    // Codex rings as its turn ends.
    agent.show(format!("\x07{}\x07", osc("done")));
    terminal.wait_for("✓ ▏");
}

#[test]
fn a_working_agent_is_blocked_while_its_question_waits_and_its_bell_is_no_news() {
    let tau = Sandbox::started();
    let agent = tau.hidden_puppet();
    agent.show("\x1b]7501;state=working:app=deploy\x07\x07\x1b]2;spinning\x07");
    assert!(!tau.get("notification.list").to_string().contains("Bell"));
    let _asking = tau.launch(&format!("ht ask choice Plan? --choices accept,decline --agent pi --surface {agent}"));
    becomes(&agent, "blocked");
    let question = &tau.pending()[0];
    assert!(text(&question["asker"]).starts_with(&format!("{agent} · deploy · ")), "{question}");
    tau.call("agent.ask_answer", json!({"request_id": question["request_id"], "value": "accept"}));
    becomes(&agent, "working");

    // A dialog that was answered in the pane ends the wait, though its twin is still in the inbox.
    let mut hook = tau.connect();
    hook.begin(
        1,
        "agent.ask_user",
        json!({"kind": "yesno", "title": "Allow?", "surface": agent.id, "approval": true, "mirrors_dialog": true}),
    );
    until_eq(|| tau.pending()[0]["title"].clone(), "Allow?");
    agent.show("\x1b]7501;state=blocked:app=deploy\x07\x1b]7501;state=working:app=deploy\x07");
    assert_eq!(state(&agent), "working");
}
