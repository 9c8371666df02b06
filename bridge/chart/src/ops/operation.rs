//! The operations, as `ht chart` and `/hyperchart` spell them. The tool's actions map to the same values.

use clap::{ArgGroup, Args, Subcommand, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Subcommand)]
pub enum Operation {
    /// List the charts, without executing them, and this directory's latest runs
    #[command(after_help = examples(&["list"]))]
    List,
    /// List this directory's runs, newest first
    #[command(after_help = examples(&["runs --limit 5"]))]
    Runs {
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Check and load a chart, and describe it
    #[command(after_help = examples(&["inspect release"]))]
    Inspect {
        /// A name from `list`, or a path
        chart: String,
        /// The export that holds the chart, if not the default one
        #[arg(long, value_name = "NAME")]
        export: Option<String>,
    },
    /// Start a run, detached
    #[command(after_help = examples(&[r#"run release --args '{"version": "2.4.0"}' --wait"#, "run ./review.chart.ts --export nightly"]))]
    Run(Start),
    /// Go on with a run from its log
    #[command(after_help = examples(&["resume release-20270104-120000 --branch main"]))]
    Resume {
        /// An id from `runs`, or a folder
        run: String,
        #[command(flatten)]
        how: How,
    },
    /// Start a new run with the chart and arguments of an old one
    #[command(after_help = examples(&["restart release-20270104-120000 --wait"]))]
    Restart {
        /// An id from `runs`, or a folder
        run: String,
        /// Return when it ends or a gate opens
        #[arg(long)]
        wait: bool,
    },
    /// Show a run's branches, active states, progress and gates; with no run, list the runs
    #[command(after_help = examples(&["status release-20270104-120000"]))]
    Status {
        /// An id from `runs`, or a folder
        run: Option<String>,
        /// The branch to show
        #[arg(long)]
        branch: Option<String>,
    },
    /// Print the engine's digest of a run: states, issues, sessions and artifacts
    #[command(alias = "run_inspect")]
    #[command(after_help = examples(&["run-inspect release-20270104-120000"]))]
    RunInspect {
        /// An id from `runs`, or a folder
        run: String,
        /// The branch to show
        #[arg(long)]
        branch: Option<String>,
    },
    /// Draw a run's states and the path taken, until it ends
    #[command(after_help = examples(&["watch release-20270104-120000"]))]
    Watch {
        /// An id from `runs`, or a folder
        run: String,
        /// The branch to show
        #[arg(long)]
        branch: Option<String>,
    },
    /// Open a run or a chart in the browser inspector
    #[command(after_help = examples(&["view release-20270104-120000", "view --chart release --no-open"]))]
    View(View),
    /// Send a message to the agent that works on a state
    #[command(after_help = examples(&["steer fix-loop-20270104-120000 main fix Leave the lexer alone"]))]
    Steer {
        /// An id from `runs`, or a folder
        run: String,
        /// A new run's is `main`
        branch: String,
        /// A state's path, or its action key
        state: String,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        message: Vec<String>,
    },
    /// Stop a run. What it has done stays done
    #[command(after_help = examples(&["stop release-20270104-120000", "stop --all"]))]
    Stop {
        /// An id from `runs`, or a folder
        #[arg(required_unless_present = "all")]
        run: Option<String>,
        /// Every live run of this directory
        #[arg(long, conflicts_with = "run")]
        all: bool,
    },
    /// Delete a run with its log, sessions and artifacts, after asking
    #[command(visible_alias = "rm")]
    #[command(after_help = examples(&["delete release-20270104-120000"]))]
    Delete {
        /// An id from `runs`, or a folder
        run: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// List a run's branches, each with the steps that it took
    #[command(after_help = examples(&["branches release-20270104-120000"]))]
    Branches {
        /// An id from `runs`, or a folder
        run: String,
    },
    /// Add a branch that ends at a record, without starting it
    #[command(after_help = examples(&["fork release-20270104-120000 second-look --from 15"]))]
    Fork {
        /// An id from `runs`, or a folder
        run: String,
        /// The new branch's name
        branch: String,
        /// The last record that it shares; `branches` lists them
        #[arg(long, value_name = "SEQ")]
        from: u64,
    },
    /// Move a stopped branch back. No record is lost
    #[command(after_help = examples(&["rewind release-20270104-120000 --branch main --state approve --start"]))]
    Rewind(Rewind),
    /// Answer a gate
    #[command(after_help = examples(&[r#"respond release-20270104-120000 main 15 SHIP --output '{"note": "Go"}'"#]))]
    Respond(Answer),
    /// Print the guide to writing charts that agents get
    #[command(after_help = examples(&["skill"]))]
    Skill,
    /// Be the process behind a run; `run` does this
    #[command(hide = true)]
    Host,
}

#[derive(Args, Debug, Default)]
pub struct Start {
    /// A name from `list`, or a path
    #[arg(required_unless_present = "run_dir")]
    pub chart: Option<String>,
    /// The chart's arguments
    #[arg(long, value_name = "JSON", value_parser = object)]
    pub args: Option<Map<String, Value>>,
    /// A run to resume, or the folder for the new one
    #[arg(long, value_name = "RUN")]
    pub run_dir: Option<String>,
    /// The export that holds the chart, if not the default one
    #[arg(long, value_name = "NAME")]
    pub export: Option<String>,
    #[command(flatten)]
    pub how: How,
}

#[derive(Args, Debug, Default)]
pub struct How {
    /// Needed if the run has several
    #[arg(long = "branch", value_name = "BRANCH")]
    pub branches: Vec<String>,
    /// Return when it ends or a gate opens
    #[arg(long)]
    pub wait: bool,
    /// Go on although steps that have run were edited
    #[arg(long)]
    pub ignore_replay_warnings: bool,
}

#[derive(Args, Debug, Default)]
pub struct View {
    /// An id from `runs`, or a folder
    #[arg(required_unless_present_any = ["chart", "close"], conflicts_with_all = ["chart", "close"])]
    pub run: Option<String>,
    /// The branch to show
    #[arg(long)]
    pub branch: Option<String>,
    /// Show this chart, with no run
    #[arg(long)]
    pub chart: Option<String>,
    #[arg(long, value_name = "NAME", requires = "chart")]
    pub export: Option<String>,
    /// Only print the address
    #[arg(long)]
    pub no_open: bool,
    /// End the inspector, and with it every address
    #[arg(long, conflicts_with = "chart")]
    pub close: bool,
}

#[derive(Args, Debug)]
#[command(group = ArgGroup::new("target").required(true))]
pub struct Rewind {
    /// An id from `runs`, or a folder
    pub run: String,
    /// The branch to move; a new run's is `main`
    #[arg(long)]
    pub branch: String,
    /// The first record of this state
    #[arg(long, group = "target")]
    pub state: Option<String>,
    /// This record
    #[arg(long, group = "target")]
    pub seq: Option<u64>,
    /// As far back as the edited chart needs
    #[arg(long, group = "target", value_parser = ["compatible"])]
    pub to: Option<String>,
    /// On which side of that record it ends
    #[arg(long, default_value = "before")]
    pub mode: Mode,
    /// Then resume the branch
    #[arg(long)]
    pub start: bool,
    /// Go on although steps that have run were edited
    #[arg(long, requires = "start")]
    pub ignore_replay_warnings: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Before,
    After,
}

#[derive(Args, Debug)]
pub struct Answer {
    /// An id from `runs`, or a folder
    pub run: String,
    /// The gate's branch, as `status` shows it
    pub branch: String,
    /// The gate's number, likewise
    pub seq: u64,
    /// One of its answers
    pub event: String,
    /// The structured reply, if the gate takes one
    #[arg(long, value_name = "JSON", value_parser = value)]
    pub output: Option<Value>,
}

fn examples(lines: &[&str]) -> String {
    format!("Examples:\n  ht chart {}", lines.join("\n  ht chart "))
}

fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

fn value(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_verb_has_examples_that_parse() {
        let chart = Operation::augment_subcommands(clap::Command::new("chart"));
        for verb in chart.get_subcommands().filter(|verb| !verb.is_hide_set()) {
            let help = verb.get_after_help().unwrap_or_else(|| panic!("{verb} has none")).to_string();
            for line in help.lines().skip(1) {
                let parsed = chart.clone().try_get_matches_from(&shlex::split(line).unwrap()[1..]).unwrap();
                assert_eq!(parsed.subcommand_name(), Some(verb.get_name()));
            }
        }
    }
}
