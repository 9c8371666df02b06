//! What pi is doing, shown in the sidebar and in pi itself.

mod activity;
pub mod indicator;
mod label;
mod scanner;
mod ticker;

use tau_protocol::methods::sidebar::{ClearStatus, SetStatus};

use crate::{Agent, Registry};

const COMPACTION: Pill = Pill { key: "pi_compact", icon: "spinner", color: "#f9e2af" };

struct Pill<'a> {
    key: &'a str,
    icon: &'a str,
    color: &'a str,
}

impl Pill<'_> {
    fn show(&self, agent: &Agent, value: impl Into<String>) {
        agent.post(&SetStatus {
            workspace_id: None,
            surface_id: agent.surface,
            key: self.key.into(),
            value: value.into(),
            icon: Some(self.icon.into()),
            color: Some(self.color.into()),
        });
    }

    fn clear(&self, agent: &Agent) {
        agent.post(&ClearStatus { workspace_id: None, surface_id: agent.surface, key: self.key.into() });
    }
}

pub fn feature(registry: &mut Registry) {
    if registry.agent.is_nested() {
        return;
    }
    // A bridge that was killed has left its pills behind.
    registry.on("session_start", &["reason"], |context, event| {
        if event["reason"] == "restart" {
            clear_pills(context);
        }
        Ok(())
    });
    // A workflow's step has a name and a row already, and its run tells of the end.
    if !registry.agent.is_chart_step() {
        label::feature(registry);
        activity::feature(registry);
    }
    for feature in [ticker::feature, scanner::feature, compaction] {
        feature(registry);
    }
    registry.on("session_shutdown", &[], |context, _| {
        clear_pills(context);
        Ok(())
    });
}

fn clear_pills(agent: &Agent) {
    for pill in [label::pill(agent), ticker::pill(agent), activity::BADGE, COMPACTION] {
        pill.clear(agent);
    }
}

fn compaction(registry: &mut Registry) {
    if !registry.agent.config.bridge.compaction {
        return;
    }
    registry.on("session_before_compact", &[], |context, _| {
        COMPACTION.show(context, "Compacting…");
        Ok(())
    });
    for ending in ["session_compact", "session_compact_failed"] {
        registry.on(ending, &[], |context, _| {
            COMPACTION.clear(context);
            Ok(())
        });
    }
}
