//! Where a branch's records have led. A log names actions and not states, so the chart's shape fills in the rest.
//!
//! This is for display only, and decides nothing about a run. Without a graph it still knows the actions.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::Value;

use super::graph::{Graph, container, is_inside, parent, sibling};
use super::log::{Event, Record};

/// Finals that lead into each other for ever are the engine's to refuse.
const MAX_DEPTH: usize = 200;
const LAST_WORDS: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Pending,
    /// For the user, or for its turn.
    Waiting,
    Running,
    Done,
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Visit {
    pub state: String,
    /// `agent`, `script` or `user`.
    pub action: String,
    /// Of its `invoke` record.
    pub seq_id: u64,
    pub mark: Mark,
    pub event: Option<String>,
    pub started_at: u64,
    pub ended_at: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Walk {
    /// The states that were reached.
    pub marks: BTreeMap<String, Mark>,
    /// The path taken.
    pub visits: Vec<Visit>,
    /// The keys of each map that has spawned.
    pub instances: BTreeMap<String, Vec<String>>,
    /// Whether it ended well, once it has ended.
    pub succeeded: Option<bool>,
    /// It has reached a final state, and waits for its actors.
    pub is_draining: bool,
    /// The state whose action failed, and why.
    pub failure: Option<(String, String)>,
    /// Indexes into `visits`.
    open: HashMap<String, usize>,
    /// The instances that each map still waits for.
    unfinished: HashMap<String, usize>,
    now: u64,
}

fn at_work(action: &str) -> Mark {
    if action == "user" { Mark::Waiting } else { Mark::Running }
}

/// A script's failure is an object, with the cause at the end of its error output.
fn in_words(error: &Value) -> String {
    let ending = match (error["code"].as_i64(), error["signal"].as_str()) {
        (Some(code), _) => format!("exit status {code}"),
        (_, Some(signal)) => format!("ended by {signal}"),
        _ => return error.as_str().map_or_else(|| error.to_string(), Into::into),
    };
    let printed = error["stderr"].as_str().unwrap_or_default().trim();
    match printed.char_indices().nth_back(LAST_WORDS) {
        Some((start, _)) => format!("{ending}: …{}", &printed[start..]),
        None if printed.is_empty() => ending,
        None => format!("{ending}: {printed}"),
    }
}

impl Walk {
    pub fn new(graph: &Graph, history: &[&Record]) -> Self {
        let mut walk = Self::default();
        walk.enter(graph, &graph.initial, 0);
        history.iter().for_each(|record| walk.apply(graph, record));
        walk.is_draining = !walk.open.is_empty() && walk.succeeded.take().is_some();
        walk
    }

    pub fn mark(&self, path: &str) -> Mark {
        self.marks.get(path).copied().unwrap_or(Mark::Pending)
    }

    pub fn open_visits(&self) -> impl Iterator<Item = &Visit> {
        self.visits.iter().filter(|visit| visit.ended_at.is_none())
    }

    fn apply(&mut self, graph: &Graph, record: &Record) {
        self.now = record.timestamp;
        let state = record.action_uid.state.as_str();
        let event = match &record.event {
            Some(Event::Completion { r#type }) => Some(r#type.as_str()),
            _ => None,
        };
        match (record.r#type.as_str(), record.kind.as_str()) {
            ("state_action", "invoke") => self.begin(record),
            ("state_action", "validated") if record.outcome != true => self.reopen(state),
            ("state_action", _) if !self.open.contains_key(state) => {}
            ("state_action", "complete") => {
                self.visits[self.open[state]].event = event.map(Into::into);
                if graph.node(state).is_none_or(|node| node.validate.is_none()) {
                    self.accept(graph, state);
                }
            }
            ("state_action", "validated") => self.accept(graph, state),
            ("state_action", "timer_fired") => {
                self.visits[self.open[state]].event = Some("timeout".into());
                self.close(state, Mark::Cancelled);
                let after = graph.node(state).and_then(|node| node.after.as_ref());
                after.into_iter().for_each(|edge| self.leave(graph, state, &edge.target, 0));
            }
            ("spawned", _) => self.spawn(graph, record),
            ("failure_intent", _) => {
                self.close(&record.origin, Mark::Failed);
                self.cancel(|_| true);
                let error = in_words(&record.error);
                (self.succeeded, self.failure) = (Some(false), Some((record.origin.clone(), error)));
            }
            ("actor_messages_enqueued", _) => {
                let Value::String(sender) = &record.source["producerState"] else { return };
                if graph.node(sender).is_some_and(|node| node.kind.starts_with("send")) {
                    self.route(graph, sender, None);
                }
            }
            ("actor_call_resolved" | "actor_batch_call_resolved", _) => {
                self.route(graph, &record.caller_state, record.reply_event.as_deref());
            }
            _ => {}
        }
    }

    fn begin(&mut self, record: &Record) {
        let (state, action) = (record.action_uid.state.clone(), record.action_uid.action.clone());
        self.close(&state, Mark::Cancelled);
        let mark = at_work(&action);
        self.marks.insert(state.clone(), mark);
        self.open.insert(state.clone(), self.visits.len());
        let (seq_id, started_at) = (record.seq_id, self.now);
        self.visits.push(Visit { state, action, seq_id, mark, event: None, started_at, ended_at: None });
    }

    /// Without the chart, a result seems to end its step until a validator refuses it.
    fn reopen(&mut self, state: &str) {
        let Some(index) = self.visits.iter().rposition(|visit| visit.state == state) else { return };
        let visit = &mut self.visits[index];
        (visit.mark, visit.event, visit.ended_at) = (at_work(&visit.action), None, None);
        self.marks.insert(state.to_owned(), visit.mark);
        self.open.insert(state.to_owned(), index);
    }

    fn close(&mut self, state: &str, mark: Mark) {
        self.marks.insert(state.to_owned(), mark);
        if let Some(index) = self.open.remove(state) {
            (self.visits[index].mark, self.visits[index].ended_at) = (mark, Some(self.now));
        }
    }

    fn cancel(&mut self, applies: impl Fn(&str) -> bool) {
        let states: Vec<String> = self.open.keys().filter(|state| applies(state)).cloned().collect();
        states.iter().for_each(|state| self.close(state, Mark::Cancelled));
    }

    fn accept(&mut self, graph: &Graph, state: &str) {
        let event = self.visits[self.open[state]].event.clone();
        self.route(graph, state, event.as_deref());
    }

    /// An event goes to the nearest state, from this one outwards, that has a transition for it.
    fn route(&mut self, graph: &Graph, state: &str, event: Option<&str>) {
        self.close(state, Mark::Done);
        let mut scopes = std::iter::successors(Some(state), |scope| parent(scope)).map(container);
        let handler = scopes.find_map(|scope| {
            let node = graph.node(scope)?;
            let edge = event.and_then(|event| node.transitions.get(event));
            Some((scope, edge.map(|edge| &edge.target).or(node.target.as_ref())?))
        });
        if let Some((scope, target)) = handler {
            self.leave(graph, scope, target, 0);
        }
    }

    fn leave(&mut self, graph: &Graph, scope: &str, target: &str, depth: usize) {
        if graph.node(scope).is_some_and(|node| node.kind != "state") {
            // An actor finishes its messages.
            self.cancel(|state| is_inside(state, scope) && graph.node(state).is_some());
            self.inside(scope).filter(|mark| matches!(mark, Mark::Running | Mark::Waiting)).for_each(|mark| {
                *mark = Mark::Cancelled;
            });
        }
        self.marks.insert(scope.to_owned(), Mark::Done);
        self.enter(graph, &sibling(scope, target), depth + 1);
    }

    fn inside<'a>(&'a mut self, scope: &'a str) -> impl Iterator<Item = &'a mut Mark> {
        let after = self.marks.range_mut(scope.to_owned()..).take_while(move |(path, _)| path.starts_with(scope));
        after.filter(move |(path, _)| is_inside(path, scope)).map(|(_, mark)| mark)
    }

    fn enter(&mut self, graph: &Graph, path: &str, depth: usize) {
        let Some(node) = graph.node(path).filter(|_| depth < MAX_DEPTH) else { return };
        self.inside(path).for_each(|mark| *mark = Mark::Pending);
        self.marks.insert(path.to_owned(), if node.kind == "state" { Mark::Waiting } else { Mark::Running });
        match node.kind.as_str() {
            "final" => {
                self.marks.insert(path.to_owned(), Mark::Done);
                match parent(path) {
                    Some(scope) => self.finish(graph, scope, depth),
                    None => self.succeeded = Some(node.outcome != "failed"),
                }
            }
            "map" => drop(self.instances.remove(path)),
            _ => {
                let children = node.initial.iter().chain(&node.regions);
                children.for_each(|child| self.enter(graph, &format!("{path}.{child}"), depth + 1));
            }
        }
    }

    fn spawn(&mut self, graph: &Graph, Record { path, instances, .. }: &Record) {
        let mut keys: Vec<String> = instances.keys().cloned().collect();
        keys.sort_by_key(|key| key.parse::<u64>().ok());
        self.instances.insert(path.clone(), keys.clone());
        self.unfinished.insert(path.clone(), keys.len());
        let Some(initial) = graph.node(path).and_then(|node| node.initial.as_ref()) else { return };
        keys.iter().for_each(|key| self.enter(graph, &format!("{path}#{key}.{initial}"), 0));
        if keys.is_empty() {
            self.finish(graph, path, 0);
        }
    }

    /// A compound, a region or an instance of a map has reached one of its finals.
    fn finish(&mut self, graph: &Graph, scope: &str, depth: usize) {
        let whole = container(scope);
        if let Some(left) = self.unfinished.get_mut(whole) {
            *left = left.saturating_sub(1);
            if *left > 0 {
                return;
            }
        }
        self.marks.insert(whole.to_owned(), Mark::Done);
        let Some(node) = graph.node(whole) else { return };
        if let Some(target) = &node.on_done {
            return self.leave(graph, whole, target, depth);
        }
        let Some(parallel) = parent(whole).filter(|_| node.kind == "region") else { return };
        let mut regions = graph.node(parallel).into_iter().flat_map(|node| &node.regions);
        if regions.all(|region| self.mark(&format!("{parallel}.{region}")) == Mark::Done) {
            self.finish(graph, parallel, depth);
        }
    }
}
