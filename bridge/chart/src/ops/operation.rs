//! The operations, as `ht chart` and `/hyperchart` spell them. The tool's actions map to the same values.

use clap::{ArgGroup, Args, Subcommand, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Subcommand)]
pub enum Operation {
    /// List the charts, without executing them, and this directory's latest runs
    List,
    /// List this directory's runs, newest first
    Runs {
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Check and load a chart, and describe it
    Inspect {
        chart: String,
        /// The export that holds the chart, if not the default one
        #[arg(long, value_name = "NAME")]
        export: Option<String>,
    },
    /// Start a run, detached
    Run(Start),
    /// Go on with a run from its log
    Resume {
        run: String,
        #[command(flatten)]
        how: How,
    },
    /// Start a new run with the chart and arguments of an old one
    Restart {
        run: String,
        /// Return when it ends or a gate opens
        #[arg(long)]
        wait: bool,
    },
    /// Show a run's branches, active states, progress and gates; with no run, list the runs
    Status {
        run: Option<String>,
        #[arg(long)]
        branch: Option<String>,
    },
    /// Print the engine's digest of a run: states, issues, sessions and artifacts
    #[command(alias = "run_inspect")]
    RunInspect {
        run: String,
        #[arg(long)]
        branch: Option<String>,
    },
    /// Draw a run's states and the path taken, until it ends
    Watch {
        run: String,
        #[arg(long)]
        branch: Option<String>,
    },
    /// Open a run or a chart in the browser inspector
    View(View),
    /// Send a message to the agent that works on a state
    Steer {
        run: String,
        branch: String,
        /// A state's path, or its action key
        state: String,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        message: Vec<String>,
    },
    /// Stop a run. What it has done stays done
    Stop {
        #[arg(required_unless_present = "all")]
        run: Option<String>,
        /// Every live run of this directory
        #[arg(long, conflicts_with = "run")]
        all: bool,
    },
    /// Delete a run with its log, sessions and artifacts, after asking
    #[command(visible_alias = "rm")]
    Delete {
        run: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// List a run's branches, each with the steps that it took
    Branches { run: String },
    /// Add a branch that ends at a record, without starting it
    Fork {
        run: String,
        /// The new branch's name
        branch: String,
        /// The last record that it shares
        #[arg(long, value_name = "SEQ")]
        from: u64,
    },
    /// Move a stopped branch back. No record is lost
    Rewind(Rewind),
    /// Answer a gate
    Respond(Answer),
    /// Print the guide to writing charts that agents get
    Skill,
    /// Be the process behind a run; `run` does this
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
    #[arg(required_unless_present_any = ["chart", "close"], conflicts_with_all = ["chart", "close"])]
    pub run: Option<String>,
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
    pub run: String,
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
    pub run: String,
    pub branch: String,
    pub seq: u64,
    pub event: String,
    /// The structured reply, if the gate takes one
    #[arg(long, value_name = "JSON", value_parser = value)]
    pub output: Option<Value>,
}

fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

fn value(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
}
