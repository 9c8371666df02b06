//! What an event changes in the sidebar: the state, the pills and the log.
//!
//! The server itself shows an agent as blocked while its question waits.

use std::cell::RefCell;

use tau_agent::text::one_line;
use tau_agent::{Context, Host};
use tau_protocol::methods::agent::{AgentState, Report};
use tau_protocol::methods::sidebar::{ClearStatus, Log, SetStatus};
use tau_protocol::{Client, Method};

use super::event::{Event, Name};
use super::{launch, usage};
use crate::caller::Caller;

const LABEL_CHARS: usize = 40;
const BADGE_CHARS: usize = 36;
const LOG_CHARS: usize = 240;

#[derive(Clone, Copy)]
enum Pill {
    Label,
    Tool,
    Compaction,
    Ticker,
}

/// The way to the sidebar, for the pane's own agent.
pub struct Status<'a> {
    context: &'a Context,
    client: RefCell<Client>,
}

impl<'a> Status<'a> {
    /// Reports and shows the event. `None` if the pane is unknown, or is another agent's that started this one.
    pub fn open(context: &'a Context, caller: &Caller, event: &Event) -> Option<Self> {
        caller.surface.filter(|_| context.config.bridge.enabled && event.name != Name::Other)?;
        let client = RefCell::new(context.connect().ok()?);
        let status = Self { context, client };
        let (resume, cwd) = launch::resume(context, caller, event).unzip();
        let report = Report {
            surface_id: context.surface,
            agent: Some(context.host.name().to_owned()),
            pid: caller.pid(),
            state: state_after(context.host, event),
            message: event.error().map(String::from),
            resume,
            cwd,
            // A hangup, as in a reboot, is `other`.
            ended: event.name == Name::SessionEnd && event.reason != "other",
            turn_pills: [Pill::Label, Pill::Tool, Pill::Compaction].map(|pill| status.key(pill)).into(),
            pills: vec![status.key(Pill::Ticker)],
            ..Report::default()
        };
        status.call(&report).filter(|reported| reported.accepted)?;
        status.show(event);
        Some(status)
    }

    /// No event follows a call that was denied.
    pub fn refused(&self, subject: &str) {
        // The server may have been replaced while the user was asked.
        let _ = self.context.connect().map(|client| self.client.replace(client));
        self.clear(Pill::Tool);
        self.log("warn", &format!("not run: {subject}"));
    }

    fn show(&self, event: &Event) {
        let settings = &self.context.config.bridge;
        match event.name {
            Name::UserPromptSubmit if settings.label.enabled && event.agent_id.is_none() => {
                let label = event.prompt.lines().map(|line| one_line(line, LABEL_CHARS)).find(|line| !line.is_empty());
                // What Claude Code writes to itself, as when a background task ends, is markup.
                self.set(Pill::Label, label.as_deref().filter(|_| event.source != "system").unwrap_or("Working"));
            }
            Name::PreToolUse => {
                if settings.tool_badge {
                    self.set(Pill::Tool, format!("{} {}", event.tool(), one_line(event.subject(), BADGE_CHARS)).trim());
                }
                self.log("info", &event.call());
            }
            Name::PreSkillShellCommand => self.log("info", &event.call()),
            Name::PermissionDenied => self.refused(&event.call()),
            Name::PostToolUse => {
                self.clear(Pill::Tool);
                self.tick(event);
            }
            Name::PostToolUseFailure if event.is_interrupt == true => self.clear(Pill::Tool),
            Name::PostToolUseFailure => {
                self.clear(Pill::Tool);
                self.log("error", &format!("{}: {}", event.tool(), event.error().unwrap_or("failed")));
            }
            // A subagent's context is its own.
            Name::PreCompact | Name::PostCompact if event.agent_id.is_some() => {}
            Name::PreCompact if settings.compaction => self.set(Pill::Compaction, "Compacting…"),
            Name::PostCompact => [Pill::Compaction, Pill::Ticker].into_iter().for_each(|pill| self.clear(pill)),
            Name::Stop => self.tick(event),
            Name::StopFailure => self.log("error", &format!("turn failed: {}", event.error().unwrap_or("error"))),
            Name::SessionEnd => {
                [Pill::Label, Pill::Tool, Pill::Compaction, Pill::Ticker].into_iter().for_each(|pill| self.clear(pill));
            }
            _ => {}
        }
    }

    fn tick(&self, event: &Event) {
        if self.context.config.bridge.ticker.enabled
            && event.agent_id.is_none()
            && let Some(used) = usage::of(event)
        {
            self.set(Pill::Ticker, &format!("{} · {used}", self.key(Pill::Label)));
        }
    }

    fn key(&self, pill: Pill) -> String {
        let host = self.context.host;
        match pill {
            Pill::Label => if host == Host::Claude { "Claude" } else { host.title() }.to_owned(),
            Pill::Tool => format!("{}_tool", host.name()),
            Pill::Compaction => format!("{}_compact", host.name()),
            Pill::Ticker => self.context.config.bridge.ticker.key.clone(),
        }
    }

    fn set(&self, pill: Pill, value: &str) {
        let ticker = &self.context.config.bridge.ticker;
        let (icon, color) = match pill {
            Pill::Label => ("bolt", "#f5c2e7"),
            Pill::Tool => ("tool", "#fab387"),
            Pill::Compaction => ("spinner", "#f9e2af"),
            Pill::Ticker => (ticker.icon.as_str(), ticker.color.as_str()),
        };
        self.call(&SetStatus {
            workspace_id: None,
            surface_id: self.context.surface,
            key: self.key(pill),
            value: value.to_owned(),
            icon: Some(icon.to_owned()),
            color: Some(color.to_owned()),
        });
    }

    fn clear(&self, pill: Pill) {
        self.call(&ClearStatus { workspace_id: None, surface_id: self.context.surface, key: self.key(pill) });
    }

    fn log(&self, level: &str, message: &str) {
        if self.context.config.bridge.activity_log {
            self.call(&Log {
                workspace_id: None,
                surface_id: self.context.surface,
                message: one_line(message, LOG_CHARS),
                level: Some(level.to_owned()),
                source: Some(self.context.host.name().to_owned()),
            });
        }
    }

    fn call<M: Method>(&self, params: &M) -> Option<M::Output> {
        self.client.borrow_mut().call(params).inspect_err(|error| self.context.debug(error)).ok()
    }
}

fn state_after(host: Host, event: &Event) -> Option<AgentState> {
    match event.name {
        // A subagent can outlast the turn that began it.
        _ if event.agent_id.is_some() => None,
        // No `Stop` follows.
        Name::PostToolUseFailure if event.is_interrupt == true => Some(AgentState::Idle),
        // Codex announces a session within its first turn.
        Name::SessionStart if host == Host::Claude && event.source != "compact" => Some(AgentState::Idle),
        Name::UserPromptSubmit
        | Name::PreToolUse
        | Name::PreSkillShellCommand
        | Name::PostToolUse
        | Name::PostToolUseFailure => Some(AgentState::Working),
        Name::Stop => Some(AgentState::Done),
        Name::StopFailure => Some(AgentState::Failed),
        _ => None,
    }
}
