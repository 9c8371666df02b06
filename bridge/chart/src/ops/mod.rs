//! One set of operations, for the command line, the slash command, the tool and the sidebar.

mod ending;
mod history;
mod inspecting;
mod operation;
mod reading;
mod responding;
mod starting;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use ending::bury;
pub use operation::{Answer, How, Mode, Operation, Rewind, Start, View};
pub use reading::{elapsed, graph_of, run_line};
pub use responding::{gate_digest, gate_line, way_to_answer};
use serde_json::Value;
pub use starting::end_report;
use tau_agent::Cancel;
use tau_protocol::methods::chart::Follow;
use tau_protocol::{Client, SurfaceId};

use crate::engine::Engine;
use crate::{Places, agent, host, watch};

/// The way that an operation came in.
pub trait Front {
    /// Tells of slow work, such as the first set-up.
    fn tell(&self, _progress: &str) {}

    /// Asks the user before something that cannot be undone.
    fn confirm(&self, _question: &str) -> Result<bool> {
        Ok(false)
    }
}

/// With nobody to tell or to ask.
impl Front for () {}

pub struct Caller<'a> {
    pub places: Places,
    pub socket: PathBuf,
    pub surface: Option<SurfaceId>,
    /// The agent's conversation, which then hears of the runs that it starts.
    pub session: Option<String>,
    /// An agent may answer only its own session's gates, in their order.
    pub is_agent: bool,
    /// `provider/id`, for agents that name no model.
    pub model: Option<String>,
    pub cancel: Cancel,
    pub front: &'a dyn Front,
}

pub struct Report {
    pub json: Value,
    /// For a person. It may hold any character that a chart printed.
    pub text: String,
    /// The run that was waited for did not complete.
    pub failed: bool,
}

/// The user has not allowed it.
#[derive(Debug)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Refused {}

impl Report {
    fn new(json: Value, text: impl Into<String>) -> Self {
        Self { json, text: text.into(), failed: false }
    }

    fn digest(json: Value) -> Self {
        Self { text: format!("{json:#}"), json, failed: false }
    }
}

impl<'a> Caller<'a> {
    /// The user, in this directory.
    pub fn new(cwd: &Path, socket: &Path, front: &'a dyn Front) -> Self {
        let (places, socket, cancel) = (Places::new(cwd), socket.to_owned(), Cancel::default());
        Self { places, socket, surface: None, session: None, is_agent: false, model: None, cancel, front }
    }

    /// Only pi names its conversation. Another agent is known by its pane, so that no run of the user's is its own.
    pub fn by_agent(self, session: Option<String>) -> Self {
        let by_pane = || self.surface.map_or("agent".to_owned(), |surface| format!("agent:{surface}"));
        Self { session: Some(session.unwrap_or_else(by_pane)), is_agent: true, ..self }
    }

    fn engine(&self) -> Result<Engine> {
        Engine::start(&self.places, &|progress| self.front.tell(progress))
    }

    /// Has the server, if there is one, show the runs.
    pub(crate) fn show_runs(&self) {
        let follow = Follow { runs: self.places.runs().to_string_lossy().into_owned() };
        let _ = Client::connect(&self.socket).and_then(|mut client| client.call(&follow));
    }
}

pub fn perform(caller: &Caller, operation: Operation) -> Result<Report> {
    let find = |name: &str| caller.places.find_run(name);
    let silent = |()| Report::new(Value::Null, "");
    match operation {
        Operation::List => Ok(reading::list(caller)),
        Operation::Runs { limit } => Ok(reading::runs(caller, limit)),
        Operation::Status { run: None, .. } => Ok(reading::runs(caller, None)),
        Operation::Status { run: Some(run), branch } => reading::status(caller, &find(&run)?, branch.as_deref()),
        Operation::Branches { run } => reading::branches(&find(&run)?),
        Operation::Watch { run, branch } => watch::watch(caller, find(&run)?, branch.as_deref()).map(silent),
        Operation::Inspect { chart, export } => inspecting::inspect(caller, &chart, export.as_deref()),
        Operation::RunInspect { run, branch } => inspecting::run_inspect(caller, &find(&run)?, branch.as_deref()),
        Operation::View(view) => inspecting::view(caller, view),
        Operation::Run(start) => starting::start(caller, start),
        Operation::Resume { run, how } => starting::resume(caller, find(&run)?, how),
        Operation::Restart { run, wait } => starting::restart(caller, &find(&run)?, wait),
        Operation::Stop { run, .. } => ending::stop(caller, run.as_deref()),
        Operation::Delete { run, yes } => ending::delete(caller, find(&run)?, yes),
        Operation::Fork { run, branch, from } => history::fork(caller, &find(&run)?, &branch, from),
        Operation::Rewind(rewind) => history::rewind(caller, &find(&rewind.run)?, rewind),
        Operation::Respond(answer) => responding::respond(caller, &find(&answer.run)?, answer),
        Operation::Steer { run, branch, state, message } => {
            responding::steer(caller, &find(&run)?, &branch, &state, &message.join(" "))
        }
        Operation::Skill => Ok(Report::new(serde_json::json!({"skill": agent::SKILL}), agent::SKILL.trim_end())),
        Operation::Host => host::main().map(silent),
    }
}
