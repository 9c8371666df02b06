//! The `agent.*` methods that answer at once.

use std::path::Path;

use tau_protocol::methods::agent::{AgentInfo, Explain, Explanation, Launch, List, Report, Reported, Source};
use tau_protocol::now_ms;
use tau_protocol::{RpcError, SurfaceId};

use super::rules::Picture;
use super::state::{Agent, Claim};
use crate::platform;
use crate::server::Server;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::model::Resume;
use crate::server::surfaces::Program;

/// It is kept in the layout, which is recorded at every change.
const MAX_RESUME_BYTES: usize = 64 << 10;
const MAX_KEY_BYTES: usize = 4096;

impl Server {
    /// A program that has printed nothing yet has not been looked at.
    pub(super) fn refresh_agent(&mut self, id: SurfaceId) {
        self.inspect_pane(id);
        self.look_at_agent(id);
    }

    /// The agent that started a process, if one in a pane did.
    fn agent_behind(&self, pid: u32) -> Option<u32> {
        let mut ancestors = platform::ancestry(pid).take_while(|&ancestor| ancestor != self.estate.keeper_pid);
        ancestors.find(|&ancestor| self.agent_of_process(ancestor).is_some()).filter(|_| self.descends_from_pane(pid))
    }

    fn agent_info(&self, id: SurfaceId) -> Result<AgentInfo> {
        let info = self.agent(id).and_then(|agent| self.describe_agent(id, agent));
        info.ok_or_else(|| RpcError::not_found(format!("{id} has no agent; `ht agent explain` says what runs there")))
    }
}

fn check_report(report: &Report) -> Result<()> {
    if report.turn_pills.iter().chain(&report.pills).map(|key| key.len() + 1).sum::<usize>() > MAX_KEY_BYTES {
        return Err(RpcError::limit(format!("pills: the keys have at most {MAX_KEY_BYTES} bytes in all")));
    }
    let length = report.resume.iter().flatten().chain(&report.cwd).map(|word| word.len() + 1).sum::<usize>();
    if length > MAX_RESUME_BYTES {
        return Err(RpcError::limit(format!("resume: a command has at most {} KiB", MAX_RESUME_BYTES >> 10)));
    }
    if report.resume.as_ref().is_some_and(Vec::is_empty) {
        return Err(RpcError::invalid_params("resume: the command is empty"));
    }
    match &report.cwd {
        Some(cwd) if Path::new(cwd).is_relative() => {
            Err(RpcError::invalid_params(format!("cwd: {cwd} is not an absolute path")))
        }
        _ => Ok(()),
    }
}

impl Answer for Report {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Reported> {
        check_report(&self)?;
        let id = server.own_surface(call, self.surface_id)?;
        // What the agent printed before it ran its hook comes first.
        server.drain_pane(id);
        let Some(mut agent) = server.agent_named(id, self.agent.as_deref()) else {
            return Ok(Reported { accepted: false });
        };
        let reporter = self.pid.or_else(|| server.agent_behind(server.peer_pid(call)));
        let is_in_job = |pid| platform::process(pid).is_some_and(|process| process.group == agent.group);
        let outer = |pid| platform::ancestry(pid).skip(1).take_while(|&parent| is_in_job(parent));
        // A launcher and the agent that it starts go by one name.
        let is_another = |pid| server.agent_of_process(pid).is_some_and(|name| name != agent.name);
        let is_stranger = reporter.is_some_and(|pid| !is_in_job(pid) || outer(pid).any(is_another));
        let is_from_elsewhere = || server.surface_of_process(server.peer_pid(call)).is_some_and(|home| home != id);
        let would_unguard = server.shows_permission_prompt(id) && is_from_elsewhere();
        if is_stranger || would_unguard || server.model.surface(id)?.exit.is_some() {
            return Ok(Reported { accepted: false });
        }
        let pid = reporter.or(agent.pid).unwrap_or(agent.group);
        if self.ended {
            server.set_resume(id, pid, None);
            if !agent.sends_osc {
                server.withdraw_claims(id);
            }
            return Ok(Reported { accepted: true });
        }
        if let Some(argv) = self.resume {
            let cwd = self.cwd.unwrap_or(server.model.surface(id)?.cwd.clone());
            server.set_resume(id, pid, Some(Resume { pid, argv, cwd }));
        }
        agent.pid = Some(pid);
        if !self.turn_pills.is_empty() {
            agent.turn_pills = self.turn_pills;
        }
        if !self.pills.is_empty() {
            agent.pills = self.pills;
        }
        let picture = Picture::of(&server.pane(id)?.terminal);
        let screen =
            server.settings.agents.get(&agent.name).and_then(|kind| kind.read(&picture)).map(|read| read.state);
        match self.state.filter(|&state| agent.heeds_report(state, screen)) {
            Some(state) => {
                let blocked_on = self.blocked_on.unwrap_or_default();
                server.claim_state(
                    id,
                    agent,
                    Claim { source: Source::Report, state, blocked_on, message: self.message },
                );
            }
            None => server.store_agent(id, agent),
        }
        server.look_at_agent(id);
        Ok(Reported { accepted: true })
    }
}

impl Answer for List {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Vec<AgentInfo>> {
        if self.surface_id.is_some() {
            let id = server.own_surface(call, self.surface_id)?;
            server.refresh_agent(id);
            return Ok(vec![server.agent_info(id)?]);
        }
        Ok(server.agents_by_need().into_iter().filter_map(|(id, agent)| server.describe_agent(id, agent)).collect())
    }
}

impl Answer for Explain {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Explanation> {
        let id = server.own_surface(call, self.surface_id)?;
        server.refresh_agent(id);
        let screen = server.agent_screen(id);
        Ok(Explanation {
            status: server.agent_info(id).ok(),
            program: server.model.surface(id)?.program.clone(),
            title: server.pane(id)?.terminal.title().to_owned(),
            sends_osc: server.agent(id).is_some_and(|agent| agent.sends_osc),
            rules: screen.as_ref().map(|(kind, picture)| kind.explain(picture)).unwrap_or_default(),
            draft: screen.and_then(|(kind, picture)| kind.draft(&picture)),
        })
    }
}

impl Answer for Launch {
    fn answer(self, server: &mut Server, call: &Call) -> Result<AgentInfo> {
        let kinds = &server.settings.agents;
        let Some(name) = kinds.recognise(&self.agent).map(str::to_owned) else {
            let known = kinds.names().join(", ");
            return Err(RpcError::not_found(format!("there is no agent {:?}; there are {known}", self.agent)));
        };
        let argv = [kinds.command(&name), self.args].concat();
        let beside = server.own_surface(call, self.surface_id)?;
        let cwd = self.cwd.map_or_else(|| server.directory_of(beside), Into::into);
        let program = Program { argv, cwd, env: self.env, ..Program::default() };
        let id = match self.workspace {
            Some(workspace) => server.open_workspace(program, Some(workspace))?.1,
            None => server.split(beside, self.direction, None, program)?,
        };
        server.store_agent(id, Agent::new(name, server.model.surface(id)?.pid, now_ms()));
        if self.focus {
            server.go_to_surface(id, None)?;
        }
        server.agent_info(id)
    }
}
