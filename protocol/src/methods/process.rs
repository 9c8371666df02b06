//! Methods about the processes in a pane.

use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::params::{number, optional_number};
use crate::{RpcError, SurfaceId, WorkspaceId};

/// Looks at a pane's processes, ports and repository. Gives null if its program has ended.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GetMetadata {
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// With false, `git`, `packageJson` and `cargoToml` are null, and the answer comes sooner.
    pub project: bool,
}
method!(GetMetadata, "surface.metadata", reads -> Option<Metadata>);

impl Default for GetMetadata {
    fn default() -> Self {
        Self { surface_id: None, project: true }
    }
}

/// Gives the metadata once a new pane's shell has printed something, or the time is nearly up. Null if it has ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WaitReady {
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// From 1 to 30,000; by default 2,000.
    #[serde(deserialize_with = "optional_number")]
    pub timeout_ms: Option<u64>,
}
method!(WaitReady, "surface.wait_ready", reads -> Option<Metadata>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub pid: u32,
    pub foreground_pid: u32,
    pub cwd: String,
    /// Parents before their children; at most 4,096.
    pub tree: Vec<ProcessInfo>,
    pub listening_ports: Vec<ListeningPort>,
    pub git: Option<Git>,
    /// Why `git` is null although the directory is in a repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git_error: Option<String>,
    /// The nearest, in the directory or above it.
    pub package_json: Option<Manifest>,
    pub cargo_toml: Option<Manifest>,
    /// Milliseconds since 1970.
    pub updated_at: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProcessInfo {
    pub pid: u32,
    pub ppid: u32,
    pub command: String,
    /// Percent of one core, as `ps` reckons it.
    pub cpu: f64,
    pub rss_kb: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct ListeningPort {
    pub port: u16,
    pub pid: u32,
    /// `tcp` or `tcp6`.
    pub proto: String,
    pub address: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Git {
    /// `(detached)` if there is none.
    pub branch: String,
    /// The commit, abbreviated; empty before the first.
    pub head: String,
    /// Empty if there is none.
    pub upstream: String,
    pub ahead: u64,
    pub behind: u64,
    pub staged: u64,
    pub unstaged: u64,
    pub untracked: u64,
    pub conflicts: u64,
    /// Lines, against `HEAD`.
    pub insertions: u64,
    pub deletions: u64,
    pub detached: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub path: String,
    pub directory: String,
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// Only `package.json` has these.
    pub scripts: BTreeMap<String, String>,
}

/// Opens `http://localhost:PORT` in the browser of the server's machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OpenPort {
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// By default the one port that the pane listens on.
    #[serde(deserialize_with = "optional_number")]
    pub port: Option<u16>,
}
method!(OpenPort, "surface.open_port", changes -> OpenedPort);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OpenedPort {
    pub url: String,
    pub port: u16,
}

/// Signals the process in a pane that listens on a port.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct KillPort {
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    #[serde(deserialize_with = "number")]
    pub port: u16,
    #[serde(default)]
    pub signal: Signal,
}
method!(KillPort, "surface.kill_port", changes -> Signalled);

/// Signals a process, which must be in some pane.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct KillPid {
    #[serde(deserialize_with = "number")]
    pub pid: u32,
    #[serde(default)]
    pub signal: Signal,
}
method!(KillPid, "surface.kill_pid", changes -> Signalled);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Signalled {
    pub pid: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    pub signal: Signal,
}

/// `SIGTERM`, `SIGINT`, `SIGKILL`, `SIGHUP` or `SIGQUIT`, in any case and with or without `SIG`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum Signal {
    #[default]
    Term,
    Int,
    Kill,
    Hup,
    Quit,
}

impl From<Signal> for String {
    fn from(signal: Signal) -> Self {
        format!("SIG{signal:?}").to_ascii_uppercase()
    }
}

impl FromStr for Signal {
    type Err = RpcError;

    fn from_str(text: &str) -> Result<Self, RpcError> {
        let name = format!("SIG{}", text.to_ascii_uppercase().trim_start_matches("SIG"));
        let found = [Self::Term, Self::Int, Self::Kill, Self::Hup, Self::Quit]
            .into_iter()
            .find(|&signal| String::from(signal) == name);
        found.ok_or_else(|| RpcError::invalid_params(format!("{text:?} is not TERM, INT, KILL, HUP or QUIT")))
    }
}

impl TryFrom<String> for Signal {
    type Error = RpcError;

    fn try_from(text: String) -> Result<Self, RpcError> {
        text.parse()
    }
}

/// Runs a command line with the user's shell in a new pane, which stays when it has ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RunScript {
    /// An absolute path.
    pub cwd: String,
    pub command: String,
    /// By default the caller's, else the active one.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    /// The pane's name; by default the command.
    pub script_key: Option<String>,
}
method!(RunScript, "script.run", changes -> ScriptStarted);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScriptStarted {
    pub ok: bool,
    #[serde(rename = "scriptKey")]
    pub script_key: String,
    pub surface_id: SurfaceId,
}
