//! What the server tells an attach client.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "method", content = "params")]
pub enum Notice {
    /// What to write to the terminal on leaving it. It is sent before the modes that it undoes are set.
    #[serde(rename = "client.restore")]
    Restore { sequence: String },
    /// The server has let go of the terminal for good.
    #[serde(rename = "client.exit")]
    Exit { message: String },
    /// The server has let go of the terminal; stop, and attach again when continued.
    #[serde(rename = "client.suspend")]
    Suspend {},
    /// The server has let go of the terminal, which another job has; attach again when it is ours.
    #[serde(rename = "client.background")]
    Background {},
}

impl Notice {
    pub fn write(&self, out: &mut Vec<u8>) {
        let mut line = serde_json::json!(self);
        line["jsonrpc"] = "2.0".into();
        out.extend_from_slice(format!("{line}\n").as_bytes());
    }
}
