//! Whose rows and decisions an erasure means.

use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Tag};
use lineage_proof::value::{Name, Row, RowKey, Set, Value};
use lineage_proof::verify::Verified;

use super::Trail;
use crate::domain::Domain;
use crate::engine::{Key, Side};
use crate::language::State;
use crate::language::index::Index;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    User(Name),
    Row(RowKey),
    Decision(Name),
}

pub(super) struct Reach<'a> {
    domain: &'a Domain,
    state: &'a dyn State,
    scope: &'a Scope,
    /// Every erasable value that these ever held goes.
    pub rows: Set<RowKey>,
    /// Those who own the scope.
    people: Vec<Name>,
    /// Records to begin with, besides the rows' own.
    pub seeds: Vec<Verified<Record>>,
}

fn owners(domain: &Domain, row: &Row) -> Vec<Name> {
    let fields = domain.entity(&row.key.entity).into_iter().flat_map(|entity| &entity.owners);
    fields.filter_map(|field| row.get(field).as_text()).chain(&row.owner).cloned().collect()
}

impl<'a> Reach<'a> {
    pub fn of(domain: &'a Domain, trail: &'a dyn Trail, scope: &'a Scope) -> Self {
        let mut reach = Self { domain, state: trail, scope, rows: Set::default(), people: vec![], seeds: vec![] };
        match scope {
            Scope::User(user) => {
                (reach.people, reach.seeds) = (vec![user.clone()], trail.naming(user));
                reach.add_rows_of(trail, user);
            }
            Scope::Row(key) => {
                reach.people = trail.row(key).map(|row| owners(domain, &row)).unwrap_or_default();
                reach.rows.insert(key.clone());
            }
            Scope::Decision(effect_id) => reach.seeds = trail.posted(Side::Writers, &Key::Effect(effect_id.clone())),
        }
        reach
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

    /// The rows that the user owns, and ownerless rows that refer to those.
    fn add_rows_of(&mut self, trail: &dyn Trail, user: &Name) {
        let domain = self.domain;
        let linked = self.seeds.iter().flat_map(|record| record.links()).filter_map(|link| trail.row(&link.row));
        let mut owned: Vec<_> = linked.filter(|row| row.owner.as_ref() == Some(user)).collect();
        for entity in &domain.entities {
            owned.extend(entity.owners.iter().flat_map(|field| self.holding(trail, &entity.name, field, user)));
        }
        for row in owned {
            for hop in domain.referrers(&row.key.entity) {
                let referring = self.holding(trail, &hop.entity, &hop.field, &row.key.id).into_iter();
                self.rows
                    .extend(referring.filter(|other| owners(domain, other).is_empty()).map(|other| other.key.clone()));
            }
            self.rows.insert(row.key.clone());
        }
    }

    fn is_user(&self, value: &Value) -> bool {
        matches!(self.scope, Scope::User(user) if value.as_text() == Some(user))
    }

    pub fn names(&self, record: &Draft) -> bool {
        matches!(self.scope, Scope::Decision(effect_id) if record.effect_id() == *effect_id)
    }

    pub fn is_in_lineage(&self, record: &Draft) -> bool {
        record.links().any(|link| self.rows.contains(&link.row))
    }

    /// Whether an attempted row would have been one of the user's.
    pub fn would_hold(&self, row: &Row) -> bool {
        let Scope::User(user) = self.scope else { return false };
        let is_owned = |(field, value): &(Name, Value)| {
            let entity = self.domain.field(&row.key.entity, field).and_then(|field| field.kind.entity());
            let other = entity.zip(value.as_text()).and_then(|(entity, id)| self.state.row(&RowKey::new(entity, id)));
            other.is_some_and(|other| owners(self.domain, &other).contains(user))
        };
        let owners = owners(self.domain, row);
        owners.contains(user) || (owners.is_empty() && row.fields.iter().any(is_owned))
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
        let outside = record.links().filter(|link| !self.rows.contains(&link.row));
        let linked = outside.filter_map(|link| self.state.row(&link.row)).map(|row| owners(self.domain, &row));
        let tried = record.attempted().filter(|row| !self.would_hold(row)).map(|row| owners(self.domain, &row));
        linked.chain(tried).any(|owners| owners.contains(proposer))
    }

    /// Whether the record's own parameters and words go. `taken` holds the decisions for which they do.
    pub fn takes(&self, record: &Draft, taken: &Set<Name>) -> bool {
        let is_own = self.is_user(&record.proposer().into());
        let follows = matches!(record.target(), Disclosed::Open(target) if taken.contains(target));
        let is_about = || self.is_in_lineage(record) || record.attempted().any(|row| self.would_hold(&row));
        // A clerk's refused application is in no lineage, but is the applicant's.
        let is_loose =
            || record.links().next().is_none() && record.attempted().all(|row| owners(self.domain, &row).is_empty());
        self.names(record)
            || match record.kind() {
                Kind::Decision | Kind::Recorded => {
                    follows
                        || taken.contains(&record.effect_id())
                        || (is_about() && !self.is_anothers(record))
                        || (is_own && is_loose())
                }
                Kind::Reversal => follows || self.is_in_lineage(record) || (is_own && is_loose()),
                Kind::Appeal => follows || is_own,
                Kind::Review => follows || record.appellants().any(|user| self.is_user(&user.into())),
                _ => false,
            }
    }
}
