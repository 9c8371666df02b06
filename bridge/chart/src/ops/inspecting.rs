//! The engine's own views of a chart or a run: digests, and the browser inspector.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tau_protocol::paths;

use super::{Caller, Report, View};
use crate::engine::{Engine, Line, chart_of, require_chart};
use crate::files;
use crate::run::{Run, State};

/// An open page asks several times a second.
const IDLE_MS: u64 = 10 * 60 * 1000;

pub fn inspect(caller: &Caller, chart: &str, export: Option<&str>) -> Result<Report> {
    let (mut engine, subject) = chart_subject(caller, chart, export)?;
    let obstacle = engine.call("plan", subject["agents"].clone()).err();
    let mut digest = engine.call("chartDigest", subject)?;
    obstacle.into_iter().for_each(|error| digest["cannotRun"] = error.to_string().into());
    Ok(Report::digest(digest))
}

pub fn run_inspect(caller: &Caller, run: &Run, branch: Option<&str>) -> Result<Report> {
    let subject = run_subject(caller, run, branch)?;
    let (log, graph) = (run.log()?, serde_json::from_value(subject["ast"].clone())?);
    let branch = run.branch(&log, Some(&graph), &log.choose(branch)?)?;
    let mut digest = caller.engine()?.call("runDigest", subject)?;
    digest["branchStatus"] = branch.own_status.into();
    digest["openGates"] = branch.gates.iter().map(|gate| gate.seq_id).collect();
    let death = (run.status.state == State::Dead).then(|| run.death());
    digest["warnings"] = death.into_iter().chain(log.tear().filter(|_| !run.is_live())).collect();
    Ok(Report::digest(digest))
}

fn chart_subject(caller: &Caller, chart: &str, export: Option<&str>) -> Result<(Engine, Value)> {
    let chart = caller.places.find_chart(chart)?;
    require_chart(&caller.places, &chart)?;
    let mut engine = caller.engine()?;
    let ast = engine.load_checked(&caller.places, &chart, export)?;
    Ok((engine, json!({"ast": ast, "chartPath": chart, "agents": caller.places.agents(&chart)?})))
}

fn run_subject(caller: &Caller, run: &Run, branch: Option<&str>) -> Result<Value> {
    let branch = run.log()?.choose(branch)?;
    let (ast, chart) = (chart_of(run, &|progress| caller.front.tell(progress))?, &run.meta.chart_path);
    let run = json!({"runDir": run.dir, "branchId": branch});
    Ok(json!({"ast": ast, "chartPath": chart, "agents": caller.places.agents(chart)?, "run": run}))
}

pub fn view(caller: &Caller, View { run, branch, chart, export, no_open, close }: View) -> Result<Report> {
    if close {
        let sockets = files::entries(&inspectors()).into_iter().filter_map(|path| UnixStream::connect(path).ok());
        let closed = sockets.map(Line::new).fold(0, |closed, mut line| {
            let _ = line.call("quit", json!({}));
            closed + usize::from(line.next().is_none())
        });
        return Ok(Report::new(json!({"closed": closed}), if closed > 0 { "Closed" } else { "No inspector runs." }));
    }
    let subject = match (run, chart) {
        (Some(run), None) => run_subject(caller, &caller.places.find_run(&run)?, branch.as_deref())?,
        (None, Some(chart)) => chart_subject(caller, &chart, export.as_deref())?.1,
        _ => anyhow::bail!("name either a run or a chart to view"),
    };
    let opened = inspector(caller)?.call("view", json!({"subject": subject, "open": !no_open}))?;
    let url = opened["url"].as_str().context("the inspector gave no address")?;
    Ok(Report::new(json!({"url": url}), url))
}

fn inspectors() -> PathBuf {
    paths::state_root().join(".chart")
}

/// One process serves all that ask for the same address, so that a forwarded port goes on working.
fn inspector(caller: &Caller) -> Result<Line> {
    let bind =
        ["HYPERCHART_INSPECTOR_HOST", "HYPERCHART_INSPECTOR_PORT"].map(|name| env::var(name).unwrap_or_default());
    let address = inspectors().join(&files::digest(bind.join(" "))[..8]);
    let _alone = files::locked(&inspectors().join("lock"))?;
    fs::set_permissions(inspectors(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    if UnixStream::connect(&address).is_err() {
        let _ = fs::remove_file(&address);
        caller.engine()?.call("linger", json!({"address": address, "idleMs": IDLE_MS}))?;
    }
    Ok(Line::new(UnixStream::connect(&address).context("cannot reach the inspector")?))
}
