//! A pi for each agent step: in a background surface, or with no server as a plain process.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde::Deserialize;
use serde_json::{Value, json};
use tau_agent::text::one_line;
use tau_agent::{Cancel, lock};
use tau_protocol::methods::surface::{self, Spawn};
use tau_protocol::{Client, Placement, Size, SurfaceId, paths};

use super::Launch;
use crate::engine::{Engine, setup};
use crate::run::{OUTPUT, Run, SEAT, Seat, SeatedStep};
use crate::{Places, files};

/// A pi that ends before its step does, as when its pane is closed, goes on in another.
const STARTS: usize = 3;
const KILL_AFTER: Duration = Duration::from_secs(3);
const SIZE: Size = Size { cols: 120, rows: 36 };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    id: u64,
    address: String,
    agent: String,
    branch: String,
    state: String,
    workspace: String,
    session_file: String,
    system_prompt: String,
    prompt_mode: String,
    model_ref: Option<String>,
    thinking_level: Option<String>,
    tools: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    Open(Box<Step>),
    Close(u64),
    Held(u64, bool),
}

pub struct Steps {
    run: Run,
    project: PathBuf,
    scratch: PathBuf,
    extensions: Vec<PathBuf>,
    runner: Mutex<UnixStream>,
    seat: Mutex<Seat>,
    open: Mutex<HashMap<u64, (Cancel, JoinHandle<()>)>>,
}

impl Steps {
    pub fn new(places: &Places, launch: &Launch, run: &Run, engine: &Engine) -> Result<Self> {
        let mut extensions = vec![setup::runner_dir()?.join("step.ts")];
        // Hyperchart's own extension loads the bundles' by itself.
        if !places.has_original_extension() {
            extensions.extend(places.extensions(Some(&launch.chart)));
        }
        Ok(Self {
            run: run.clone(),
            project: places.cwd.clone(),
            scratch: engine.scratch.path().to_owned(),
            extensions,
            runner: Mutex::new(engine.line.stream().try_clone()?),
            seat: Mutex::new(run.seat().unwrap_or_default()),
            open: Mutex::default(),
        })
    }

    pub fn hear(self: &Arc<Self>, message: Value) {
        match serde_json::from_value(message) {
            Ok(Request::Open(step)) => {
                let (id, steps, cancel) = (step.id, self.clone(), Cancel::default());
                let closing = cancel.clone();
                let mut open = lock(&self.open);
                open.retain(|_, (_, thread)| !thread.is_finished());
                open.insert(id, (cancel, thread::spawn(move || steps.attend(&step, &closing))));
            }
            Ok(Request::Close(id)) => lock(&self.open).get(&id).into_iter().for_each(|(cancel, _)| cancel.cancel()),
            Ok(Request::Held(id, held)) => {
                if lock(&self.seat).steps.iter().any(|step| step.id == id && step.held != held) {
                    self.reseat(|steps| {
                        steps.iter_mut().filter(|step| step.id == id).for_each(|step| step.held = held)
                    });
                }
            }
            // The answer to a `gone`.
            Err(_) => {}
        }
    }

    pub fn close_all(&self) {
        let open = std::mem::take(&mut *lock(&self.open));
        open.values().for_each(|(cancel, _)| cancel.cancel());
        open.into_values().for_each(|(_, thread)| _ = thread.join());
    }

    fn reseat(&self, change: impl FnOnce(&mut Vec<SeatedStep>)) {
        let mut seat = lock(&self.seat);
        change(&mut seat.steps);
        // It only tells widgets where to look, and must not bring a deleted run's folder back.
        if self.run.dir.exists() {
            let _ = files::write(&self.run.dir.join(SEAT), &*seat);
        }
    }

    fn attend(&self, step: &Step, cancel: &Cancel) {
        let mut last_words = String::new();
        for _ in (0..STARTS).take_while(|_| !cancel.is_cancelled()) {
            last_words = self.run_pi(step, cancel).unwrap_or_else(|error| format!("{error:#}"));
            self.reseat(|steps| steps.retain(|seated| seated.id != step.id));
        }
        let error = format!("pi ended {STARTS} times before {} finished: {last_words}", step.agent);
        let _ = writeln!(lock(&self.runner), "{}", json!({"op": "gone", "id": step.id, "error": error}));
    }

    /// Returns when pi has ended, with what it said last.
    fn run_pi(&self, step: &Step, cancel: &Cancel) -> Result<String> {
        let Seat { socket, surface: origin, .. } = lock(&self.seat).clone();
        let mut env = tau_protocol::process::environment();
        env.remove("HYPERCHART_PG_DSN");
        let added = [
            ("TAU_CHART_STEP", step.address.clone()),
            ("HYPERCHART_PROJECT_DIR", self.project.to_string_lossy().into_owned()),
            ("HYPERCHART_BRANCH_WORKSPACE", step.workspace.clone()),
            (paths::SOCKET_VARIABLE, socket.to_string_lossy().into_owned()),
        ];
        env.extend(added.map(|(name, value)| (name.to_owned(), value)));
        let spawn = Spawn {
            argv: self.command_line(step)?,
            cwd: Some(step.workspace.clone()),
            env: Some(env),
            placement: Placement::Background,
            size: Some(SIZE),
            keep: true,
            attended: true,
            title: Some(one_line(&format!("{} · {}", step.agent, step.state), 80)),
            ..Spawn::default()
        };
        let seated = Client::connect(&socket).and_then(|mut client| {
            let beside_origin = client.call(&Spawn { surface_id: origin, ..spawn.clone() });
            Ok((beside_origin.or_else(|_| client.call(&spawn))?, client))
        });
        let Ok((spawned, mut client)) = seated else { return self.run_unseen(step, spawn, cancel) };
        let surface_id = Some(spawned.id);
        self.sit(step, surface_id);
        let pid = Pid::from_raw(spawned.pid as i32).context("pi has no process")?;
        let words = until_ended(pid, cancel, || {
            // Closing the pane or stopping the server ends the wait a moment before it ends pi.
            if client.call(&surface::Wait { surface_id, exit: true, ..Default::default() }).is_err() {
                while test_kill_process(pid).is_ok() {
                    thread::sleep(Duration::from_millis(100));
                }
                return Default::default();
            }
            let words = client.call(&surface::ReadText { surface_id, join: true, ..Default::default() });
            let _ = client.call(&surface::Close { surface_id });
            words.unwrap_or_default()
        });
        Ok(one_line(&words, 400))
    }

    fn run_unseen(&self, step: &Step, spawn: Spawn, cancel: &Cancel) -> Result<String> {
        let log = self.run.dir.join(OUTPUT);
        let mut pi = Command::new(&spawn.argv[0])
            .args(&spawn.argv[1..])
            .args(["--mode", "rpc"])
            .envs(spawn.env.unwrap_or_default())
            .current_dir(&step.workspace)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(files::lock_file(&log)?)
            .process_group(0)
            .spawn()
            .map_err(|error| anyhow!("cannot start pi, which runs agent steps: {error}"))?;
        self.sit(step, None);
        // pi ends with its input, which `wait` would close.
        let _input = pi.stdin.take();
        let ending = until_ended(Pid::from_child(&pi), cancel, || pi.wait())?;
        Ok(format!("{ending}; see {}", log.display()))
    }

    fn sit(&self, step: &Step, surface: Option<SurfaceId>) {
        let (id, branch, state) = (step.id, step.branch.clone(), step.state.clone());
        self.reseat(|steps| steps.push(SeatedStep { id, branch, state, surface, held: false }));
    }

    fn command_line(&self, step: &Step) -> Result<Vec<String>> {
        let prompt = format!(
            "{}\n\nYou are working on one step of a workflow, with two directories.\n\
             The project: {}\n\
             This branch's workspace, where you are now: {}\n\
             The workspace is not a checkout of the project, and holds only the workflow's artifacts. Reach the \
             project's files by their absolute paths. What you change there is not undone by a rewind or kept apart \
             from other branches.",
            step.system_prompt,
            self.project.display(),
            step.workspace
        );
        let prompt_file = self.scratch.join(format!("{}.md", step.id));
        fs::write(&prompt_file, prompt.trim_start())?;
        let prompt_flag = if step.prompt_mode == "append" { "--append-system-prompt" } else { "--system-prompt" };
        let text = |path: &PathBuf| Some(path.to_string_lossy().into_owned());
        let options = [
            (prompt_flag, text(&prompt_file)),
            ("--session", Some(step.session_file.clone())),
            ("--model", step.model_ref.clone()),
            ("--thinking", step.thinking_level.clone()),
            ("--tools", step.tools.as_ref().map(|tools| tools.join(","))),
        ];
        let options = options.into_iter().chain(self.extensions.iter().map(|path| ("--extension", text(path))));
        let options = options.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        // What earlier steps left in the workspace is no project to load extensions from.
        Ok(["pi", "--no-approve"].map(String::from).into_iter().chain(options).collect())
    }
}

/// Runs `wait`, which returns when the process has ended, and on cancellation makes it end.
fn until_ended<T>(pid: Pid, cancel: &Cancel, wait: impl FnOnce() -> T) -> T {
    let ended = Cancel::default();
    let seen = ended.clone();
    let _ender = cancel.on_cancel(move || {
        let _ = kill_process(pid, Signal::TERM);
        thread::spawn(move || seen.sleep(KILL_AFTER).then(|| kill_process(pid, Signal::KILL)));
    });
    let result = wait();
    ended.cancel();
    result
}
