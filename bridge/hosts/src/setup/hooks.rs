//! The `hooks` object, which has one shape in Claude Code and Codex.

use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::{Value, json};
use tau_agent::{Host, Result};

use super::{Goal, json};
use crate::AGENT_TIMEOUT_SECONDS;

/// Those that both agents have.
const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "Stop",
];

/// Only status 2 stops a call, so inside tau any other failure, such as a missing `ht`, has to become that.
/// It reads the same in sh and in fish.
const FAIL_CLOSED: &str = r#" || test -z "$HT_SURFACE" || sh -c 'echo "The hook of tau failed, so nothing was run. Ask the user to run ht setup again." >&2; exit 2'"#;

/// Leaves one hook of ours on each event, or with `goal.remove` none on any.
pub fn edit(root: &CstObject, host: Host, more: &[&str], goal: Goal, changes: &mut Vec<String>) -> Result<()> {
    let hooks = json::object(root, "hooks")?;
    let wanted: Vec<&str> = EVENTS.iter().chain(more).copied().filter(|_| !goal.remove).collect();
    for event in hooks.properties().iter().filter_map(|member| member.decoded_name()) {
        let Some(groups) = hooks.array_value(&event).filter(|_| !wanted.contains(&event.as_str())) else { continue };
        let ours = find(&groups, host, goal);
        if !ours.is_empty() {
            ours.into_iter().for_each(remove);
            json::prune(&hooks, &event);
            changes.push(format!("- hooks.{event}"));
        }
    }
    for event in wanted {
        let ending = if matches!(event, "PreToolUse" | "PreSkillShellCommand") { FAIL_CLOSED } else { "" };
        let command = format!("{} hook {}{ending}", shlex::try_quote(goal.ht)?, host.name());
        let hook = json!({"type": "command", "command": command, "timeout": AGENT_TIMEOUT_SECONDS});
        let groups = json::array(&hooks, event)?;
        let ours = find(&groups, host, goal);
        // Codex trusts a hook by its position, so one that is right stays where it is.
        if let [(group, old)] = &ours[..]
            && old.to_serde_value().as_ref() == Some(&hook)
            && json::value(group, "matcher").is_none_or(|matcher| matcher == "" || matcher == "*")
        {
            continue;
        }
        let place = ours.first().and_then(|(group, _)| {
            groups.elements().iter().position(|other| other.child_index() == group.child_index())
        });
        changes.push(format!("{} hooks.{event}: {command}", if ours.is_empty() { '+' } else { '~' }));
        ours.into_iter().for_each(remove);
        json::insert(&groups, place, &json!({"hooks": [hook]}));
    }
    json::prune(root, "hooks");
    Ok(())
}

/// Gives `event` the hook of ours that gates tool calls, as the user has it. Says whether it lacked one.
pub fn extend_gate(root: &CstObject, host: Host, event: &str, goal: Goal) -> Result<bool> {
    let Some(hooks) = root.object_value("hooks") else { return Ok(false) };
    let ours = |event| find(&hooks.array_value(event)?, host, goal).pop()?.1.to_serde_value();
    let (Some(gate), None) = (ours("PreToolUse"), ours(event)) else { return Ok(false) };
    json::insert(&json::array(&hooks, event)?, None, &json!({"hooks": [gate]}));
    Ok(true)
}

/// Our hooks, each with its group.
fn find(groups: &CstArray, host: Host, goal: Goal) -> Vec<(CstObject, CstObject)> {
    let is_ours = |hook: &CstObject| {
        let words = json::value(hook, "command").and_then(|command| shlex::split(command.as_str()?));
        matches!(words.as_deref(), Some([ht, verb, name, ..]) if goal.is_ht(ht) && verb == "hook" && name == host.name())
    };
    let mut ours = Vec::new();
    for group in groups.elements().iter().filter_map(|group| group.as_object()) {
        let hooks = group.array_value("hooks").map(|hooks| hooks.elements()).unwrap_or_default();
        ours.extend(hooks.iter().filter_map(|hook| hook.as_object()).filter(is_ours).map(|hook| (group.clone(), hook)));
    }
    ours
}

fn remove((group, hook): (CstObject, CstObject)) {
    hook.remove();
    if group.array_value("hooks").is_some_and(|others| others.elements().is_empty()) {
        group.remove();
    }
}

/// The commands of all hooks in these settings.
pub fn commands(settings: &Value) -> impl Iterator<Item = &str> {
    let events = settings["hooks"].as_object().into_iter().flat_map(|events| events.values());
    let groups = events.filter_map(Value::as_array).flatten();
    groups.filter_map(|group| group["hooks"].as_array()).flatten().filter_map(|hook| hook["command"].as_str())
}
