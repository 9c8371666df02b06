//! Calls that wait on an agent: `agent.wait`, and the bookkeeping that it shares with `agent.prompt`.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_protocol::methods::agent::{AgentInfo, AgentState, Wait};
use tau_protocol::{Method, RpcError, SurfaceId};

use super::prompt::Submission;
use super::state::Agent;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::{Call, Result, Start};
use crate::server::reactor::Job;

const MAX_CALLS: usize = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    Wait(Wait),
    Prompt(Submission),
}

/// A call as an upgrade carries it.
#[derive(Clone, Serialize, Deserialize)]
pub struct CarriedCall {
    call: Call,
    pub(super) surface: SurfaceId,
    pub(super) task: Task,
}

pub struct Pending {
    pub carried: CarriedCall,
    /// For a prompt, when its present step began.
    pub began: Instant,
    pub timer: Option<Job>,
}

/// The state to answer with, if the wait is over.
fn outcome(wait: &Wait, agent: &Agent) -> Option<AgentState> {
    if wait.turn.is_some_and(|turn| agent.turn > turn || (agent.turn == turn && !agent.in_turn)) {
        return Some(agent.outcome);
    }
    let wants = |state| wait.states.contains(&state);
    let is_ready = agent.pid.is_some() && matches!(agent.state, AgentState::Idle | AgentState::Done);
    let is_met = match agent.state {
        AgentState::Idle => false,
        AgentState::Working => agent.pid.is_some() && wants(agent.state),
        state => wants(state),
    };
    (is_met || (is_ready && wants(AgentState::Idle))).then_some(agent.state)
}

impl Start for Wait {
    fn start(self, server: &mut Server, call: &Call) -> Result<()> {
        if self.states.is_empty() && self.turn.is_none() {
            return Err(RpcError::invalid_params("give states or turn"));
        }
        let id = server.own_surface(call, self.surface_id)?;
        server.refresh_agent(id);
        if let Some(turn) = self.turn.filter(|&turn| server.agent(id).is_none_or(|agent| agent.turn < turn)) {
            return Err(RpcError::not_found(format!("{id} has no agent that has begun turn {turn}")));
        }
        server.begin_agent_call(call, id, Task::Wait(self))
    }
}

impl Server {
    pub(super) fn begin_agent_call(&mut self, call: &Call, id: SurfaceId, task: Task) -> Result<()> {
        if self.agents.calls.len() >= MAX_CALLS {
            return Err(RpcError::limit(format!("at most {MAX_CALLS} calls can wait on agents")));
        }
        self.resume_agent_call(CarriedCall { call: call.clone(), surface: id, task });
        Ok(())
    }

    pub fn resume_agent_call(&mut self, carried: CarriedCall) {
        let (id, serial) = (carried.surface, self.next_serial());
        let timer = match &carried.task {
            Task::Prompt(_) => Some(self.reactor.soon(move |server| server.advance_prompt(serial))),
            Task::Wait(wait) => wait.timeout_ms.map(|ms| {
                self.reactor.after(Duration::from_millis(ms), move |server| {
                    let now = server.agent_state(id).map_or("has no agent".into(), |state| format!("is {state}"));
                    let error = RpcError::timeout(format!("timed out after {ms} ms; {id} {now}"));
                    server.finish_agent_call::<()>(serial, Err(error));
                })
            }),
        };
        self.agents.calls.insert(serial, Pending { carried, began: Instant::now(), timer });
        if let Some(agent) = self.agent(id).cloned() {
            self.answer_agent_waits(id, &agent);
        }
        if !self.model.surface(id).is_ok_and(|surface| surface.exit.is_none()) {
            self.fail_agent_calls(id, "its program has ended");
        }
    }

    pub(super) fn finish_agent_call<T: Serialize>(&mut self, serial: u64, result: Result<T>) {
        if let Some(pending) = self.agents.calls.remove(&serial) {
            self.reply(&pending.carried.call, result);
        }
    }

    pub(super) fn answer_agent_waits(&mut self, id: SurfaceId, agent: &Agent) {
        let met = self.agents.calls.iter().filter_map(|(&serial, pending)| match &pending.carried.task {
            Task::Wait(wait) if pending.carried.surface == id => {
                let state = outcome(wait, agent)?;
                Some((serial, AgentInfo { state, ..self.describe_agent(id, agent)? }))
            }
            _ => None,
        });
        for (serial, info) in met.collect::<Vec<_>>() {
            self.finish_agent_call(serial, Ok(info));
        }
    }

    fn fail_calls_where(&mut self, wanted: impl Fn(&CarriedCall) -> bool, error: &RpcError) {
        let failed: Vec<_> = self.agents.calls.extract_if(.., |_, pending| wanted(&pending.carried)).collect();
        for (_, pending) in failed {
            self.reply::<()>(&pending.carried.call, Err(error.clone()));
        }
    }

    pub(super) fn fail_agent_calls(&mut self, id: SurfaceId, cause: &str) {
        self.fail_calls_where(|carried| carried.surface == id, &RpcError::not_found(format!("{id}: {cause}")));
    }

    /// Those of one connection, or all.
    pub fn cancel_agent_calls(&mut self, connection: Option<ConnectionId>) {
        let wanted = |carried: &CarriedCall| connection.is_none_or(|id| carried.call.connection == id);
        self.fail_calls_where(wanted, &RpcError::cancelled("the server is stopping"));
    }

    pub fn carry_agent_calls(&self) -> Vec<CarriedCall> {
        let carry = |pending: &Pending| {
            let mut carried = pending.carried.clone();
            if let Task::Wait(wait) = &mut carried.task
                && let Some(resumed) = wait.resumed(pending.began.elapsed())
            {
                *wait = resumed;
            }
            carried
        };
        self.agents.calls.values().map(carry).collect()
    }
}
