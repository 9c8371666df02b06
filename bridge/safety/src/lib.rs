//! Judges what a shell command would run. Nothing here runs it, reads a file or looks at the environment.
//!
//! `syntax` parses a line, `judge` follows it to the programs that it would start, and `rules` says which of those need
//! a person's approval.

mod judge;
mod limits;
mod rules;
mod syntax;
mod text;
mod verdict;

use judge::{Judge, Wrapping};
pub use limits::{MAX_BYTES, MAX_DEPTH};
pub use tau_protocol::config::{Safety, SafetyMode as Mode};
pub use verdict::{Decision, Reason, Verdict};

/// Judges a line, or a whole script, that a shell would be given.
pub fn check(line: &str, settings: &Safety) -> Verdict {
    check_line(line, None, settings)
}

/// Like [`check`], for an agent that can then type at the command unjudged. So a shell's prompt is asked about.
pub fn check_with_open_input(line: &str, settings: &Safety) -> Verdict {
    check_line(line, Some(text::TYPED), settings)
}

fn check_line(line: &str, input: Option<&str>, settings: &Safety) -> Verdict {
    verdict_unread(line.len(), settings).unwrap_or_else(|| {
        let listed = settings.allow.iter().any(|entry| entry == line.trim());
        Judge::new(settings, line.len(), "").verdict(listed, |judge| judge.line(line, input))
    })
}

/// Judges a program and its arguments, started without a shell.
pub fn check_argv(argv: &[impl AsRef<str>], settings: &Safety) -> Verdict {
    let bytes = argv.iter().map(|word| word.as_ref().len() + 1).sum();
    verdict_unread(bytes, settings).unwrap_or_else(|| {
        let argv: Vec<String> = argv.iter().map(|word| word.as_ref().to_owned()).collect();
        Judge::new(settings, bytes, &argv.join(" "))
            .verdict(false, |judge| judge.run_wrapped(&argv, Wrapping::Argv, None))
    })
}

/// The verdicts that need no look at the command.
fn verdict_unread(bytes: usize, settings: &Safety) -> Option<Verdict> {
    if settings.mode == Mode::Off && settings.deny.is_empty() {
        return Some(Verdict::from_reasons(Vec::new()));
    }
    let too_long = || Reason::new("", &format!("is longer than {} MiB, too long to judge", MAX_BYTES >> 20));
    (bytes > MAX_BYTES).then(|| Verdict::from_reasons(vec![too_long()]))
}
