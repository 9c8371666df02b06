//! Nothing that runs in a pane may answer an agent's permission prompt.

use tau_protocol::{RpcError, SurfaceId};

use super::state::Agent;
use crate::platform;
use crate::server::Server;
use crate::server::dispatch::Result;

impl Server {
    /// By the screen as well as by the state, so that neither a false report nor a late one opens the way.
    pub fn shows_permission_prompt(&self, id: SurfaceId) -> bool {
        self.live_agent(id).is_some_and(Agent::awaits_permission)
            || self.agent_screen(id).is_some_and(|(kind, picture)| kind.asks_permission(&picture))
    }

    /// All input passes here, so the rule holds for every method and action. The user's own keys are part of no call.
    pub fn check_typist(&self, id: SurfaceId) -> Result<()> {
        let Some(caller) = self.agents.calling.filter(|_| self.shows_permission_prompt(id)) else { return Ok(()) };
        let pid = self.connections.get(&caller).map_or(0, |connection| connection.state.pid);
        // A caller that has already gone can no longer be placed.
        if self.descends_from_pane(pid) || platform::process(pid).is_none() {
            return Err(RpcError::refused(format!("{id} shows a permission prompt, which only the user may answer")));
        }
        Ok(())
    }
}
