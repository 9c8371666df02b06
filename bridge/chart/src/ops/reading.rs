//! Lists and statuses, from files alone.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Map, Value, json};
use tau_agent::text::{duration, one_line};
use tau_protocol::now_ms;

use super::starting::{explain, way_past_failure};
use super::{Caller, Report, gate_line, way_to_answer};
use crate::engine::chart_of;
use crate::places::quoted;
use crate::run::{Branch, Gate, Graph, Run, State};

const LATEST_RUNS: usize = 10;

pub fn list(caller: &Caller) -> Report {
    let charts = caller.places.charts();
    let width = charts.iter().map(|chart| chart.name.chars().count()).max().unwrap_or(0);
    let mut lines = Vec::from_iter(
        charts.iter().map(|chart| format!("{:width$}  {:7}  {}", chart.name, chart.scope, chart.path.display())),
    );
    if charts.is_empty() {
        lines.push("No charts. Put NAME.chart.ts in .pi/hypercharts; `ht chart skill` shows how to write one.".into());
    }
    let mut runs = runs(caller, Some(LATEST_RUNS));
    if runs.json["total"] != 0 {
        lines.extend([String::new(), runs.text]);
    }
    Report::new(json!({"charts": charts, "runs": runs.json["runs"].take()}), lines.join("\n"))
}

pub fn runs(caller: &Caller, limit: Option<usize>) -> Report {
    let runs = caller.places.owned_runs();
    let shown = &runs[..limit.unwrap_or(usize::MAX).min(runs.len())];
    let width = shown.iter().map(|run| run.id.chars().count()).max().unwrap_or(0);
    let mut lines = Vec::from_iter(shown.iter().map(|run| run_line(run, width)));
    if shown.len() < runs.len() {
        lines.push(format!("and {} older, which `ht chart runs` lists", runs.len() - shown.len()));
    } else if runs.is_empty() {
        lines.push("No runs in this directory.".into());
    }
    Report::new(json!({"runs": Vec::from_iter(shown.iter().map(summary)), "total": runs.len()}), lines.join("\n"))
}

pub fn run_line(run: &Run, width: usize) -> String {
    let state = if run.answerable_gates().is_empty() { run.status.state.name() } else { "at a gate" };
    format!("{:width$}  {state:9}  {}", run.id, elapsed(run))
}

/// From its first launch until now, or until it last ended.
pub fn elapsed(run: &Run) -> String {
    let until = if run.is_live() { now_ms() } else { run.status.updated_at };
    duration(Duration::from_millis(until.saturating_sub(run.status.started_at)))
}

pub fn summary(run: &Run) -> Value {
    let mut summary = json!({
        "runId": run.id, "chartId": run.meta.chart_id, "runDir": run.dir, "state": run.status.state,
        "createdAt": run.meta.created_at,
    });
    if let Some(error) = if run.status.state == State::Dead { Some(run.death()) } else { run.status.error.clone() } {
        summary["error"] = one_line(&error, 2000).into();
    }
    summary
}

/// Starts Node only for a launch of another host's, and then once.
pub fn graph_of(caller: &Caller, run: &Run) -> Result<Graph> {
    match run.saved_graph() {
        Some(saved) if saved.attempt == run.status.attempt_id => Ok(saved.ast),
        _ => Ok(serde_json::from_value(chart_of(run, &|progress| caller.front.tell(progress))?)?),
    }
}

pub fn status(caller: &Caller, run: &Run, only: Option<&str>) -> Result<Report> {
    let (log, graph) = (run.log()?, graph_of(caller, run));
    let branches = match only {
        Some(id) => vec![run.branch(&log, graph.as_ref().ok(), id)?],
        None => run.branches(&log, graph.as_ref().ok()),
    };
    let mut warnings = run.status.replay_warnings.clone();
    warnings.extend(log.tear().filter(|_| !run.is_live()));
    warnings.extend(graph.err().map(|error| format!("progress is unknown without the chart: {error:#}")));

    let mut json = summary(run);
    let mut lines = vec![format!("{}  {}  {}", run.id, run.status.state.name(), elapsed(run))];
    lines.extend(branches.iter().flat_map(branch_lines));
    let errors = json["error"].as_str().map(|error| explain(run, &branches, error)).unwrap_or_default();
    lines.extend(errors.iter().map(|error| format!("Error: {error}")));
    lines
        .extend(branches.iter().filter_map(|branch| way_past_failure(run, branch)).filter(|way| !errors.contains(way)));
    lines.extend(Gate::first(run.answerable_gates()).as_ref().map(way_to_answer));
    if let Some(paused) = branches.iter().find(|branch| branch.own_status == "paused" && !run.is_live()) {
        let which = if log.heads.len() > 1 { format!(" --branch {}", quoted(&paused.id)) } else { String::new() };
        lines.push(format!("`{}{which}` goes on", run.command("resume")));
    }
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    json["branches"] = Map::from_iter(branches.iter().map(|branch| (branch.id.clone(), branch.to_json()))).into();
    json["gates"] = branches.iter().flat_map(|branch| &branch.gates).map(|gate| gate.to_json()).collect();
    json["pid"] = json!(run.status.pid.filter(|_| run.is_live()));
    json["warnings"] = warnings.into();
    Ok(Report::new(json, lines.join("\n")))
}

fn branch_lines(branch: &Branch) -> Vec<String> {
    let line =
        format!("  {}  {}  {}  {}", branch.id, branch.own_status, branch.percentage(), branch.active().join(", "));
    let gates = branch.gates.iter().map(|gate| format!("    {}", gate_line(gate)));
    [line.trim_end().to_owned()].into_iter().chain(gates).collect()
}

pub fn branches(run: &Run) -> Result<Report> {
    let saved = run.saved_graph();
    let branches = run.branches(&run.log()?, saved.as_ref().map(|saved| &saved.ast));
    let mut lines = Vec::new();
    for branch in &branches {
        lines.push(format!("{}  {}  head {}", branch.id, branch.own_status, json!(branch.head)));
        lines.extend(branch.walk.visits.iter().map(|visit| {
            let event = visit.event.as_deref().unwrap_or_default();
            format!("  {:>4}  {}  {event}", visit.seq_id, visit.state).trim_end().to_owned()
        }));
    }
    let listed = branches.iter().map(|branch| {
        let steps = branch.walk.visits.iter().map(|visit| json!({"seqId": visit.seq_id, "state": visit.state}));
        let steps = Vec::from_iter(steps);
        json!({"branchId": branch.id, "headSeqId": branch.head, "status": branch.own_status, "steps": steps})
    });
    Ok(Report::new(json!({"runId": run.id, "branches": Vec::from_iter(listed)}), lines.join("\n")))
}
