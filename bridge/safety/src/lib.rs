//! Judges what a shell command would run. Nothing here runs it, reads a file or looks at the environment.

mod settings;
mod verdict;

pub use settings::{Mode, Safety};
pub use verdict::{Decision, Reason, Verdict};

/// Judges a line, or a whole script, that a shell would be given.
pub fn check(_line: &str, _settings: &Safety) -> Verdict {
    let reason = Reason { command: String::new(), why: "matches no rule that shows it to be harmless".to_owned() };
    Verdict { decision: Decision::Ask, reasons: vec![reason] }
}

/// Judges a program and its arguments, started without a shell.
pub fn check_argv(_argv: &[impl AsRef<str>], settings: &Safety) -> Verdict {
    check("", settings)
}
