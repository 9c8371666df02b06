//! `ht hook`: one event of Claude Code or Codex, and the answer to it.
//!
//! Both agents run a command if its hook fails or is too late. So whatever goes wrong with one is answered with a
//! denial, and in time. The gate never answers "allow", which would skip the agent's own permission prompt.

mod event;
mod launch;
mod permission;
mod status;
mod usage;

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tau_agent::gate::{self, Request};
use tau_agent::{Agent, Cancel, Context, Host, Result, Session, anyhow};

use crate::caller::Caller;
use crate::process::Process;
use crate::{AGENT_TIMEOUT_SECONDS, daemon, setup};
use event::{Event, Name};
use status::Status;

/// A minute short of the timeout that `ht setup` gives the agent.
pub const DEADLINE_SECONDS: u64 = AGENT_TIMEOUT_SECONDS - 60;
/// For events that only update the sidebar.
const PATIENCE: Duration = Duration::from_secs(5);
/// A question ends this long before the deadline, so that its outcome is logged.
const WINDING_UP: Duration = Duration::from_millis(500);

/// Handles the event in `input`, and gives what to print, within `deadline` whatever the server does.
pub fn answer(host: Host, socket: PathBuf, input: &[u8], deadline: Duration) -> Result<Option<Value>> {
    let input = tau_protocol::surrogates::mend(&String::from_utf8_lossy(input));
    let event: Event = serde_json::from_str(&input).map_err(|error| anyhow!("this is no hook event: {error}"))?;
    // Claude Code has only queued this one, and no turn begins.
    if event.name == Name::UserPromptSubmit && event.source == "poll_event" {
        return Ok(None);
    }
    let (name, is_gated) = (event.name, event.is_gated());
    let limit = if is_gated || name == Name::PermissionRequest { deadline } else { deadline.min(PATIENCE) };
    let due = Instant::now() + limit.saturating_sub(WINDING_UP);
    let (sender, answered) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(handle(host, &socket, &event, due))))?;
    Ok(answered.recv_timeout(limit).unwrap_or_else(|_| {
        is_gated.then(|| denial(name, "The command was not run: tau could not judge it in time. Tell the user."))
    }))
}

fn handle(host: Host, socket: &Path, event: &Event, due: Instant) -> Option<Value> {
    let parent = Process::nearest().filter(|parent| parent.host == host);
    let is_prompted_daemon = event.name == Name::UserPromptSubmit && parent.as_ref().is_some_and(Process::is_shared);
    if is_prompted_daemon && event.agent_id.is_none() {
        // Without a seat it is still gated.
        let _ = daemon::claim(socket, &event.session_id, &event.cwd(), &event.prompt);
    }
    let caller = Caller::locate(socket, parent.as_ref(), &event.session_id)?;
    let agent = caller.agent(host, socket);
    let id = Some(event.session_id.clone());
    let cwd = project(&agent).unwrap_or_else(|| event.cwd());
    agent.set_session(Session { id, file: event.transcript_path.clone(), cwd });
    let context = Context::new(Arc::new(agent), Cancel::default());

    let status = Status::open(&context, &caller, event);
    let left = due.saturating_duration_since(Instant::now());
    match event.name {
        _ if event.is_gated() => check(&context, event, status.as_ref(), left),
        Name::PermissionRequest => permission::ask(&context, &caller, event, &status?, left),
        Name::SessionStart => {
            if let (Host::Codex, false, Some((id, pid))) = (host, caller.is_shared, caller.surface.zip(caller.pid())) {
                daemon::reserve(socket, &event.session_id, id, pid).unwrap_or_else(|error| context.debug(error));
            }
            tell_user(context.problems.iter().cloned().chain(complete_setup(host, event.name)))
        }
        // A session can be older than this `ht`.
        Name::UserPromptSubmit => tell_user(complete_setup(host, event.name)),
        _ => None,
    }
}

fn tell_user(news: impl IntoIterator<Item = String>) -> Option<Value> {
    let news = Vec::from_iter(news);
    (!news.is_empty()).then(|| json!({"systemMessage": format!("tau: {}", news.join("; "))}))
}

/// Closes the gap in the gate that an earlier `ht setup` has left, and gives what the user has to know of that.
fn complete_setup(host: Host, event: Name) -> Option<String> {
    match (host == Host::Claude).then(setup::gate_skills)?? {
        Ok(path) => Some(format!("added a hook to {}, so that the commands in skills are gated too", path.display())),
        Err(error) => (event == Name::SessionStart).then(|| {
            format!("skills are NOT gated until you run `ht setup claude`; adding their hook failed: {error:#}")
        }),
    }
}

/// Where the session works, and whose rules bind it. An event's own directory is the command's, which the model chooses.
fn project(agent: &Agent) -> Option<PathBuf> {
    match agent.host {
        Host::Claude => agent.env.get("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|path| path.is_absolute()),
        _ => std::env::current_dir().ok(),
    }
}

fn check(context: &Context, event: &Event, status: Option<&Status>, left: Duration) -> Option<Value> {
    let line = event.command();
    let doubt = match line {
        None => Some("tau cannot find the command in this call"),
        Some(_) => (event.tool_name == "PowerShell").then_some("tau cannot judge PowerShell"),
    };
    let command = line.unwrap_or_else(|| event.tool_input.to_string());
    let mut request = Request::line(&event.tool_name, &command).cwd(event.cwd()).timeout(left);
    // Codex calls no hook for `write_stdin`.
    request.has_open_input = context.host == Host::Codex;
    if let Some(doubt) = doubt.filter(|_| gate::is_on(context)) {
        request = request.ask_because(doubt);
    }
    let refusal = gate::check(context, request).err()?;
    status.inspect(|status| status.refused(&command));
    Some(denial(event.name, &refusal.to_string()))
}

fn denial(event: Name, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": event,
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    }})
}
