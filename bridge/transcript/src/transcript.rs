//! One branch of a session, projected and kept up to date with the file and the agent's stream.

use std::io;
use std::path::Path;

use serde::Serialize;

use crate::entry::{Body, Entry, Problems, Research, Usage};
use crate::live::{State, Stream, Update};
use crate::project::{Catalog, Projection};
use crate::session::{Change, Record, Session};
use crate::text::{Text, headline};

pub struct Transcript {
    session: Session,
    catalog: Catalog,
    projection: Projection,
    /// The last record projected.
    tip: Option<usize>,
    /// The leaf that was asked for. Without one, the active branch is followed wherever it goes.
    pinned: Option<String>,
    name: Text,
    lineage_problems: Problems,
    stream: Stream,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    pub leaf_id: String,
    pub active: bool,
    pub timestamp: String,
    /// How many prompts it has, and the last of them.
    pub prompts: usize,
    pub title: String,
}

impl Transcript {
    /// The branch that ends at `leaf`, or the active one.
    pub fn open(path: &Path, leaf: Option<&str>, catalog: Catalog) -> io::Result<Self> {
        let session = Session::open(path).map_err(io::Error::other)?;
        let (projection, tip, pinned, name, lineage_problems, stream) = Default::default();
        let mut transcript = Self { session, catalog, projection, tip, pinned, name, lineage_problems, stream };
        transcript.note_names(0);
        transcript.show_branch(leaf)?;
        Ok(transcript)
    }

    pub fn show_branch(&mut self, leaf: Option<&str>) -> io::Result<()> {
        if let Some(leaf) = leaf.filter(|leaf| self.session.index_of(leaf).is_none()) {
            return Err(io::Error::other(format!("{} has no entry {leaf:?}", self.session.path().display())));
        }
        self.pinned = leaf.map(str::to_owned);
        self.rebuild();
        Ok(())
    }

    fn rebuild(&mut self) {
        self.pinned.take_if(|leaf| self.session.index_of(leaf).is_none());
        self.tip = self.pinned.as_ref().map_or(self.session.leaf(), |leaf| self.session.index_of(leaf));
        let lineage = self.session.lineage(self.tip);
        let (parent_cycles, missing_parents) = (usize::from(lineage.cycle), lineage.missing_parents);
        self.lineage_problems = Problems { parent_cycles, missing_parents, ..Problems::default() };
        self.projection = Projection::new(&self.session.header().id, self.catalog.clone());
        self.projection.extend(&lineage.indices.iter().map(|&at| &self.session.records()[at]).collect::<Vec<_>>());
        self.show_stream();
    }

    fn note_names(&mut self, from: usize) {
        if let Some(info) = self.session.records()[from..].iter().rfind(|record| record.kind == "session_info") {
            self.name = Text::from(&info.value()["name"]);
        }
    }

    /// Takes in what the agent has streamed and what the file has gained. Unless the branch has changed, that costs
    /// only what is new.
    pub fn catch_up(&mut self, updates: impl IntoIterator<Item = Update>) -> io::Result<()> {
        self.stream.apply_all(updates);
        // After the stream, so that whatever the agent had saved by the time it settled is here to replace it.
        let change = self.session.follow();
        match change {
            Ok(Change::Appended(from)) => {
                self.note_names(from);
                self.append(from);
            }
            Ok(Change::Replaced) => {
                self.note_names(0);
                self.rebuild();
            }
            Ok(Change::Unchanged) | Err(_) => {}
        }
        self.show_stream();
        change.map(drop).map_err(io::Error::other)
    }

    fn append(&mut self, from: usize) {
        let new = from..self.session.records().len();
        if new.clone().any(|index| self.session.is_late_parent(index)) {
            return self.rebuild();
        }
        if self.pinned.is_some() {
            return;
        }
        if !new.clone().all(|index| self.session.parent(index) == index.checked_sub(1)) {
            return self.rebuild();
        }
        self.lineage_problems.missing_parents += new.filter(|&index| self.session.lacks_parent(index)).count();
        self.projection.extend(&self.session.records()[from..].iter().collect::<Vec<_>>());
        self.tip = self.session.leaf();
    }

    fn show_stream(&mut self) {
        if self.pinned.is_none() {
            self.projection.show_stream(&mut self.stream);
        }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// In order, with each Activity followed by its calls.
    pub fn entries(&self) -> &[Entry] {
        self.projection.entries()
    }

    /// The indices of the entries that are new or different since the last call, in order.
    pub fn take_changes(&mut self) -> Vec<usize> {
        self.projection.take_changes()
    }

    pub fn usage(&self) -> Usage {
        self.projection.usage()
    }

    pub fn research(&self) -> Option<&Research> {
        self.projection.research()
    }

    pub fn agent(&self) -> State {
        self.stream.state
    }

    pub fn is_active_branch(&self) -> bool {
        self.tip == self.session.leaf()
    }

    pub fn leaf_id(&self) -> Option<&str> {
        self.tip.map(|tip| self.session.records()[tip].id.as_str())
    }

    pub fn problems(&self) -> Problems {
        Problems {
            torn_lines: self.session.torn_lines(),
            parent_cycles: self.lineage_problems.parent_cycles,
            missing_parents: self.lineage_problems.missing_parents,
            ..self.projection.problems(self.stream.state.running && self.pinned.is_none())
        }
    }

    /// The session's name, or else its first prompt.
    pub fn title(&self) -> String {
        let prompt = self.entries().iter().find_map(|entry| match &entry.body {
            Body::User { text, .. } => Some(text.clone()),
            Body::Skill { name, text, .. } => Some(format!("/{name} {text}").into()),
            _ => None,
        });
        headline(&self.name.clone().or(prompt.unwrap_or_default()).or("Untitled session"))
    }

    /// Every branch, the latest first.
    pub fn branches(&self) -> Vec<Branch> {
        let records = self.session.records();
        let mut is_leaf = vec![true; records.len()];
        // How many prompts lead up to each record, and which is the last.
        let mut prompts: Vec<(usize, Option<usize>)> = Vec::with_capacity(records.len());
        for (index, record) in records.iter().enumerate() {
            let parent = self.session.parent(index).filter(|parent| *parent < index);
            let before = parent.inspect(|&parent| is_leaf[parent] = false).map_or((0, None), |parent| prompts[parent]);
            prompts.push(if record.role == "user" { (before.0 + 1, Some(index)) } else { before });
        }
        let branch = |index: usize| Branch {
            leaf_id: records[index].id.clone(),
            active: Some(index) == self.session.leaf(),
            timestamp: records[index].timestamp.clone(),
            prompts: prompts[index].0,
            title: prompts[index].1.map(|prompt| crate::library::prompt_line(&records[prompt])).unwrap_or_default(),
        };
        (0..records.len()).rev().filter(|&index| is_leaf[index]).map(branch).collect()
    }

    /// The branch up to an entry, for a fork or a reset. It includes the results of a reply's calls, since a model
    /// cannot go on from a call without one. `None` for an entry that is not saved yet.
    pub fn records_through(&self, entry: &Entry) -> Option<Vec<&Record>> {
        let id = match &entry.body {
            Body::ModelChange { selection_id, .. } => selection_id,
            _ => entry.id.as_ref()?,
        };
        let mut branch = self.session.branch(self.leaf_id()?);
        let end = branch.iter().rposition(|record| record.id == **id)? + 1;
        let rest = branch[end..].iter().take_while(|record| matches!(record.role.as_str(), "toolResult" | ""));
        let results = rest.enumerate().filter(|(_, record)| record.role == "toolResult").last();
        branch.truncate(end + results.map_or(0, |(last, _)| last + 1));
        Some(branch)
    }
}
