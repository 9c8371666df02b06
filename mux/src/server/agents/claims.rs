//! Taking a claim about an agent's state, and finding the agent that it is about. `watch` checks it afterwards.

use tau_protocol::methods::agent::{AgentState, BlockedOn, Source};
use tau_protocol::{SurfaceId, now_ms};

use super::state::{Agent, Claim};
use super::status_report::StatusReport;
use crate::server::Server;

const MAX_NAME_CHARS: usize = 32;

impl Server {
    pub fn hear_agent(&mut self, id: SurfaceId, payload: &str) {
        match StatusReport::parse(payload) {
            Some(StatusReport { app, claim: Some(claim) }) => {
                if let Some(agent) = self.agent_named(id, app) {
                    self.claim_state(id, agent, claim);
                }
            }
            Some(_) => self.withdraw_claims(id),
            None => {}
        }
    }

    /// A turn that only the title tells of can be over before the next look.
    pub fn hear_title(&mut self, id: SurfaceId) {
        if self.live_agent(id).is_some_and(|agent| agent.source == Source::Screen && !agent.in_turn) {
            self.check_screen(id);
        }
    }

    /// A shell's prompt ends what was reported by a command too quick to be seen running.
    pub fn hear_prompt(&mut self, id: SurfaceId) {
        let is_shells = |agent: &Agent| self.model.surface(id).is_ok_and(|pane| pane.shell && pane.pid == agent.group);
        if let Some(agent) = self.live_agent(id).filter(|agent| is_shells(agent) && agent.source == Source::Osc) {
            let state = if super::state::is_at_rest(agent.state) { agent.state } else { AgentState::Idle };
            self.store_agent(id, Agent { pid: None, in_turn: false, state, ..agent.clone() });
        }
    }

    /// The pane's agent, or a new one for the job in the foreground.
    pub(super) fn agent_named(&mut self, id: SurfaceId, alias: Option<&str>) -> Option<Agent> {
        let group = self.pane(id).ok()?.foreground_pid();
        let known = self.live_agent(id).filter(|agent| group.is_none_or(|group| group == agent.group)).cloned();
        let mut agent = match known {
            Some(known) => known,
            // Its last words can be read after the shell has taken the terminal back.
            None if self.live_agent(id).is_some() && group == Some(self.model.surface(id).ok()?.pid) => {
                self.live_agent(id)?.clone()
            }
            None => {
                self.inspect_pane(id);
                let surface = self.model.surface(id).ok()?;
                Agent::new(surface.program.clone(), group.unwrap_or(surface.pid), now_ms())
            }
        };
        let alias = alias.filter(|alias| !alias.is_empty()).or(self.better_name(id, &agent)).unwrap_or(&agent.name);
        let name = self.settings.agents.recognise(alias).unwrap_or(alias);
        agent.name = name.chars().filter(|character| !character.is_control()).take(MAX_NAME_CHARS).collect();
        Some(agent)
    }

    /// A wrapper may report before it becomes the agent.
    pub(super) fn better_name(&self, id: SurfaceId, agent: &Agent) -> Option<&str> {
        let is_unknown = !agent.sends_osc && self.settings.agents.get(&agent.name).is_none();
        is_unknown.then(|| self.agent_of_process(self.panes.get(&id)?.foreground_pid()?)).flatten()
    }

    pub(super) fn claim_state(&mut self, id: SurfaceId, mut agent: Agent, claim: Claim) {
        self.agents.watches.entry(id).or_default().restart();
        agent.accept(claim, now_ms());
        // The agent's word that its turn began can come after its command's question.
        if agent.state == AgentState::Working
            && let Some(question) = self.questions.gate_of(id)
        {
            let (source, state, blocked_on) = (Source::Report, AgentState::Blocked, BlockedOn::Question);
            agent.accept(Claim { source, state, blocked_on, message: Some(question.asked.title.clone()) }, now_ms());
        }
        self.store_agent(id, agent);
        self.watch_agent_exit(id);
    }

    /// Call when a pane's question comes or goes: its agent is blocked for as long as it waits.
    pub fn follow_gate(&mut self, id: SurfaceId) {
        let is_gated = self.questions.gate_of(id).is_some();
        let is_behind = |agent: &Agent| if is_gated { agent.state == AgentState::Working } else { agent.is_held() };
        if self.agent_state(id).is_some()
            && let Some(agent) = self.agent_named(id, None).filter(is_behind)
        {
            let source = if agent.sends_osc { Source::Osc } else { Source::Report };
            self.claim_state(id, agent, Claim { source, state: AgentState::Working, ..Claim::default() });
        }
    }

    /// Leaves the agent to its screen rules. One that has none is known only by what it said.
    pub(super) fn withdraw_claims(&mut self, id: SurfaceId) {
        let Some(mut agent) = self.live_agent(id).cloned() else { return };
        agent.accept(Claim { state: AgentState::Idle, ..Claim::default() }, now_ms());
        (agent.source, agent.sends_osc) = (Source::Screen, false);
        if self.recognised_program(id).is_none() {
            agent.pid = None;
        }
        self.store_agent(id, agent);
    }
}
