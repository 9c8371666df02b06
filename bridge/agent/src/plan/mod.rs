//! Plans: their tools, `/ht-plan`, and their replay.
//!
//! Each change to the accepted plan is saved whole in pi's session, so the last such entry on a branch is its plan.

mod file;
mod mirror;
mod review;

use std::sync::Mutex;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tau_protocol::methods::plan::{self, Step, StepState};

use crate::pi::Command;
use crate::{Context, Host, NoParams, Output, Registry, Result, Tool, anyhow, bail, lock};
use review::Verdict;

const ENTRY: &str = "tau-plan";
const NO_PLAN: &str = "there is no accepted plan";

/// Held from a change until it is saved, so that parallel calls are saved in the order of their effect.
#[derive(Default)]
struct Changing(Mutex<()>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewStep {
    /// Short and unique, such as 1 or tests.
    id: String,
    /// A few words for the sidebar.
    title: String,
    /// By default waiting.
    state: Option<StepState>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Set {
    /// Names the Markdown file. Keep it when you revise the plan.
    plan_name: String,
    /// The whole plan, for the user to read.
    detailed_plan_markdown: String,
    steps: Vec<NewStep>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Update {
    step_id: String,
    state: StepState,
    /// A new title.
    title: Option<String>,
}

pub fn feature(registry: &mut Registry) {
    // The pane has one plan for each kind of agent, and that is the outer agent's.
    if registry.agent.host == Host::Pi && registry.agent.is_nested() {
        return;
    }
    let tools = [
        Tool::new("ht_plan_set", "Saves a plan under .pi/plans and waits for the user to review it.", set).primer(
            "Use ht_plan_set before a task of several steps. Write the detailed Markdown first: that is the plan, and \
             the steps are its short form for the sidebar. Start only once the user has accepted it.",
        ),
        Tool::new("ht_plan_update", "Changes one step of the accepted plan.", update)
            .primer("Use ht_plan_update as you start and finish each step."),
        Tool::new("ht_plan_complete", "Ends the accepted plan, and takes it out of the sidebar.", complete)
            .primer("Use ht_plan_complete when all the work is done."),
    ];
    tools.into_iter().for_each(|tool| registry.tool(tool.switch(|config| config.bridge.tools.plan)));

    let settings = registry.agent.config.bridge.clone();
    if settings.commands {
        let command = Command::new("ht-plan", "Show, set or clear the plan in tau's sidebar", command);
        registry.command(command.words(&["show", "set", "clear"]));
    }
    if settings.plan_mirror {
        registry.on("turn_end", &["message.content"], mirror::observe);
        registry.renderer(mirror::FEEDBACK);
    }
    if settings.plan_replay {
        registry.on("session_start", &[], |context, _| replay(context));
        registry.on("session_tree", &[], |context, _| replay(context));
    }
    registry.on("session_shutdown", &["reason"], |context, event| {
        if event["reason"] != "reload" {
            context.post(&clearing(context));
        }
        Ok(())
    });
}

fn set(context: &Context, params: Set) -> Result<Output> {
    let step = |NewStep { id, title, state }| Step { id, title, state: state.unwrap_or_default() };
    let steps: Vec<Step> = params.steps.into_iter().map(step).collect();
    let (verdict, path) = review::propose(context, &params.plan_name, &steps, &params.detailed_plan_markdown)?;
    let output = Output::text(format!("Saved as {}. {}", path.display(), verdict.message()));
    Ok(output.details(json!({"path": path, "accepted": verdict == Verdict::Accepted})))
}

fn update(context: &Context, Update { step_id, state, title }: Update) -> Result<Output> {
    let (surface_id, agent_id) = (context.surface, Some(context.id()));
    let update =
        plan::Update { workspace_id: None, surface_id, agent_id, step_id: step_id.clone(), state: Some(state), title };
    change(context, || match context.call(&update)? {
        Some(plan) => Ok(Some(plan.steps)),
        None => {
            let ids: Vec<_> = current(context)?.ok_or(anyhow!(NO_PLAN))?.into_iter().map(|step| step.id).collect();
            bail!("the plan has no step {step_id:?}; its steps are {}", ids.join(", "))
        }
    })?;
    Ok(Output::text(format!("Step {step_id} is updated.")))
}

fn complete(context: &Context, _: NoParams) -> Result<Output> {
    let complete = plan::Complete { workspace_id: None, surface_id: context.surface, agent_id: Some(context.id()) };
    context.call(&complete)?.ok_or(anyhow!(NO_PLAN))?;
    clear(context)?;
    Ok(Output::text("The plan is complete."))
}

fn command(context: &Context, line: &str) -> Result<()> {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    match (word, rest) {
        ("" | "show", "") => {}
        ("clear", "") => clear(context)?,
        ("set", json) => {
            let shape = r#"give steps such as [{"id":"1","title":"Build","state":"active"}]"#;
            let items: Vec<Value> = serde_json::from_str(json).map_err(|error| anyhow!("{shape}: {error}"))?;
            let steps: Vec<Step> = items.iter().map(Step::read).collect::<Option<_>>().ok_or(anyhow!(shape))?;
            review::check(&steps)?;
            publish(context, &steps)?;
        }
        _ => bail!("Usage: /ht-plan [show], /ht-plan set JSON, or /ht-plan clear"),
    }
    let row = |step: &Step| format!("{} {}  {}", step.state.glyph(), step.id, step.title);
    let rows = current(context)?.map(|steps| steps.iter().map(row).collect::<Vec<_>>().join("\n"));
    context.pi()?.notify(rows.as_deref().unwrap_or("No plan."));
    Ok(())
}

fn current(context: &Context) -> Result<Option<Vec<Step>>> {
    let plans = context.call(&plan::List {})?.plans;
    Ok(plans.into_iter().find(|plan| plan.agent_id == Some(context.id())).map(|plan| plan.steps))
}

fn setting(context: &Context, steps: Vec<Value>) -> plan::Set {
    plan::Set { workspace_id: None, surface_id: context.surface, agent_id: Some(context.id()), steps }
}

fn clearing(context: &Context) -> plan::Clear {
    plan::Clear { workspace_id: None, surface_id: context.surface, agent_id: Some(context.id()) }
}

fn publish(context: &Context, steps: &[Step]) -> Result<()> {
    let set = setting(context, steps.iter().map(|step| json!(step)).collect());
    change(context, || Ok(Some(context.call(&set)?.steps)))
}

fn clear(context: &Context) -> Result<()> {
    change(context, || Ok(context.call(&clearing(context)).map(|_| None)?))
}

/// Makes a change, and saves the steps that it leaves.
fn change(context: &Context, make: impl FnOnce() -> Result<Option<Vec<Step>>>) -> Result<()> {
    let changing = context.state::<Changing>();
    let _turn = lock(&changing.0);
    let steps = make()?;
    context.pi().map_or(Ok(()), |pi| pi.append_entry(ENTRY, json!({"steps": steps})))
}

fn replay(context: &Context) -> Result<()> {
    let changing = context.state::<Changing>();
    let _turn = lock(&changing.0);
    match context.pi()?.entries(ENTRY)?.pop().map(|mut entry| entry["steps"].take()) {
        Some(Value::Array(steps)) => drop(context.call(&setting(context, steps))?),
        _ => drop(context.call(&clearing(context))?),
    }
    Ok(())
}
