//! The keeper, the server and the attach client.

pub mod chrome;
pub mod draw;
pub mod layout;
pub mod outer;

pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
