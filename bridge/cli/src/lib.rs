//! The `ht` command: finds the verb, parses its arguments and turns its outcome into an exit status.

mod failure;
mod features;
mod help;
mod output;
mod session;
mod verb;
mod verbs;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use failure::{Failure, Outcome};
pub use help::command_tree;
use session::Session;
pub use verb::{Group, Verb};
pub use verbs::GROUPS;

/// The verbs that read standard input without being given `-`.
const READERS_OF_INPUT: [&str; 4] = ["bridge", "hook", "mcp", "telegram"];

pub fn main() -> ExitCode {
    match run(env::args_os().collect()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(mut words: Vec<OsString>) -> Outcome {
    let Some(position) = verb_position(&words) else {
        return output::print(help::overview());
    };
    let name = words.remove(position);
    match &*name.to_string_lossy() {
        "--host" if position < words.len() => run_on(&words.remove(position).to_string_lossy(), &words),
        "--host" => run_on("", &words),
        name if let Some(host) = name.strip_prefix("--host=") => run_on(host, &words),
        // τ-mux's older spelling of `ht browser SUBCOMMAND`.
        name if let Some(subcommand) = name.strip_prefix("browser-") => {
            words.splice(position..position, ["browser".into(), subcommand.into()]);
            run(words)
        }
        "-h" | "--help" => output::print(help::overview()),
        "-V" | "--version" => output::print(format_args!("ht {}", tau_protocol::VERSION)),
        "help" => match words.get(position) {
            Some(name) => output::print(find(&name.to_string_lossy())?.standalone().render_help()),
            None => output::print(help::overview()),
        },
        // Building every verb's parser would cost more than most calls do.
        name => {
            let verb = find(name)?;
            match verb.standalone().try_get_matches_from(words) {
                Ok(mut matches) => (verb.run)(&mut Session::new(&matches), &mut matches),
                Err(help) if !help.use_stderr() => output::print(help.to_string().trim_end()),
                Err(error) => Err(Failure::from(error).with_status(verb.usage_status)),
            }
        }
    }
}

fn run_on(host: &str, words: &[OsString]) -> Outcome {
    let host: tau_protocol::remote::Host = host.parse().map_err(Failure::usage)?;
    let names_input =
        |word: &OsString| ["-", "/dev/stdin"].contains(&word.to_string_lossy().rsplit('=').next().unwrap_or(""));
    let reads_input = words.iter().any(names_input)
        || verb_position(words).is_some_and(|at| READERS_OF_INPUT.iter().any(|verb| words[at] == *verb));
    match host.run_own_command("ht", "--host", reads_input).map_err(Failure::error)? {
        0 => Ok(()),
        status => Err(Failure::silent(status)),
    }
}

/// The first word that is not one of the options that every verb takes.
fn verb_position(words: &[OsString]) -> Option<usize> {
    let mut position = 1;
    loop {
        position += match words.get(position)?.as_encoded_bytes() {
            b"-L" => 2,
            b"--json" | b"-j" | [b'-', b'L', ..] => 1,
            _ => return Some(position),
        };
    }
}

fn find(name: &str) -> Result<&'static Verb, Failure> {
    verbs::all().find(|verb| verb.name == name || verb.aliases.contains(&name)).ok_or_else(|| help::unknown_verb(name))
}
