//! How agents' states reach the user: badges, marks, notifications, and the key that goes to whoever waits.

use tau_protocol::methods::agent::{AgentState, BlockedOn};
use tau_protocol::{NotificationId, SurfaceId, WorkspaceId};

use super::state::Agent;
use crate::chrome::{Badge, Mark, Tone};
use crate::server::Server;
use crate::server::actions::{Group, Target, action};
use crate::server::dispatch::Result;

/// How far a pane's notice can be ahead of its state, which comes by another way.
const OVERTAKING_MS: u64 = 3000;

pub const GROUP: Group = Group {
    title: "Agents",
    actions: &[action("next-agent", "A", "Go to the agent that has waited longest", go_to_waiting)],
};

fn mark(state: AgentState) -> Mark {
    match state {
        AgentState::Working => Mark::Working,
        AgentState::Blocked => Mark::Blocked,
        AgentState::Done => Mark::Done,
        AgentState::Idle => Mark::None,
        AgentState::Failed => Mark::Failed,
    }
}

/// From an agent that still waits, it goes on to the next, so repeating the key visits them all.
fn go_to_waiting(server: &mut Server, at: Target) -> Result<()> {
    let waiting = server.agents_by_need().into_iter().filter(|(_, agent)| agent.waits_for_user());
    let waiting: Vec<SurfaceId> = waiting.map(|(id, _)| id).collect();
    let next = waiting.iter().position(|&id| id == at.surface).map_or(0, |here| (here + 1) % waiting.len());
    let Some(&id) = waiting.get(next) else {
        server.show_message(at.client()?, Tone::Muted, "no agent is waiting");
        return Ok(());
    };
    if server.model.surface(id)?.background {
        server.place_floating(id, at.workspace, None)?;
    }
    server.go_to_surface(id, at.client)
}

impl Server {
    /// A symbol and a word, for a pane's border and its row.
    pub fn agent_badge(&self, id: SurfaceId) -> Option<Badge> {
        let state = self.agent_state(id)?;
        let symbol = mark(state).badge().unwrap_or(Badge::new("○", Tone::Muted));
        Some(Badge::new(format!("{} {state}", symbol.text), symbol.tone))
    }

    /// Whether the pane's agent gives its workspace a mark, which says more than a bell's would.
    pub fn has_agent_mark(&self, id: SurfaceId) -> bool {
        self.agent(id).is_some_and(|agent| agent.waits_for_user() || agent.state == AgentState::Working)
    }

    /// The most urgent state in a workspace, background surfaces included.
    pub fn agents_mark(&self, workspace: WorkspaceId) -> Mark {
        let shown = self.model.surfaces_in(workspace).filter(|&id| self.has_agent_mark(id));
        shown.filter_map(|id| self.agent_state(id)).map(mark).max().unwrap_or_default()
    }

    /// How many agents wait elsewhere, and the key that goes there.
    pub fn waiting_badge(&self) -> Option<Badge> {
        let is_elsewhere = |id| self.panes.get(id).is_some_and(|pane| !pane.has_focus);
        let count =
            self.agents.recorded.iter().filter(|(id, agent)| agent.waits_for_user() && is_elsewhere(id)).count();
        (count > 0).then(|| {
            let keys = self.settings.keymap.usual_keys("next-agent").map(|keys| format!(": {keys}"));
            Badge::new(format!("{count} waiting{}", keys.unwrap_or_default()), Tone::Warn)
        })
    }

    /// A pane's own notice of a turn's end takes the place of tau's plain one.
    pub(super) fn has_told_of_end(&self, id: SurfaceId, agent: &Agent) -> bool {
        let since_end = self.unread().rev().take_while(|notice| notice.time + OVERTAKING_MS > agent.since_ms);
        let mut own = since_end.filter(|notice| Some(notice.id) != agent.notification);
        matches!(agent.state, AgentState::Done | AgentState::Failed) && own.any(|notice| notice.surface_id == Some(id))
    }

    /// Call when a pane has posted a notification.
    pub fn retract_plain_notice(&mut self, id: SurfaceId) {
        let plain = self.agent(id).filter(|agent| self.has_told_of_end(id, agent)).and_then(|agent| agent.notification);
        let _ = plain.map(|plain| self.dismiss_notification(plain));
    }

    pub fn agent_name(&self, id: SurfaceId) -> Option<&str> {
        self.live_agent(id).map(|agent| agent.name.as_str())
    }

    /// Before `agent` takes the place of the one that is stored.
    pub(super) fn remove_outlived_pills(&mut self, id: SurfaceId, agent: &Agent) {
        let (Some(before), Ok(surface)) = (self.agent(id), self.model.surface(id)) else { return };
        let keys = if agent.pid.is_none() || agent.group != before.group {
            [&before.turn_pills[..], &before.pills].concat()
        } else if before.in_turn && !agent.in_turn {
            agent.turn_pills.clone()
        } else {
            return;
        };
        let workspace = surface.workspace;
        keys.iter().for_each(|key| self.remove_pills(workspace, Some(Some(id)), key));
    }

    pub(super) fn call_for_attention(&mut self, id: SurfaceId, agent: &Agent) -> NotificationId {
        let is_gated = self.questions.gate_of(id).is_some_and(|question| question.asked.is_approval());
        let news = match (agent.state, if is_gated { BlockedOn::Permission } else { agent.blocked_on }) {
            (AgentState::Blocked, BlockedOn::Permission) => "needs approval",
            (AgentState::Blocked, BlockedOn::Question) => "has a question",
            (AgentState::Failed, _) => "failed",
            _ => "is done",
        };
        self.notify(Some(id), &format!("{} {news}", agent.name), agent.message.as_deref().unwrap_or_default())
    }
}
