//! The list that the projection writes. It notes what changes, and can take back all that came from a stream.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::entry::{Body, Counts, Entry, Status, Tool};
use crate::text::Text;

/// One for all lists, so that an entry of another branch never looks unchanged.
static REVISION: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub struct Entries {
    list: Vec<Entry>,
    /// How many entries the last [`Self::take_changes`] knew, and which of those have changed since.
    reported: usize,
    changed: BTreeSet<usize>,
    /// While streamed entries are in the list: its length without them, and the saved entries that they altered.
    saved: Option<(usize, Vec<(usize, Entry)>)>,
}

/// Where an entry comes from.
#[derive(Clone, Default)]
pub struct Origin {
    pub key: Text,
    pub id: Option<Text>,
    pub timestamp: Text,
}

impl Origin {
    /// For one of several entries from one record.
    pub fn part(&self, part: impl std::fmt::Display) -> Self {
        Self { key: format!("{}.{part}", self.key).into(), ..self.clone() }
    }
}

impl Deref for Entries {
    type Target = [Entry];

    fn deref(&self) -> &[Entry] {
        &self.list
    }
}

impl Entries {
    pub fn push(&mut self, Origin { key, id, timestamp }: Origin, body: Body) -> usize {
        let revision = REVISION.fetch_add(1, Ordering::Relaxed);
        self.list.push(Entry { key, id, timestamp, body, turn: None, bookmark: Text::default(), revision });
        self.list.len() - 1
    }

    pub fn edit(&mut self, index: usize) -> &mut Entry {
        if let Some((_, altered)) = self.saved.as_mut().filter(|(length, _)| index < *length) {
            altered.push((index, self.list[index].clone()));
        }
        self.touch(index)
    }

    fn touch(&mut self, index: usize) -> &mut Entry {
        if index < self.reported {
            self.changed.insert(index);
        }
        let entry = &mut self.list[index];
        entry.revision = REVISION.fetch_add(1, Ordering::Relaxed);
        entry
    }

    pub fn remove(&mut self, index: usize) {
        self.list.remove(index);
        self.reported = self.reported.min(index);
    }

    /// Adds a call to the Activity that the list ends in, or else to a new one.
    pub fn push_tool(&mut self, origin: Origin, mut tool: Tool) -> usize {
        tool.ordinal = self.list.last().and_then(Entry::tool).map_or(0, |last| last.ordinal) + 1;
        if tool.ordinal == 1 {
            self.push(origin.part("activity"), Body::Activity { counts: Counts::new() });
        }
        self.recount(self.list.len() - tool.ordinal, None, tool.status);
        self.push(origin, Body::Tool(Box::new(tool)))
    }

    pub fn edit_tool(&mut self, index: usize, change: impl FnOnce(&mut Tool)) {
        let Body::Tool(tool) = &mut self.edit(index).body else { return };
        let before = tool.status;
        change(tool);
        let (activity, after) = (index - tool.ordinal, tool.status);
        self.recount(activity, Some(before), after);
    }

    fn recount(&mut self, activity: usize, before: Option<Status>, after: Status) {
        let Body::Activity { counts } = &mut self.edit(activity).body else { return };
        *counts.entry(after).or_default() += 1;
        if let Some(before) = before {
            counts.entry(before).and_modify(|count| *count -= 1);
            counts.retain(|_, count| *count > 0);
        }
    }

    /// The first and the last entry that come from a record, which is nearly always a recent one.
    pub fn of_record(&self, id: &str) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let is_its = |entry: &Entry| entry.id.as_deref() == Some(id);
        let end = self.list.iter().rposition(is_its).map_or(0, |last| last + 1);
        end - self.list[..end].iter().rev().take_while(|entry| is_its(entry)).count()..end
    }

    pub fn begin_stream(&mut self) {
        self.saved = Some((self.list.len(), Vec::new()));
    }

    pub fn retract_stream(&mut self) {
        let Some((length, altered)) = self.saved.take() else { return };
        self.list.truncate(length);
        self.reported = self.reported.min(length);
        for (index, entry) in altered.into_iter().rev() {
            self.list[index] = entry;
            self.touch(index);
        }
    }

    /// The indices of the entries that are new or different since the last call, in order.
    pub fn take_changes(&mut self) -> Vec<usize> {
        let known = mem::replace(&mut self.reported, self.list.len());
        mem::take(&mut self.changed).into_iter().filter(|index| *index < known).chain(known..self.reported).collect()
    }
}
