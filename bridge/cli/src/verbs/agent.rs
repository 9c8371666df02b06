//! `ht agent`: starting agents, prompting them and asking what they are doing.

use std::io::{self, Read};

use clap::{Args, Subcommand};
use tau_agent::Worktree;
use tau_protocol::methods::agent::{self, AgentInfo, AgentState, BlockedOn, Explanation};
use tau_protocol::process::environment;
use tau_protocol::{Direction, SurfaceId, now_ms};

use super::args::{OwnSurface, absolute_path};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Printable};
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Agents",
    verbs: &[verb!("agent", run, "Start, prompt and watch coding agents").examples(&[
        "ht agent status",
        "ht agent start claude --worktree fix-login --prompt 'Fix the login test'",
        "ht agent prompt --surface surface:2 --wait 'Now add a test'",
    ])],
};

/// How long an agent has to show its first screen.
const START_MS: u64 = 60_000;

#[derive(Args)]
struct Agent {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the agents, first those that have waited longest
    Status {
        /// Only this surface's
        #[arg(long, value_name = "S")]
        surface: Option<SurfaceId>,
    },
    /// Show the evidence for a surface's state
    Explain(OwnSurface),
    /// Start an agent, wait until it is ready and print its surface's id
    Start(Start),
    /// Submit a prompt, and return once the agent has begun on it
    Prompt {
        /// The agent's surface
        #[arg(long, value_name = "S")]
        surface: SurfaceId,
        #[command(flatten)]
        turn: Turn,
        /// The prompt, or - to read it from standard input
        text: String,
    },
    /// Say what a pane's agent is doing, from a hook
    Report {
        #[command(flatten)]
        target: OwnSurface,
        /// Which agent it is; by default what the process shows
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// It is blocked on a question, not on a permission
        #[arg(long)]
        question: bool,
        /// What it waits for, or why it failed
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
        /// working, blocked, done, idle or failed
        state: AgentState,
    },
}

#[derive(Args)]
struct Turn {
    /// Wait for the turn's end and print how it ended: exit status 0 if done, 1 if it failed, 3 if interrupted
    #[arg(long)]
    wait: bool,
    /// Also stop waiting at a dialog, with exit status 3
    #[arg(long, requires = "wait")]
    or_blocked: bool,
    /// Stop waiting after this long, with exit status 2
    #[arg(long, value_name = "MS", requires = "wait")]
    timeout_ms: Option<u64>,
}

#[derive(Args)]
struct Start {
    /// pi, claude, codex, gemini, opencode, or one from the configuration
    agent: String,
    #[command(flatten)]
    target: OwnSurface,
    /// The new pane's side: right, down, left or up
    #[arg(long, value_name = "SIDE", default_value = "right", conflicts_with_all = ["workspace", "worktree"])]
    split: Direction,
    /// Open a workspace of this name instead of splitting
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// Give it a git worktree and a workspace of its own, on this branch; by default a new one
    #[arg(long, value_name = "BRANCH")]
    worktree: Option<Option<String>>,
    /// The agent's directory
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = absolute_path)]
    cwd: String,
    /// Go to the new pane
    #[arg(long)]
    focus: bool,
    /// Its first prompt, or - to read that from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_if_eq("wait", "true"))]
    prompt: Option<String>,
    #[command(flatten)]
    turn: Turn,
    /// After --, arguments for the agent
    #[arg(value_name = "ARG", last = true)]
    args: Vec<String>,
}

fn run(session: &mut Session, Agent { command }: Agent) -> Outcome {
    match command {
        Command::Status { surface } => {
            session.show_as(&agent::List { surface_id: surface }, |all| output::rows(all.iter().map(status_line)))
        }
        Command::Explain(target) => session.show_as(&agent::Explain { surface_id: target.surface }, explanation),
        Command::Start(args) => start(session, args),
        Command::Prompt { surface, turn, text } => {
            let info = prompt(session, surface, read_prompt(text)?, &turn)?;
            session.print(&info, |info| info.state.to_string())?;
            verdict(&info, turn.wait)
        }
        Command::Report { target, agent, question, message, state } => {
            let (surface_id, blocked_on) = (target.surface, question.then_some(BlockedOn::Question));
            let report =
                agent::Report { surface_id, agent, state: Some(state), blocked_on, message, ..Default::default() };
            session.show_as(&report, |reported| if reported.accepted { "OK" } else { "ignored" }.to_owned())
        }
    }
}

fn read_prompt(text: String) -> Result<String, Failure> {
    if text != "-" {
        return Ok(text);
    }
    // Enough past the server's limit for it to say so.
    io::read_to_string(io::stdin().take(2 << 20))
        .map_err(|error| Failure::error(format!("cannot read the prompt: {error}")))
}

/// The agent's status afterwards. The wait is a call of its own, so that it outlasts a crash of the server.
fn prompt(session: &mut Session, id: SurfaceId, text: String, options: &Turn) -> Result<AgentInfo, Failure> {
    let turn = session.call(&agent::Prompt { surface_id: id, text })?.turn;
    let states = match options.wait && turn.is_some() {
        true => Vec::from_iter(options.or_blocked.then_some(AgentState::Blocked)),
        false => vec![AgentState::Working, AgentState::Blocked, AgentState::Idle, AgentState::Failed],
    };
    let mut info = session.call(&agent::Wait { surface_id: Some(id), states, turn, timeout_ms: options.timeout_ms })?;
    if turn.is_none() && info.state == AgentState::Idle {
        info.state = AgentState::Done;
    }
    Ok(info)
}

fn verdict(info: &AgentInfo, waited: bool) -> Outcome {
    let detail = info.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
    match info.state {
        _ if !waited => Ok(()),
        AgentState::Done | AgentState::Working => Ok(()),
        AgentState::Failed => Err(Failure::error(format!("the turn failed{detail}"))),
        AgentState::Blocked => Err(Failure::refused(format!("{} waits for the user{detail}", info.agent))),
        AgentState::Idle => Err(Failure::refused("the turn was interrupted")),
    }
}

fn start(session: &mut Session, args: Start) -> Outcome {
    let text = args.prompt.map(read_prompt).transpose()?;
    session.client()?;
    let worktree = args.worktree.map(|branch| Worktree::add(&args.cwd, branch, &args.agent));
    let worktree = worktree.transpose().map_err(Failure::error)?;
    let launch = agent::Launch {
        agent: args.agent,
        args: args.args,
        cwd: Some(worktree.as_ref().map_or(args.cwd, Worktree::directory)),
        env: Some(environment()),
        surface_id: args.target.surface,
        direction: args.split,
        workspace: args.workspace.or(worktree.as_ref().map(|worktree| worktree.branch.clone())),
        focus: args.focus,
    };
    let id = session.call(&launch).inspect_err(|_| _ = worktree.map(Worktree::undo))?.surface_id;
    // The caller needs the id even if what follows fails.
    if !session.json {
        output::print(id)?;
    }
    let states = vec![AgentState::Idle, AgentState::Blocked, AgentState::Failed];
    let mut info =
        session.call(&agent::Wait { surface_id: Some(id), states, turn: None, timeout_ms: Some(START_MS) })?;
    if let Some(text) = text {
        info = prompt(session, id, text, &args.turn)?;
    }
    if session.json {
        output::print(output::json(&info))?;
    }
    verdict(&info, args.turn.wait)
}

fn status_line(info: &AgentInfo) -> String {
    let age = match now_ms().saturating_sub(info.since_ms) / 1000 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds => format!("{}h", seconds / 3600),
    };
    let (id, state, message) = (info.surface_id.to_string(), info.state.to_string(), info.message.as_deref());
    let line = format!("{id:<11} {:<9} {state:<8} {age:>3}  {}", info.agent, message.unwrap_or_default());
    Printable(line.trim_end()).to_string()
}

fn explanation(found: &Explanation) -> String {
    let mut lines = vec![format!("program  {}", found.program), format!("title    {}", found.title.trim_end())];
    match &found.status {
        None => lines.push("No agent goes by that program's name, and none has reported here.".into()),
        Some(info) => {
            let source = match info.source {
                agent::Source::Process => "its process alone",
                agent::Source::Screen => "its screen",
                agent::Source::Report => "a report",
                agent::Source::Osc => "its own OSC 7501",
            };
            lines.insert(0, status_line(info));
            lines.push(format!("source   {source}"));
            lines.push(match found.draft.as_deref() {
                None => "input    no box is recognised".into(),
                Some("") => "input    empty".into(),
                Some(draft) => format!("input    holds: {draft}"),
            });
        }
    }
    for rule in &found.rules {
        let patterns = [("screen", &rule.screen), ("title", &rule.title)];
        let patterns: String =
            patterns.iter().filter_map(|(name, pattern)| Some(format!(" {name} '{}'", pattern.as_ref()?))).collect();
        lines.push(format!(
            "{} {:<7}{patterns}",
            if rule.matches { "MATCH   " } else { "no      " },
            rule.state.to_string()
        ));
    }
    output::rows(lines.iter().map(|line| Printable(line).to_string()))
}
