//! The item of a dry run has no id, entry or record, and is written with null for each.
//!
//! Every other item has all three, so they are not `Option`s. Values that no logged record has stand for their absence.

use lineage_proof::log::Digest;
use lineage_proof::value::Name;
use serde::{Serialize, Serializer};

use super::Item;

const NO_EFFECT_ID: Name = Name::new_inline("");
const NO_ENTRY: u64 = u64::MAX;
const NO_RECORD: Digest = Digest([0; 32]);

impl Item {
    pub fn mark_unlogged(&mut self) {
        self.effect_id = NO_EFFECT_ID;
        self.entry_index = NO_ENTRY;
        self.record = NO_RECORD;
    }
}

pub fn effect_id<S: Serializer>(effect_id: &Name, serializer: S) -> Result<S::Ok, S::Error> {
    (*effect_id != NO_EFFECT_ID).then_some(effect_id).serialize(serializer)
}

pub fn entry_index<S: Serializer>(index: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    (*index != NO_ENTRY).then_some(index).serialize(serializer)
}

pub fn record<S: Serializer>(digest: &Digest, serializer: S) -> Result<S::Ok, S::Error> {
    (*digest != NO_RECORD).then_some(digest).serialize(serializer)
}
