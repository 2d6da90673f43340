//! Bounding a piece of work by the bytes of the records that it reads.

use lineage_proof::record::Part;
use lineage_proof::value::{Set, Value};
use serde_json::Value as Json;

use super::{Snapshot, Stored};
use crate::error::{Class, Error, Result};

/// The most that the records of one what-if, reversal or evidence file may weigh.
pub const MAX_WEIGHT: usize = 192 << 20;

/// What is left to the work under way. A record counts once, however often it is read.
pub(super) struct Meter {
    /// `None` once it is overdrawn.
    left: Option<usize>,
    counted: Set<u64>,
}

pub fn too_heavy() -> Error {
    Class::TooMuchWork
        .because(format!("this depends on more than {} MiB of records, which is the limit", MAX_WEIGHT >> 20))
}

/// About the bytes that a JSON value takes in memory.
pub fn json_bytes(json: &Json) -> usize {
    size_of::<Json>()
        + match json {
            Json::String(text) => text.len(),
            Json::Array(items) => items.iter().map(json_bytes).sum(),
            Json::Object(members) => members.iter().map(|(name, value)| name.len() + json_bytes(value)).sum(),
            _ => 0,
        }
}

impl Stored {
    /// About the bytes that it takes in memory: sealed, opened, and a fixed amount for each value.
    pub fn weight(&self) -> usize {
        fn items(value: &Value) -> usize {
            match value {
                Value::List(list) => list.len() + list.iter().map(items).sum::<usize>(),
                _ => 0,
            }
        }
        let bytes = self.sealed.envelope.len() + self.sealed.parts.len();
        let parts = &self.record.parts;
        let values: usize = parts.iter().map(|part| items(&part.value)).sum();
        2 * bytes + parts.len() * size_of::<Part>() + values * size_of::<Value>()
    }
}

impl Snapshot<'_> {
    /// `None` if `work` read more than `weight`. Inside another such call, only the outer limit applies.
    pub(super) fn metered<T>(&self, weight: usize, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        if self.meter.borrow().is_some() {
            return work().map(Some);
        }
        self.meter.replace(Some(Meter { left: Some(weight), counted: Set::default() }));
        let answer = work();
        let is_past = self.is_past_meter();
        self.meter.take();
        if is_past { Ok(None) } else { answer.map(Some) }
    }

    /// For work that keeps in memory every record that it reads.
    pub fn holding<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.metered(MAX_WEIGHT, work)?.ok_or_else(too_heavy)
    }

    pub(super) fn is_past_meter(&self) -> bool {
        self.meter.borrow().as_ref().is_some_and(|meter| meter.left.is_none())
    }

    /// Counts a record that was just read.
    pub(super) fn weigh(&self, stored: Stored) -> Result<Stored> {
        if let Some(meter) = self.meter.borrow_mut().as_mut()
            && meter.counted.insert(stored.record.index)
        {
            meter.left = meter.left.and_then(|left| left.checked_sub(stored.weight()));
        }
        if self.is_past_meter() { Err(too_heavy()) } else { Ok(stored) }
    }
}
