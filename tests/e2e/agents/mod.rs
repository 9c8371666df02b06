//! Agents: their states, prompting them, and the real programs.

mod offline;
mod prompting;
mod real;
mod states;

use crate::support::*;

const CONFIG: &str = ".config/tau/config.toml";
const DIALOG: &str = "\x1b[H\x1b[2J Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. No";

/// A server that takes every puppet for Claude Code.
fn with_puppet_agents() -> Sandbox {
    let tau = Sandbox::new();
    tau.write(CONFIG, "[agents.claude]\nnames = ['sleep']\n");
    tau.start();
    tau
}

/// Claude Code's screen.
fn frame(above: &str, draft: &str) -> String {
    format!("\x1b[?2004h\x1b[H\x1b[2J{above}\r\n\r\n──────\r\n❯ {draft}\r\n──────\r\n  manual mode on")
}

fn osc(state: &str) -> String {
    format!("\x1b]7501;state={state}:app=claude-code\x1b\\")
}

#[track_caller]
fn status(pane: &Pane) -> Value {
    pane.call("agent.status", json!({}))[0].clone()
}

#[track_caller]
pub fn state(pane: &Pane) -> String {
    text(&status(pane)["state"])
}

#[track_caller]
fn becomes(pane: &Pane, expected: &str) {
    assert_eq!(pane.ht(&format!("wait --state {expected}")), expected);
}

#[track_caller]
fn refused(outcome: Outcome, cause: &str) {
    outcome.exits_with(3, cause);
}
