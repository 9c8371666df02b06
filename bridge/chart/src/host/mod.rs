//! The detached process behind a run, `ht chart host`. It outlives its caller and the server, and ends with the runner.

mod launch;
mod steps;

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, anyhow};
use rustix::process::{Pid, Signal, kill_process_group, setsid};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tau_protocol::SurfaceId;

use crate::engine::Engine;
use crate::run::{OUTPUT, Run, State};
use crate::{Places, places};

/// Marks of the caller, which would make a script or a step's pi pass for it.
const CALLER_VARIABLES: [&str; 6] =
    ["PI_SESSION_ID", "PI_CODING_AGENT", "CLAUDECODE", "CODEX_THREAD_ID", "HT_SURFACE", "TAU_CHART_STEP"];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    pub cwd: PathBuf,
    pub chart: PathBuf,
    pub export: Option<String>,
    pub args: Map<String, Value>,
    /// A run to go on with, or the folder for a new one.
    pub dir: Option<PathBuf>,
    pub branches: Vec<String>,
    pub ignore_replay_warnings: bool,
    pub session: Option<String>,
    /// For agents that name none.
    pub model: Option<String>,
    pub socket: PathBuf,
    pub surface: Option<SurfaceId>,
}

impl Launch {
    /// Returns once the runner has taken the run on.
    pub fn start(&self) -> Result<Run> {
        let mut command = Command::new(places::ht()?);
        command.args(["chart", "host"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        CALLER_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        let mut host = command.current_dir("/").spawn().context("cannot start the run's host")?;
        serde_json::to_writer(host.stdin.take().context("the host has no input")?, self)?;
        let mut line = String::new();
        BufReader::new(host.stdout.take().context("the host has no output")?).read_line(&mut line)?;
        thread::spawn(move || host.wait());
        let answer: Result<PathBuf, String> = serde_json::from_str(&line).context("the run's host ended at once")?;
        let dir = answer.map_err(|error| anyhow!(error))?;
        Run::open(&dir)?.context("the run was deleted as it started")
    }
}

pub fn main() -> Result<()> {
    setsid()?;
    let launch: Launch = serde_json::from_reader(io::stdin().lock())?;
    let places = Places::new(&launch.cwd);
    let started = launch::begin(&places, &launch);
    let answer = started.as_ref().map(|started| &started.run.dir).map_err(|error| format!("{error:#}"));
    // The caller may have gone, which ends no run.
    let _ = writeln!(io::stdout(), "{}", json!(answer));
    let launch::Started { mut engine, run, claim: _claim } = started?;

    let steps = Arc::new(steps::Steps::new(&places, &launch, &run, &engine)?);
    while let Some(message) = engine.line.next() {
        steps.hear(message);
    }
    let mut runner = engine.process.take().context("the runner was lost")?;
    let (group, ending) = (Pid::from_child(&runner), runner.wait()?);
    let run = run.reopen();
    // A chart that ends by itself may mean to leave a server running.
    if !run.as_ref().is_ok_and(|run| matches!(run.status.state, State::Complete | State::Failed)) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    steps.close_all();
    let run = run?;
    if run.status.state == State::Dead {
        let error =
            format!("{}. It ended by {ending}, and its output is in {}", run.death(), run.dir.join(OUTPUT).display());
        Engine::spawn(&places, None)?.call("bury", json!({"runDir": run.dir, "error": error}))?;
    }
    Ok(())
}
