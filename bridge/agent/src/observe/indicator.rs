//! The footer's word on whether tau is there.

use tau_protocol::methods::surface;

use crate::{Context, Registry, Result};

pub fn feature(registry: &mut Registry) {
    if !registry.agent.config.bridge.enabled {
        return;
    }
    registry.on("session_start", &[], |context, _| {
        let pi = context.pi()?;
        context.problems.iter().for_each(|problem| pi.warn(&format!("tau: {problem}")));
        show(context)
    });
    // The pane may have moved, or the server gone.
    if registry.agent.surface.is_some() {
        registry.on("agent_settled", &[], |context, _| show(context));
    }
}

fn show(context: &Context) -> Result<()> {
    if context.config.bridge.indicator {
        let own = context.surface.and_then(|id| context.call(&surface::List {}).ok()?.into_iter().find(|s| s.id == id));
        let text = match own {
            Some(own) => format!("\x1b[32m●\x1b[39m τ-mux {} {}", own.workspace_id, own.id),
            None => "\x1b[31m●\x1b[39m τ-mux (offline)".to_owned(),
        };
        context.pi()?.set_status("tau", Some(&text));
    }
    Ok(())
}
