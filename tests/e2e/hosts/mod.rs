//! `ht hook`, `ht mcp` and `ht setup`, by themselves and with the real Claude Code and Codex.

mod hook;
pub mod mcp;
mod real;
mod setup;

use crate::agents::state;
use crate::support::*;

/// Every pill, as `surface key=value`.
fn pills(tau: &Sandbox) -> Vec<String> {
    let cards = tau.get("sidebar.get")["workspaces"].as_array().unwrap().clone();
    let pills = cards.iter().flat_map(|card| card["pills"].as_array().unwrap());
    pills.map(|pill| format!("{} {}={}", text(&pill["surface_id"]), text(&pill["key"]), text(&pill["value"]))).collect()
}

/// Leaves Claude Code's settings as an `ht setup` that knew nothing of skills wrote them.
fn ungate_skills(tau: &Sandbox) {
    let mut settings: Value = serde_json::from_str(&tau.read(".claude/settings.json")).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("PreSkillShellCommand").unwrap();
    tau.write(".claude/settings.json", format!("{settings:#}"));
}
