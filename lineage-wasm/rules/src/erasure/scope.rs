//! Whose rows and decisions an erasure means.

use std::collections::BTreeSet;
use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Tag};
use lineage_proof::value::{Map, Name, Row, RowKey, Set, Value};

use super::intended::owners;
use super::{Leftovers, Trail};
use crate::domain::{Domain, Versions};
use crate::engine::{Key, Side};
use crate::language::State;
use crate::language::index::Index;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    User(Name),
    Row(RowKey),
    Decision(Name),
    /// Decisions that are older than `retention.erase`.
    Expired(BTreeSet<Name>),
    /// What an earlier erasure had to leave, with whatever has been copied from it or said about it since.
    Postponed(Leftovers),
}

impl Scope {
    /// As a `Covers` part holds it. The last two have no one name.
    pub(super) fn to_value(&self) -> Value {
        Value::List(match self {
            Self::User(user) => vec![Value::text("user"), user.into()],
            Self::Row(row) => vec![Value::text("row"), (&row.entity).into(), (&row.id).into()],
            Self::Decision(effect_id) => vec![Value::text("decision"), effect_id.into()],
            Self::Expired(_) | Self::Postponed(_) => vec![Value::text("expired")],
        })
    }

    /// `None` if the record has no `Covers` part that can be read.
    pub(super) fn covered_by(record: &Draft) -> Option<Self> {
        let Disclosed::Open(covers) = record.part(Tag::Covers) else { return None };
        let text = |position| covers.item(position).as_text().cloned();
        match text(0)?.as_str() {
            "user" => text(1).map(Self::User),
            "row" => Some(Self::Row(RowKey { entity: text(1)?, id: text(2)? })),
            "decision" => text(1).map(Self::Decision),
            "expired" => Some(Self::Expired(BTreeSet::new())),
            _ => None,
        }
    }
}

pub(super) struct Reach<'a> {
    versions: &'a Versions,
    domain: &'a Domain,
    state: &'a dyn State,
    scope: &'a Scope,
    /// Every erasable value that these ever held goes. Each has the number of references that lead from it to a row
    /// which the user owns.
    distances: Map<RowKey, usize>,
    /// Those who own the scope.
    people: Vec<Name>,
    /// Entries to begin with, besides the rows' own.
    pub seeds: Vec<u64>,
}

impl<'a> Reach<'a> {
    pub fn of(versions: &'a Versions, trail: &'a dyn Trail, scope: &'a Scope) -> Self {
        let domain: &Domain = versions.newest();
        let mut reach =
            Self { versions, domain, state: trail, scope, distances: Map::default(), people: vec![], seeds: vec![] };
        match scope {
            Scope::User(user) => {
                reach.people = vec![user.clone()];
                reach.seeds = trail.naming(user);
                reach.add_rows_of(trail, user);
            }
            Scope::Row(key) => {
                reach.people = trail.row(key).map(|row| owners(domain, &row)).unwrap_or_default();
                reach.distances.insert(key.clone(), 0);
            }
            Scope::Decision(effect_id) => reach.seeds = trail.posted(Side::Writers, &Key::Effect(effect_id.clone())),
            Scope::Expired(effect_ids) => {
                let keys = effect_ids.iter().cloned().map(Key::Effect);
                reach.seeds = keys.flat_map(|key| trail.posted(Side::Writers, &key)).collect();
            }
            Scope::Postponed(leftovers) => reach.seeds = leftovers.keys().copied().collect(),
        }
        reach.seeds.extend(reach.distances.keys().flat_map(|row| trail.turned_away(row)));
        reach
    }

    pub fn rows(&self) -> impl Iterator<Item = &RowKey> {
        self.distances.keys()
    }

    pub fn has(&self, row: &RowKey) -> bool {
        self.distances.contains_key(row)
    }

    /// The rows whose `field` holds `id`. The refusals that would have made such a row become seeds.
    fn holding(&mut self, trail: &dyn Trail, entity: &Name, field: &Name, id: &Name) -> Vec<Arc<Row>> {
        let value = Value::Text(id.clone());
        let lookup = Index::on(entity, field).lookup(std::slice::from_ref(&value));
        let mut rows = trail.scan(entity, Some(&lookup));
        rows.retain(|row| *row.get(field) == value);
        self.seeds.extend(trail.attempting(&Key::Group(entity.clone(), lookup.group)));
        rows
    }

    /// The rows that the user owns, and the ownerless rows whose references lead to those, nearest first.
    fn add_rows_of(&mut self, trail: &dyn Trail, user: &Name) {
        let domain = self.domain;
        let mut ring = Vec::new();
        for record in self.seeds.iter().filter_map(|entry| trail.record(*entry)) {
            let linked = record.links().filter_map(|link| trail.row(&link.row));
            ring.extend(linked.filter(|row| row.owner.as_ref() == Some(user)));
        }
        for entity in &domain.entities {
            ring.extend(entity.owners.iter().flat_map(|field| self.holding(trail, &entity.name, field, user)));
        }
        let mut distance = 0;
        while !ring.is_empty() {
            ring.retain(|row| self.distances.insert(row.key.clone(), distance).is_none());
            distance += 1;
            let mut referring = Vec::new();
            for row in &ring {
                for hop in domain.referrers(&row.key.entity) {
                    referring.extend(self.holding(trail, &hop.entity, &hop.field, &row.key.id));
                }
            }
            referring.retain(|row| !self.has(&row.key) && !self.has_nearer_owner(row, distance));
            ring = referring;
        }
    }

    fn referred_by<'r>(&'r self, row: &'r Row) -> impl Iterator<Item = RowKey> + 'r {
        row.fields.iter().filter_map(|(field, value)| {
            let entity = self.domain.field(&row.key.entity, field)?.kind.entity()?;
            Some(RowKey::new(entity, value.as_text()?))
        })
    }

    /// Whether fewer than `distance` references lead from a row to someone else's. An order for the user's product
    /// belongs to the customer who placed it.
    fn has_nearer_owner(&self, row: &Row, distance: usize) -> bool {
        let (mut ring, mut seen) = (vec![Arc::new(row.clone())], Set::default());
        for _ in 0..distance {
            if ring.iter().any(|row| !owners(self.domain, row).is_empty()) {
                return true;
            }
            // A row within reach is known to have no owner nearer than the user.
            let next = ring.iter().flat_map(|row| self.referred_by(row));
            let next = next.filter(|key| !self.has(key) && seen.insert(key.clone()));
            ring = next.filter_map(|key| self.state.row(&key)).collect();
            if ring.is_empty() {
                break;
            }
        }
        false
    }

    fn is_user(&self, value: &Value) -> bool {
        matches!(self.scope, Scope::User(user) if value.as_text() == Some(user))
    }

    pub fn names(&self, record: &Draft) -> bool {
        match self.scope {
            Scope::Decision(effect_id) => record.effect_id() == *effect_id,
            Scope::Expired(effect_ids) => effect_ids.contains(&record.effect_id()),
            _ => false,
        }
    }

    /// Whether an earlier erasure had to leave this part.
    pub fn lists(&self, entry: u64, position: usize) -> bool {
        let Scope::Postponed(leftovers) = self.scope else { return false };
        leftovers.get(&entry).is_some_and(|leftover| leftover.positions.contains(&position))
    }

    /// Whether the record was in the scope of an earlier erasure, which had to leave it.
    pub fn resumes(&self, record: &Record) -> bool {
        let Scope::Postponed(leftovers) = self.scope else { return false };
        leftovers.get(&record.index).is_some_and(|leftover| leftover.is_taken)
    }

    pub fn is_in_lineage(&self, record: &Draft) -> bool {
        record.links().any(|link| self.has(&link.row))
    }

    /// Whether an attempted row would have been one of the user's.
    pub fn would_hold(&self, row: &Row) -> bool {
        let Scope::User(user) = self.scope else { return false };
        owners(self.domain, row).contains(user)
            || self.distance_of(row).is_some_and(|distance| !self.has_nearer_owner(row, distance))
    }

    /// How many references lead from a row to one that the user owns, if it refers to any within reach.
    fn distance_of(&self, row: &Row) -> Option<usize> {
        self.referred_by(row).filter_map(|key| self.distances.get(&key)).min().map(|distance| distance + 1)
    }

    /// Whether it adds an ownerless row that is nearer to someone else, and names no row that the user owns.
    fn is_for_a_nearer_owner(&self, record: &Draft) -> bool {
        let is_passed_over = |row: &Row| {
            owners(self.domain, row).is_empty()
                && !self.has(&row.key)
                && self.distance_of(row).is_some_and(|distance| self.has_nearer_owner(row, distance))
        };
        let mut added = record.tagged(Tag::Put).filter_map(|part| self.state.row(&part.row()?));
        Self::rows_named(record).all(|row| self.distances.get(&row) != Some(&0))
            && (added.any(|row| is_passed_over(&row)) || self.rows_tried(record).iter().any(is_passed_over))
    }

    /// The rows that a record joins or, if it was turned away, only named.
    pub fn rows_named(record: &Draft) -> impl Iterator<Item = RowKey> {
        let is_turned_away = record.was_turned_away();
        let seen = record.tagged(Tag::Seen).filter(move |_| is_turned_away).filter_map(|part| part.row());
        record.links().map(|link| link.row).chain(seen)
    }

    /// The rows that a refusal would have added.
    fn rows_tried(&self, record: &Draft) -> Vec<Row> {
        record.attempted().chain(self.versions.intended(record).into_iter().map(|(_, row)| row)).collect()
    }

    /// Whether someone else proposed it about a row of their own, as a bid on the user's task is the bidder's.
    fn is_anothers(&self, record: &Draft) -> bool {
        let Disclosed::Open(proposer) = record.proposer() else { return false };
        if self.people.contains(proposer) {
            return false;
        }
        if matches!(self.scope, Scope::Row(row) if record.tagged(Tag::Put).any(|part| part.row().as_ref() == Some(row)))
        {
            return false;
        }
        let outside = Self::rows_named(record).filter(|row| !self.has(row));
        // That they tried does not make what they asked for theirs.
        let outside = outside.filter(|row| !self.domain.is_always_added(&row.entity));
        let linked = outside.filter_map(|row| self.state.row(&row)).map(|row| owners(self.domain, &row));
        let tried = self
            .rows_tried(record)
            .into_iter()
            .filter(|row| !self.would_hold(row) && !self.domain.is_always_added(&row.key.entity))
            .map(|row| owners(self.domain, &row));
        linked.chain(tried).any(|owners| owners.contains(proposer)) || self.is_for_a_nearer_owner(record)
    }

    /// Whether it names, or would have added, a row that someone outside the scope owns.
    pub fn names_anothers_row(&self, record: &Draft) -> bool {
        let named = Self::rows_named(record).filter_map(|row| self.state.row(&row));
        let mut rows = named.chain(self.rows_tried(record).into_iter().map(Arc::new));
        rows.any(|row| owners(self.domain, &row).iter().any(|owner| !self.people.contains(owner)))
    }

    /// Whether the record's own parameters and words go. `taken` holds the decisions for which they do.
    pub fn takes(&self, record: &Record, taken: &Set<Name>) -> bool {
        let is_own = self.is_user(&record.proposer().into());
        let follows = matches!(record.target(), Disclosed::Open(target) if taken.contains(target));
        let is_about = || {
            Self::rows_named(record).any(|row| self.has(&row))
                || self.rows_tried(record).iter().any(|row| self.would_hold(row))
        };
        // A clerk's refused application is in no lineage, but is the applicant's.
        let is_loose =
            || record.links().next().is_none() && record.attempted().all(|row| owners(self.domain, &row).is_empty());
        let is_addressed = || record.appellants().any(|user| self.is_user(&user.into()));
        self.names(record)
            || self.resumes(record)
            || match record.kind() {
                Kind::Decision | Kind::Recorded => {
                    follows
                        || taken.contains(&record.effect_id())
                        || (is_about() && !self.is_anothers(record))
                        || (is_own && is_loose())
                }
                Kind::Reversal => follows || self.is_in_lineage(record) || (is_own && is_loose()),
                Kind::Appeal => follows || is_own,
                Kind::Review | Kind::Correction => follows || is_addressed(),
                // What a reviewer wrote to someone belongs to that person's case.
                Kind::Message => follows || is_addressed() || (is_own && record.appellants().next().is_none()),
                Kind::Assignment => matches!(record.case(), Disclosed::Open(case) if taken.contains(case)),
                Kind::File => taken.contains(&record.effect_id()),
                _ => false,
            }
    }
}
