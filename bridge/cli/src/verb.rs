//! One entry of the verb table, from which parsing, help and the reference are derived.

use clap::{ArgMatches, Args, Command};

use crate::failure::Outcome;
use crate::session::Session;

/// The verbs under one heading of the help.
pub struct Group {
    pub title: &'static str,
    pub verbs: &'static [Verb],
}

pub struct Verb {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub summary: &'static str,
    /// Whole command lines.
    pub examples: &'static [&'static str],
    /// The exit status for wrong usage.
    pub(crate) usage_status: u8,
    pub(crate) add_args: fn(Command) -> Command,
    pub(crate) run: fn(&mut Session, &mut ArgMatches) -> Outcome,
}

/// Declares a verb. `$run` is a `fn(&mut Session, A) -> Outcome`, whose `A: clap::Args` gives the arguments.
macro_rules! verb {
    ($name:literal, $run:path, $summary:literal) => {
        $crate::verb::Verb {
            name: $name,
            aliases: &[],
            summary: $summary,
            examples: &[],
            usage_status: 1,
            add_args: |command| $crate::verb::add_args_of($run, command),
            run: |session, matches| $run(session, clap::FromArgMatches::from_arg_matches_mut(matches)?),
        }
    };
}
pub(crate) use verb;

pub(crate) fn add_args_of<A: Args>(_run: fn(&mut Session, A) -> Outcome, command: Command) -> Command {
    A::augment_args(command)
}

impl Verb {
    pub(crate) const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) const fn examples(self, examples: &'static [&'static str]) -> Self {
        Self { examples, ..self }
    }

    pub(crate) const fn failing_with(self, usage_status: u8) -> Self {
        Self { usage_status, ..self }
    }

    /// The verb as a subcommand of the whole tree.
    pub fn command(&self) -> Command {
        let command = (self.add_args)(Command::new(self.name))
            .about(self.summary)
            .long_about(None)
            .visible_aliases(self.aliases)
            .args_override_self(true);
        if self.examples.is_empty() {
            return command;
        }
        command.after_help(format!("Examples:\n  {}", self.examples.join("\n  ")))
    }

    /// The verb's parser, for a command line from which its name has been removed.
    pub(crate) fn standalone(&self) -> Command {
        self.command().bin_name(format!("ht {}", self.name)).args(Session::options())
    }
}
