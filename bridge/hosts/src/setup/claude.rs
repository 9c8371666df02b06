//! Claude Code: hooks in settings.json, and the MCP server in .claude.json.

use jsonc_parser::cst::CstObject;
use serde_json::json;
use tau_agent::{Host, Result, ensure};

use super::{Goal, Plan, SERVER, folder_from, home, hooks, json};
use crate::AGENT_TIMEOUT_SECONDS;

const OWN_EVENTS: &[&str] =
    &["PreSkillShellCommand", "PermissionDenied", "PostToolUseFailure", "StopFailure", "SessionEnd"];

pub fn plan(plan: &mut Plan, goal: Goal) -> Result<()> {
    let (settings, state) = match folder_from("CLAUDE_CONFIG_DIR") {
        Some(folder) => (folder.join("settings.json"), folder.join(".claude.json")),
        None => (home()?.join(".claude/settings.json"), home()?.join(".claude.json")),
    };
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
