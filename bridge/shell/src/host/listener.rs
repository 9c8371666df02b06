//! Wakes pi with its sessions' notices. They stay in the service while pi works, where they merge and outlive us.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use anyhow::Result;
use tau_agent::pi::Renderer;
use tau_agent::{Cancel, Context, Registry, lock};
use tau_protocol::ClientError;
use tau_protocol::methods::shell::Wait;

use super::owner_of;
use crate::name_of;

/// pi also becomes idle without an event, as after a compaction.
const IDLE_CHECK: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(500);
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
    let wait = Wait { owner: Some(owner_of(context)), ..Wait::default() };
    while !context.cancel.is_cancelled() {
        context.call(&Wait { peek: true, ..wait.clone() })?;
        while !pi.is_idle()? {
            drop(listener.settled.wait_timeout(lock(&listener.running), IDLE_CHECK));
        }
        let notices = context.call(&Wait { timeout_ms: Some(0), ..wait.clone() })?;
        for (index, notice) in notices.iter().enumerate() {
            let custom_type = format!("interactive-shell-{}", name_of(notice.kind));
            // One turn answers them all.
            match index + 1 == notices.len() {
                true => pi.wake(&custom_type, &notice.text, &notice.details)?,
                false => pi.send_message(&custom_type, &notice.text, &notice.details)?,
            }
        }
    }
    Ok(())
}
