//! Legal holds, and which records they cover. The server spares by this, and an audit checks erasures by it.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, LATER_VERSION, Status, Tag};
use lineage_proof::value::{Name, Row, RowKey, Set};

use super::Scope;
use super::intended::owners;
use crate::domain::{Domain, Version, Versions};
use crate::engine::Origin;
use crate::language::State;

const HOLD: &str = "hold";
/// How many references are followed from an ownerless row in search of an owner.
const MAX_HOPS: usize = 8;

#[derive(Clone, Debug)]
pub struct Hold {
    pub id: Name,
    /// A user or a row.
    pub scope: Scope,
}

/// Whom and what a record is about. Ids are never erased, so it outlives the record's values.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    users: Vec<Name>,
    rows: Vec<RowKey>,
    /// The rows that a refusal would have added.
    attempted: Vec<Row>,
}

/// A record of the kind `retention`, with no more than who sent it and why.
pub(super) fn retention_draft(version: &Version, origin: &Origin, intent: &str, reason: Option<Name>) -> Draft {
    let mut draft = origin.draft(Kind::Retention, version, Status::Noted, Vec::new());
    draft.envelope.v = LATER_VERSION;
    draft.envelope.intent = Some(intent.into());
    draft.note(Tag::Statement, reason);
    draft
}

impl Hold {
    /// `None` for any other record.
    pub fn of(record: &Draft) -> Option<Self> {
        if record.kind() != Kind::Retention || record.envelope.intent.as_deref() != Some(HOLD) {
            return None;
        }
        Some(Self { id: record.effect_id(), scope: Scope::covered_by(record)? })
    }

    pub fn draft(version: &Version, origin: &Origin, scope: &Scope, reason: Name) -> Draft {
        let mut draft = retention_draft(version, origin, HOLD, Some(reason));
        draft.note(Tag::Covers, scope.to_value());
        draft
    }

    pub fn release(&self, version: &Version, origin: &Origin, reason: Option<Name>) -> Draft {
        let mut draft = retention_draft(version, origin, "release", reason);
        draft.note(Tag::Ends, self.id.clone());
        draft
    }
}

impl Footprint {
    pub fn of(versions: &Versions, record: &Draft) -> Self {
        let users = record.appellants().chain([record.proposer()]).filter_map(|user| match user {
            Disclosed::Open(user) => Some(user.clone()),
            _ => None,
        });
        let only_names = record.was_turned_away() || record.kind() == Kind::File;
        let named = record.tagged(Tag::Seen).filter(|_| only_names).filter_map(|part| part.row());
        let intended = versions.intended(record).into_iter().map(|(_, row)| row);
        Self {
            users: users.collect(),
            rows: record.links().map(|link| link.row).chain(named).collect(),
            attempted: record.attempted().chain(intended).collect(),
        }
    }

    /// Those of `holds` that cover the record.
    pub fn held_by<'h>(&self, holds: &'h [Hold], domain: &Domain, state: &dyn State) -> Vec<&'h Hold> {
        if holds.is_empty() {
            return Vec::new();
        }
        let rows = self.rows.iter().filter_map(|key| state.row(key));
        let mut people: Set<Name> = self.users.iter().cloned().collect();
        people.extend(rows.flat_map(|row| nearest_owners(domain, state, &row)));
        people.extend(self.attempted.iter().flat_map(|row| nearest_owners(domain, state, row)));
        let covers = |hold: &&Hold| match &hold.scope {
            Scope::User(user) => people.contains(user),
            Scope::Row(row) => self.rows.contains(row),
            _ => false,
        };
        holds.iter().filter(covers).collect()
    }
}

/// A row's owners or, if it has none, those whom the fewest references reach.
fn nearest_owners(domain: &Domain, state: &dyn State, row: &Row) -> Vec<Name> {
    let mut ring = vec![row.clone()];
    let mut seen = Set::default();
    for _ in 0..=MAX_HOPS {
        let found: Vec<_> = ring.iter().flat_map(|row| owners(domain, row)).collect();
        if !found.is_empty() || ring.is_empty() {
            return found;
        }
        let referred = ring.iter().flat_map(|row| {
            row.fields.iter().filter_map(|(field, value)| {
                Some(RowKey::new(domain.field(&row.key.entity, field)?.kind.entity()?, value.as_text()?))
            })
        });
        let unseen = referred.filter(|key| seen.insert(key.clone()));
        ring = unseen.filter_map(|key| state.row(&key)).map(|row| (*row).clone()).collect();
    }
    Vec::new()
}
