//! tau's host for Hyperchart workflows. The engine runs charts; this crate decides what runs, where, and who hears.
//!
//! | Module | Holds |
//! |---|---|
//! | [`Places`] | Where charts, agents, settings and runs are, and which of them are trusted |
//! | [`run`] | Reading a run's folder, with no Node |
//! | `engine` | Installing the engine, and calls to the runner in runner/ |
//! | `host` | The detached process behind each run: its runner, and a pi for each agent step |
//! | [`Operation`] | All that a user or an agent can ask for |
//! | `service` | Widgets and gates, for every live run |
//! | `agent` | The `hyperchart` tool, `/hyperchart`, and what reaches a pi session |

mod agent;
mod changes;
mod discovery;
mod engine;
mod files;
mod host;
mod ops;
mod places;
pub mod run;
mod service;
mod settings;
mod watch;

pub use agent::feature;
pub use ops::{Caller, Front, Operation, Refused, Report, perform};
pub use places::Places;
pub use service::serve;
