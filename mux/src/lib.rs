//! The three processes of tau: the keeper, the server and the attach client.
//!
//! | Module | Holds |
//! |---|---|
//! | `cli`, `launch` | The `tau` command, and starting a keeper |
//! | `keeper`, `server`, `attach` | A process each |
//! | `layout`, `chrome`, `draw`, `outer` | What the server computes, with no I/O: tiles, all that is not a pane, frames, the user's terminal |
//! | `platform` | All that differs by system |

mod attach;
mod chrome;
mod cli;
mod descriptors;
pub mod draw;
mod keeper;
mod launch;
mod layout;
mod log;
pub mod outer;
mod path_watch;
mod platform;
mod rerun;
mod server;
mod signals;

pub use cli::main;
pub use server::actions::reference as key_reference;
pub use server::decode_state;
