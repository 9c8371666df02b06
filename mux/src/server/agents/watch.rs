//! Checking an agent's state against its process and its screen.

use std::rc::Rc;
use std::time::{Duration, Instant};

use tau_protocol::SurfaceId;
use tau_protocol::methods::agent::{AgentState, Source};
use tau_protocol::now_ms;

use super::rules::{Kind, Picture, Reading};
use super::state::{Agent, Claim, Patience};
use crate::platform;
use crate::server::Server;
use crate::server::pane::program_of;
use crate::server::reactor::{Flow, Job};

/// How long an agent that reads keys may show nothing that the rules know, and print nothing, before it counts as idle.
const UNREADABLE: Patience = Patience::Silent(Duration::from_secs(5));

/// What need not outlive the server.
pub struct Watch {
    /// When the state was last claimed.
    claimed: Instant,
    /// Since when the screen has disagreed.
    doubted: Option<Instant>,
    next_look: Option<Job>,
    exit: Option<(u32, Job)>,
}

impl Default for Watch {
    fn default() -> Self {
        Self { claimed: Instant::now(), doubted: None, next_look: None, exit: None }
    }
}

impl Watch {
    /// A new claim gets the screen's full patience.
    pub fn restart(&mut self) {
        (self.claimed, self.doubted, self.next_look) = (Instant::now(), None, None);
    }
}

impl Server {
    pub(super) fn recognised_program(&self, id: SurfaceId) -> Option<&str> {
        let surface = self.model.surface(id).ok().filter(|surface| surface.exit.is_none())?;
        self.settings.agents.recognise(&surface.program)
    }

    pub(super) fn watch_agent_exit(&mut self, id: SurfaceId) {
        let Some(pid) = self.agent(id).and_then(|agent| agent.pid) else { return };
        let watch = self.agents.watches.entry(id).or_default();
        // The keeper tells of the pane's own process.
        let is_panes = self.model.surface(id).is_ok_and(|surface| surface.pid == pid);
        if is_panes || watch.exit.as_ref().is_some_and(|&(watched, _)| watched == pid) {
            return;
        }
        let ended = move |server: &mut Server| {
            server.drain_pane(id);
            if server.agent(id).is_some_and(|agent| agent.pid == Some(pid)) {
                server.agent_ended(id);
            }
            Flow::Stop
        };
        let job = platform::watch_exit(pid).and_then(|exit| self.reactor.on_readable(Rc::new(exit), ended));
        watch.exit = match job {
            Ok(job) => Some((pid, job)),
            Err(_) if platform::process(pid).is_none() => {
                Some((pid, self.reactor.soon(move |server| _ = ended(server))))
            }
            Err(_) => None,
        };
    }

    pub(super) fn agent_ended(&mut self, id: SurfaceId) {
        let Some(mut agent) = self.live_agent(id).cloned() else { return };
        if agent.in_turn {
            let message = Some("it ended in the middle of a turn".to_owned());
            agent.accept(Claim { state: AgentState::Failed, message, ..Claim::default() }, now_ms());
        } else if agent.state == AgentState::Blocked {
            agent.accept(Claim::default(), now_ms());
        }
        self.store_agent(id, Agent { pid: None, ..agent });
    }

    pub(super) fn agent_screen(&self, id: SurfaceId) -> Option<(&Kind, Picture<'_>)> {
        let kind = self.settings.agents.get(&self.live_agent(id)?.name)?;
        Some((kind, Picture::of(&self.panes.get(&id)?.terminal)))
    }

    pub(super) fn read_agent_screen(&self, id: SurfaceId) -> Option<Reading> {
        self.agent_screen(id).and_then(|(kind, picture)| kind.read(&picture))
    }

    /// Checks the state against the process and the screen. The surface's `program` must be up to date.
    pub fn look_at_agent(&mut self, id: SurfaceId) {
        if self.live_agent(id).is_none() && self.recognised_program(id).is_none() {
            return;
        }
        let Some(group) = self.panes.get(&id).and_then(|pane| pane.foreground_pid()) else { return };
        match self.live_agent(id) {
            Some(agent) if agent.group == group || agent.pid.is_some_and(|pid| self.has_started(id, pid, group)) => {}
            Some(agent) if agent.pid.and_then(platform::process).is_some() => {
                // It was suspended, and is found again when it comes back.
                self.fail_agent_calls(id, "the agent was suspended");
                return self.forget_agent(id);
            }
            Some(_) => return self.watch_agent_exit(id),
            None => {
                let name = self.recognised_program(id).unwrap_or_default().to_owned();
                if self.agent_of_process(group).is_none() {
                    return;
                }
                self.store_agent(id, Agent::new(name, group, now_ms()));
            }
        }
        if let Some(agent) = self.agent(id)
            && let Some(name) = self.better_name(id, agent)
        {
            self.store_agent(id, Agent { name: name.to_owned(), ..agent.clone() });
        }
        self.watch_agent_exit(id);
        self.check_screen(id);
    }

    /// Whether the job in the foreground is one that the agent started, such as an editor.
    fn has_started(&self, id: SurfaceId, agent: u32, job: u32) -> bool {
        let is_shell = self.model.surface(id).is_ok_and(|surface| surface.shell && surface.pid == agent);
        !is_shell && platform::ancestry(job).any(|ancestor| ancestor == agent)
    }

    /// Which agent a process is, by its name.
    pub fn agent_of_process(&self, pid: u32) -> Option<&str> {
        self.settings.agents.recognise(&program_of(pid)?)
    }

    pub(super) fn check_screen(&mut self, id: SurfaceId) {
        let reading = self.read_agent_screen(id);
        let (Some(agent), Some(pane)) = (self.agents.recorded.get(&id), self.panes.get(&id)) else { return };
        let Some(watch) = self.agents.watches.get_mut(&id) else { return };
        let typed = pane.last_input.is_some_and(|at| at > watch.claimed);
        let patience = match reading {
            Some(reading) => agent.patience(reading.state, typed),
            None => (agent.source == Source::Process && pane.reads_keys()).then_some(UNREADABLE),
        };
        let Some(patience) = patience else {
            (watch.doubted, watch.next_look) = (None, None);
            return;
        };
        let doubted = *watch.doubted.get_or_insert_with(Instant::now);
        let due = match patience {
            Patience::Disagreeing(time) => doubted + time,
            Patience::Silent(time) => watch.claimed.max(pane.last_output) + time,
        };
        if Instant::now() < due {
            watch.next_look = Some(self.reactor.at(due, move |server| server.look_at_agent(id)));
            return;
        }
        let (state, blocked_on) = reading.map(|reading| (reading.state, reading.blocked_on)).unwrap_or_default();
        self.claim_state(id, agent.clone(), Claim { source: Source::Screen, state, blocked_on, message: None });
    }
}
