//! Starting, resuming and restarting runs, and waiting for them.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tau_agent::text::one_line;

use super::reading::summary;
use super::{Caller, How, Report, Start, gate_digest, gate_line, way_to_answer};
use crate::changes::Changes;
use crate::engine::{require_chart, setup};
use crate::host::Launch;
use crate::places::{canonical, quoted};
use crate::run::{Branch, Gate, Notice, Run, State};

const NOT_YOURS: &str = "This question is for the user, and is in tau's inbox too. Respond only with what they answer.";

pub fn start(caller: &Caller, Start { chart, args, run_dir, export, how }: Start) -> Result<Report> {
    let chart = chart.map(|name| caller.places.find_chart(&name)).transpose()?;
    let dir = run_dir.as_deref().map(|name| caller.places.run_dir(name));
    if let Some(name) = run_dir.filter(|_| chart.is_none() || dir.iter().any(|dir| dir.join(crate::run::META).exists()))
    {
        let run = caller.places.find_run(&name)?;
        let is_same_chart = chart.is_none_or(|chart| canonical(&chart) == canonical(&run.meta.chart_path));
        ensure!(is_same_chart, "the run {} is of another chart, {}", run.id, run.meta.chart_path.display());
        ensure!(export.is_none() || export == run.meta.export_name, "the run {} is of another export", run.id);
        ensure!(
            args.is_none(),
            "the run {} keeps the arguments that it began with. Start a new one for others",
            run.id
        );
        return resume(caller, run, how);
    }
    ensure!(how.branches.is_empty() || how.branches == ["main"], "a new run has one branch, main. Fork it for others");
    let chart = chart.context("name a chart to run, or a run to resume")?;
    let new = Launch { chart, export, args: args.unwrap_or_default(), dir, ..Launch::default() };
    launch(caller, Launch { branches: vec!["main".into()], ..new }, how.wait, Vec::new())
}

pub fn restart(caller: &Caller, run: &Run, wait: bool) -> Result<Report> {
    let args = run.args()?;
    let (chart, export) = (run.meta.chart_path.clone(), run.meta.export_name.clone());
    launch(caller, Launch { chart, export, args, branches: vec!["main".into()], ..Launch::default() }, wait, Vec::new())
}

pub fn resume(caller: &Caller, run: Run, How { mut branches, wait, ignore_replay_warnings }: How) -> Result<Report> {
    let log = run.log()?;
    if branches.is_empty() {
        branches.push(log.choose(None)?);
    }
    ensure!(BTreeSet::from_iter(&branches).len() == branches.len(), "a branch is named twice");
    let graph = run.saved_graph().map(|saved| saved.ast);
    let chosen: Vec<Branch> = branches.iter().map(|id| run.branch(&log, graph.as_ref(), id)).collect::<Result<_>>()?;
    if run.is_live() {
        if let Some(idle) = branches.iter().find(|id| !run.status.branch_ids.contains(id)) {
            bail!(
                "the run is live without the branch {idle}. Run `{}`, then resume them together",
                run.command("stop")
            );
        }
        caller.show_runs();
        return if wait { self::wait(caller, run) } else { Ok(started(&run, "is running already", Vec::new())) };
    }
    if let Some(obstacle) = log.tear().or_else(|| chosen.iter().find_map(|branch| way_past_failure(&run, branch))) {
        bail!(obstacle);
    }
    // Another host's rewind can leave a branch there. An answer that the runner had no time to record is still good.
    for id in &branches {
        if let Some(gate) = run.settled_gate(&log, id, |asked| log.has_outcome(id, asked))? {
            let (state, rewind, id, seq) = (&gate.action_uid.state, run.command("rewind"), quoted(id), gate.seq_id);
            bail!(
                "the gate {state} would take its old answer without asking. Run `{rewind} --branch {id} --seq {seq} --start`"
            );
        }
    }
    let unfinished = chosen.iter().flat_map(|branch| branch.walk.open_visits());
    let repeats = unfinished.filter(|visit| visit.action == "script").map(|visit| visit.state.clone()).collect();
    let (chart, export, dir) = (run.meta.chart_path, run.meta.export_name, Some(canonical(&run.dir)));
    launch(caller, Launch { chart, export, dir, branches, ignore_replay_warnings, ..Launch::default() }, wait, repeats)
}

/// A failure is in the log, so resuming would only fail again.
pub fn way_past_failure(run: &Run, branch: &Branch) -> Option<String> {
    let (state, error) = branch.walk.failure.as_ref()?;
    let target = match branch.walk.visits.iter().rfind(|visit| visit.state == *state) {
        Some(visit) => format!("--seq {}", visit.seq_id),
        None => format!("--state {}", quoted(state)),
    };
    let (rewind, id, error) = (run.command("rewind"), quoted(&branch.id), one_line(error, 300));
    Some(format!("{state} failed ({error}). To try it again: `{rewind} --branch {id} {target} --start`"))
}

/// The error of the last launch, with the way on.
pub fn explain(run: &Run, branches: &[Branch], error: &str) -> Vec<String> {
    let named =
        branches.iter().filter(|branch| error.split("; ").any(|part| part.starts_with(&format!("{}: ", branch.id))));
    let failures: Option<Vec<String>> = named.map(|branch| way_past_failure(run, branch)).collect();
    let hint = if error.contains("no argument '") { ". Start a new run that gives it with --args" } else { "" };
    failures.filter(|failures| !failures.is_empty()).unwrap_or_else(|| vec![format!("{error}{hint}")])
}

fn launch(caller: &Caller, launch: Launch, wait: bool, repeats: Vec<String>) -> Result<Report> {
    require_chart(&caller.places, &launch.chart)?;
    setup::prepare(&|progress| caller.front.tell(progress))?;
    let Caller { socket, surface, session, model, .. } = caller;
    let (cwd, socket, session, model) = (caller.places.cwd.clone(), socket.clone(), session.clone(), model.clone());
    let run = Launch { cwd, socket, surface: *surface, session, model, ..launch }.start()?;
    caller.show_runs();
    let report = started(&run, "started", repeats);
    if !wait {
        return Ok(report);
    }
    caller.front.tell(&report.text);
    self::wait(caller, run)
}

fn started(run: &Run, what: &str, repeats: Vec<String>) -> Report {
    let (mut json, mut text) = (summary(run), format!("{} {what}", run.id));
    json["final"] = false.into();
    json["branchIds"] = json!(run.status.branch_ids);
    if !repeats.is_empty() {
        text += &format!("\nThese scripts had not finished, and run again from their start: {}", repeats.join(", "));
        json["repeats"] = repeats.into();
    }
    Report::new(json, text)
}

/// Until the run ends, or any run of its session is at a gate.
fn wait(caller: &Caller, mut run: Run) -> Result<Report> {
    let mut changes = Changes::new()?;
    changes.add_root(&caller.places.runs())?;
    let waker = changes.waker();
    let _waker = caller.cancel.on_cancel(move || waker.wake());
    loop {
        run = run.reopen()?;
        // Runs that no session began have nothing to do with each other.
        let session = run.meta.origin_session_id.as_deref().filter(|&id| Some(id) == caller.session.as_deref());
        let mut peers = session.map_or_else(Vec::new, |session| caller.places.session_runs(session));
        peers.push(run.clone());
        if let Some(gate) = Gate::active(&peers) {
            gate.mark_shown()?;
            let digest = if caller.is_agent { gate_digest(caller, &gate)? } else { gate.to_json() };
            let waited = json!({"runId": run.id, "runDir": run.dir});
            let mut json = json!({"final": false, "boundary": "user", "gate": digest, "waitedRun": waited});
            let next = if caller.is_agent { NOT_YOURS.to_owned() } else { way_to_answer(&gate) };
            json["next"] = next.as_str().into();
            return Ok(Report::new(json, format!("{} waits at {}\n{next}", gate.run_id, gate_line(&gate))));
        }
        if !run.is_live() {
            let mut report = end_report(&run);
            if let Some(message) = run.notice().as_ref().and_then(Notice::message).filter(|_| !caller.is_agent) {
                report.text += &format!("\n{message}");
            }
            return Ok(report);
        }
        ensure!(!caller.cancel.is_cancelled(), "the wait was cancelled, and the run {} goes on", run.id);
        changes.wait(true);
    }
}

pub fn end_report(run: &Run) -> Report {
    let (mut json, mut text) = (summary(run), format!("{} {}", run.id, run.status.state.name()));
    json["final"] = true.into();
    if let Some(error) = json["error"].as_str() {
        let log = run.log().unwrap_or_default();
        text += &format!(": {}", explain(run, &run.branches(&log, None), error).join("\n"));
    }
    if let Some(notice) = run.notice() {
        json["artifacts"] = notice.payload.artifacts.into();
    }
    Report { json, text, failed: run.status.state != State::Complete }
}
