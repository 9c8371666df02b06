//! A run's folder, as any Hyperchart host writes it. tau's own files in it start with `tau`.

mod branch;
mod gate;
mod graph;
mod log;
mod notice;
mod walk;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
pub use branch::{Branch, Progress};
pub use gate::Gate;
pub use graph::Graph;
pub use log::{Log, Record};
pub use notice::Notice;
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tau_protocol::SurfaceId;
use tau_protocol::now_ms;
use tau_protocol::paths::expand_home;
pub use walk::{Mark, Visit, Walk};

use crate::places::{canonical, quoted};
use crate::{Places, files};

pub const LOG: &str = "log.jsonl";
pub const META: &str = "meta.json";
pub const STATUS: &str = "status.json";
pub const CONFIG: &str = "runner.config.json";
pub const SEAT: &str = "tau.json";
pub const CHART: &str = "tau-chart.json";
pub const CLAIM: &str = "tau.lock";
pub const OUTPUT: &str = "tau-output.log";

/// The engine's own limit for a heartbeat.
const STALE_AFTER_MS: u64 = 15_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    pub chart_path: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub export_name: Option<String>,
    pub work_dir: PathBuf,
    pub chart_id: String,
    #[serde(default)]
    pub created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin_session_id: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Starting,
    Running,
    Stopping,
    #[default]
    Stopped,
    Complete,
    Failed,
    /// The file says that it runs, and its runner is gone.
    Dead,
}

impl State {
    pub fn name(self) -> &'static str {
        ["starting", "running", "stopping", "stopped", "complete", "failed", "dead"][self as usize]
    }
}

/// Of the last launch, which may have run only some of the branches.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub state: State,
    pub branch_ids: Vec<String>,
    pub attempt_id: Option<String>,
    pub started_at: u64,
    pub updated_at: u64,
    pub pid: Option<i32>,
    pub heartbeat_at: u64,
    pub error: Option<String>,
    pub replay_warnings: Vec<String>,
}

/// Where in tau the last launch came from, and where its agents are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Seat {
    pub socket: PathBuf,
    pub surface: Option<SurfaceId>,
    pub steps: Vec<SeatedStep>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeatedStep {
    pub id: u64,
    pub branch: String,
    pub state: String,
    pub surface: Option<SurfaceId>,
    /// The user took it over, and it waits for them.
    pub held: bool,
}

/// The normalized chart of a launch, so that a run can be read after its source has changed or gone.
#[derive(Serialize, Deserialize)]
pub struct SavedChart<Ast = Value> {
    pub attempt: Option<String>,
    pub ast: Ast,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub id: String,
    pub dir: PathBuf,
    pub meta: Meta,
    pub status: Status,
}

impl Run {
    /// `None` if the folder holds no run.
    pub fn open(dir: &Path) -> Result<Option<Self>> {
        let Some(meta) = files::read(&dir.join(META))? else { return Ok(None) };
        let read = || files::read_if_sound::<Status>(&dir.join(STATUS)).unwrap_or_default();
        let mut run = Self { id: files::name_of(dir), dir: dir.to_owned(), meta, status: read() };
        if run.is_live() && !run.has_runner() {
            // It may have ended well between the two looks.
            run.status = read();
            if run.is_live() && !run.has_runner() {
                run.status.state = State::Dead;
            }
        }
        Ok(Some(run))
    }

    pub fn reopen(&self) -> Result<Self> {
        Self::open(&self.dir)?.with_context(|| format!("the run {} was deleted", self.id))
    }

    pub fn is_live(&self) -> bool {
        matches!(self.status.state, State::Starting | State::Running | State::Stopping)
    }

    pub fn runner(&self) -> Option<Pid> {
        self.status.pid.filter(|&pid| pid > 1).and_then(Pid::from_raw)
    }

    /// The engine takes either a pid or a heartbeat as proof, and both outlast a runner.
    fn has_runner(&self) -> bool {
        let beats = now_ms().saturating_sub(self.status.heartbeat_at) < STALE_AFTER_MS;
        let Some(pid) = self.runner() else { return beats };
        // After a suspend the beat is late. After a reboot the pid is another program's.
        let is_runner = || {
            let listed = Command::new("ps").args(["-ww", "-o", "args=", "-p", &pid.to_string()]).output();
            listed.is_ok_and(|listed| {
                let line = String::from_utf8_lossy(&listed.stdout);
                line.contains("/tau/chart/") || (line.contains("hyperchart") && line.contains(&self.id))
            })
        };
        test_kill_process(pid).is_ok() && (beats || is_runner())
    }

    pub fn seat(&self) -> Option<Seat> {
        files::read_if_sound(&self.dir.join(SEAT))
    }

    pub fn log(&self) -> Result<Log> {
        Log::read(&self.dir.join(LOG))
    }

    /// A runner that died as it started has not logged them.
    pub fn args(&self) -> Result<Map<String, Value>> {
        let launched = || Some(files::read_if_sound::<Value>(&self.dir.join(CONFIG))?["args"].take());
        let args = self.log()?.args().cloned().or_else(launched);
        Ok(args.and_then(|args| serde_json::from_value(args).ok()).unwrap_or_default())
    }

    pub fn saved_graph(&self) -> Option<SavedChart<Graph>> {
        files::read_if_sound(&self.dir.join(CHART))
    }

    /// `ht chart VERB ID`, for a message.
    pub fn command(&self, verb: &str) -> String {
        format!("ht chart {verb} {}", quoted(&self.id))
    }

    pub fn death(&self) -> String {
        format!("its runner ended without a result. The log is whole: `{}` goes on from it", self.command("resume"))
    }
}

impl Places {
    pub fn run_dir(&self, name: &str) -> PathBuf {
        let is_path = name.starts_with(['.', '~']) || name.contains('/');
        if is_path { canonical(&self.cwd.join(expand_home(name))) } else { self.runs().join(name) }
    }

    fn owns(&self, run: &Run) -> bool {
        run.meta.work_dir == self.cwd || canonical(&run.meta.work_dir) == self.cwd
    }

    /// A run of this directory, by its id or its folder.
    pub fn find_run(&self, name: &str) -> Result<Run> {
        let run = Run::open(&self.run_dir(name))?;
        let run = run.with_context(|| match self.owned_runs().iter().find(|run| run.meta.chart_id == name) {
            Some(latest) => format!("{name:?} is a chart, not a run. Its latest run is {}", latest.id),
            None => format!("there is no run {name:?}. `ht chart runs` shows this directory's"),
        })?;
        ensure!(self.owns(&run), "the run {} belongs to {}. Go there first", run.id, run.meta.work_dir.display());
        Ok(run)
    }

    /// This directory's, newest first.
    pub fn owned_runs(&self) -> Vec<Run> {
        let all = files::entries(&self.runs()).into_iter().filter_map(|dir| Run::open(&dir).ok().flatten());
        let mut runs: Vec<Run> = all.filter(|run| self.owns(run)).collect();
        runs.sort_by(|a, b| (&b.meta.created_at, &b.id).cmp(&(&a.meta.created_at, &a.id)));
        runs
    }

    /// Those that one session began.
    pub fn session_runs(&self, session: &str) -> Vec<Run> {
        self.owned_runs().into_iter().filter(|run| run.meta.origin_session_id.as_deref() == Some(session)).collect()
    }
}
