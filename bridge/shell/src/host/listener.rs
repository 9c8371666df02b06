//! Wakes pi with its sessions' notices. They stay in the service until pi has them, where they merge and outlive us.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use tau_agent::pi::{Pi, Renderer};
use tau_agent::{Cancel, Context, Registry, lock};
use tau_protocol::ClientError;
use tau_protocol::methods::shell::{Acknowledge, Wait};

use super::owner_of;
use crate::name_of;

/// pi also becomes idle without an event, as after a compaction.
const IDLE_CHECK: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(500);
/// More notices than all sessions together can have waiting.
const MAX_BATCH: usize = 5000;
const RENDERERS: [(&str, &str); 5] = [
    ("interactive-shell-transfer", "Shell"),
    ("interactive-shell-update", "Shell update"),
    ("interactive-shell-settled", "Agent finished a turn"),
    ("interactive-shell-monitor-event", "Monitor"),
    ("interactive-shell-monitor-lifecycle", "Monitor ended"),
];

#[derive(Default)]
struct Listener {
    /// Stops the thread, once there is one.
    running: Mutex<Option<Cancel>>,
    settled: Condvar,
}

pub fn register(registry: &mut Registry) {
    for (custom_type, title) in RENDERERS {
        registry.renderer(Renderer { custom_type, title, collapsed_lines: 8 });
    }
    registry.on("session_start", &[], |context, _| {
        // Listening would start the service, which most conversations never need.
        if crate::service::saved_path(&context.socket).exists() {
            listen(context);
        }
        Ok(())
    });
    registry.on("agent_settled", &[], |context, _| {
        let listener = context.state::<Listener>();
        let _running = lock(&listener.running);
        listener.settled.notify_all();
        Ok(())
    });
    registry.on("session_shutdown", &[], |context, _| {
        lock(&context.state::<Listener>().running).iter().for_each(Cancel::cancel);
        Ok(())
    });
}

/// Says whether notices will wake this agent. `pi -p` ends with its answer, so it has to wait as other hosts do.
pub fn listen(context: &Context) -> bool {
    let listener = context.state::<Listener>();
    let mut running = lock(&listener.running);
    if running.is_none() && context.pi().is_ok_and(|pi| pi.has_ui()) {
        let context = context.detached();
        *running = Some(context.cancel.clone());
        std::thread::spawn(move || {
            while let Err(error) = relay(&context) {
                let is_over = matches!(error.downcast_ref(), Some(ClientError::NoServer(_)));
                context.debug(error);
                if is_over || !context.cancel.sleep(RETRY) {
                    break;
                }
            }
        });
    }
    running.is_some()
}

fn relay(context: &Context) -> Result<()> {
    let (pi, listener) = (context.pi()?, context.state::<Listener>());
    let peek = Wait { owner: Some(owner_of(context)), peek: true, ..Wait::default() };
    let mut has_caught_up = false;
    while !context.cancel.is_cancelled() {
        context.call(&peek)?;
        while !pi.is_idle()? {
            drop(listener.settled.wait_timeout(lock(&listener.running), IDLE_CHECK));
        }
        // A kill or a failure may have come between delivering notices and acknowledging them.
        if !std::mem::replace(&mut has_caught_up, true) {
            context.call(&Acknowledge { ids: delivered(pi)? })?;
        }
        let mut notices = context.call(&Wait { timeout_ms: Some(0), ..peek.clone() })?;
        let count = notices.len();
        for (index, notice) in notices.iter_mut().enumerate() {
            let custom_type = format!("interactive-shell-{}", name_of(notice.kind));
            notice.details["noticeId"] = json!(notice.id);
            // One turn answers them all.
            match index + 1 == count {
                true => pi.wake(&custom_type, &notice.text, &notice.details)?,
                false => pi.send_message(&custom_type, &notice.text, &notice.details)?,
            }
        }
        context.call(&Acknowledge { ids: notices.into_iter().map(|notice| notice.id).collect() })?;
    }
    Ok(())
}

/// The ids of the latest notices in pi's session, on any branch.
fn delivered(pi: &Pi) -> Result<Vec<String>> {
    let ids: Vec<[Value; 1]> = pi.pluck("type", "custom_message", &["details.noticeId"])?;
    Ok(ids.iter().rev().filter_map(|[id]| id.as_str()).take(MAX_BATCH).map(str::to_owned).collect())
}
