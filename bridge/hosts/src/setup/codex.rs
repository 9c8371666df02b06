//! Codex: hooks in hooks.json, and the MCP server in config.toml.

use tau_agent::{Host, Result, anyhow, ensure};
use tau_protocol::paths::{SOCKET_VARIABLE, SURFACE_VARIABLE};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::{Goal, Plan, SERVER, folder_from, home, hooks};
use crate::AGENT_TIMEOUT_SECONDS;

const SERVERS: &str = "mcp_servers";
/// Codex passes a server only the variables that are listed.
const VARIABLES: [&str; 4] = [SURFACE_VARIABLE, SOCKET_VARIABLE, "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

pub fn plan(plan: &mut Plan, goal: Goal) -> Result<()> {
    let folder = folder_from("CODEX_HOME").map_or_else(|| home().map(|home| home.join(".codex")), Ok)?;
    plan.edit_json(folder.join("hooks.json"), |root, changes| hooks::edit(root, Host::Codex, &[], goal, changes))?;
    if !goal.remove && !plan.files.is_empty() {
        let note = "Start codex and trust the new hooks when it asks. Until then its commands are NOT gated.";
        plan.notes.push(note.into());
    }
    let mut hooks_off_by = None;
    plan.edit(folder.join("config.toml"), |text, changes| {
        // The error's own text would quote the line, which may hold a key.
        let mut config: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
            anyhow!("line {}: {}", before.filter(|&&byte| byte == b'\n').count() + 1, error.message())
        })?;
        let switch = |name| Some((name, config.get("features")?.get(name)?.as_bool()?));
        // Codex still follows the older name, unless the newer is set.
        hooks_off_by = switch("hooks").or_else(|| switch("codex_hooks")).filter(|(_, is_on)| !is_on);
        edit_server(&mut config, goal, changes)?;
        Ok(config.to_string())
    })?;
    if let Some((name, _)) = hooks_off_by.filter(|_| !goal.remove) {
        plan.notes.push(format!("features.{name} is false, so Codex's commands are NOT gated until you change that."));
    }
    Ok(())
}

fn edit_server(config: &mut DocumentMut, goal: Goal, changes: &mut Vec<String>) -> Result<()> {
    let is_ours = config.get(SERVERS).and_then(|servers| servers.get(SERVER)).map(|old| {
        old.get("command").and_then(Item::as_str).is_some_and(|program| goal.is_ht(program))
            && old.get("args").and_then(|args| args.get(0)?.as_str()) == Some("mcp")
    });
    if goal.remove {
        if is_ours == Some(true) {
            remove_server(config)?;
            changes.push(format!("- {SERVERS}.{SERVER}"));
        }
        return Ok(());
    }
    ensure!(is_ours != Some(false), "another MCP server is called {SERVER}; rename or remove it");
    let before = config.to_string();
    // New tables go after the file's last comments, which would otherwise seem to be about them.
    let mut new = Table::new();
    if is_ours.is_none() && !config.get(SERVERS).is_some_and(Item::is_value) {
        let mut closing = config.trailing().as_str().unwrap_or_default().to_owned();
        closing += if before.is_empty() { "" } else { "\n" };
        new.decor_mut().set_prefix(closing);
        new.set_position(Some(isize::MAX));
        config.set_trailing("");
    }
    let is_inline = config.get(SERVERS).is_some_and(Item::is_value);
    let new = if is_inline { value(new.into_inline_table()) } else { Item::Table(new) };
    let server = servers(config)?.entry(SERVER).or_insert(new);
    fill(server.as_table_like_mut().ok_or_else(|| anyhow!("{SERVERS}.{SERVER} is not a table"))?, goal)?;
    if config.to_string() != before {
        changes.push(format!("{} {SERVERS}.{SERVER}: {} mcp", if is_ours.is_some() { '~' } else { '+' }, goal.ht));
    }
    Ok(())
}

fn fill(server: &mut dyn TableLike, goal: Goal) -> Result<()> {
    if let Some(command) = server.entry("command").or_insert(value(goal.ht)).as_value_mut()
        && command.as_str() != Some(goal.ht)
    {
        let decor = command.decor().clone();
        *command = goal.ht.into();
        *command.decor_mut() = decor;
    }
    server.entry("args").or_insert(value(Array::from_iter(["mcp"])));
    server.entry("tool_timeout_sec").or_insert(value(AGENT_TIMEOUT_SECONDS as i64));
    let listed = server.entry("env_vars").or_insert(value(Array::new()));
    let listed = listed.as_array_mut().ok_or_else(|| anyhow!("{SERVERS}.{SERVER}.env_vars is not a list"))?;
    for name in VARIABLES {
        if !listed.iter().any(|variable| variable.as_str() == Some(name)) {
            listed.push(name);
        }
    }
    Ok(())
}

/// The comments above the table are the user's, so they go to the end of the file.
fn remove_server(config: &mut DocumentMut) -> Result<()> {
    let removed = servers(config)?.remove(SERVER);
    let above = removed.as_ref().and_then(|server| server.as_table()?.decor().prefix()?.as_str()).unwrap_or_default();
    let above = above.strip_suffix('\n').filter(|rest| rest.is_empty() || rest.ends_with('\n')).unwrap_or(above);
    let closing = format!("{above}{}", config.trailing().as_str().unwrap_or_default());
    config.set_trailing(closing);
    Ok(())
}

fn servers(config: &mut DocumentMut) -> Result<&mut dyn TableLike> {
    let mut unnamed = Table::new();
    unnamed.set_implicit(true);
    let servers = config.entry(SERVERS).or_insert(Item::Table(unnamed));
    servers.as_table_like_mut().ok_or_else(|| anyhow!("{SERVERS} is not a table"))
}
