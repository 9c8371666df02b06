//! Methods about the server itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{LayoutNode, Rect, SurfaceId, WorkspaceId};

/// Checks that the server answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Ping {
    /// Answer with the server's pid and uptime instead of `"PONG"`.
    pub verbose: bool,
}
method!(Ping, "system.ping", reads -> Pong);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Pong {
    /// `"PONG"`.
    Plain(String),
    /// The answer to a verbose ping.
    Verbose {
        pong: String,
        pid: u32,
        #[serde(rename = "uptimeMs")]
        uptime_ms: u64,
    },
}

impl Pong {
    pub fn new(verbose: bool, pid: u32, uptime_ms: u64) -> Self {
        let pong = "PONG".to_owned();
        if verbose { Self::Verbose { pong, pid, uptime_ms } } else { Self::Plain(pong) }
    }
}

/// Gives the server's name and release, such as `tau 0.1.0`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Version {}
method!(Version, "system.version", reads -> String);

/// Says where the caller is, and what has the focus.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Identify {}
method!(Identify, "system.identify", reads -> Identity);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub focused_surface: Option<SurfaceId>,
    pub active_workspace: Option<WorkspaceId>,
    pub socket_path: String,
    pub log_path: String,
    /// The caller's workspace; from outside any pane, the active one.
    #[serde(rename = "workspaceId")]
    pub workspace_id: Option<WorkspaceId>,
    /// The caller's surface; from outside any pane, the focused one.
    #[serde(rename = "surfaceId")]
    pub surface_id: Option<SurfaceId>,
    pub metadata: IdentityMetadata,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IdentityMetadata {
    /// The surface's directory.
    pub cwd: Option<String>,
    /// The name of its foreground program.
    pub fg: Option<String>,
}

/// Lists the methods that this server answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Capabilities {}
method!(Capabilities, "system.capabilities", reads -> CapabilityList);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CapabilityList {
    /// Always `hyperterm-socket`, as in τ-mux.
    pub protocol: String,
    pub version: u32,
    /// Sorted.
    pub methods: Vec<String>,
}

impl CapabilityList {
    /// Every method in the table.
    pub fn all() -> Self {
        macro_rules! names {
            ($($method:ty),*) => { [$(<$method as crate::Method>::NAME),*] };
        }
        let mut methods = Vec::from(crate::for_each_method!(names).map(String::from));
        methods.extend(super::browser::NAMES.iter().map(|&name| name.to_owned()));
        methods.sort();
        Self { protocol: "hyperterm-socket".to_owned(), version: 1, methods }
    }
}

/// Reports on each part of the server.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Health {}
method!(Health, "system.health", reads -> HealthReport);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HealthReport {
    pub ok: bool,
    pub entries: Vec<HealthEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HealthEntry {
    pub id: String,
    pub severity: Severity,
    pub message: String,
    /// Milliseconds since 1970.
    #[serde(rename = "updatedAt")]
    pub updated_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    Degraded,
    Error,
    Disabled,
}

/// Lists every workspace with its layout and surfaces.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tree {}
method!(Tree, "system.tree", reads -> Vec<TreeWorkspace>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TreeWorkspace {
    pub workspace: WorkspaceId,
    pub name: String,
    pub color: String,
    pub active: bool,
    /// Null if the workspace has only background surfaces.
    pub layout: Option<LayoutNode>,
    pub surfaces: Vec<TreeSurface>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TreeSurface {
    pub id: SurfaceId,
    pub pid: u32,
    pub title: String,
    pub focused: bool,
    #[serde(flatten)]
    pub rect: Rect,
}

/// Gives the server's processes, files and totals.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Status {}
method!(Status, "system.status", reads -> ServerStatus);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ServerStatus {
    pub server_pid: u32,
    pub keeper_pid: u32,
    pub version: String,
    pub socket_path: String,
    pub log_path: String,
    pub uptime_ms: u64,
    pub workspaces: usize,
    pub surfaces: usize,
    /// Attached terminals.
    pub clients: usize,
}

/// Moves the server and the keeper to another binary, keeping every pane and connection.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Upgrade {
    /// The absolute path of a `tau`. If it fails to take over, the old server carries on.
    pub binary: String,
}
method!(Upgrade, "system.upgrade", changes -> ServerStatus);

/// Saves the layout, answers, then ends every pane and the server. If the save fails it says so, and still stops.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Shutdown {}
method!(Shutdown, "system.shutdown", changes -> Acknowledged);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Acknowledged {
    pub ok: bool,
}
