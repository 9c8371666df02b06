//! The three processes of tau: the keeper, the server and the attach client.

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
