//! What connects Claude Code and Codex to the tools and the gate of `tau_agent`, and installs all three agents' part.
//!
//! | Module | Holds |
//! |---|---|
//! | [`mcp`] | `ht mcp`: the tool table over the Model Context Protocol |
//! | [`hook`] | `ht hook`: pills, states, the gate, permission prompts and resuming |
//! | [`setup`] | `ht setup`: the agents' own settings files |

mod caller;
mod daemon;
pub mod hook;
pub mod mcp;
mod mcp_input;
mod process;
pub mod setup;

pub use tau_agent::Host;

/// How long the agents are told to wait for a hook or a tool, either of which may wait for the user: a day.
const AGENT_TIMEOUT_SECONDS: u64 = 86_400;
