//! The pill with the running tool, and the log of tools, errors and turns.

use std::sync::Mutex;
use std::time::Instant;

use tau_protocol::methods::sidebar::Log;

use super::Pill;
use crate::pi::Event;
use crate::text::{duration, one_line};
use crate::{Context, Registry, Result, lock};

pub(super) const BADGE: Pill = Pill { key: "pi_tool", icon: "tool", color: "#fab387" };
const BADGE_CHARS: usize = 36;
const LOG_CHARS: usize = 240;

/// After the first two, the arguments that say what a call is about, the most telling first.
const STARTED: &[&str] = &[
    "toolCallId",
    "toolName",
    "args.command:500",
    "args.pattern:500",
    "args.path:500",
    "args.url:500",
    "args.title:500",
    "args.query:500",
    "args.planName:500",
    "args.stepId:500",
    "args.surfaceId:500",
    "args.action:500",
];
const RESULT: &str = "result.content.0.text:500";

#[derive(Default)]
struct Activity {
    /// Each running call's id and badge, oldest first.
    running: Vec<(String, String)>,
    turn_began: Option<Instant>,
    calls_in_turn: usize,
}

pub fn feature(registry: &mut Registry) {
    let settings = &registry.agent.config.bridge;
    if !settings.tool_badge && !settings.activity_log {
        return;
    }
    let mut on = |event, fields, handler: fn(&mut Activity, &Context, &Event)| {
        registry.on(event, fields, move |context, event| -> Result<()> {
            handler(&mut lock(&context.state::<Mutex<Activity>>()), context, event);
            Ok(())
        });
    };
    on("turn_start", &[], |activity, _, _| (activity.turn_began, activity.calls_in_turn) = (Some(Instant::now()), 0));
    on("tool_execution_start", STARTED, Activity::start_call);
    on("tool_execution_end", &["toolCallId", "toolName", "isError", RESULT], Activity::end_call);
    on("turn_end", &["turnIndex", "message.stopReason", "message.errorMessage:500"], Activity::end_turn);
}

impl Activity {
    fn start_call(&mut self, context: &Context, event: &Event) {
        let tool = event.text("toolName");
        let subject = STARTED[2..].iter().find_map(|field| event[field].as_str()).unwrap_or_default();
        let badge = format!("{tool} {}", one_line(subject, BADGE_CHARS));
        self.running.push((event.text("toolCallId").to_owned(), badge.trim_end().to_owned()));
        self.calls_in_turn += 1;
        self.show_badge(context);
        log(context, "info", &format!("{} {subject}", if tool == "bash" { "$" } else { tool }));
    }

    fn end_call(&mut self, context: &Context, event: &Event) {
        self.running.retain(|(id, _)| id != event.text("toolCallId"));
        self.show_badge(context);
        if event["isError"] == true {
            let first_line = event.text(RESULT).trim_start().lines().next().unwrap_or("failed");
            log(context, "error", &format!("{}: {first_line}", event.text("toolName")));
        }
    }

    fn end_turn(&mut self, context: &Context, event: &Event) {
        if !std::mem::take(&mut self.running).is_empty() {
            self.show_badge(context);
        }
        let turn = event["turnIndex"].as_u64().unwrap_or(0) + 1;
        match event.text("message.stopReason") {
            "error" => {
                log(context, "error", &format!("turn {turn} failed: {}", event.text("message.errorMessage:500")))
            }
            "aborted" => log(context, "warn", &format!("turn {turn} interrupted")),
            _ => {
                let (calls, took) = (self.calls_in_turn, self.turn_began.map(|began| began.elapsed()));
                let (plural, took) = (if calls == 1 { "" } else { "s" }, duration(took.unwrap_or_default()));
                log(context, "info", &format!("turn {turn} done · {calls} tool{plural} · {took}"));
            }
        }
    }

    fn show_badge(&self, context: &Context) {
        match self.running.as_slice() {
            _ if !context.config.bridge.tool_badge => {}
            [] => BADGE.clear(context),
            [(_, badge)] => BADGE.show(context, badge),
            [others @ .., (_, badge)] => BADGE.show(context, format!("{badge} (+{} more)", others.len())),
        }
    }
}

fn log(context: &Context, level: &str, message: &str) {
    if context.config.bridge.activity_log {
        context.post(&Log {
            workspace_id: None,
            surface_id: context.surface,
            message: one_line(message, LOG_CHARS),
            level: Some(level.to_owned()),
            source: Some(context.config.bridge.activity_log_source.clone()),
        });
    }
}
