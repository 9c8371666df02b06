//! Nothing that runs in a pane may answer an agent's permission prompt.

use tau_protocol::{RpcError, SurfaceId};

use super::rules::Picture;
use super::state::Agent;
use crate::server::Server;
use crate::server::dispatch::Result;

impl Server {
    /// By the screen as well as by the state, so that neither a false report nor a late one opens the way. A report
    /// can rename an agent, so the rules of the pane's program count too.
    pub fn shows_permission_prompt(&self, id: SurfaceId) -> bool {
        let (agent, Ok(pane)) = (self.live_agent(id), self.pane(id)) else { return false };
        let reported = agent.map(|agent| agent.name.as_str());
        let names = reported.into_iter().chain(self.recognised_program(id).filter(|&name| Some(name) != reported));
        let mut kinds = names.filter_map(|name| self.settings.agents.get(name));
        agent.is_some_and(Agent::awaits_permission)
            || kinds.any(|kind| kind.asks_permission(&Picture::of(&pane.terminal)))
    }

    /// Whether a request is being run, for something that was started from a pane.
    pub fn is_serving_a_pane(&self) -> bool {
        let pid = |caller| self.connections.get(&caller).map_or(0, |connection| connection.state.pid);
        // A caller outside our pid namespace cannot be placed.
        self.agents.calling.map(pid).is_some_and(|pid| pid == 0 || self.descends_from_pane(pid))
    }

    /// All input passes here, so the rule holds for every method and action. The user's own keys are part of no call.
    pub fn check_typist(&self, id: SurfaceId) -> Result<()> {
        if self.agents.calling.is_some() && self.shows_permission_prompt(id) && self.is_serving_a_pane() {
            return Err(RpcError::refused(format!("{id} shows a permission prompt, which only the user may answer")));
        }
        Ok(())
    }
}
