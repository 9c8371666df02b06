//! The record of the server's state that outlives a crash: named sections, in two memory files that the keeper holds.
//!
//! Each commit appends one line with the sections that changed, so it happens whole or not at all. When the file has
//! grown, everything is written afresh to the other one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::FileExt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::log::log;

/// A file may grow to twice what it held when fresh, plus this, so that rewriting costs no more than appending.
const SLACK_BYTES: u64 = 32 * 1024;

/// A value that knows when it has been borrowed for a change.
#[derive(Default)]
pub struct Recorded<T> {
    value: T,
    version: u64,
    recorded_version: u64,
}

impl<T> Recorded<T> {
    /// Differs after every change.
    pub fn version(&self) -> u64 {
        self.version
    }
}

impl<T> Deref for Recorded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Recorded<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.version += 1;
        &mut self.value
    }
}

/// `None` removes a section.
type Sections = BTreeMap<String, Option<Box<RawValue>>>;

#[derive(Serialize, Deserialize)]
struct Entry<S> {
    sequence: u64,
    sections: S,
}

pub struct Journal {
    files: [File; 2],
    current: usize,
    length: u64,
    /// The length at which to start afresh.
    limit: u64,
    sequence: u64,
    committed: Sections,
    staged: Sections,
}

impl Journal {
    /// Reads what earlier servers wrote, and writes nothing until the first commit.
    pub fn open(files: [File; 2]) -> Self {
        let [first, second] = [&files[0], &files[1]].map(|file| replay(file).unwrap_or_default());
        let current = usize::from(second.0 > first.0);
        let (sequence, committed) = if current == 0 { first } else { second };
        Self { files, current, length: 0, limit: 0, sequence, committed, staged: Sections::new() }
    }

    /// The section as last recorded, or its default if it never was.
    pub fn load<T: DeserializeOwned + Default>(&self, name: &str) -> serde_json::Result<Recorded<T>> {
        let json = self.committed.get(name).and_then(Option::as_deref);
        let value = json.map(|json| serde_json::from_str(json.get())).transpose()?.unwrap_or_default();
        Ok(Recorded { value, version: 0, recorded_version: 0 })
    }

    /// Adds the section to the next commit, if it has changed. Says whether it had.
    pub fn stage<T: Serialize>(&mut self, name: impl ToString, section: &mut Recorded<T>) -> bool {
        let changed = std::mem::replace(&mut section.recorded_version, section.version) != section.version;
        if changed {
            self.stage_value(name.to_string(), &section.value);
        }
        changed
    }

    /// For a section whose owner knows that it has changed.
    pub fn stage_value(&mut self, name: String, value: &impl Serialize) {
        match serde_json::value::to_raw_value(value) {
            Ok(json) => drop(self.staged.insert(name, Some(json))),
            Err(error) => log!("cannot record {name}: {error}"),
        }
    }

    /// `None` removes the section.
    pub fn stage_entry(&mut self, name: String, value: Option<impl Serialize>) {
        match value {
            Some(value) => self.stage_value(name, &value),
            None => self.stage_removal(name),
        }
    }

    pub fn stage_removal(&mut self, name: String) {
        self.staged.insert(name, None);
    }

    /// Every section whose name starts with `prefix`.
    pub fn load_all<T: DeserializeOwned>(&self, prefix: &str) -> serde_json::Result<Vec<T>> {
        let sections = self.committed.iter().filter(|(name, _)| name.starts_with(prefix));
        sections.filter_map(|(_, json)| json.as_deref()).map(|json| serde_json::from_str(json.get())).collect()
    }

    /// Starts from these sections alone at the next commit.
    pub fn forget_all_but(&mut self, kept: &[&str]) {
        self.committed.retain(|name, _| kept.contains(&name.as_str()));
    }

    pub fn commit(&mut self) {
        if !self.staged.is_empty()
            && let Err(error) = self.write()
        {
            self.limit = 0;
            log!("cannot record the server's state: {error}");
        }
    }

    fn write(&mut self) -> io::Result<()> {
        self.sequence += 1;
        let changes = line(self.sequence, &self.staged)?;
        apply(&mut self.committed, std::mem::take(&mut self.staged));
        if self.length < self.limit {
            self.files[self.current].write_all_at(&changes, self.length)?;
            self.length += changes.len() as u64;
            return Ok(());
        }
        let (everything, fresh) = (line(self.sequence, &self.committed)?, 1 - self.current);
        self.files[fresh].set_len(0)?;
        self.files[fresh].write_all_at(&everything, 0)?;
        (self.current, self.length) = (fresh, everything.len() as u64);
        self.limit = 2 * self.length + SLACK_BYTES;
        self.files[1 - fresh].set_len(0)
    }
}

fn line(sequence: u64, sections: &Sections) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&Entry { sequence, sections })?;
    line.push(b'\n');
    Ok(line)
}

fn apply(state: &mut Sections, changes: Sections) {
    for (name, section) in changes {
        match section {
            Some(_) => state.insert(name, section),
            None => state.remove(&name),
        };
    }
}

/// The last sequence number in the file and the state that it gives. A torn line ends the file.
fn replay(file: &File) -> io::Result<(u64, Sections)> {
    let mut bytes = vec![0; file.metadata()?.len() as usize];
    file.read_exact_at(&mut bytes, 0)?;
    let (mut sequence, mut state) = (0, Sections::new());
    for entry in serde_json::Deserializer::from_slice(&bytes).into_iter::<Entry<Sections>>().map_while(Result::ok) {
        sequence = entry.sequence;
        apply(&mut state, entry.sections);
    }
    Ok((sequence, state))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reopen(files: &[File; 2]) -> Journal {
        Journal::open([0, 1].map(|index| files[index].try_clone().unwrap()))
    }

    fn record(journal: &mut Journal, name: &str, value: String) {
        let mut section = Recorded::<String>::default();
        *section = value;
        journal.stage(name, &mut section);
        journal.commit();
    }

    #[test]
    fn every_commit_is_there_for_the_next_server_and_the_files_stay_small() {
        let files = [0, 1].map(|_| tempfile::tempfile().unwrap());
        let mut journal = reopen(&files);
        record(&mut journal, "kept", "early".into());
        for turn in 0..300 {
            record(&mut journal, "busy", format!("{turn:1000}"));
            assert_eq!(reopen(&files).load::<String>("busy").unwrap().trim(), turn.to_string());
        }
        assert_eq!(*reopen(&files).load::<String>("kept").unwrap(), "early");
        assert!(files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() < 2 * SLACK_BYTES);
    }

    #[test]
    fn a_torn_commit_leaves_the_one_before_and_does_not_hide_later_ones() {
        let files = [0, 1].map(|_| tempfile::tempfile().unwrap());
        let mut journal = reopen(&files);
        record(&mut journal, "name", "first".into());
        record(&mut journal, "name", "second".into());
        files[journal.current].set_len(journal.length - 5).unwrap();

        let mut journal = reopen(&files);
        assert_eq!(*journal.load::<String>("name").unwrap(), "first");
        record(&mut journal, "name", "third".into());
        assert_eq!(*reopen(&files).load::<String>("name").unwrap(), "third");
    }
}
