//! Methods that manage services.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Done;
use crate::services::StartsWith;

/// Lists the built-in services and the plugins.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {}
method!(List, "service.list", reads -> Vec<ServiceInfo>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ServiceInfo {
    pub name: String,
    pub plugin: bool,
    pub start: StartsWith,
    pub state: ServiceState,
    pub pid: Option<u32>,
    /// Whether its running process may answer approvals.
    pub approves: bool,
    /// Calls that it has not answered yet.
    pub calls: usize,
    /// How it last failed.
    pub error: Option<String>,
    /// The file that gets its standard output and error.
    pub log_path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ServiceState {
    /// The next call starts it.
    Stopped,
    /// It takes calls.
    Running,
    /// Its process is being ended.
    Stopping,
    /// It failed, and starts again after a pause.
    Restarting,
    /// It kept failing. Only a call or `service.restart` starts it again.
    Failed,
}

/// Ends a service if it runs, and starts it. Calls that it has not answered fail.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Restart {
    pub name: String,
}
method!(Restart, "service.restart", changes -> Done);

/// Ends a service until its next use. Calls that it has not answered fail.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    pub name: String,
}
method!(Stop, "service.stop", changes -> Done);

/// Lets a service say what is wrong with it, over its own descriptor. It stays in `system.health` until the next
/// report, or until the service is stopped or started.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Report {
    /// At most 1,024 bytes are kept. Absent when all is well.
    pub trouble: Option<String>,
    /// The trouble will not pass by itself.
    pub needs_user: bool,
}
method!(Report, "service.report", changes -> Done);

/// Keeps a text for the service that calls, in memory. It outlives the service's process and a crash of the server.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Keep {
    pub key: String,
    /// Without one, the key is forgotten.
    pub value: Option<String>,
    /// The next call continues this value, and nothing changes until it is whole.
    #[serde(default)]
    pub more: bool,
}
method!(Keep, "service.keep", changes -> Done);

/// Gives the service that calls all that it has had kept.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Kept {}
method!(Kept, "service.kept", reads -> BTreeMap<String, String>);
