//! The Node process that calls the engine: runner/main.ts, and the line to it.

mod checks;
pub mod setup;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};

use crate::run::{CHART, Run, SavedChart};
use crate::{Places, files};

/// One end of a conversation with a runner.
pub struct Line(BufReader<UnixStream>);

impl Line {
    pub fn new(stream: UnixStream) -> Self {
        Self(BufReader::new(stream))
    }

    pub fn stream(&self) -> &UnixStream {
        self.0.get_ref()
    }

    pub fn send(&self, op: &str, mut params: Value) -> Result<()> {
        params["op"] = op.into();
        // The engine tells an absent member from a null one.
        params.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
        Ok(self.stream().write_all(format!("{params}\n").as_bytes())?)
    }

    /// `None` once the runner has ended.
    pub fn next(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.0.read_line(&mut line).ok().and_then(|_| serde_json::from_str(&line).ok())
    }

    pub fn call(&mut self, op: &str, params: Value) -> Result<Value> {
        let answer = self.send(op, params).ok().and_then(|()| self.next());
        let mut answer = answer.context("the chart engine ended without an answer")?;
        match answer["error"].as_str() {
            Some(error) => Err(anyhow!("{error}")),
            None => Ok(answer["ok"].take()),
        }
    }
}

/// The runner ends when this is dropped, unless it was told to linger.
pub struct Engine {
    pub line: Line,
    /// Leads a process group, which its scripts join.
    pub process: Option<Child>,
    pub scratch: tempfile::TempDir,
}

impl Engine {
    pub fn start(places: &Places, tell: &dyn Fn(&str)) -> Result<Self> {
        setup::prepare(tell)?;
        Self::spawn(places, None)
    }

    /// What the chart and its scripts print goes to `output`.
    pub fn spawn(places: &Places, output: Option<&File>) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let stream = || output.map_or(Ok(Stdio::null()), |file| file.try_clone().map(Stdio::from));
        let process = Command::new("node")
            .arg("--disable-warning=ExperimentalWarning")
            .arg(setup::runner_dir()?.join("main.ts"))
            .current_dir(&places.cwd)
            .env("NODE_COMPILE_CACHE", setup::engine_dir().join("compiled"))
            // It would move the log to a database, where nothing else here could read it.
            .env_remove("HYPERCHART_PG_DSN")
            .stdin(OwnedFd::from(theirs))
            .stdout(stream()?)
            .stderr(stream()?)
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot start node in {}", places.cwd.display()))?;
        // Short, since sockets go in it.
        let scratch = tempfile::Builder::new().prefix("tau-chart").permissions(private()).tempdir_in("/tmp")?;
        Ok(Self { line: Line::new(ours), process: Some(process), scratch })
    }

    pub fn call(&mut self, op: &str, params: Value) -> Result<Value> {
        self.line.call(op, params)
    }

    /// Executes a chart's module, and returns the normalized chart.
    pub fn load(&mut self, places: &Places, chart: &Path, export: Option<&str>) -> Result<Value> {
        require_chart(places, chart)?;
        let source = json!({"chartPath": chart, "exportName": export, "scratch": self.scratch.path()});
        self.call("load", source).map_err(|error| {
            anyhow!("{} does not load. Correct it, or name its chart with --export:\n{error}", chart.display())
        })
    }

    /// Like [`Self::load`], after the lint and the type check that a run must pass.
    pub fn load_checked(&mut self, places: &Places, chart: &Path, export: Option<&str>) -> Result<Value> {
        require_chart(places, chart)?;
        checks::check(self, chart)?;
        self.load(places, chart, export)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // A bridge lives long, and would gather zombies.
        if let Some(mut process) = self.process.take() {
            std::thread::spawn(move || process.wait());
        }
    }
}

fn private() -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}

pub fn require_chart(places: &Places, chart: &Path) -> Result<()> {
    if !chart.is_file() {
        bail!("the chart {} is gone. Put it back to go on with its runs; they can still be read", chart.display());
    }
    places.require_trust(chart)
}

/// The chart of a run's last launch. Another host saves none, so its source is loaded, once.
pub fn chart_of(run: &Run, tell: &dyn Fn(&str)) -> Result<Value> {
    let path = run.dir.join(CHART);
    let saved = match files::read_if_sound::<SavedChart>(&path) {
        Some(saved) if saved.attempt == run.status.attempt_id => return Ok(saved.ast),
        saved => saved,
    };
    let (places, chart) = (Places::new(&run.meta.work_dir), &run.meta.chart_path);
    let load = || {
        require_chart(&places, chart)?;
        let ast = Engine::start(&places, tell)?.load(&places, chart, run.meta.export_name.as_deref())?;
        let saved = SavedChart { attempt: run.status.attempt_id.clone(), ast };
        // A folder that cannot be written to can still be read.
        let _ = files::write(&path, &saved);
        Ok(saved.ast)
    };
    load().or_else(|error: anyhow::Error| saved.map(|saved| saved.ast).ok_or(error))
}
