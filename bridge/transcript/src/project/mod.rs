//! The one projection from the records of a branch to entries. It takes a record at a time, and does no I/O.

mod entries;
mod messages;
mod models;
pub(crate) mod record;
mod research;
mod subagent;
mod system;
mod tools;

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use crate::entry::{Body, Entry, Problems, Research, Usage};
use crate::parallel;
use crate::session::Record;
use crate::text::Text;
use entries::{Entries, Origin};
pub use models::Catalog;
use record::{Fields, Message};

#[derive(Default)]
pub struct Projection {
    entries: Entries,
    /// How many saved records have had each identity; see [`messages::identity`].
    identities: HashMap<Text, usize>,
    /// The calls of the last reply that have no result yet.
    open_calls: VecDeque<OpenCall>,
    /// The entry that began the current turn, and whether the agent has finished with it.
    turn: Option<usize>,
    turn_ended: bool,
    usage: Usage,
    problems: Problems,
    prompt: system::History,
    models: models::Selections,
    ledger: research::Ledger,
}

struct OpenCall {
    id: Text,
    index: usize,
    arguments: Value,
}

impl Projection {
    pub fn new(session_id: &str, catalog: Catalog) -> Self {
        Self { models: models::Selections::new(catalog), ledger: research::Ledger::new(session_id), ..Self::default() }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The indices of the entries that are new or different since the last call, in order.
    pub fn take_changes(&mut self) -> Vec<usize> {
        self.entries.take_changes()
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    pub fn research(&self) -> Option<&Research> {
        self.ledger.research()
    }

    /// Open calls count as lacking their results, unless an agent is known to be at work on them.
    pub fn problems(&self, running: bool) -> Problems {
        let open = if running { 0 } else { self.open_calls.len() };
        Problems { missing_results: self.problems.missing_results + open, ..self.problems.clone() }
    }

    /// Takes the next records of the branch.
    pub fn extend(&mut self, records: &[&Record]) {
        self.entries.retract_stream();
        parallel::for_each(
            records,
            |record| (*record, record.parse::<Fields>()),
            |(record, fields)| {
                if fields.ok().and_then(|fields| self.record(record, fields)).is_none() {
                    self.problems.unknown_entries += 1;
                }
            },
        );
    }

    /// `None` if the record is of no known kind.
    fn record(&mut self, record: &Record, fields: Fields) -> Option<()> {
        let message = fields.message.as_deref().filter(|_| record.kind == "message");
        let id = Text::from(record.id.as_str());
        let identity = message.and_then(messages::identity).unwrap_or_else(|| id.clone());
        let earlier = self.identities.entry(identity.clone()).or_default();
        let key = if *earlier == 0 { identity } else { format!("{identity}~{earlier}").into() };
        *earlier += 1;
        let origin = Origin { key, id: Some(id), timestamp: record.timestamp.as_str().into() };
        match record.kind.as_str() {
            "message" => self.message(origin, *fields.message?)?,
            "custom_message" => {
                let Fields { content, display, details, .. } = fields;
                let custom_type = record.custom_type.as_str().into();
                self.custom(origin, Message { custom_type, content, display, details, ..Message::default() });
            }
            "model_change" => self.models.select(&mut self.entries, origin, fields.provider, fields.model_id),
            "compaction" => {
                let tokens_before = fields.tokens_before.as_u64().unwrap_or_default();
                self.entries.push(origin, Body::Compaction { text: fields.summary, tokens_before });
            }
            "branch_summary" => {
                self.entries.push(origin, Body::BranchSummary { text: fields.summary, from_id: fields.from_id });
            }
            "context_edit" if fields.replacement.is_null() => {
                if let Some(index) = self.entries.of_record(&fields.target_id).next_back()
                    && let Body::Failure { retried, .. } = &mut self.entries.edit(index).body
                {
                    *retried = true;
                }
            }
            "label" => {
                if let Some(index) = self.entries.of_record(&fields.target_id).next() {
                    self.entries.edit(index).bookmark = fields.label;
                }
            }
            "custom" if record.custom_type == research::CUSTOM_TYPE => {
                self.ledger.fold(&mut self.entries, &fields.data);
            }
            "custom" | "context_edit" | "usage" | "session_info" | "thinking_level_change" => {}
            _ => return None,
        }
        self.spend(fields.usage);
        Some(())
    }

    fn spend(&mut self, spent: Option<record::Spent>) {
        let Some(spent) = spent.map(Usage::from).filter(|spent| *spent != Usage::default()) else { return };
        let turn = self.turn.map(|turn| self.entries.edit(turn).turn.get_or_insert_default());
        for usage in turn.into_iter().chain([&mut self.usage]) {
            usage.tokens = usage.tokens.saturating_add(spent.tokens);
            usage.cost += spent.cost;
        }
    }
}
