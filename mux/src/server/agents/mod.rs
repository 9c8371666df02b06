//! The agents in panes: who they are, what they are doing, and who is waiting for the user.
//!
//! An agent's own word is taken at once. The process and the screen are looked at only after output, and overrule a
//! state that has gone stale. A timer runs only while they disagree with it.

mod badges;
mod calls;
mod claims;
mod guard;
mod methods;
mod prompt;
mod rules;
mod state;
mod status_report;
#[cfg(test)]
mod tests;
mod watch;

use std::collections::BTreeMap;

use tau_protocol::methods::agent::{AgentInfo, AgentState};
use tau_protocol::{Event, SurfaceId};

use super::Server;
use super::connection::ConnectionId;
use super::journal::Recorded;
pub use badges::GROUP;
pub use calls::CarriedCall;
pub use rules::Kinds;
use state::Agent;

/// The journal's section.
pub const SECTION: &str = "agents";
/// The Program Status Protocol.
pub const OSC: u32 = 7501;

#[derive(Default)]
pub struct Agents {
    pub recorded: Recorded<BTreeMap<SurfaceId, Agent>>,
    /// Whose request is being run.
    pub calling: Option<ConnectionId>,
    watches: BTreeMap<SurfaceId, watch::Watch>,
    calls: BTreeMap<u64, calls::Pending>,
}

impl Server {
    pub fn agent_state(&self, id: SurfaceId) -> Option<AgentState> {
        self.agent(id).map(|agent| agent.state)
    }

    fn agent(&self, id: SurfaceId) -> Option<&Agent> {
        self.agents.recorded.get(&id)
    }

    fn live_agent(&self, id: SurfaceId) -> Option<&Agent> {
        self.agent(id).filter(|agent| agent.pid.is_some())
    }

    fn describe_agent(&self, id: SurfaceId, agent: &Agent) -> Option<AgentInfo> {
        Some(AgentInfo {
            surface_id: id,
            workspace_id: self.model.surface(id).ok()?.workspace,
            agent: agent.name.clone(),
            state: agent.state,
            blocked_on: (agent.state == AgentState::Blocked).then_some(agent.blocked_on),
            message: agent.message.clone(),
            source: agent.source,
            since_ms: agent.since_ms,
            turn: agent.turn,
            pid: agent.pid,
        })
    }

    /// Those that wait for the user come first, the longest wait first.
    fn agents_by_need(&self) -> Vec<(SurfaceId, &Agent)> {
        let mut all: Vec<_> = self.agents.recorded.iter().map(|(&id, agent)| (id, agent)).collect();
        all.sort_by_key(|(_, agent)| if agent.waits_for_user() { agent.since_ms } else { u64::MAX });
        all
    }

    /// Every change to an agent goes through here.
    fn store_agent(&mut self, id: SurfaceId, mut agent: Agent) {
        if self.agent(id) == Some(&agent) {
            return;
        }
        self.remove_outlived_pills(id, &agent);
        let before = self.agent(id).map(|before| (before.state, before.name.clone()));
        let is_news = before.is_none_or(|(state, name)| state != agent.state || name != agent.name);
        if is_news {
            let _ = agent.notification.take().map(|outdated| self.dismiss_notification(outdated));
            self.announce_agent(id, &agent);
        }
        // Waits hear of a turn's end even if the user is watching.
        self.answer_agent_waits(id, &agent);
        let is_taken = state::is_at_rest(agent.state) && self.model.surface(id).is_ok_and(|surface| surface.attended);
        if is_taken || self.panes.get(&id).is_some_and(|pane| pane.has_focus) {
            let unseen = agent.state;
            agent.see();
            if agent.state != unseen {
                self.announce_agent(id, &agent);
            }
        } else if is_news && agent.waits_for_user() && !self.has_told_of_end(id, &agent) {
            agent.notification = Some(self.call_for_attention(id, &agent));
        }
        let (has_ended, is_wanted) = (agent.pid.is_none(), agent.waits_for_user());
        self.agents.recorded.insert(id, agent);
        if has_ended {
            self.agents.watches.remove(&id);
            self.fail_agent_calls(id, "the agent has ended");
        }
        if has_ended && !is_wanted {
            self.forget_agent(id);
        }
        self.chrome_changed();
    }

    fn announce_agent(&mut self, surface_id: SurfaceId, agent: &Agent) {
        let (agent, state, message) = (agent.name.clone(), agent.state, agent.message.clone());
        self.emit(Event::AgentState { surface_id, agent, state, message });
    }

    fn forget_agent(&mut self, id: SurfaceId) {
        self.agents.watches.remove(&id);
        if self.agent(id).is_some() {
            self.agents.recorded.remove(&id);
            self.emit(Event::AgentGone { surface_id: id });
            self.chrome_changed();
        }
    }

    /// The surface has been closed, or its program has ended.
    pub fn end_agent_surface(&mut self, id: SurfaceId) {
        match self.model.surface(id) {
            Ok(_) => self.agent_ended(id),
            Err(_) => self.forget_agent(id),
        }
        self.fail_agent_calls(id, "its program has ended");
        // Its supervisor is told how it ended, so it does not wait for the user too.
        if self.model.surface(id).is_ok_and(|surface| surface.supervised) && self.agent(id).is_some() {
            self.see_agent(id);
            self.mark_read(|notification| notification.surface_id == Some(id));
        }
    }

    /// The user is looking at this pane.
    pub fn see_agent(&mut self, id: SurfaceId) {
        if let Some(mut agent) = self.agent(id).filter(|agent| !agent.seen).cloned() {
            agent.see();
            self.store_agent(id, agent);
        }
    }
}
