//! `/hyperchart`: the words of `ht chart`, and a picker of runs.

use anyhow::{Context as _, Result, anyhow, bail};
use clap::{CommandFactory, Parser};
use tau_agent::Context;
use tau_agent::pi::{Command, Completion, Pi};

use super::delivery;
use crate::ops::{Caller, Front, Operation, View, run_line};
use crate::{Places, service};

#[derive(Parser)]
#[command(name = "/hyperchart", no_binary_name = true, args_conflicts_with_subcommands = true, long_about = None)]
struct Line {
    /// A run to open in the inspector
    run: Option<String>,
    /// How many runs the picker offers
    #[arg(long, default_value_t = 10)]
    limit: usize,
    #[command(subcommand)]
    operation: Option<Operation>,
}

pub fn declare() -> Command {
    Command::new("hyperchart", "Run and manage workflows; alone, pick a run to inspect", run).completions(complete)
}

impl Front for Pi {
    fn tell(&self, progress: &str) {
        self.notify(progress);
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        Pi::confirm(self, "Hyperchart", question)
    }
}

fn run(context: &Context, typed: &str) -> Result<()> {
    let pi = context.pi()?;
    let line = match Line::try_parse_from(shlex::split(typed).context("a quote is not closed")?) {
        Err(help) if !help.use_stderr() => {
            pi.notify(&help.to_string());
            return Ok(());
        }
        parsed => parsed.map_err(|error| anyhow!("{}", error.to_string().trim_start_matches("error: ")))?,
    };
    let caller = super::caller(context, pi, false);
    let operation = match (line.operation, line.run) {
        (Some(Operation::Host), _) => bail!("`host` is not for typing"),
        (Some(Operation::Watch { run, branch }), _) => {
            let run = caller.places.find_run(&run)?;
            let branch = run.log()?.choose(branch.as_deref())?;
            return Ok(context.call(&service::watcher(&run, Some(branch))?).map(drop)?);
        }
        (Some(operation), _) => operation,
        (None, run) => match pick(pi, &caller, run, line.limit)? {
            Some(view) => Operation::View(view),
            None => return Ok(()),
        },
    };
    pi.notify(&delivery::perform(context, &caller, operation)?.text);
    Ok(())
}

fn pick(pi: &Pi, caller: &Caller, named: Option<String>, limit: usize) -> Result<Option<View>> {
    let run = match named {
        Some(name) => caller.places.find_run(&name)?,
        None => {
            let mut runs = caller.places.owned_runs();
            runs.truncate(limit);
            anyhow::ensure!(!runs.is_empty(), "no runs in this directory. `/hyperchart run NAME` starts one");
            let width = runs.iter().map(|run| run.id.len()).max().unwrap_or(0);
            let lines = Vec::from_iter(runs.iter().map(|run| run_line(run, width)));
            let Some(index) = pi.select("Open a run in the inspector", &lines)? else { return Ok(None) };
            runs.swap_remove(index)
        }
    };
    let branches = Vec::from_iter(run.log()?.heads.into_iter().map(|(branch, _)| branch));
    let index = if branches.len() > 1 { pi.select("Which branch?", &branches)? } else { Some(0) };
    let run = Some(run.dir.to_string_lossy().into_owned());
    Ok(index.map(|index| View { run, branch: branches.get(index).cloned(), ..View::default() }))
}

fn complete(context: &Context, typed: &str) -> Result<Vec<Completion>> {
    let places = Places::new(&context.cwd());
    let (verb, begun) = typed.rsplit_once(' ').unwrap_or(("", typed));
    let words: Vec<String> = match verb {
        "" => Line::command()
            .get_subcommands()
            .map(|verb| verb.get_name().to_owned())
            .filter(|name| name != "host")
            .collect(),
        "run" | "inspect" => places.charts().into_iter().map(|chart| chart.name).collect(),
        _ if verb.contains(' ') => Vec::new(),
        _ => places.owned_runs().into_iter().map(|run| run.id).collect(),
    };
    // A list that stayed open would take the Enter that is meant to submit.
    let is_whole = words.iter().any(|word| word == begun);
    let fitting =
        words.into_iter().filter(|word| !is_whole && word.starts_with(begun) && !word.contains(char::is_control));
    let completion = |word: String| {
        let value = format!("{verb} {}", crate::places::quoted(&word)).trim_start().to_owned();
        Completion { value, label: word, description: None }
    };
    Ok(fitting.map(completion).collect())
}
