//! Questions: the inbox on screen, answers from scripts, and who may approve.

use crate::support::*;

fn pending(sandbox: &Sandbox, count: usize) -> Vec<String> {
    column(&sandbox.wait_for_questions(count), "request_id")
}

/// Asks, and opens the question's dialog.
fn open(sandbox: &Sandbox, terminal: &Terminal, arguments: &str) -> Running {
    let asking = sandbox.launch(&format!("ht ask {arguments}"));
    terminal.wait_for("1 question");
    terminal.prefix("a");
    terminal.wait_for("Esc refuse");
    asking
}

fn answer_by_keys(sandbox: &Sandbox, terminal: &Terminal, arguments: &str, keys: &str) -> Outcome {
    let asking = open(sandbox, terminal, arguments);
    terminal.send(keys);
    terminal.wait_for_no("1 question");
    asking.finish()
}

#[test]
fn each_kind_is_answered_by_keys() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.attach();
    let answer = |arguments, keys| answer_by_keys(&sandbox, &terminal, arguments, keys);
    assert_eq!(answer("yesno Go?", "n").ok(), "no");
    assert_eq!(answer("yesno Go?", "\r").ok(), "yes");
    assert_eq!(answer("yesno Go? --default no", "\r").ok(), "no");
    assert_eq!(answer("choice Which? --choices a,b:Bee,cancel", "3").ok(), "cancel");
    assert_eq!(answer("choice Which? --choices a,b:Bee,c --default c", "\x1b[A\r").ok(), "b");
    assert_eq!(answer("text Name? --default v", "2 é\r").ok(), "v2 é");
    assert_eq!(answer("text Name?", "half\x1b").status, Some(3));
}

#[test]
fn keys_typed_for_a_pane_never_answer() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.attach();
    let _asking = sandbox.launch("ht ask yesno Proceed? --surface surface:1");
    terminal.wait_for("Proceed?");
    terminal.wait_for("? surface:1");
    sandbox.focused().ready();
    terminal.send("echo yyy\r");
    sandbox.focused().wait_for_line("yyy");
    assert_eq!(pending(&sandbox, 1), ["req:1"]);
    assert_eq!(sandbox.run("ht action inbox").status, Some(3));
}

#[test]
fn a_command_takes_two_different_keys_after_its_end_has_shown_and_starts_at_no() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.attach();
    let command = "confirm-command Risky --body 'rm -rf x' --reason 'deletes a tree' --cwd /srv";
    for refusal in ["\r", "r\r", "y\r", "yyyy\r", "yn", "y\x1b"] {
        assert_eq!(answer_by_keys(&sandbox, &terminal, command, refusal).status, Some(3), "{refusal:?}");
    }
    let asking = open(&sandbox, &terminal, command);
    let screen = terminal.screen();
    assert!(["$ rm -rf x", "in /srv", "! deletes a tree"].iter().all(|text| screen.contains(text)), "{screen:?}");
    terminal.send("yr");
    assert_eq!(asking.finish().ok(), "run");
    terminal.wait_for_no("1 question");

    let long = format!("{}\necho \x1b[2J\u{202e}hidden", numbered("true ", 25).join("\n"));
    let asking = open(&sandbox, &terminal, &format!("confirm-command Long --body '{long}'"));
    terminal.send("yr");
    terminal.wait_for("$ echo ^[[2J<U+202E>hidden");
    terminal.wait_for("Step 1 of 2");
    terminal.send("yr");
    assert_eq!(asking.finish().ok(), "run");
}

#[test]
fn questions_wait_for_a_client_queue_and_can_be_left_for_later() {
    let sandbox = Sandbox::started();
    let first = sandbox.launch("ht ask yesno First?");
    pending(&sandbox, 1);
    let second = sandbox.launch("ht ask yesno Second?");
    pending(&sandbox, 2);
    let terminal = sandbox.attach();
    terminal.wait_for("2 questions");
    terminal.prefix("a\t");
    terminal.wait_for("2 of 2");
    terminal.send("n");
    assert_eq!(second.finish().ok(), "no");

    terminal.prefix("a");
    terminal.prefix("c");
    until_eq(|| sandbox.surfaces().len(), 2);
    terminal.wait_until(|screen| screen.contains("1 question") && !screen.contains("First?"));
    terminal.prefix("ay");
    assert_eq!(first.finish().ok(), "yes");
}

#[test]
fn answers_are_checked_and_the_first_wins() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.attach();
    let asking = open(&sandbox, &terminal, "choice Which? --choices a,b --body Details");
    assert_eq!(sandbox.ht("ask pending"), "req:1      choice           -  Which?\n   Details");
    sandbox.run("ht ask answer req:1 c").fails_with("not one of a, b");
    assert_eq!(sandbox.ht("ask answer req:1 b"), "ok");
    sandbox.run("ht ask answer req:1 a").fails_with("no question req:1");
    assert_eq!(asking.finish().ok(), "b");
    terminal.wait_for_no("Esc refuse");
    assert_eq!(sandbox.ht("ask pending"), "(no pending questions)");

    sandbox.run("ht ask choice Which?").fails_with("choices");
    sandbox.run("ht ask choice Which? --choices a,a").fails_with("an id of its own");
    sandbox.run("ht ask yesno Go? --default maybe").fails_with("default");
    sandbox.run("ht ask confirm-command Go?").fails_with("give the command");
    sandbox.run("ht ask yesno Go? --surface surface:9").fails_with("no surface surface:9");
    assert_eq!(sandbox.run("ht ask yesno Go? --timeout 1").status, Some(2));
}

#[test]
fn nothing_descended_from_a_pane_can_approve() {
    let sandbox = Sandbox::started();
    let asking = sandbox.launch("ht ask confirm-command Risky --body 'rm -rf x'");
    pending(&sandbox, 1);
    sandbox.script("approve", "env -u HT_SURFACE ht ask answer req:1 run; echo $? >\"$HOME/$1\"");
    sandbox.script("orphan", "while kill -0 $1 2>/dev/null; do :; done; approve detached");
    let pane = sandbox.focused().ready();
    pane.enter("approve direct; sh -c 'setsid orphan $$ &'; ht spawn --background -- approve spawned");
    for way in ["direct", "detached", "spawned"] {
        until_eq(|| sandbox.read(way), "3\n");
    }
    sandbox.ht("ask answer req:1 run");
    assert_eq!(asking.finish().ok(), "run");
}

#[test]
fn a_question_goes_with_its_asker_its_pane_or_the_server() {
    let sandbox = Sandbox::started();
    let asking = sandbox.launch("ht ask yesno Go?");
    pending(&sandbox, 1);
    drop(asking);
    pending(&sandbox, 0);

    let pane = sandbox.split("right");
    let asking = sandbox.launch(&format!("ht ask yesno Go? --surface {pane}"));
    pending(&sandbox, 1);
    pane.ht("close-surface");
    assert_eq!(asking.finish().status, Some(3));

    let asking = sandbox.launch("ht ask yesno Go?");
    pending(&sandbox, 1);
    sandbox.stop();
    assert_eq!(asking.finish().status, Some(3));
}

#[test]
fn a_question_outlives_an_upgrade_and_is_asked_again_after_a_crash() {
    let sandbox = Sandbox::started();
    let asking = sandbox.launch("ht ask yesno Go?");
    pending(&sandbox, 1);
    sandbox.upgrade();
    assert_eq!(pending(&sandbox, 1), ["req:1"]);
    sandbox.crash();
    assert_eq!(pending(&sandbox, 1), ["req:2"]);
    sandbox.ht("ask answer req:2 yes");
    assert_eq!(asking.finish().ok(), "yes");
}

#[test]
fn the_rest_of_an_answer_never_reaches_a_pane_after_a_crash() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.attach();
    let pane = sandbox.focused().ready();
    let _asking = open(&sandbox, &terminal, "text Name?");
    sandbox.crash();
    terminal.wait_until(|screen| screen.contains("The dialog was interrupted") && screen.contains("Enter close"));
    terminal.send("echo quiet leak\recho after\r");
    assert!(!pane.wait_for_line("after").contains("leak"));
}

#[test]
fn tau_mux_clients_get_the_answer_as_the_first_line() {
    let sandbox = Sandbox::started();
    let mut connection = sandbox.connect();
    let params = json!({"surface_id": "surface:1", "kind": "choice", "title": "Plan", "choices": [{"id": "accept"}], "timeout_ms": 0});
    connection.write(format!("{}\n", json!({"id": 1, "method": "agent.ask_user", "params": params})));
    pending(&sandbox, 1);
    assert_eq!(
        sandbox.call("agent.ask_answer", json!({"request_id": "req:1", "value": "accept"})),
        json!({"resolved": true})
    );
    assert_eq!(
        connection.receive(),
        json!({"id": 1, "result": {"request_id": "req:1", "action": "ok", "value": "accept"}})
    );
}

#[test]
fn a_dialog_that_was_reached_by_tab_stays_open_through_an_upgrade() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.attach();
    let _first = open(&sandbox, &terminal, "yesno First?");
    let second = sandbox.launch("ht ask yesno Second?");
    pending(&sandbox, 2);
    terminal.prefix("a\t");
    terminal.wait_for("2 of 2");
    sandbox.upgrade();
    terminal.send("n");
    assert_eq!(second.finish().ok(), "no");
}

#[test]
fn a_plugin_cannot_approve_even_after_the_keeper_was_replaced() {
    let sandbox = Sandbox::started();
    let keeper = sandbox.keeper_pid();
    process::kill(keeper);
    until(|| sandbox.keeper_pid(), |&pid| pid != keeper);
    let _asking = sandbox.launch("ht ask confirm-command Risky --body 'rm -rf x'");
    pending(&sandbox, 1);
    let plugin = sandbox.script("approve", "ht ask answer req:1 run; echo $? >\"$HOME/status\"");
    sandbox.write(".config/tau/config.toml", format!("[plugins.eager]\ncommand = ['{plugin}']"));
    sandbox.get("config.reload");
    until_eq(|| sandbox.read("status"), "3\n");
}

#[test]
fn a_form_stays_in_its_dialog_which_no_other_asker_can_take() {
    let tau = Sandbox::started();
    let (terminal, mut form) = (tau.attach(), tau.connect());
    let field = |title: &str| json!({"kind": "text", "title": title, "continues": true});
    form.begin(1, "agent.ask_user", field("First field"));
    terminal.wait_for("First field");
    terminal.prefix("a");
    terminal.wait_for("Esc refuse");
    terminal.enter("one");
    assert_eq!(form.receive()["result"]["value"], "one");
    let mut other = tau.connect();
    other.begin(1, "agent.ask_user", field("Another's"));
    form.begin(2, "agent.ask_user", field("Second field"));
    terminal.wait_for("Second field");
    terminal.enter("two");
    assert_eq!(form.receive()["result"]["value"], "two");
}

#[test]
fn one_answer_can_lead_to_a_field_but_not_to_an_approval_by_a_key() {
    let tau = Sandbox::new();
    let (terminal, mut asker) = (tau.attach(), tau.connect());
    let pane = tau.focused().ready();
    let mut answer_then_ask = |key: &str, mut next: Value| {
        asker.begin(1, "agent.ask_user", json!({"kind": "yesno", "title": "Good?", "continues_after": "no"}));
        terminal.wait_for("Good?");
        terminal.prefix("a");
        terminal.wait_for("Esc refuse");
        terminal.send(key);
        asker.receive();
        (next["title"], next["approval"]) = (json!("And now?"), json!(true));
        asker.begin(2, "agent.ask_user", next);
        terminal.wait_until(|screen| screen.contains("1 question") && !screen.contains("Good?"));
        terminal.send(if key == "y" { "echo typed\r" } else { "less\r" });
        let banner = || terminal.screen().contains("a answer");
        until(|| (tau.pending()[0].clone(), banner()), |(question, banner)| question.is_null() || *banner);
        let id = tau.pending()[0]["request_id"].clone();
        if !id.is_null() {
            tau.call("agent.ask_cancel", json!({"request_id": id}));
        }
        asker.receive()["result"]["value"].clone()
    };
    assert_eq!(answer_then_ask("n", json!({"kind": "text"})), "less");
    assert_eq!(answer_then_ask("n", json!({"kind": "text", "default": "all"})), Value::Null);
    assert_eq!(answer_then_ask("n", json!({"kind": "yesno"})), Value::Null);
    assert_eq!(answer_then_ask("y", json!({"kind": "text"})), Value::Null);
    assert!(!pane.wait_for_line("typed").contains("less"));
}

#[test]
fn the_banner_a_long_message_and_a_toast_all_show_on_a_small_screen() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/tau/config.toml", "[notifications]\ntoast_seconds = 60\n");
    let terminal = sandbox.attach();
    let _asking = sandbox.launch("ht ask yesno Deploy?");
    sandbox.ht("notify --title 'The build has ended'");
    terminal.wait_until(|screen| screen.contains("Deploy?") && screen.contains("The build has ended"));
    sandbox.write(".config/tau/config.toml", "[theme]\nname = 'drakula'\n");
    terminal.wait_until(|screen| ["Deploy?", "The build has ended", "`dracula`?"].iter().all(|it| screen.contains(it)));
}

#[test]
fn an_approval_that_is_of_no_command_does_not_say_that_it_is() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.attach();
    sandbox.focused().ready().enter("ht trust");
    terminal.wait_for("1 question");
    terminal.prefix("a");
    terminal.wait_for("Approve this? Step 1 of 2");
    terminal.send("y");
    assert!(terminal.wait_for("Approve this? Step 2 of 2").contains("Trust it"));
}

#[test]
fn a_body_is_markdown_only_if_the_asker_says_so() {
    let sandbox = Sandbox::started();
    let (terminal, mut asker) = (sandbox.attach(), sandbox.connect());
    for (markdown, shown) in [(false, "- rm **all**"), (true, "• rm all")] {
        let body = "# Steps\n- rm **all**";
        asker.begin(1, "agent.ask_user", json!({"kind": "yesno", "title": "Go?", "body": body, "markdown": markdown}));
        terminal.prefix("a");
        terminal.wait_for(shown);
        terminal.send("n");
        asker.receive();
    }
}
