//! Running a command in a pane's live shell.

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::SurfaceId;

/// Runs a line in a surface's bash, zsh or fish, which must be at an empty prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunLine {
    #[serde(alias = "surface")]
    pub surface_id: SurfaceId,
    /// In that shell's language; at most 64 KiB.
    pub command: String,
    /// Keep escape sequences in the output.
    #[serde(default)]
    pub ansi: bool,
    /// Answer after this long with the output so far, and leave the command running; by default never.
    pub timeout_ms: Option<u64>,
}
method!(RunLine, "surface.run", changes -> Ran);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ran {
    /// Standard output and error as the terminal got them. Bytes that are not UTF-8 are replaced.
    pub output: String,
    /// The exact bytes, if they are not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// Null if the time ran out.
    pub status: Option<i32>,
}

impl Ran {
    pub fn new(output: Vec<u8>, status: Option<i32>) -> Self {
        match String::from_utf8(output) {
            Ok(output) => Self { output, base64: None, status },
            Err(error) => {
                let bytes = error.as_bytes();
                Self {
                    output: String::from_utf8_lossy(bytes).into(),
                    base64: Some(BASE64_STANDARD.encode(bytes)),
                    status,
                }
            }
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.base64.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok()).unwrap_or(self.output.into_bytes())
    }
}
