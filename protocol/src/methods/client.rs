//! Methods that `tau` uses to show the server on a terminal.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Done;

/// Attaches a terminal, whose descriptor travels with the request. Used by `tau` itself, and not a stable interface.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Attach {
    /// The client's release.
    pub version: String,
    pub pid: u32,
    pub cols: u16,
    pub rows: u16,
    /// In pixels; 0 if unknown.
    pub cell_width: u16,
    /// In pixels; 0 if unknown.
    pub cell_height: u16,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<String>,
    /// The descriptor is a stream that the client relays to its terminal.
    pub relayed: bool,
}
method!(Attach, "client.attach", changes -> Done);

/// Reports the new size of this connection's terminal. Used by `tau` itself, and not a stable interface.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Resize {
    pub cols: u16,
    pub rows: u16,
    /// In pixels; 0 if unknown.
    pub cell_width: u16,
    /// In pixels; 0 if unknown.
    pub cell_height: u16,
}
method!(Resize, "client.resize", changes -> Done);

/// Says what the terminal that was used last can do, or null. Used by `tau doctor`, and not a stable interface.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Terminal {}
method!(Terminal, "client.terminal", reads -> serde_json::Value);
