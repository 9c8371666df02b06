//! pi's conversations, read from its session files.

pub mod session;
