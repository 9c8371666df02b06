//! The agent that a hook or a tool call comes from, and its pane.

use std::path::Path;

use tau_agent::{Agent, Host};
use tau_protocol::{SurfaceId, paths};

use crate::daemon::{self, Whereabouts};
use crate::process::{self, Process};

#[derive(Clone)]
pub struct Caller {
    /// `None` for a session of Codex's daemon whose pane is not known.
    pub surface: Option<SurfaceId>,
    /// The process that the user started, which is never the daemon.
    pub process: Option<Process>,
    /// Our own environment is that of the daemon's first pane.
    pub is_shared: bool,
}

impl Caller {
    /// `None` outside tau. `parent` is the agent that started this process.
    pub fn locate(socket: &Path, parent: Option<&Process>, session: &str) -> Option<Self> {
        if !parent.is_some_and(Process::is_shared) {
            // An agent that a session of the daemon starts inherits the wrong pane too.
            let surface = match std::env::var("CODEX_SESSION_ID").map(|outer| daemon::find(socket, &outer)) {
                Ok(Whereabouts::Pane(surface, _)) => surface,
                _ => paths::own_surface(socket)?,
            };
            return Some(Self { surface: Some(surface), process: parent.cloned(), is_shared: false });
        }
        match daemon::find(socket, session) {
            Whereabouts::Pane(id, pid) => Some(Self { surface: Some(id), process: Process::of(pid), is_shared: true }),
            Whereabouts::Unknown => Some(Self { surface: None, process: None, is_shared: true }),
            Whereabouts::Outside => None,
        }
    }

    pub fn pid(&self) -> Option<u32> {
        self.process.as_ref().map(|process| process.pid)
    }

    pub fn agent(&self, host: Host, socket: &Path) -> Agent {
        let mut agent = Agent::from_environment(host, socket.to_owned());
        agent.surface = self.surface;
        // Codex strips its servers' environment, and the daemon's is another pane's.
        if host == Host::Codex
            && let Some(env) = self.pid().and_then(process::environment)
        {
            agent.env = env;
        }
        agent
    }
}
