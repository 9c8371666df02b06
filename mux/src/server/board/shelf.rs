//! A map in which each entry is a section of the journal, so that a change records that entry alone.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeBounds;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::server::journal::Journal;

pub struct Shelf<K, V> {
    /// A section's name is this and the entry's number.
    prefix: &'static str,
    /// Numbered in the order of their coming.
    entries: BTreeMap<K, (u64, V)>,
    last_number: u64,
    changed: BTreeSet<K>,
    removed: Vec<u64>,
}

impl<K, V> Default for Shelf<K, V> {
    fn default() -> Self {
        Self { prefix: "", entries: BTreeMap::new(), last_number: 0, changed: BTreeSet::new(), removed: Vec::new() }
    }
}

impl<K: Ord + Clone + Serialize + DeserializeOwned, V: Serialize + DeserializeOwned> Shelf<K, V> {
    pub fn load(journal: &Journal, prefix: &'static str) -> serde_json::Result<Self> {
        let mut shelf = Self { prefix, ..Self::default() };
        for (number, key, value) in journal.load_all::<(u64, K, V)>(prefix)? {
            shelf.last_number = shelf.last_number.max(number);
            shelf.entries.insert(key, (number, value));
        }
        Ok(shelf)
    }

    /// Says whether anything had changed.
    pub fn stage(&mut self, journal: &mut Journal) -> bool {
        if self.changed.is_empty() && self.removed.is_empty() {
            return false;
        }
        for number in self.removed.drain(..) {
            journal.stage_removal(format!("{}{number}", self.prefix));
        }
        while let Some(key) = self.changed.pop_first() {
            if let Some((number, value)) = self.entries.get(&key) {
                journal.stage_value(format!("{}{number}", self.prefix), &(number, key, value));
            }
        }
        true
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.entries.get(key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let (_, value) = self.entries.get_mut(key)?;
        self.changed.insert(key.clone());
        Some(value)
    }

    /// An entry that is replaced keeps its age. Says whether this one is new.
    pub fn insert(&mut self, key: K, value: V) -> bool {
        let is_new = match self.entries.get_mut(&key) {
            Some((_, old)) => {
                *old = value;
                false
            }
            None => {
                self.last_number += 1;
                self.entries.insert(key.clone(), (self.last_number, value));
                true
            }
        };
        self.changed.insert(key);
        is_new
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (number, value) = self.entries.remove(key)?;
        self.removed.push(number);
        Some(value)
    }

    /// In the order of the keys.
    pub fn range(&self, keys: impl RangeBounds<K>) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.entries.range(keys).map(|(key, (_, value))| (key, value))
    }

    pub fn keys_where(&self, wanted: impl Fn(&K, &V) -> bool) -> Vec<K> {
        self.range(..).filter(|(key, value)| wanted(key, value)).map(|(key, _)| key.clone()).collect()
    }

    /// The entries from the key `first` on, for as long as `is_in_run` holds.
    pub fn run(&self, first: K, is_in_run: impl Fn(&K) -> bool) -> impl Iterator<Item = (&K, &V)> {
        self.range(first..).take_while(move |(key, _)| is_in_run(key))
    }

    /// Puts some of its entries in the order of their coming.
    pub fn oldest_first<'a>(&'a self, entries: impl Iterator<Item = (&'a K, &'a V)>) -> Vec<&'a V> {
        let mut found = Vec::from_iter(entries.map(|(key, value)| (self.entries[key].0, value)));
        found.sort_unstable_by_key(|&(number, _)| number);
        found.into_iter().map(|(_, value)| value).collect()
    }

    /// The oldest of a [run](Self::run), if there are more than `limit` in it.
    pub fn surplus(&self, first: K, is_in_run: impl Fn(&K) -> bool, limit: usize) -> Option<K> {
        let run = self.entries.range(first..).take_while(|(key, _)| is_in_run(key));
        run.clone().nth(limit)?;
        run.min_by_key(|(_, (number, _))| *number).map(|(key, _)| key.clone())
    }

    /// A number above that of every entry.
    pub fn next_number(&self) -> u64 {
        self.last_number + 1
    }
}
