//! `ht run`: a command's output and status from a pane's live shell.

use clap::Args;
use tau_protocol::SurfaceId;
use tau_protocol::methods::run::RunLine;

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::session::Session;
use crate::verb::{Verb, verb};

pub const VERB: Verb = verb!("run", run, "Run a line in a pane's shell; print its output and exit with its status")
    .examples(&["ht run --surface surface:2 -- 'make test | tail -5'"])
    .failing_with(OWN_FAILURE);

/// As for timeout(1), since the usual statuses are the command's.
const TIMED_OUT: u8 = 124;
const OWN_FAILURE: u8 = 125;

#[derive(Args)]
struct Run {
    /// A surface whose bash, zsh or fish is at an empty prompt
    #[arg(long, value_name = "S")]
    surface: SurfaceId,
    /// Keep escape sequences in the output
    #[arg(long)]
    ansi: bool,
    /// Stop waiting after this long, with exit status 124; the command runs on
    #[arg(long, value_name = "MS")]
    timeout_ms: Option<u64>,
    /// The line, in the shell's language. Of several words, one with a blank, a quote or a backslash stays whole
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    words: Vec<String>,
}

/// `a | b` is a pipeline in three words, and `sh -c 'exit 3'` keeps the quoting that the caller's shell took off.
fn line(words: &[String]) -> String {
    let was_quoted = |word: &str| word.is_empty() || word.contains(|c: char| c.is_whitespace() || "'\"\\".contains(c));
    let keep_whole = |word: &String| match shlex::try_quote(word) {
        Ok(quoted) if words.len() > 1 && was_quoted(word) => quoted.into_owned(),
        _ => word.clone(),
    };
    words.iter().map(keep_whole).collect::<Vec<_>>().join(" ")
}

fn run(session: &mut Session, Run { surface, ansi, timeout_ms, words }: Run) -> Outcome {
    let params = RunLine { surface_id: surface, command: line(&words), ansi, timeout_ms };
    let ran = session.call(&params).map_err(|failure| failure.with_status(OWN_FAILURE))?;
    let status = ran.status;
    let printed = if session.json { output::print(output::json(&ran)) } else { output::write(&ran.into_bytes()) };
    match (printed, status) {
        (Err(failure), _) if !failure.is_silent() => Err(failure.with_status(OWN_FAILURE)),
        (_, Some(0)) => Ok(()),
        (_, Some(status)) => Err(Failure::silent(status as u8)),
        (_, None) => Err(Failure::error(format!("timed out waiting on {surface}")).with_status(TIMED_OUT)),
    }
}

#[test]
fn one_word_is_the_line_and_several_keep_their_quoting() {
    let line = |words: &[&str]| line(&words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>());
    assert_eq!(line(&["make test | tail"]), "make test | tail");
    assert_eq!(line(&["ls", "*.rs", "|", "wc"]), "ls *.rs | wc");
    assert_eq!(
        shlex::split(&line(&["printf", r"%s\n", "a b", "", "it's"])).unwrap(),
        ["printf", r"%s\n", "a b", "", "it's"]
    );
}
