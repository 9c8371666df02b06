//! `ht hook`, `ht mcp` and `ht setup`, by themselves and with the real Claude Code and Codex.

mod hook;
pub mod mcp;
mod real;
mod setup;

use crate::support::*;

/// The questions that wait, once there are this many.
#[track_caller]
fn questions(tau: &Sandbox, count: usize) -> Vec<Value> {
    until(|| tau.get("agent.ask_pending")["pending"].as_array().unwrap().clone(), |all| all.len() == count)
}

/// Answers the one question, as the user.
#[track_caller]
fn answer(tau: &Sandbox, value: &str) -> Value {
    let question = questions(tau, 1).remove(0);
    tau.call("agent.ask_answer", json!({"request_id": question["request_id"], "value": value}));
    question
}

/// Every pill, as `surface key=value`.
fn pills(tau: &Sandbox) -> Vec<String> {
    let cards = tau.get("sidebar.get")["workspaces"].as_array().unwrap().clone();
    let pills = cards.iter().flat_map(|card| card["pills"].as_array().unwrap());
    pills.map(|pill| format!("{} {}={}", text(&pill["surface_id"]), text(&pill["key"]), text(&pill["value"]))).collect()
}

#[track_caller]
fn state(pane: &Pane) -> String {
    text(&pane.call("agent.status", json!({}))[0]["state"])
}
