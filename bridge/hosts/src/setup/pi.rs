//! pi: one extension file.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tau_agent::{Result, bail, ensure};

use super::{Goal, Plan, json};

const FILE: &str = "tau.ts";
/// The first line of every release's extension has this.
const SIGNATURE: &str = "written by `ht setup pi`";
const TAU_MUX_NAME: &str = "ht-bridge";
/// Its entry point reads this variable, whatever its folder is called.
const TAU_MUX_MARK: &str = "PI_HT_BRIDGE_";
const CLASH: &str = "has the same tools, and pi does not start with both";

pub fn plan(plan: &mut Plan, goal: Goal) -> Result<()> {
    let folder = std::path::absolute(tau_protocol::paths::pi_dir())?;
    if !goal.remove {
        if let Some(found) = tau_mux_extension(&folder) {
            bail!("nothing was changed: τ-mux's extension {CLASH}. Remove it first: {found}");
        }
        if let Some(found) = std::env::current_dir().ok().and_then(|project| tau_mux_extension(&project.join(".pi"))) {
            plan.notes.push(format!("τ-mux's extension in this project {CLASH}. Remove it: {found}"));
        }
    }
    plan.edit(folder.join("extensions").join(FILE), |old, changes| {
        let is_ours = old.lines().next().is_some_and(|line| line.contains(SIGNATURE));
        if goal.remove {
            changes.extend(is_ours.then(|| "- the extension".to_owned()));
            return Ok(String::new());
        }
        ensure!(is_ours || old.is_empty(), "it is not tau's extension; rename it");
        let new = tau_agent::pi::extension(Path::new(goal.ht));
        if !old.lines().eq(new.lines()) {
            changes.push(format!("{} the extension: {} bridge", if is_ours { '~' } else { '+' }, goal.ht));
        }
        Ok(new)
    })?;
    if !plan.files.is_empty() {
        plan.notes.push("Type /reload in a running pi for this to apply.".into());
    }
    Ok(())
}

/// Where this folder of pi's has or names it.
fn tau_mux_extension(folder: &Path) -> Option<String> {
    let entries = fs::read_dir(folder.join("extensions")).into_iter().flatten().flatten();
    let copied = entries.map(|entry| entry.path()).find(|path| is_tau_muxs(path));
    copied.map(|path| path.display().to_string()).or_else(|| {
        let file = folder.join("settings.json");
        let text = fs::read_to_string(&file).ok()?;
        let settings = json::parse(text.trim_start_matches('\u{feff}')).ok()?.to_serde_value()?;
        let listed = ["packages", "extensions"].into_iter().filter_map(|list| settings[list].as_array()).flatten();
        let mut sources = listed.filter_map(|entry: &Value| entry.as_str().or(entry["source"].as_str()));
        let is_loaded = |source: &&str| {
            let path = folder.join(tau_protocol::paths::expand_home(source));
            !source.starts_with(['!', '-']) && (source.contains(TAU_MUX_NAME) || is_tau_muxs(&path))
        };
        sources.find(is_loaded).map(|source| format!("{source:?} in {}", file.display()))
    })
}

fn is_tau_muxs(path: &Path) -> bool {
    let is_script =
        |path: &PathBuf| path.is_file() && path.extension().is_some_and(|kind| kind == "ts" || kind == "js");
    let entry = [path.to_owned(), path.join("index.ts"), path.join("index.js")].into_iter().find(is_script);
    let source = entry.and_then(|entry| fs::read_to_string(entry).ok());
    let is_named = path.file_stem().is_some_and(|name| name == TAU_MUX_NAME);
    match source {
        Some(source) => !source.contains(SIGNATURE) && (is_named || source.contains(TAU_MUX_MARK)),
        None => is_named && path.join("package.json").exists(),
    }
}
