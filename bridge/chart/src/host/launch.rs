//! From a request to a running runner. All that can be refused is refused before a run is made or changed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value, json};
use tau_protocol::now_ms;

use super::Launch;
use crate::engine::Engine;
use crate::places::quoted;
use crate::run::{CHART, CLAIM, CONFIG, META, Meta, OUTPUT, Run, SEAT, SavedChart, Seat};
use crate::{Places, files};

/// How often an agent that stops without a valid result is asked again.
const RETRIES: u32 = 2;

pub struct Started {
    pub engine: Engine,
    pub run: Run,
    /// Keeps a second runner off the log.
    pub claim: File,
}

pub fn begin(places: &Places, launch: &Launch) -> Result<Started> {
    let existing = launch.dir.as_deref().map(Run::open).transpose()?.flatten();
    let home = launch.dir.as_deref().and_then(Path::parent).map_or_else(|| places.runs(), Into::into);
    fs::create_dir_all(&home).with_context(|| format!("cannot make {}", home.display()))?;
    let unplaced = tempfile::Builder::new().append(true).tempfile_in(&home)?;
    let output = existing.as_ref().map(|run| files::lock_file(&run.dir.join(OUTPUT))).transpose()?;

    let mut engine = Engine::spawn(places, Some(output.as_ref().unwrap_or(unplaced.as_file())))?;
    let ast = engine.load_checked(places, &launch.chart, launch.export.as_deref())?;
    let agents = places.agents(&launch.chart)?;
    engine.call("plan", json!(agents)).map_err(|error| {
        let missing = error.to_string().strip_prefix("Agent definition '").and_then(|rest| {
            let file = launch.chart.with_file_name("agents").join(format!("{}.md", rest.split_once('\'')?.0));
            Some(format!("Write its system prompt in {}", file.display()))
        });
        anyhow!(
            "an agent of the chart cannot start: {error}\n{}, and try again",
            missing.as_deref().unwrap_or("Correct it")
        )
    })?;

    let (dir, claim, args) = match existing {
        Some(run) => {
            let claim = claim(&run.dir)?;
            for branch in &launch.branches {
                require_replay(&mut engine, &run, branch, launch.ignore_replay_warnings)?;
            }
            adopt(&run, launch.session.as_deref())?;
            // The engine ignores them unless a rewind has emptied the branch.
            let args = run.args()?;
            (run.dir, claim, args)
        }
        None => {
            require_known(&launch.args, &ast)?;
            let dir = create(&mut engine, places, launch, &ast)?;
            unplaced.persist(dir.join(OUTPUT))?;
            (dir.clone(), claim(&dir)?, with_defaults(&launch.args, &ast))
        }
    };

    let attempt = format!("{}-{}", now_ms(), process::id());
    let mut config = json!({
        "runId": files::name_of(&dir), "runDir": dir, "chartPath": launch.chart, "chartId": ast["id"],
        "workDir": places.cwd, "agentDir": places.pi, "branchIds": launch.branches, "attemptId": attempt,
        "exportName": launch.export, "args": (!args.is_empty()).then_some(args), "defaultModel": launch.model,
        "modelRoles": agents.model_roles, "toolsets": agents.toolsets,
        "ignoreReplayWarnings": launch.ignore_replay_warnings,
    });
    config.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    files::write(&dir.join(CONFIG), &config)?;
    files::write(&dir.join(CHART), &SavedChart { attempt: Some(attempt), ast })?;
    files::write(&dir.join(SEAT), &Seat { socket: launch.socket.clone(), surface: launch.surface, steps: Vec::new() })?;
    let sockets = engine.scratch.path().to_owned();
    engine.call(
        "start",
        json!({"config": config, "agentDirs": agents.agent_dirs, "sockets": sockets, "retries": RETRIES}),
    )?;
    Ok(Started { engine, run: Run::open(&dir)?.context("the run was deleted as it started")?, claim })
}

fn claim(dir: &Path) -> Result<File> {
    let file = files::lock_file(&dir.join(CLAIM))?;
    // The last host lets go a moment after its run reads as ended.
    while file.try_lock().is_err() {
        let run = Run::open(dir)?.context("the run was deleted")?;
        ensure!(!run.is_live(), "the run {} has just been started by someone else", run.id);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Ok(file)
}

/// A misspelt argument would leave its default in force.
fn require_known(given: &Map<String, Value>, ast: &Value) -> Result<()> {
    let mut known = BTreeSet::from_iter(ast["args"].as_object().into_iter().flat_map(Map::keys).map(String::as_str));
    let mut parts = vec![ast];
    while let Some(part) = parts.pop() {
        known.extend(part["name"].as_str().filter(|_| part["kind"] == "arg"));
        parts.extend(part.as_array().into_iter().flatten().chain(part.as_object().into_iter().flat_map(Map::values)));
    }
    let Some(unknown) = given.keys().find(|name| !known.contains(name.as_str())) else { return Ok(()) };
    let known = if known.is_empty() { "none".to_owned() } else { Vec::from_iter(known).join(", ") };
    bail!("the chart has no argument {unknown:?}. It takes {known}")
}

/// The engine applies none of the defaults that a chart declares.
fn with_defaults(given: &Map<String, Value>, ast: &Value) -> Map<String, Value> {
    let declared = ast["args"].as_object().into_iter().flatten();
    let defaults = declared.filter_map(|(name, arg)| Some((name.clone(), arg.get("default")?.clone())));
    defaults.chain(given.clone()).collect()
}

fn create(engine: &mut Engine, places: &Places, launch: &Launch, ast: &Value) -> Result<PathBuf> {
    let meta = Meta {
        chart_path: launch.chart.clone(),
        export_name: launch.export.clone(),
        work_dir: places.cwd.clone(),
        chart_id: ast["id"].as_str().unwrap_or_default().to_owned(),
        created_at: String::new(),
        origin_session_id: launch.session.clone(),
    };
    // Two runs of one second would be given one name.
    let _alone = files::locked(&places.runs().join(".lock"))?;
    if let Some(dir) = &launch.dir {
        ensure!(files::entries(dir).is_empty(), "{} holds no run and is not empty. Name another folder", dir.display());
        let link = places.runs().join(files::name_of(dir));
        // By this link it is listed and followed like any other.
        if link != *dir {
            symlink(dir, &link).with_context(|| format!("there is a run named {} already", files::name_of(dir)))?;
        }
    }
    Ok(serde_json::from_value(
        engine.call("create", json!({"root": places.runs(), "runDir": launch.dir, "meta": meta}))?,
    )?)
}

/// Gates and the end notice go to the session that set the run going last.
fn adopt(run: &Run, session: Option<&str>) -> Result<()> {
    let Some(session) = session.filter(|&session| Some(session) != run.meta.origin_session_id.as_deref()) else {
        return Ok(());
    };
    let mut meta: Value = files::read(&run.dir.join(META))?.context("the run was deleted")?;
    meta["originSessionId"] = session.into();
    files::write(&run.dir.join(META), &meta)
}

/// Left to the engine, an edited chart would mark the run as failed.
fn require_replay(engine: &mut Engine, run: &Run, branch: &str, ignore_warnings: bool) -> Result<()> {
    let verdict = engine.call("replay", json!({"runDir": run.dir, "branchId": branch}))?;
    let (rewind, restart) = (format!("{} --branch {}", run.command("rewind"), quoted(branch)), run.command("restart"));
    if let Some(error) = verdict["broken"].as_str() {
        bail!("the log no longer fits the chart: {error}\nRun `{rewind} --to compatible`, or `{restart}`");
    }
    let changed: Vec<String> = serde_json::from_value(verdict["changed"].clone())?;
    if let Some(first) = changed.first().filter(|_| !ignore_warnings) {
        bail!(
            "replay warning: the chart was edited in steps that have run ({}). Redo them with `{rewind} --state {}`, \
             start anew with `{restart}`, or keep their results with --ignore-replay-warnings",
            changed.join(", "),
            quoted(first)
        );
    }
    Ok(())
}
