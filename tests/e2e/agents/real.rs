//! pi, Claude Code and Codex themselves, as the user sees them.

use std::sync::{Arc, RwLock};

use super::*;
use crate::support::model::{Model, Reply};

/// The prompts that the model was asked to answer, in order.
fn prompts(model: &Model) -> Vec<String> {
    let turns = model.turns().into_iter().filter(|turn| !turn.is_aside() && turn.tool_results.is_empty());
    turns.map(|turn| turn.prompt().trim().to_owned()).collect()
}

fn answers_prompts_in_a_row(name: &str) {
    let count = std::env::var("TAU_PROMPTS").map_or(10, |count| count.parse().unwrap());
    let model = Model::start(|turn| {
        // Claude Code puts a long paste inside a tag.
        let number = turn.prompt().split_whitespace().skip_while(|word| *word != "Task").nth(1).unwrap_or_default();
        Reply::Text(format!("Answer {number}. Do you want to proceed? (y/n)"))
    });
    let mut tau = Sandbox::new();
    tau.use_agent(name, &model);
    let terminal = tau.attach_sized(160, 40);
    let agent = tau.pane(tau.ht(&format!("agent start {name}")));
    let mut sent = Vec::new();
    for number in 1..=count {
        sent.push(match number % 10 {
            3 => format!("Task {number} has\ntwo lines, é and 日本"),
            6 => format!("Task {number} wraps:{}", " word".repeat(50)),
            9 => format!("Task {number} is long:{}", "\nanother line of it".repeat(90)),
            _ => format!("Task {number}"),
        });
        let mut command = tau.command(&format!("ht agent prompt --surface {agent} --wait"));
        let outcome = Running::start(command.arg(&sent[number - 1])).finish();
        assert_eq!(outcome.stdout, "done\n", "{outcome:?}\n{:?}", agent.screen());
        assert_eq!(prompts(&model).len(), number);
        terminal
            .wait_until(|screen| screen.contains(&format!("Answer {number}.")) && screen.lines[0].contains("✓ done"));
        assert_eq!([&status(&agent)["state"], &status(&agent)["turn"]], [&json!("done"), &json!(number)]);
    }
    for (asked, sent) in prompts(&model).iter().zip(&sent) {
        assert_eq!(asked.matches(sent.as_str()).count(), 1, "{asked}");
    }
}

fn goes_through_every_state(name: &'static str, asks: Option<(&'static str, Value)>) {
    let (gate, can_ask) = (Arc::new(RwLock::new(())), asks.is_some());
    let held = Arc::clone(&gate);
    let model = Model::start(move |turn| match (turn.prompt().trim(), &asks) {
        _ if turn.is_aside() => Reply::Text("Title".into()),
        ("fail", _) => Reply::Error(400, "no such luck"),
        ("ask", Some((tool, arguments))) if turn.tool_results.is_empty() => Reply::Call(tool, arguments.clone()),
        _ => {
            drop(held.read());
            Reply::Text("Finished".into())
        }
    });
    let mut tau = Sandbox::new();
    tau.use_agent(name, &model);
    let terminal = tau.attach_sized(160, 40);
    let shell = tau.focused().ready();
    let agent = tau.split("right --no-focus");
    agent.enter(name);
    becomes(&agent, "idle");
    let prompt = |arguments: &str| tau.run(&format!("ht agent prompt --surface {agent} {arguments}"));
    // The rules must agree with what the agent says of itself.
    let shows = |state: &str| {
        terminal.wait_until(|screen| screen.lines[0].contains(state));
        let first_match = || {
            let explained = agent.call("agent.explain", json!({}));
            let found = explained["rules"].as_array().unwrap().iter().find(|rule| rule["matches"] == true).cloned();
            (found.map_or("done".into(), |rule| text(&rule["state"])), agent.screen())
        };
        until(first_match, |(matched, _)| matched == state);
    };

    let closed = gate.write();
    assert_eq!(prompt("slow").ok(), "working");
    shows("working");
    tau.crash();
    drop(closed);
    shows("done");

    if can_ask {
        refused(prompt("--wait --or-blocked ask"), "waits for the user");
        shows("blocked");
        refused(prompt("yes"), "has a dialog open");
        shell.enter(&format!("ht send-key --surface {agent} enter; echo status $?"));
        shell.wait_for_line("status 3");
        terminal.prefix("A");
        until_eq(|| tau.focused(), agent.clone());
        until(|| (terminal.send("\r"), state(&agent)).1, |state| state != "blocked");
        agent.ht("wait --state idle");
        assert!(tau.home.join("made").exists());
        shell.ht("focus-surface");
    }

    prompt("--wait fail").fails_with("the turn failed");
    shows("failed");

    agent.ht("send draft");
    agent.wait_for("draft");
    refused(prompt("more"), "has a draft");
}

#[test]
#[ignore = "second tier"]
fn pi_answers_prompts_in_a_row() {
    answers_prompts_in_a_row("pi");
}

#[test]
#[ignore = "second tier"]
fn claude_answers_prompts_in_a_row() {
    answers_prompts_in_a_row("claude");
}

#[test]
#[ignore = "second tier"]
fn codex_answers_prompts_in_a_row() {
    answers_prompts_in_a_row("codex");
}

#[test]
#[ignore = "second tier"]
fn pi_goes_through_every_state() {
    goes_through_every_state("pi", None);
}

#[test]
#[ignore = "second tier"]
fn claude_goes_through_every_state() {
    goes_through_every_state("claude", Some(("Bash", json!({"command": "touch made"}))));
}

#[test]
#[ignore = "second tier"]
fn codex_goes_through_every_state() {
    let call = json!({"cmd": "touch made", "sandbox_permissions": "require_escalated", "justification": "May I?"});
    goes_through_every_state("codex", Some(("exec_command", call)));
}
