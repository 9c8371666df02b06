//! Services: the table of built-in ones, and what passes between a service and the server besides ordinary calls.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Config;
use crate::{Method, RpcError, SurfaceId, WorkspaceId};

/// Calls `callback! { NAME => MAIN, ROW; … }` with every built-in service. `MAIN` is what `ht service NAME` runs, a
/// `fn(tau_service::Service) -> std::io::Result<()>`, and `ROW` is a [`BuiltIn`].
#[macro_export]
macro_rules! for_each_service {
    ($callback:ident) => {
        $callback! {
            "chart" => tau_chart::serve,
                BuiltIn { starts_with_server: |_| $crate::methods::chart::has_runs(), ..BuiltIn::ON_USE };
            "browser" => tau_browser::serve, BuiltIn::ON_USE;
            "screenshot" => tau_screenshot::serve, BuiltIn {
                // Otherwise the heap keeps the pixels of the largest picture so far.
                tunables: Some("glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=131072"),
                ..BuiltIn::ON_USE
            };
            "shell" => tau_shell::serve, BuiltIn {
                // Otherwise calls that overlap each keep a heap, and each thread hoards what others have allocated.
                tunables: Some("glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0"),
                ..BuiltIn::ON_USE
            };
            "telegram" => tau_telegram::serve, BuiltIn {
                starts_with_server: |config| config.telegram.enabled,
                settings: |config| serde_json::json!(config.telegram),
                approves: true,
                while_off: Some($crate::methods::telegram::while_off),
                ..BuiltIn::ON_USE
            };
        }
    };
}

/// Holds the number of the descriptor on which a service talks to the server.
pub const DESCRIPTOR_VARIABLE: &str = "HT_SERVICE_FD";
/// Holds the absolute path of `ht`, for a service.
pub const HT_VARIABLE: &str = "HT_BINARY";
/// The notification that tells a service that the caller of a [`Cancel::id`] has gone.
pub const CANCEL_METHOD: &str = "cancel";
/// The longest answer that a service can give.
pub const MAX_ANSWER_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub struct BuiltIn {
    /// Whether it starts with the server, and not on first use.
    pub starts_with_server: fn(&Config) -> bool,
    /// The settings that it reads when it starts. It is restarted when they change.
    pub settings: fn(&Config) -> Value,
    /// Whether it may answer approvals, over its own descriptor only. A plugin never may.
    pub approves: bool,
    /// With this, it runs only while it starts with the server, and this answers its methods meanwhile.
    pub while_off: Option<StandIn>,
    /// Its `GLIBC_TUNABLES`, which programs that it starts would inherit.
    pub tunables: Option<&'static str>,
}

/// Answers a method, given its name.
pub type StandIn = fn(&str) -> Result<Value, RpcError>;

impl BuiltIn {
    pub const ON_USE: Self = Self {
        starts_with_server: |_| false,
        settings: |_| Value::Null,
        approves: false,
        while_off: None,
        tunables: None,
    };
}

macro_rules! rows {
    ($($name:literal => $main:path, $row:expr;)*) => { &[$(($name, $row)),*] };
}
pub const BUILT_IN: &[(&str, BuiltIn)] = for_each_service!(rows);

/// A method that a built-in service answers. `method!(…, by "NAME")` declares one.
pub trait Forwarded: Method {
    const SERVICE: &'static str;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StartsWith {
    #[default]
    Use,
    Server,
}

/// Who made a forwarded call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The surface that the caller runs in, or says it does. Good for defaults, never for permissions.
    pub surface_id: Option<SurfaceId>,
    /// That surface's workspace; from outside any pane, the active one.
    pub workspace_id: Option<WorkspaceId>,
    pub pid: u32,
    /// Whether the caller descends from a pane or a service, as the kernel tells it.
    pub from_pane: bool,
    /// The caller's working directory, if it can be read.
    pub cwd: Option<PathBuf>,
}

/// A call as a service receives it: a JSON-RPC request with one more member.
#[derive(Debug, Serialize)]
pub struct ForwardedCall<'a, P: ?Sized> {
    pub jsonrpc: &'static str,
    pub id: u64,
    pub method: &'a str,
    pub params: &'a P,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cancel {
    pub id: u64,
}
