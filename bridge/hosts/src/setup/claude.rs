//! Claude Code: hooks in settings.json, and the MCP server in .claude.json.

use std::path::PathBuf;

use jsonc_parser::cst::CstObject;
use serde_json::json;
use tau_agent::{Host, Result, ensure};

use super::{Goal, Plan, SERVER, folder_from, home, hooks, json};
use crate::AGENT_TIMEOUT_SECONDS;

const SKILL_EVENT: &str = "PreSkillShellCommand";
const OWN_EVENTS: &[&str] = &[SKILL_EVENT, "PermissionDenied", "PostToolUseFailure", "StopFailure", "SessionEnd"];

/// Its settings and its state.
fn files() -> Result<(PathBuf, PathBuf)> {
    Ok(match folder_from("CLAUDE_CONFIG_DIR") {
        Some(folder) => (folder.join("settings.json"), folder.join(".claude.json")),
        None => (home()?.join(".claude/settings.json"), home()?.join(".claude.json")),
    })
}

/// Adds the hook for skills to settings that gate only tool calls. `None` if they are not such, or cannot be read.
pub fn gate_skills() -> Option<Result<PathBuf>> {
    let (settings, ht) = (files().ok()?.0, std::env::current_exe().ok()?);
    let goal = Goal { ht: ht.to_str()?, remove: false };
    let attempt = || {
        let (mut plan, mut is_lacking) = (Plan::default(), false);
        let planned = plan.edit_json(settings.clone(), |root, changes| {
            is_lacking = hooks::extend_gate(root, Host::Claude, SKILL_EVENT, goal)?;
            changes.extend(is_lacking.then(|| format!("+ hooks.{SKILL_EVENT}")));
            Ok(())
        });
        is_lacking.then(|| planned.and_then(|_| plan.apply()).map(|()| settings.clone()))
    };
    // Another session may have been doing the same.
    attempt()?.map_or_else(|_| attempt(), |path| Some(Ok(path)))
}

pub fn plan(plan: &mut Plan, goal: Goal) -> Result<()> {
    let (settings, state) = files()?;
    let settings =
        plan.edit_json(settings, |root, changes| hooks::edit(root, Host::Claude, OWN_EVENTS, goal, changes))?;
    plan.edit_json(state, |root, changes| edit_server(root, goal, changes))?;
    if goal.remove {
        return Ok(());
    }
    if settings["disableAllHooks"] == true {
        plan.notes.push("disableAllHooks is set, so Claude Code's commands are NOT gated until you unset it.".into());
    }
    let is_tau_muxs = |command: &&str| command.contains("ht-bridge") || command.contains("ht claude event");
    if let Some(command) = hooks::commands(&settings).find(is_tau_muxs) {
        plan.notes.push(format!("τ-mux's hooks would set the same pills. Remove those that run: {command}"));
    }
    if !plan.files.is_empty() {
        plan.notes.push("Restart Claude Code for this to apply.".into());
    }
    Ok(())
}

fn edit_server(root: &CstObject, goal: Goal, changes: &mut Vec<String>) -> Result<()> {
    let servers = json::object(root, "mcpServers")?;
    let old = json::value(&servers, SERVER);
    let is_ours =
        old.as_ref().map(|old| old["command"].as_str().is_some_and(|ht| goal.is_ht(ht)) && old["args"][0] == "mcp");
    if goal.remove {
        if let Some(server) = json::member(&servers, SERVER)?.filter(|_| is_ours == Some(true)) {
            server.remove();
            json::prune(root, "mcpServers");
            changes.push(format!("- mcpServers.{SERVER}"));
        }
        return Ok(());
    }
    ensure!(is_ours != Some(false), "another MCP server is called {SERVER}; rename or remove it");
    let server = json::object(&servers, SERVER)?;
    let mut changed = json::set(&server, "type", &json!("stdio"))? | json::set(&server, "command", &json!(goal.ht))?;
    for (name, default) in [("args", json!(["mcp"])), ("timeout", json!(AGENT_TIMEOUT_SECONDS * 1000))] {
        changed |= server.get(name).is_none() && json::set(&server, name, &default)?;
    }
    if changed {
        changes.push(format!("{} mcpServers.{SERVER}: {} mcp", if old.is_some() { '~' } else { '+' }, goal.ht));
    }
    Ok(())
}
