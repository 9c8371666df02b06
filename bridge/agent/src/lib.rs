//! What connects a coding agent to tau, whichever agent it is.
//!
//! | Module | Holds |
//! |---|---|
//! | [`Agent`], [`Context`] | Who is calling, the way to the server, and cancellation |
//! | [`Tool`] | A tool, declared once for pi, MCP and the primer |
//! | [`gate`] | The one check before a command starts or a line is submitted |
//! | [`Registry`], [`Feature`] | How a crate adds tools, slash commands and event handlers |
//! | [`pi`] | `ht bridge`, the extension, and calls into pi |
//!
//! Everything blocks and runs on plain threads. Standard output belongs to the host's protocol: never print to it.

mod agent;
pub mod gate;
mod observe;
mod outbox;
pub mod pi;
mod plan;
mod registry;
mod settings;
pub mod text;
mod tool;
mod tools;
mod viewers;
mod worktree;

pub use agent::{Agent, Context, Host, Session};
pub use anyhow::{Error, Result, anyhow, bail, ensure};
pub use registry::{Feature, Registry};
pub use tau_protocol::{Cancel, OnCancel, lock};
pub use tool::{Content, NoParams, Output, Tool};
pub use worktree::Worktree;

/// The features of this crate, which come before those of others.
const BUILT_IN: &[Feature] = &[
    observe::feature,
    tools::ask::feature,
    plan::feature,
    tools::notify::feature,
    tools::screenshot::feature,
    tools::panes::feature,
    viewers::feature,
];

fn catching<T>(handler: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(handler))
        .unwrap_or_else(|_| Err(anyhow!("tau's bridge failed with an internal error")))
}
