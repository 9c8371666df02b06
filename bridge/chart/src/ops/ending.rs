//! Stopping and deleting runs.

use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::{Signal, kill_process, kill_process_group, test_kill_process};
use serde_json::json;

use super::{Caller, Refused, Report};
use crate::files;
use crate::places::canonical;
use crate::run::{CLAIM, Run, State};

/// Longer than the engine gives a script, and than a step's pi gets.
const PATIENCE: Duration = Duration::from_secs(8);

pub fn stop(caller: &Caller, only: Option<&str>) -> Result<Report> {
    let runs =
        only.map_or_else(|| Ok(caller.places.owned_runs()), |name| caller.places.find_run(name).map(|run| vec![run]))?;
    let runs: Vec<Run> = runs.into_iter().filter(|run| run.is_live() || run.status.state == State::Dead).collect();
    halt(caller, &runs)?;
    let ids = Vec::from_iter(runs.iter().map(|run| run.id.as_str()));
    let text = if ids.is_empty() { "Nothing is running.".to_owned() } else { format!("Stopped {}", ids.join(", ")) };
    Ok(Report::new(json!({"stopped": ids}), text))
}

/// Returns when their runners have ended.
fn halt(caller: &Caller, runs: &[Run]) -> Result<()> {
    let runner = |run: &Run| run.runner().filter(|_| run.is_live());
    runs.iter().filter_map(runner).for_each(|pid| _ = kill_process(pid, Signal::TERM));
    let deadline = Instant::now() + PATIENCE;
    for run in runs {
        if let Some(pid) = runner(run) {
            let leads_group = tau_protocol::process::group_of(pid) == Some(pid);
            while test_kill_process(pid).is_ok() && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(10));
            }
            if leads_group {
                let _ = kill_process_group(pid, Signal::KILL);
            } else if Instant::now() >= deadline {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
        let Some((now, _claim)) = after_host(run)? else { continue };
        if now.is_live() || now.status.state == State::Dead || (Instant::now() >= deadline && now.status.pid.is_none())
        {
            caller.engine()?.call("bury", json!({"runDir": run.dir}))?;
        }
    }
    Ok(())
}

/// Records the end of a dead run, which the engine would take as live for a while.
pub fn bury(caller: &Caller, run: &Run) -> Result<()> {
    if run.status.state == State::Dead
        && let Some((now, _claim)) = after_host(run)?
        && now.status.state == State::Dead
    {
        caller.engine()?.call("bury", json!({"runDir": run.dir, "error": run.death()}))?;
    }
    Ok(())
}

/// tau's host has the last word on a launch. This is the run after that, held; `None` if it was launched again.
fn after_host(run: &Run) -> Result<Option<(Run, fs::File)>> {
    let claim = files::lock_file(&run.dir.join(CLAIM))?;
    loop {
        let (is_held, now) = (claim.try_lock().is_ok(), run.reopen()?);
        if now.status.attempt_id != run.status.attempt_id {
            return Ok(None);
        } else if is_held {
            return Ok(Some((now, claim)));
        }
        thread::sleep(Duration::from_millis(10));
    }
}

pub fn delete(caller: &Caller, run: Run, confirmed: bool) -> Result<Report> {
    let dir = canonical(&run.dir);
    ensure!(!caller.places.cwd.starts_with(&dir), "{} holds the project, and is not only a run", dir.display());
    let verb = if run.is_live() { "Stop and delete" } else { "Delete" };
    let question = format!("{verb} {} with its log, branches, sessions and artifacts? It cannot be restored.", run.id);
    if !confirmed && !caller.front.confirm(&question)? {
        return Err(Refused(format!("{} was not deleted", run.id)).into());
    }
    let run = run.reopen()?;
    if run.is_live() {
        halt(caller, std::slice::from_ref(&run))?;
    }
    let link = caller.places.runs().join(&run.id);
    if link.is_symlink() && canonical(&link) == dir {
        fs::remove_file(&link)?;
    }
    fs::remove_dir_all(&dir).with_context(|| format!("cannot delete {}", dir.display()))?;
    Ok(Report::new(json!({"deleted": run.id}), format!("Deleted {}", run.id)))
}
