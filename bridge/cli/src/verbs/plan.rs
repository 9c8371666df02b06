//! `ht plan`.

use std::env;

use clap::{Args, Subcommand};
use serde_json::Value;
use tau_protocol::methods::plan::{self, Plan, StepState};

use super::args::json_input;
use super::sidebar::Place;
use crate::failure::{Failure, Outcome};
use crate::output::{Printable, rows};
use crate::session::Session;

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    place: Place,
    /// Whose plan; a workspace has one for each agent
    #[arg(long, value_name = "ID", global = true)]
    agent: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the plans of all workspaces (the default)
    List,
    /// Publish a plan; the steps may follow `--json`
    Set {
        /// A JSON array of {id, title, state}, or - for standard input
        steps: String,
    },
    /// Change one step
    Update {
        id: String,
        /// done, active, waiting or err
        #[arg(long, value_parser = state)]
        state: Option<StepState>,
        /// The step's new title
        #[arg(long, allow_hyphen_values = true)]
        title: Option<String>,
    },
    /// Mark every step done
    Complete,
    /// Remove the plan
    Clear,
}

fn state(text: &str) -> serde_json::Result<StepState> {
    serde_json::from_value(text.into())
}

pub fn run(session: &mut Session, PlanArgs { place, agent: agent_id, command }: PlanArgs) -> Outcome {
    let Place { surface: surface_id, workspace } = place;
    // A pane knows better where it is than the variable, which is not updated when it moves.
    let inherited = env::var("HT_WORKSPACE_ID").ok().filter(|id| !id.is_empty());
    let inherited =
        inherited.filter(|_| workspace.is_none() && surface_id.is_none() && env::var_os("HT_SURFACE").is_none());
    let workspace_id = session.workspace(workspace.or(inherited).as_deref())?;
    let or_none = |plan: &Option<Plan>| plan.as_ref().map_or("(no plan)".into(), format);
    match command.unwrap_or(Command::List) {
        Command::List => session.show_as(&plan::List {}, |list| match list.plans.as_slice() {
            [] => "(no plans)".into(),
            plans => rows(plans.iter().map(format)),
        }),
        Command::Set { steps } => {
            // Here `--json` announces the input.
            session.json = false;
            let steps: Vec<Value> = json_input("steps", &steps)?;
            session.show_as(&plan::Set { workspace_id, surface_id, agent_id, steps }, format)
        }
        Command::Update { id: step_id, state, title } => {
            let missing = Failure::error(format_args!("no plan here has a step {step_id:?}"));
            let plan = session.call(&plan::Update { workspace_id, surface_id, agent_id, step_id, state, title })?;
            session.print(&plan.ok_or(missing)?, format)
        }
        Command::Complete => session.show_as(&plan::Complete { workspace_id, surface_id, agent_id }, or_none),
        Command::Clear => session.show_as(&plan::Clear { workspace_id, surface_id, agent_id }, |result| {
            if result.removed { "ok (plan removed)" } else { "(no plan to clear)" }.into()
        }),
    }
}

pub fn lines(plan: &Plan) -> Vec<String> {
    let agent = plan.agent_id.as_ref().map(|agent| format!("  {agent}")).unwrap_or_default();
    let steps = plan.steps.iter().map(|step| format!("  {}  {:8} {}", step.state.glyph(), step.id, step.title));
    [format!("{}{agent}", plan.workspace_id)].into_iter().chain(steps).collect()
}

fn format(plan: &Plan) -> String {
    rows(lines(plan).iter().map(|line| Printable(line).to_string()))
}
