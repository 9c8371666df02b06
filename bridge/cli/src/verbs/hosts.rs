//! The verbs that Claude Code and Codex run, and the one that installs them.

use std::io::{self, Read};
use std::time::Duration;

use clap::{Args, ValueEnum};
use tau_hosts::setup::Plan;
use tau_hosts::{Host, hook};

use super::args::NoArgs;
use crate::failure::{Failure, Outcome};
use crate::features::FEATURES;
use crate::output::{self, Printable};
use crate::session::Session;
use crate::verb::{Verb, verb};

pub const SETUP: Verb = verb!("setup", setup, "Install, update or remove an agent's integration with tau").examples(&[
    "ht setup claude --dry-run",
    "ht setup pi",
    "ht setup codex --remove",
]);
pub const MCP: Verb =
    verb!("mcp", mcp, "Serve the agent tools over MCP; Claude Code and Codex do this").examples(&["ht mcp"]);
pub const HOOK: Verb = verb!("hook", hook, "Handle a hook's event from standard input; Claude Code and Codex do this")
    .examples(&["ht hook claude --deadline 540"]);

#[derive(Clone, Copy, ValueEnum)]
enum Agent {
    Pi,
    Claude,
    Codex,
}

#[derive(Args)]
struct Setup {
    agent: Agent,
    /// Take the integration out again
    #[arg(long, visible_alias = "uninstall")]
    remove: bool,
    /// Show the changes without making them
    #[arg(long, short = 'n')]
    dry_run: bool,
}

fn setup(session: &mut Session, Setup { agent, remove, dry_run }: Setup) -> Outcome {
    let host = match agent {
        Agent::Pi => Host::Pi,
        Agent::Claude => Host::Claude,
        Agent::Codex => Host::Codex,
    };
    let plan = Plan::new(host, &std::env::current_exe().map_err(Failure::error)?, remove).map_err(failure)?;
    if !dry_run {
        plan.apply().map_err(failure)?;
    }
    session.print(&plan, |plan| {
        let mut lines = Vec::new();
        for file in &plan.files {
            lines.push(format!("{} {}", if dry_run { "Would change" } else { "Changed" }, file.path.display()));
            lines.extend(file.changes.iter().map(|change| format!("  {change}")));
        }
        if plan.files.is_empty() {
            lines.push(format!("Nothing to change: it is {}.", if remove { "not installed" } else { "up to date" }));
        }
        output::rows(lines.iter().chain(&plan.notes).map(|line| Printable(line).to_string()))
    })
}

fn mcp(session: &mut Session, _: NoArgs) -> Outcome {
    tau_hosts::mcp::serve(session.socket.clone(), FEATURES).map_err(failure)
}

#[derive(Args)]
struct Hook {
    #[arg(value_parser = ["claude", "codex"])]
    agent: String,
    /// Deny after this long. It must be shorter than the hook's timeout in the agent's settings
    #[arg(long, value_name = "SECONDS", default_value_t = hook::DEADLINE_SECONDS)]
    deadline: u64,
}

fn hook(session: &mut Session, Hook { agent, deadline }: Hook) -> Outcome {
    let host = if agent == "claude" { Host::Claude } else { Host::Codex };
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).map_err(Failure::error)?;
    // An agent that dies takes its question with it.
    output::exit_when_unread();
    let deadline = Duration::from_secs(deadline.min(hook::DEADLINE_SECONDS));
    hook::answer(host, session.socket.clone(), &input, deadline).map_err(failure)?.map_or(Ok(()), output::print)
}

fn failure(error: tau_agent::Error) -> Failure {
    Failure::error(format_args!("{error:#}"))
}
