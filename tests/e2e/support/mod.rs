//! The harness. A test makes a [`Sandbox`], and gets commands, connections, panes and terminals from it.

pub mod bot_api;
mod command;
mod connection;
pub mod model;
mod pane;
mod pi;
pub mod process;
mod programs;
mod puppet;
mod questions;
mod random;
mod sandbox;
mod screen;
mod terminal;
mod wait;

pub use alacritty_terminal::term::TermMode;
pub use command::{Outcome, Running};
pub use connection::Connection;
pub use pane::Pane;
pub use puppet::Puppet;
pub use random::Random;
pub use rustix::process::Signal;
pub use sandbox::{PROMPT, Sandbox, built};
pub use screen::Screen;
pub use serde_json::{Value, json};
pub use terminal::{Terminal, TerminalOptions};
pub use wait::{PATIENCE, input_gap, until, until_eq};

/// The lines `{prefix}1` to `{prefix}{count}`.
pub fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{prefix}{number}")).collect()
}

/// One member of each object in a list, as text.
pub fn column(list: &Value, member: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| text(&item[member])).collect()
}

/// A JSON string without its quotes, or any other value as JSON.
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
