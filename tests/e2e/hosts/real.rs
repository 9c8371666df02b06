//! Claude Code and Codex themselves, set up by `ht setup` and watched on an attached terminal.

use super::*;
use crate::support::model::{Model, Reply};

const CLAUDE: &str = "claude --model scripted --allowedTools 'Bash(rm:*)'";
const CODEX: &str = "codex --model scripted --sandbox danger-full-access";

/// `N run LINE` runs that, `N notify` calls a tool of tau, and the answer to prompt N has the result.
fn model() -> Model {
    Model::start(|turn| {
        let (number, task) = turn.prompt().trim().split_once(' ').unwrap_or_default();
        match (turn.tool_results.first(), task.strip_prefix("run ")) {
            _ if turn.is_aside() => Reply::Text("Title".into()),
            (Some(result), _) => Reply::Text(format!("Answer {number}: {result}")),
            (None, Some(line)) => Reply::Shell(line.into()),
            _ if task == "notify" => Reply::Call("mcp__ht__ht_notify", json!({"title": format!("Note {number}")})),
            _ => Reply::Text(format!("Answer {number}: heard {}", turn.prompts.len())),
        }
    })
}

fn prompt(pane: &Pane, text: &str) {
    pane.call("agent.prompt", json!({"text": text}));
}

/// The model's answer to a prompt, once the turn is over.
#[track_caller]
fn answered(terminal: &Terminal, pane: &Pane, number: usize) -> String {
    let opening = format!("Answer {number}:");
    terminal.wait_for(&opening);
    pane.ht("wait --state idle");
    let words = pane.screen().lines.join(" ").split_whitespace().collect::<Vec<_>>().join(" ");
    words.split_once(&opening).unwrap().1.to_owned()
}

/// Opens the inbox once it has a question, and answers by keys.
#[track_caller]
fn press(terminal: &Terminal, shown: &str, keys: &str) {
    terminal.wait_for("1 question");
    terminal.prefix("a");
    terminal.wait_until(|screen| screen.contains("Esc refuse") && screen.contains(shown));
    terminal.send(keys);
    terminal.wait_for_no("Esc refuse");
}

/// Trusts the hooks as the user would.
fn start_codex(pane: &Pane, command: &str) {
    pane.enter(command);
    pane.wait_for("Trust all and continue");
    // Codex drops keys that come just after it has drawn this. One that is only late must not be sent twice.
    pane.try_ht("wait --quiet 500 --timeout-ms 3000");
    let step_down = || {
        pane.ht("send-key down");
        pane.try_ht("wait --text '› 2.' --timeout-ms 5000");
        pane.screen()
    };
    until(step_down, |screen| screen.contains("› 2."));
    pane.ht("send-key enter");
    pane.wait_until(|screen| !screen.contains("Trust all"));
}

fn works_in_tau(name: &str) {
    let model = model();
    let mut tau = Sandbox::new();
    tau.use_agent(name, &model);
    tau.ht(&format!("setup {name}"));
    let exists = |folder: &str| tau.home.join(folder).exists();
    for folder in ["one", "two"] {
        tau.mkdir(folder);
    }
    tau.write(".claude/commands/wipe.md", "10 wipe !`rm -r three`");
    let terminal = tau.attach_sized(170, 50);
    let agent = tau.focused().ready();
    if name == "claude" {
        ungate_skills(&tau);
        agent.enter(CLAUDE)
    } else {
        start_codex(&agent, CODEX)
    }
    agent.ht("wait --state idle");

    prompt(&agent, "1 run rm -r one");
    terminal.wait_until(|screen| screen.lines[0].contains("blocked") && screen.contains("Bash rm -r one"));
    assert!(pills(&tau).iter().any(|pill| pill.ends_with("=1 run rm -r one")));
    press(&terminal, "$ rm -r one", "\r");
    assert!(answered(&terminal, &agent, 1).contains("the user refused it") && exists("one"));

    prompt(&agent, "2 run rm -r one");
    press(&terminal, "$ rm -r one", "yr");
    answered(&terminal, &agent, 2);
    assert!(!exists("one"));
    until(|| pills(&tau), |pills| matches!(&pills[..], [ticker] if ticker.contains(" ctx=") && ticker.ends_with('%')));

    for (number, keys, stays) in [(3, "\r", true), (4, "yr", false)] {
        prompt(&agent, &format!("{number} run rm -r two"));
        tau.wait_for_questions(1);
        tau.crash();
        tau.wait_for_questions(1);
        agent.ht(&format!("rename-surface recovered-{number}"));
        terminal.wait_for(&format!("recovered-{number}"));
        press(&terminal, "$ rm -r two", keys);
        answered(&terminal, &agent, number);
        assert_eq!(exists("two"), stays);
    }

    tau.mkdir("three");
    prompt(&agent, "5 run rm -r three");
    tau.wait_for_questions(1);
    terminal.send("\x1b");
    tau.wait_for_questions(0);
    terminal.wait_for_no("Bash rm -r three");
    agent.ht("wait --state idle");
    assert!(exists("three"));

    prompt(&agent, "6 notify");
    press(&terminal, "asks to use ht_notify", "1");
    answered(&terminal, &agent, 6);
    assert!(model.turns().iter().any(|turn| turn.body.to_string().contains("If one is refused, do not rephrase it")));

    prompt(&agent, "7 notify");
    press(&terminal, "asks to use ht_notify", "2");
    assert!(answered(&terminal, &agent, 7).contains("the user refused it"));

    prompt(&agent, "8 notify");
    if name == "codex" {
        press(&terminal, "asks to use ht_notify", "3");
    }
    let has_dialog = |screen: &Screen| screen.contains("1. Yes") || screen.contains("1. Allow ");
    agent.wait_until(has_dialog);
    tau.wait_for_questions(usize::from(name == "claude"));
    // The dialog can show before the agent says that it is blocked, and it drops the first keys.
    until(|| (terminal.send("\r"), agent.screen()).1, |screen| !has_dialog(screen));
    tau.wait_for_questions(0);
    answered(&terminal, &agent, 8);
    let titles = column(&tau.get("sidebar.get")["notifications"], "title");
    assert_eq!(titles.iter().filter(|title| title.starts_with("Note")).collect::<Vec<_>>(), ["Note 6", "Note 8"]);

    let before = text(&agent.call("agent.status", json!({}))[0]["pid"]).parse().unwrap();
    tau.stop();
    process::wait_for_end(before);
    let terminal = tau.attach_sized(170, 50);
    terminal.wait_for("Answer 8:");
    agent.ht("wait --state idle");
    prompt(&agent, "9 again");
    answered(&terminal, &agent, 9);
    let last = model.turns().into_iter().rfind(|turn| !turn.is_aside()).unwrap();
    assert!(last.prompts[0].contains("1 run rm -r one") && last.body["model"] == "scripted", "{:?}", last.prompts);
    let tree = agent.call("surface.metadata", json!({"project": false}))["tree"].to_string();
    assert!(tree.contains("--model scripted --"), "{tree}");

    // A command in a skill's text runs with no tool call.
    if name == "claude" {
        terminal.slash("/wipe");
        press(&terminal, "$ rm -r three", "\r");
        answered(&terminal, &agent, 10);
        assert!(exists("three"));
    }
}

#[test]
#[ignore = "second tier"]
fn claude_works_in_tau() {
    works_in_tau("claude");
}

#[test]
#[ignore = "second tier"]
fn codex_works_in_tau() {
    works_in_tau("codex");
}

#[test]
#[ignore = "second tier"]
fn sessions_of_codexs_daemon_land_on_their_own_panes() {
    let model = model();
    let mut tau = Sandbox::new();
    tau.use_codex(&model);
    tau.ht("setup codex");
    let terminal = tau.attach_sized(220, 60);
    // Started by hand, the daemon has no updater, which would go online.
    let daemon = tau.focused().ready();
    daemon.enter("codex app-server --listen unix://");
    until_eq(|| tau.home.join(".codex/app-server-control/app-server-control.sock").exists(), true);
    let first = tau.workspace("");
    let second = tau.split("right");
    start_codex(&first, CODEX);
    second.enter(CODEX);
    for pane in [&first, &second] {
        pane.wait_for("›");
        pane.ht("wait --state idle");
    }

    std::thread::scope(|scope| {
        scope.spawn(|| prompt(&first, "1 run rm -r one"));
        prompt(&second, "2 run rm -r two");
    });
    for (pane, number, folder) in [(&first, 1, "one"), (&second, 2, "two")] {
        let all = tau.wait_for_questions(3 - number);
        let asked = all.as_array().unwrap().iter().find(|asked| asked["body"] == format!("rm -r {folder}")).unwrap();
        assert_eq!((text(&asked["surface_id"]), state(pane)), (pane.id.clone(), "blocked".into()));
        assert!(pills(&tau).contains(&format!("{pane} Codex={number} run rm -r {folder}")));
        tau.call("agent.ask_cancel", json!({"request_id": asked["request_id"]}));
        answered(&terminal, pane, number);
    }

    prompt(&second, "3 notify");
    assert_eq!(tau.answer("allow")["surface_id"], second.id);
    answered(&terminal, &second, 3);
    let notifications = tau.get("sidebar.get")["notifications"].take();
    let note = notifications.as_array().unwrap().iter().find(|note| note["title"] == "Note 3").unwrap();
    assert!(note.to_string().contains(&format!("\"{second}\"")), "{note}");
    let tree = daemon.call("surface.metadata", json!({"project": false}))["tree"].to_string();
    assert!(tree.contains("ht mcp"), "the sessions did not use the daemon: {tree}");
}
