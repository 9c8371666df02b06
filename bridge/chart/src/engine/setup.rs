//! Node, the pinned engine and the runner's source, in tau's data directory.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::files;
use crate::places::data_dir;

const VERSION: &str = "0.6.0";
const OLDEST_NODE: [u32; 2] = [22, 19];
const MANIFEST: &str = include_str!("../../engine/package.json");
const LOCK: &str = include_str!("../../engine/package-lock.json");
const RUNNER: [(&str, &str); 6] = [
    ("agents.ts", include_str!("../../runner/agents.ts")),
    ("definitions.ts", include_str!("../../runner/definitions.ts")),
    ("inspector.ts", include_str!("../../runner/inspector.ts")),
    ("lines.ts", include_str!("../../runner/lines.ts")),
    ("main.ts", include_str!("../../runner/main.ts")),
    ("step.ts", include_str!("../../runner/step.ts")),
];

pub fn engine_dir() -> PathBuf {
    data_dir().join(format!("engine-{VERSION}"))
}

pub fn is_installed() -> bool {
    engine_dir().join("node_modules").exists()
}

/// Makes the engine ready to run, telling of each step if it has to be installed.
pub fn prepare(tell: &dyn Fn(&str)) -> Result<()> {
    require_node()?;
    if !is_installed() {
        let _alone = files::locked(&data_dir().join("install.lock"))?;
        if !is_installed() {
            install(tell)?;
        }
    }
    Ok(())
}

/// Named by its contents, so that an upgrade changes nothing under a live run.
pub fn runner_dir() -> Result<PathBuf> {
    let version = files::digest(RUNNER.map(|(_, source)| source).concat());
    let folder = engine_dir().join(format!("runner-{}", &version[..12]));
    for (name, source) in [("package.json", r#"{"type":"module"}"#)].into_iter().chain(RUNNER) {
        if !folder.join(name).exists() {
            files::replace(&folder.join(name), source.as_bytes())?;
        }
    }
    Ok(folder)
}

fn require_node() -> Result<()> {
    let printed = Command::new("node").arg("--version").stdin(Stdio::null()).output();
    let found = printed.map(|printed| String::from_utf8_lossy(&printed.stdout).trim().to_owned()).unwrap_or_default();
    let numbers: Vec<u32> = found.trim_start_matches('v').split('.').map_while(|part| part.parse().ok()).collect();
    if numbers.as_slice() >= OLDEST_NODE.as_slice() {
        return Ok(());
    }
    let found = if found.is_empty() { "there is no `node` on the PATH".to_owned() } else { format!("this is {found}") };
    bail!("charts need Node 22.19 or later, and {found}. Install it and try again; the rest of tau needs no Node")
}

fn install(tell: &dyn Fn(&str)) -> Result<()> {
    let target = engine_dir();
    tell(&format!("Installing Hyperchart {VERSION} (70 MB, once) in {}", target.display()));
    let staging = tempfile::tempdir_in(data_dir())?;
    fs::write(staging.path().join("package.json"), MANIFEST)?;
    fs::write(staging.path().join("package-lock.json"), LOCK)?;
    run_npm(staging.path(), tell)?;
    fs::create_dir_all(&target)?;
    fs::rename(staging.path().join("node_modules"), target.join("node_modules"))?;
    tell("Installed");
    Ok(())
}

fn run_npm(folder: &Path, tell: &dyn Fn(&str)) -> Result<()> {
    let mut npm = Command::new("npm")
        .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=http"])
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot run `npm`, which comes with Node, to install the chart engine")?;
    let mut errors = Vec::new();
    for line in npm.stderr.take().into_iter().flat_map(|pipe| BufReader::new(pipe).lines()).map_while(Result::ok) {
        let archive = line.split([' ', '/']).find_map(|word| word.strip_suffix(".tgz"));
        match line.strip_prefix("npm error") {
            Some(error) => errors.push(error.trim().to_owned()),
            None => archive.into_iter().for_each(|package| tell(&format!("  {package}"))),
        }
    }
    let errors = errors[..errors.len().min(6)].join("\n");
    ensure!(
        npm.wait()?.success(),
        "npm could not install the chart engine. Check its registry, and try again:\n{errors}"
    );
    Ok(())
}
