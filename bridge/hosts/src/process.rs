//! The process of the agent that started this one.

use std::collections::BTreeMap;
use std::path::Path;

use tau_agent::Host;

/// Leaves room for a shell and a wrapper or two. An agent further up did not start us itself.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Debug)]
pub struct Process {
    pub host: Host,
    pub pid: u32,
    pub program: String,
    pub args: Vec<String>,
}

impl Process {
    pub fn nearest() -> Option<Self> {
        let ancestors = std::iter::successors(Some(std::os::unix::process::parent_id()), |&pid| parent(pid));
        ancestors.take(MAX_DEPTH).find_map(Self::of)
    }

    /// `None` unless it is Claude Code or Codex.
    pub fn of(pid: u32) -> Option<Self> {
        let mut argv = arguments(pid)?;
        // The first word may be an interpreter.
        let (index, host) = argv.iter().take(2).enumerate().find_map(|(index, word)| Some((index, host_of(word)?)))?;
        let args = argv.split_off(index + 1);
        Some(Self { host, pid, program: argv.pop()?, args })
    }

    /// Codex's background server, which runs the sessions of many panes with the environment of the first.
    pub fn is_shared(&self) -> bool {
        self.host == Host::Codex
            && self.args.first().is_some_and(|command| command == "app-server")
            && self.args.iter().any(|word| word.trim_start_matches("--listen=").starts_with("unix://"))
    }
}

fn host_of(program: &str) -> Option<Host> {
    match Path::new(program).file_stem()?.to_str()? {
        "claude" => Some(Host::Claude),
        "codex" => Some(Host::Codex),
        _ if program.contains("/claude/versions/") || program.ends_with("/claude-code/cli.js") => Some(Host::Claude),
        _ => None,
    }
}

pub fn exists(pid: u32) -> bool {
    parent(pid).is_some()
}

#[cfg(target_os = "linux")]
fn parent(pid: u32) -> Option<u32> {
    words(pid, "stat")?.first()?.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}

#[cfg(target_os = "linux")]
fn arguments(pid: u32) -> Option<Vec<String>> {
    words(pid, "cmdline")
}

/// Only Linux tells.
pub fn environment(pid: u32) -> Option<BTreeMap<String, String>> {
    let entries = words(pid, "environ")?;
    Some(
        entries
            .iter()
            .filter_map(|entry| entry.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
    )
}

fn words(pid: u32, file: &str) -> Option<Vec<String>> {
    let bytes = std::fs::read(format!("/proc/{pid}/{file}")).ok()?;
    Some(String::from_utf8_lossy(&bytes).split_terminator('\0').map(String::from).collect())
}

#[cfg(not(target_os = "linux"))]
fn parent(pid: u32) -> Option<u32> {
    ps(pid, "ppid=")?.trim().parse().ok()
}

#[cfg(not(target_os = "linux"))]
fn arguments(pid: u32) -> Option<Vec<String>> {
    Some(ps(pid, "args=")?.split_whitespace().map(String::from).collect())
}

#[cfg(not(target_os = "linux"))]
fn ps(pid: u32, column: &str) -> Option<String> {
    let output = std::process::Command::new("/bin/ps").args(["-ww", "-o", column, "-p", &pid.to_string()]).output();
    String::from_utf8(output.ok()?.stdout).ok()
}
