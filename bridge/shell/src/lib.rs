//! Supervised shells: programs in tau's panes that an agent drives, waits for or monitors.
//!
//! | Module | Runs in | Holds |
//! |---|---|---|
//! | `migrate`, `request`, `plan` | Both | What is asked, checked before anything exists; and a launch, fully decided |
//! | `host` | The caller | Settings, approvals, worktrees, the tool, the slash commands and waking pi |
//! | `service` | `ht service shell` | The sessions, their deadlines, notices and sidebar rows |
//! | `monitor` | The service | Triggers, and the sources of their lines |

mod host;
mod migrate;
mod monitor;
mod plan;
pub mod request;
mod service;

pub use host::{Caller, feature};
pub use migrate::migrate;
pub use service::serve;

/// A unit variant as it is written in JSON.
fn name_of(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}
