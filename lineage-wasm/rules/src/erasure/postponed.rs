//! The record of an erasure that has to wait.
//!
//! It lists the very parts that are left. Asking for the same scope again would miss copies whose source is gone by
//! then, and would take what the person has entered since.

use std::collections::{BTreeMap, BTreeSet};

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Tag};
use lineage_proof::value::{Name, Value};

use super::Scope;
use super::holds::retention_draft;
use crate::domain::Version;
use crate::engine::Origin;

const POSTPONE: &str = "postpone";

/// By entry.
pub type Leftovers = BTreeMap<u64, Leftover>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Leftover {
    pub positions: BTreeSet<usize>,
    /// The record is in the scope itself, so what is later said about it goes too.
    pub is_taken: bool,
}

#[derive(Clone, Debug)]
pub struct Postponed {
    /// What was asked for.
    pub scope: Scope,
    pub reason: Name,
    pub leftovers: Leftovers,
}

impl Postponed {
    /// `None` for any other record.
    pub fn of(record: &Draft) -> Option<Self> {
        if record.kind() != Kind::Retention || record.envelope.intent.as_deref() != Some(POSTPONE) {
            return None;
        }
        let Disclosed::Open(reason) = record.statement() else { return None };
        let leftovers = record.tagged(Tag::Waits).map(|part| {
            let positions = part.value.item(1).items().iter().map(|position| position.as_index()?.try_into().ok());
            let is_taken = *part.value.item(2) == Value::Bool(true);
            Some((part.value.item(0).as_index()?, Leftover { positions: positions.collect::<Option<_>>()?, is_taken }))
        });
        let leftovers = leftovers.collect::<Option<_>>()?;
        Some(Self { scope: Scope::covered_by(record)?, reason: reason.clone(), leftovers })
    }

    /// `ends` is the record that it replaces. With nothing left, it only says that this one is finished.
    pub fn draft(&self, version: &Version, origin: &Origin, ends: Option<Name>) -> Draft {
        let intent = if self.leftovers.is_empty() { "finish" } else { POSTPONE };
        let mut draft = retention_draft(version, origin, intent, Some(self.reason.clone()));
        draft.note(Tag::Covers, self.scope.to_value());
        draft.note(Tag::Ends, ends);
        for (slot, (entry, leftover)) in self.leftovers.iter().enumerate() {
            let positions = leftover.positions.iter().map(|position| Value::from(*position as u64)).collect();
            let listed = vec![(*entry).into(), Value::List(positions), Value::Bool(leftover.is_taken)];
            draft.push(Tag::Waits, slot, "", Value::List(listed));
        }
        draft
    }

    /// Whether it is for the same scope, and already lists all of `other`.
    pub fn includes(&self, other: &Self) -> bool {
        let lists = |(entry, new): (&u64, &Leftover)| {
            self.leftovers.get(entry).is_some_and(|own| own.positions.is_superset(&new.positions))
        };
        self.scope.to_value() == other.scope.to_value() && other.leftovers.iter().all(lists)
    }
}
