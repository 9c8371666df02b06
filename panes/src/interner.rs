//! A set that numbers its values. A number stays valid until a sweep finds it unused.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, Equivalent, HashTable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug)]
pub(crate) struct Interner<T> {
    slots: Vec<Option<T>>,
    index: HashTable<u32>,
    free: Vec<u32>,
    hasher: DefaultHashBuilder,
}

impl<T: Hash + Eq> Interner<T> {
    pub fn from_slots(slots: Vec<Option<T>>) -> Self {
        let mut interner =
            Self { slots, index: HashTable::new(), free: Vec::new(), hasher: DefaultHashBuilder::default() };
        interner.sweep(|_| true);
        interner
    }

    pub fn slots(&self) -> &[Option<T>] {
        &self.slots
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<&T> {
        self.slots.get(id as usize)?.as_ref()
    }

    #[inline]
    pub fn intern<K: Hash + Equivalent<T> + ?Sized>(&mut self, key: &K, make: impl FnOnce() -> T) -> u32 {
        let hash = self.hasher.hash_one(key);
        match self.index.find(hash, |&id| self.get(id).is_some_and(|value| key.equivalent(value))) {
            Some(&id) => id,
            None => {
                let id = self.free.pop().unwrap_or_else(|| {
                    self.slots.push(None);
                    self.slots.len() as u32 - 1
                });
                self.slots[id as usize] = Some(make());
                self.add_to_index(id);
                id
            }
        }
    }

    /// Frees every value whose number is not `in_use`. The others keep their numbers.
    pub fn sweep(&mut self, in_use: impl Fn(usize) -> bool) {
        self.index.clear();
        self.free.clear();
        for id in (0..self.slots.len()).rev() {
            if self.slots[id].is_some() && in_use(id) {
                self.add_to_index(id as u32);
            } else if id + 1 == self.slots.len() {
                self.slots.pop();
            } else {
                self.slots[id] = None;
                self.free.push(id as u32);
            }
        }
    }

    fn add_to_index(&mut self, id: u32) {
        let hash = |id: &u32| self.slots[*id as usize].as_ref().map_or(0, |value| self.hasher.hash_one(value));
        self.index.insert_unique(hash(&id), id, hash);
    }
}

impl<T: Hash + Eq> Default for Interner<T> {
    fn default() -> Self {
        Self::from_slots(Vec::new())
    }
}

impl<T: Serialize> Serialize for Interner<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.slots.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de> + Hash + Eq> Deserialize<'de> for Interner<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_slots)
    }
}
