//! pi as a host. extension/index.ts starts `ht bridge`, and the two exchange JSON lines on its standard streams.
//!
//! | From | `kind` | Meaning |
//! |---|---|---|
//! | bridge | `manifest` | First: the tools, commands, renderers, observed events and hooks to register |
//! | pi | `event` | An observed event, with the fields that were asked for |
//! | pi | `request` | Runs a `tool`, `command` or `completion` by name, a `hook` by its place, or the `shutdown` |
//! | bridge | `call` | Reads or calls anything in pi's API; see [`Call`] |
//! | both | `result` | The `value` or `error` of the request or call with this `id` |
//! | both | `cancel` | Aborts the request or call with this `id` |

mod api;
mod declare;
mod link;
mod serve;

use std::path::Path;

pub use api::Pi;
pub(crate) use declare::Observer;
pub use declare::{Command, Completion, Event, Hook, Renderer};
pub use link::Call;
pub use serve::{migrate, serve};

/// The extension's source, to be saved as one `.ts` file. It runs the `ht` at this absolute path.
pub fn extension(ht: &Path) -> String {
    let path = serde_json::Value::from(ht.to_string_lossy());
    include_str!("../../extension/index.ts").replacen("const HT = \"ht\";", &format!("const HT = {path};"), 1)
}
