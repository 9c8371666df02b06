//! The lines that have scrolled off the top of the main screen.
