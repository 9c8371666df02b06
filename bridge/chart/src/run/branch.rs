//! One branch of a run, as it stands: its states, gates and progress.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::graph::Graph;
use super::{Gate, Log, Mark, Run, State, Walk};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    pub pct: usize,
}

#[derive(Debug)]
pub struct Branch {
    pub id: String,
    pub head: Option<u64>,
    pub walk: Walk,
    pub gates: Vec<Gate>,
    /// Every state of the chart, each before those inside it, with the instances of maps spelled out.
    pub outline: Vec<String>,
    /// As the engine's inspector has it, which is by the last launch.
    pub status: &'static str,
    /// By this branch's own records and gates.
    pub own_status: &'static str,
    /// `None` without the chart.
    pub progress: Option<Progress>,
}

impl Run {
    pub fn branch(&self, log: &Log, graph: Option<&Graph>, id: &str) -> Result<Branch> {
        let head = log.head(id)?;
        let history = log.history(head);
        let walk = Walk::new(graph.unwrap_or(&Graph::default()), &history);
        let gates = if walk.succeeded.is_some() { Vec::new() } else { self.open_gates(id, &history) };
        let busy = walk.open_visits().any(|visit| visit.mark == Mark::Running);
        let status = match self.status.state {
            _ if walk.failure.is_some() => "failed",
            State::Starting | State::Running if !busy && !gates.is_empty() => "blocked",
            State::Starting | State::Running => "running",
            State::Stopping | State::Stopped => "paused",
            State::Complete => "completed",
            State::Failed => "failed",
            State::Dead => "dead",
        };
        let own_status = match walk.succeeded {
            Some(true) => "completed",
            Some(false) => "failed",
            None if graph.is_some() && log.heads.len() == 1 && matches!(status, "failed" | "dead") => "interrupted",
            None if log.heads.len() == 1 => status,
            None if self.status.branch_ids.iter().any(|live| live == id) || graph.is_none() => status,
            None => "paused",
        };
        let progress = match own_status {
            "completed" | "failed" => Some(Progress { done: 1, total: 1, pct: 100 }),
            _ => graph.map(|graph| progress(graph, &walk)),
        };
        let mut outline = Vec::new();
        graph.into_iter().for_each(|graph| list_states(graph, &walk, None, &mut outline));
        Ok(Branch { id: id.to_owned(), head, walk, gates, outline, status, own_status, progress })
    }

    pub fn branches(&self, log: &Log, graph: Option<&Graph>) -> Vec<Branch> {
        log.heads.iter().filter_map(|(id, _)| self.branch(log, graph, id).ok()).collect()
    }

    /// Those that a runner works on now, by the chart as it was saved.
    pub fn live_branches(&self) -> Result<Vec<Branch>> {
        let (log, saved) = (self.log()?, self.saved_graph());
        let graph = saved.as_ref().map(|saved| &saved.ast);
        self.status.branch_ids.iter().map(|id| self.branch(&log, graph, id)).collect()
    }
}

impl Branch {
    pub fn states(&self) -> BTreeMap<&str, Mark> {
        let acted = self.walk.visits.iter().map(|visit| &visit.state);
        self.outline.iter().chain(acted).map(|path| (path.as_str(), self.walk.mark(path))).collect()
    }

    pub fn active(&self) -> Vec<&str> {
        self.walk.open_visits().map(|visit| visit.state.as_str()).collect()
    }

    /// `67%`, or nothing without the chart.
    pub fn percentage(&self) -> String {
        self.progress.map(|progress| format!("{}%", progress.pct)).unwrap_or_default()
    }

    pub fn to_json(&self) -> Value {
        json!({
            "headSeqId": self.head,
            "status": self.status,
            "branchStatus": self.own_status,
            "progress": self.progress,
            "openGates": Vec::from_iter(self.gates.iter().map(|gate| gate.seq_id)),
            "active": self.active(),
            "states": self.states(),
        })
    }
}

fn list_states(graph: &Graph, walk: &Walk, scope: Option<&str>, outline: &mut Vec<String>) {
    for id in graph.children(scope) {
        let path = scope.map_or_else(|| id.to_owned(), |scope| format!("{scope}.{id}"));
        outline.push(path.clone());
        if graph.node(&path).is_some_and(|node| node.kind == "map") {
            let keys = walk.instances.get(&path).into_iter().flatten();
            keys.for_each(|key| list_states(graph, walk, Some(&format!("{path}#{key}")), outline));
        } else {
            list_states(graph, walk, Some(&path), outline);
        }
    }
}

/// Finished visits, against the shortest way on from the latest state that runs or else the latest that finished.
/// Actors' visits count as finished ones, and the way on is that of the chart around them.
fn progress(graph: &Graph, walk: &Walk) -> Progress {
    let latest = |wanted: fn(Mark) -> bool| {
        let visits = walk.visits.iter().filter(|visit| wanted(visit.mark) && graph.node(&visit.state).is_some());
        visits.max_by_key(|visit| visit.ended_at.unwrap_or(visit.started_at)).map(|visit| &visit.state)
    };
    let is_finished = |mark| matches!(mark, Mark::Done | Mark::Failed);
    let waits_on_others = || {
        let running = walk.marks.iter().filter(|(_, mark)| **mark == Mark::Running).map(|(path, _)| path);
        running.rev().find(|path| graph.node(path).is_some())
    };
    let current = latest(|mark| mark == Mark::Running).or_else(waits_on_others).or_else(|| latest(is_finished));
    let Some(current) = current else { return Progress::default() };
    let done = walk.visits.iter().filter(|visit| is_finished(visit.mark)).count();
    let waits_for_actors = walk.is_draining.then_some(1);
    match waits_for_actors.or_else(|| graph.distance_to_end(current)).map(|left| done + left) {
        Some(total @ 1..) => Progress { done, total, pct: (200 * done + total) / (2 * total) },
        _ => Progress { done, total: done, pct: 0 },
    }
}
