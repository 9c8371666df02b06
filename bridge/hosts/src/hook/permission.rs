//! The agent's own permission prompt, as an approval in tau's inbox.
//!
//! Claude Code shows its dialog while the hook runs, and the first answer wins. Codex shows its own only afterwards.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tau_agent::text::{one_line, spelled_out};
use tau_agent::{Context, Host};
use tau_protocol::methods::agent::{self, AgentState};
use tau_protocol::methods::events::Subscribe;
use tau_protocol::methods::question::{AskUser, Choice, Ending, Kind};
use tau_protocol::{Event as News, EventKind};

use super::event::Event;
use super::launch;
use super::status::Status;
use crate::caller::Caller;

/// Their dialogs ask for more than a yes or a no.
const DIALOGS: [&str; 2] = ["AskUserQuestion", "ExitPlanMode"];
const NAME_CHARS: usize = 100;

/// `None` leaves the decision to the agent's own dialog.
pub fn ask(context: &Context, caller: &Caller, event: &Event, status: &Status, left: Duration) -> Option<Value> {
    // With no dialog an agent refuses at once, and a script counts on that.
    let is_headless = caller.process.as_ref().is_some_and(launch::is_headless);
    if is_headless || !context.config.bridge.permission_prompts || DIALOGS.contains(&event.tool()) {
        return None;
    }
    let question = AskUser {
        surface_id: context.surface,
        kind: Kind::Choice,
        title: format!("{} asks to use {}", context.host.title(), one_line(event.tool(), NAME_CHARS)),
        body: Some(spelled_out(&arguments(event))),
        agent_id: Some(context.id()),
        choices: [("allow", "Allow"), ("deny", "Deny"), ("pane", "Answer in the pane")]
            .map(|(id, label)| Choice::new(id, label))
            .into(),
        default: Some("deny".into()),
        timeout_ms: Some(left.as_millis().max(1) as f64),
        approval: true,
        mirrors_dialog: context.host == Host::Claude,
        cwd: Some(event.cwd().display().to_string()),
        ..AskUser::default()
    };
    question.check().ok()?;
    if question.mirrors_dialog {
        withdraw_with_dialog(context).unwrap_or_else(|error| context.debug(error));
    }
    let answer = context.call(&question).inspect_err(|error| context.debug(error)).ok()?;
    let decision = match (answer.action, answer.value.as_deref()) {
        (Ending::Ok, Some("allow")) => json!({"behavior": "allow"}),
        (Ending::Ok, Some("pane")) => return None,
        (ending, _) => {
            status.refused(&event.call());
            let why = if ending == Ending::Timeout { "did not approve it in time" } else { "refused it" };
            json!({"behavior": "deny", "message": format!("This was not done: the user {why}.")})
        }
    };
    Some(json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}))
}

/// All of them, since any may be what makes the call need permission.
fn arguments(event: &Event) -> String {
    let Value::Object(members) = &event.tool_input else { return event.tool_input.to_string() };
    let lines = members.iter().map(|(name, value)| match value {
        // The model writes these, so no later line of one may pass for another argument.
        Value::String(text) => format!("{name}: {}", text.replace('\n', "\n    ")),
        other => format!("{name}: {other}"),
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Claude Code does not tell a hook that the user has answered in the pane, but its state does.
fn withdraw_with_dialog(context: &Context) -> tau_agent::Result<()> {
    let surface_id = context.surface;
    let news = context.connect()?.subscribe(Subscribe { kinds: vec![EventKind::AgentState], surface_id })?;
    let now = context.call(&agent::List { surface_id })?.into_iter().map(|agent| agent.state);
    let later = news.map_while(Result::ok).filter_map(|news| match news {
        News::AgentState { state, .. } => Some(state),
        _ => None,
    });
    let cancel = context.cancel.clone();
    thread::spawn(move || {
        let mut states = now.chain(later);
        if states.any(|state| state == AgentState::Blocked) && states.any(|state| state != AgentState::Blocked) {
            cancel.cancel();
        }
    });
    Ok(())
}
