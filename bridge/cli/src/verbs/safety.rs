//! Asking the command judge, which needs no server.

use std::env;
use std::io::{self, Read};

use clap::{Args, Subcommand};
use tau_protocol::config::Config;

use crate::failure::{Failure, Outcome};
use crate::output::rows;
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Safety",
    verbs: &[verb!("safety", safety, "Say whether a command would need approval, without running it")
        .examples(&["ht safety check -- git push --force", "ht safety check --json -- 'make && rm -r build'"])],
};

#[derive(Args)]
struct Safety {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Exit with 0 if the command is harmless, or print the reasons and exit with 3
    Check {
        /// A shell line as one argument, a program and its arguments as several, or - for standard input
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
    },
}

fn safety(session: &mut Session, Safety { action: Action::Check { command } }: Safety) -> Outcome {
    let directory = env::current_dir().unwrap_or_default();
    let settings = Config::load().and_then(|config| config.safety.in_project(&directory)).map_err(Failure::error)?;
    let verdict = match command.as_slice() {
        [dash] if dash == "-" => tau_safety::check(&read_line()?, &settings),
        [line] => tau_safety::check(line, &settings),
        argv => tau_safety::check_argv(argv, &settings),
    };
    let printed = session.print(&verdict, |verdict| match verdict.is_harmless() {
        true => "harmless".to_owned(),
        false => rows(verdict.reasons.iter().map(ToString::to_string)),
    });
    // A reader that has gone must not turn a refusal into success.
    if verdict.is_harmless() { printed } else { Err(Failure::silent(3)) }
}

fn read_line() -> Result<String, Failure> {
    let mut bytes = Vec::new();
    io::stdin()
        .take(tau_safety::MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Failure::error(format_args!("cannot read the command: {error}")))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
