//! Which parts of which records an erasure destroys, and the record that names them.
//!
//! `scope` finds whose rows and decisions are meant. `trace` reads their records in log order, and follows each
//! erasable value to wherever it was copied. Records are found by their postings, so the cost follows the answer.
//! `spare` then takes out of that plan what a hold, a term or an open case makes wait.

mod concerning;
mod flow;
mod found;
mod holds;
mod intended;
mod postponed;
mod scope;
mod spare;
mod trace;

use std::collections::{BTreeMap, BTreeSet};

pub use concerning::Concerning;
pub use holds::{Footprint, Hold};
use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Record, Status, Tag};
use lineage_proof::value::{Name, RowKey, Set, Value};
use lineage_proof::verify::Verified;
pub use postponed::{Leftover, Leftovers, Postponed};
pub use scope::Scope;
pub use spare::{Cause, Limits, Waiting, expiry};

use crate::domain::{FailingRule, Version, Versions};
use crate::engine::{Key, Origin, Side, link};
use crate::language::State;

/// A domain's state, and its records by their postings.
pub trait Trail: State {
    /// `None` for an entry that is not one of the domain's records.
    fn record(&self, entry: u64) -> Option<Verified<Record>>;

    /// The entries on one side of a key. A row's readers include its lineage.
    fn posted(&self, side: Side, key: &Key) -> Vec<u64>;

    /// At least what the user proposed, the records that gave them a row of an undeclared entity, and those of which
    /// they are among the [`Versions::intended_owners`].
    fn naming(&self, user: &Name) -> Vec<u64>;

    /// At least the refusals whose attempted row would have joined a group.
    fn attempting(&self, group: &Key) -> Vec<u64>;

    /// At least the refusals at stage 1 or 2 that named a row.
    fn turned_away(&self, row: &RowKey) -> Vec<u64>;
}

#[derive(Clone, Debug, Default)]
pub struct Erasure {
    /// By entry: the record, and the positions of its parts that go.
    pub parts: BTreeMap<u64, (Verified<Record>, BTreeSet<usize>)>,
    /// The rows that it concerns. Each must be folded again from its chain.
    pub rows: BTreeSet<RowKey>,
    /// The rules that will then refuse other people.
    pub failing_rules: Vec<FailingRule>,
    /// The records that are in the scope themselves, as opposed to holding a copy from it.
    pub taken: Set<Name>,
}

impl Erasure {
    pub fn plan(versions: &Versions, trail: &dyn Trail, scope: &Scope) -> Self {
        trace::follow(versions, trail, scope::Reach::of(versions, trail, scope))
    }

    pub fn part_count(&self) -> usize {
        self.parts.values().map(|(_, positions)| positions.len()).sum()
    }

    /// It names positions only, so it tells nothing of what they held or whose they were.
    pub fn draft(&self, version: &Version, state: &dyn State, origin: &Origin, reason: Name) -> Draft {
        let mut draft = origin.draft(Kind::Erasure, version, Status::Noted, Vec::new());
        draft.envelope.intent = Some("erase".into());
        draft.note(Tag::Statement, reason);
        for (slot, row) in self.rows.iter().enumerate() {
            draft.push(Tag::Row, slot, &row.entity, link(state, row));
        }
        for (slot, (entry, (_, positions))) in self.parts.iter().enumerate() {
            let positions = positions.iter().map(|position| Value::from(*position as u64)).collect();
            draft.push(Tag::Erases, slot, "", Value::List(vec![(*entry).into(), Value::List(positions)]));
        }
        draft
    }
}
