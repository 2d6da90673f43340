//! The ids of the decisions that stand, end to end, in a third of the space of a set of names.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use lineage_proof::record::bytes::put_bytes;

use super::table::id_of;

#[derive(Clone, Debug, Default)]
pub(super) struct StandingSet {
    /// One that is reversed leaves its bytes behind.
    ids: Vec<u8>,
    starts: HashTable<usize>,
    hasher: RandomState,
}

impl StandingSet {
    pub fn contains(&self, id: &[u8]) -> bool {
        self.starts.find(self.hasher.hash_one(id), |start| id_of(&self.ids[*start..]) == id).is_some()
    }

    pub fn set(&mut self, id: &[u8], stands: bool) {
        let at = |start: &usize| id_of(&self.ids[*start..]);
        match self.starts.entry(
            self.hasher.hash_one(id),
            |start| at(start) == id,
            |start| self.hasher.hash_one(at(start)),
        ) {
            hashbrown::hash_table::Entry::Vacant(new) if stands => {
                new.insert(self.ids.len());
                put_bytes(&mut self.ids, id);
            }
            hashbrown::hash_table::Entry::Occupied(held) if !stands => _ = held.remove(),
            _ => {}
        }
    }
}
