//! The research ledger, folded along the branch, and the report's citations checked against it.

use std::collections::HashMap;

use serde_json::Value;

use super::entries::Entries;
use super::subagent::child_session;
use crate::entry::{Body, Citation, Report, Research, Source, Thread};
use crate::markdown;
use crate::text::{Text, items};

pub const CUSTOM_TYPE: &str = "leyline-research";

#[derive(Default)]
pub struct Ledger {
    session_id: String,
    research: Option<Research>,
    /// Each source's place in the list.
    sources: HashMap<Text, usize>,
    /// The report's record and title.
    report: Option<(Text, Text)>,
}

impl Ledger {
    pub fn new(session_id: &str) -> Self {
        Self { session_id: session_id.to_owned(), ..Self::default() }
    }

    pub fn research(&self) -> Option<&Research> {
        self.research.as_ref()
    }

    pub fn fold(&mut self, entries: &mut Entries, data: &Value) {
        // A fork copies its parent's ledger entries, which are not its own research.
        if data["version"] != 1 || data["sessionId"] != self.session_id.as_str() {
            return;
        }
        if data["kind"] == "session" {
            *self = Self::new(&self.session_id);
        }
        let research = self.research.get_or_insert_default();
        match data["kind"].as_str().unwrap_or_default() {
            "session" | "objective" => research.objective = Text::from(&data["objective"]),
            "plan" => {
                research.strategy = Text::from(&data["strategy"]);
                items(&data["threads"]).iter().for_each(|thread| update_thread(research, thread));
            }
            "phase" => research.phase = Text::from(&data["phase"]),
            "thread" => update_thread(research, &data["thread"]),
            "source" => {
                let place = *self.sources.entry(Text::from(&data["source"]["id"])).or_insert(research.sources.len());
                research.sources.resize_with(research.sources.len().max(place + 1), Source::default);
                update_source(&mut research.sources[place], &data["source"]);
            }
            "report" => self.report = Some((Text::from(&data["reportEntryId"]), Text::from(&data["title"]))),
            "error" => research.error = Text::from(&data["message"]),
            _ => {}
        }
        for cited in items(&data["citedSourceIds"]).iter().filter_map(|id| self.sources.get(&Text::from(id))) {
            let status = &mut research.sources[*cited].status;
            if &**status != "excluded" {
                *status = "cited".into();
            }
        }
        self.annotate(entries);
    }

    fn annotate(&self, entries: &mut Entries) {
        let (Some((id, title)), Some(research)) = (&self.report, &self.research) else { return };
        let check = |(source_id, target): (Text, Text)| {
            let source = self.sources.get(&source_id).map(|place| &research.sources[*place]);
            let valid = source.is_some_and(|it| &*it.status != "excluded" && bare(&it.target) == bare(&target));
            Citation { source_id, target, valid }
        };
        for index in entries.of_record(id) {
            if let Body::Assistant { text, report, .. } = &mut entries.edit(index).body {
                let citations = markdown::numbered_links(text).into_iter().map(check).collect();
                *report = Some(Box::new(Report { title: title.clone(), citations, research: research.clone() }));
            }
        }
    }
}

/// A target without what does not tell two apart.
fn bare(target: &str) -> &str {
    if target.contains("://") {
        target.split('#').next().unwrap_or_default().trim_end_matches('/')
    } else {
        target.trim_start_matches("./")
    }
}

/// An update names only what it changes.
fn update(field: &mut Text, value: &Value) {
    if !value.is_null() {
        *field = Text::from(value);
    }
}

fn update_thread(research: &mut Research, new: &Value) {
    let id = Text::from(&new["id"]);
    let place = research.threads.iter().position(|thread| thread.id == id).unwrap_or_else(|| {
        research.threads.push(Thread { id, ..Thread::default() });
        research.threads.len() - 1
    });
    let Thread { title, task, status, summary, source_ids, child_session: child, .. } = &mut research.threads[place];
    for (field, name) in [(title, "title"), (task, "task"), (status, "status"), (summary, "summary")] {
        update(field, &new[name]);
    }
    if let Some(ids) = new["sourceIds"].as_array() {
        *source_ids = ids.iter().map(Text::from).collect();
    }
    *child = child_session(&new["childSession"]).or(child.take());
}

fn update_source(source: &mut Source, new: &Value) {
    let Source { id, target, title, publisher, claim, evidence, status } = source;
    *target = Text::from(&new["url"]).or(&new["path"]).or(target.clone());
    let names = ["id", "title", "publisher", "claim", "evidence", "status"];
    for (field, name) in [id, title, publisher, claim, evidence, status].into_iter().zip(names) {
        update(field, &new[name]);
    }
}

pub fn source(value: &Value) -> Source {
    let mut source = Source::default();
    update_source(&mut source, value);
    source
}
