//! Charts for agents: the tool, pi's slash command and skill, and what a pi session hears of its runs.

mod command;
mod delivery;
mod tool;

use anyhow::Result;
use serde_json::{Value, json};
use tau_agent::{Context, Registry};

use crate::ops::{Caller, Front};
use crate::places::data_dir;
use crate::{Places, files};

pub const SKILL: &str = include_str!("../../skill/SKILL.md");

pub fn feature(registry: &mut Registry) {
    let agent = &registry.agent;
    if !agent.config.bridge.tools.chart {
        return;
    }
    let yields = agent.host == tau_agent::Host::Pi && Places::new(&agent.cwd()).has_original_extension();
    // The runs of Hyperchart's own extension show in the sidebar too, from the first one on.
    registry.on("agent_settled", &[], |context, _| {
        let runs = Places::new(&context.cwd()).runs();
        if runs.is_dir() {
            context.post(&tau_protocol::methods::chart::Follow { runs: runs.to_string_lossy().into_owned() });
        }
        Ok(())
    });
    if yields {
        return;
    }
    registry.tool(tool::declare());
    registry.command(command::declare());
    registry.intercept("resources_discover", &[], |_, _| offer_skill());
    // pi waits for this, so that the first prompt has their tools.
    registry.intercept("session_start", &[], |context, _| load_bundles(context).map(|()| Value::Null));
    delivery::register(registry);
}

fn load_bundles(context: &Context) -> Result<()> {
    // A step's pi has them on its command line.
    if context.is_chart_step() {
        return Ok(());
    }
    let pi = context.pi()?;
    for path in Places::new(&context.cwd()).extensions(None) {
        if let Err(error) = pi.call("load", json!([path])) {
            pi.warn(&format!("The chart extension {} did not load: {error}", path.display()));
        }
    }
    Ok(())
}

fn offer_skill() -> Result<Value> {
    let path = data_dir().join("skills/hyperchart/SKILL.md");
    if std::fs::read_to_string(&path).ok().as_deref() != Some(SKILL) {
        files::replace(&path, SKILL.as_bytes())?;
    }
    Ok(json!({"skillPaths": [path]}))
}

fn caller<'a>(context: &Context, front: &'a dyn Front, is_agent: bool) -> Caller<'a> {
    let part = |name: &str| Some(context.pi().ok()?.get(&format!("ctx.model.{name}")).ok()?.as_str()?.to_owned());
    let caller = Caller {
        surface: context.surface,
        session: context.session().id,
        model: part("provider").zip(part("id")).map(|(provider, id)| format!("{provider}/{id}")),
        cancel: context.cancel.clone(),
        ..Caller::new(&context.cwd(), &context.socket, front)
    };
    if is_agent { caller.by_agent(context.session().id) } else { caller }
}
