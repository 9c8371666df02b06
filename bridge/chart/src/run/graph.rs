//! The shape of a normalized chart. A path such as `packs#0.pack` is the node `packs.pack`, in one instance of a map.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Debug, Default, Deserialize)]
pub struct Graph {
    pub(super) initial: String,
    states: BTreeMap<String, Node>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub kind: String,
    pub initial: Option<String>,
    pub regions: Vec<String>,
    pub transitions: BTreeMap<String, Edge>,
    pub on_done: Option<String>,
    pub after: Option<Edge>,
    /// Where a message to an actor leads.
    pub target: Option<String>,
    pub validate: Option<IgnoredAny>,
    pub outcome: String,
}

#[derive(Debug, Deserialize)]
pub struct Edge {
    pub target: String,
}

pub fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(parent, _)| parent)
}

pub fn sibling(path: &str, id: &str) -> String {
    parent(path).map_or_else(|| id.to_owned(), |parent| format!("{parent}.{id}"))
}

/// The map that a path such as `packs#0` is an instance of; any other path as it is.
pub fn container(path: &str) -> &str {
    path.rsplit_once('#').filter(|(_, key)| !key.contains('.')).map_or(path, |(map, _)| map)
}

pub fn is_inside(path: &str, scope: &str) -> bool {
    path.strip_prefix(scope).is_some_and(|rest| rest.starts_with(['.', '#']))
}

impl Node {
    /// Each way out: its event, and the sibling that it leads to.
    pub fn exits(&self) -> impl Iterator<Item = (&str, &str)> {
        let events = self.transitions.iter().map(|(event, edge)| (event.as_str(), edge.target.as_str()));
        let others = [("done", &self.on_done), ("sent", &self.target)];
        events
            .chain(others.into_iter().filter_map(|(event, target)| Some((event, target.as_deref()?))))
            .chain(self.after.iter().map(|edge| ("timeout", edge.target.as_str())))
    }
}

impl Graph {
    pub fn node(&self, path: &str) -> Option<&Node> {
        self.states.get(&template(path))
    }

    /// The ids of the states directly in `scope`, or at the top, in the order in which a run could first reach them.
    pub fn children(&self, scope: Option<&str>) -> Vec<&str> {
        let scope = scope.map(template);
        let prefix = scope.as_ref().map_or_else(String::new, |scope| format!("{scope}."));
        let below =
            self.states.range(prefix.clone()..).map_while(|(path, node)| Some((path.strip_prefix(&prefix)?, node)));
        let mut left: BTreeMap<&str, &Node> = below.filter(|(id, _)| !id.contains('.')).collect();
        let mut queue: VecDeque<&str> = match scope.and_then(|scope| self.states.get(&scope)) {
            Some(node) => node.initial.iter().chain(&node.regions).map(String::as_str).collect(),
            None => [self.initial.as_str()].into(),
        };
        let (mut steps, mut ends) = (Vec::new(), Vec::new());
        while let Some(id) = queue.pop_front().or_else(|| left.keys().next().copied()) {
            let Some(node) = left.remove(id) else { continue };
            if node.kind == "final" { &mut ends } else { &mut steps }.push(id);
            queue.extend(node.exits().map(|(_, target)| target));
        }
        [steps, ends].concat()
    }

    /// The fewest transitions from a state to a final of the whole chart, as the engine's inspector counts them.
    pub fn distance_to_end(&self, start: &str) -> Option<usize> {
        let (mut queue, mut seen) = (VecDeque::from([(template(start), 0)]), BTreeSet::new());
        while let Some((path, distance)) = queue.pop_front() {
            let Some(node) = self.states.get(&path).filter(|_| seen.insert(path.clone())) else { continue };
            let mut targets: Vec<String> = node.exits().map(|(_, target)| sibling(&path, target)).collect();
            if node.kind == "final" {
                let Some(scope) = parent(&path) else { return Some(distance) };
                let mut scopes = std::iter::successors(Some(scope), |scope| parent(scope));
                targets.extend(scopes.find_map(|scope| Some(sibling(scope, self.node(scope)?.on_done.as_ref()?))));
            }
            for target in targets {
                let nested =
                    self.node(&target).filter(|node| node.kind != "map").and_then(|node| node.initial.as_ref());
                queue.push_back((nested.map_or(target.clone(), |child| format!("{target}.{child}")), distance + 1));
            }
        }
        None
    }
}

fn template(path: &str) -> String {
    path.split('.').map(|step| step.split_once('#').map_or(step, |(map, _)| map)).collect::<Vec<_>>().join(".")
}
