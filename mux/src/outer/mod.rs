//! The user's own terminal.
