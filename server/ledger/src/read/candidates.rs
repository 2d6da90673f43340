//! Where a restricted reader's rows and records can be, found from the indexes. The filter still tests each.

use std::collections::BTreeSet;

use lineage_proof::value::{Name, RowKey, Value};
use lineage_rules::access::Confinement;
use lineage_rules::domain::{Rows, Sees, Way};
use lineage_rules::engine::{Key, Side};
use lineage_rules::language::index::Index;
use lineage_rules::language::{Hop, State};

use super::View;
use crate::error::Result;
use crate::store::Posting;

/// The rows that a rule could hold for, and the groups that an attempted one would join.
#[derive(Default)]
pub(super) struct CandidateRows {
    pub rows: BTreeSet<RowKey>,
    groups: Vec<Key>,
}

impl FromIterator<CandidateRows> for CandidateRows {
    fn from_iter<I: IntoIterator<Item = CandidateRows>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.rows.extend(part.rows);
            all.groups.extend(part.groups);
        }
        all
    }
}

impl View<'_> {
    /// The rows from which `hops` lead to the reader, found by walking back from the reader. `None` with no index.
    fn leading_to_reader(&self, hops: &[Hop]) -> Option<CandidateRows> {
        let (mut targets, mut reach) = (vec![self.reader.user.clone()], CandidateRows::default());
        for hop in hops.iter().rev() {
            let index = Some(Index::on(&hop.entity, &hop.field))
                .filter(|index| self.book.versions.indexes().contains(index))?;
            let lookups: Vec<_> = targets.into_iter().map(|target| index.lookup(&[Value::Text(target)])).collect();
            let rows = lookups
                .iter()
                .flat_map(|lookup| self.book.scan(&hop.entity, Some(lookup)))
                .map(|row| row.key.clone())
                .collect();
            reach = CandidateRows {
                rows,
                groups: lookups.into_iter().map(|lookup| Key::Group(hop.entity.clone(), lookup.group)).collect(),
            };
            targets = reach.rows.iter().map(|row| row.id.clone()).collect();
        }
        Some(reach)
    }

    /// The rows of `entity` that one way ties to the reader.
    fn along(&self, entity: &Name, way: Way) -> Option<CandidateRows> {
        let reach = self.leading_to_reader(way.hops)?;
        let Some(link) = way.link else { return Some(reach) };
        let linked = |key: &RowKey| Some(RowKey::new(entity, self.book.row(key)?.get(&link.field).as_text()?));
        Some(CandidateRows { rows: reach.rows.iter().filter_map(linked).collect(), groups: Vec::new() })
    }

    /// `None` if any row could be the reader's.
    pub(super) fn reach(&self, sees: &Sees) -> Result<Option<CandidateRows>> {
        let (book, entity) = (&self.book, &sees.entity);
        Ok(match (&sees.rows, book.domain().entity(entity)) {
            (Rows::Own, Some(declared)) => {
                let hops = declared.owners.iter().map(|field| Hop { entity: entity.clone(), field: field.clone() });
                hops.map(|hop| self.leading_to_reader(&[hop])).collect()
            }
            (Rows::Own, None) => {
                let given = book.load(book.snapshot.db.posted(Posting::Owner(&book.name, &self.reader.user))?)?;
                Some(CandidateRows {
                    rows: given.iter().flat_map(|stored| stored.record.links()).map(|link| link.row).collect(),
                    groups: Vec::new(),
                })
            }
            (rows, _) => {
                let ways = book.domain().ways_to_user(rows);
                ways.and_then(|ways| ways.into_iter().map(|way| self.along(entity, way)).collect())
            }
        })
    }

    /// The entries that the reader could see; `None` if any of the domain's could be.
    pub(super) fn candidates(&self) -> Result<Option<BTreeSet<u64>>> {
        let (db, name): (_, &Name) = (self.book.snapshot.db, &self.book.name);
        let lineage = |row: &RowKey| db.posted(Posting::Need(name, Side::Writers, &Key::Row(row.clone())));
        let role = match &self.reader.within {
            Some(Confinement::Row(row)) => return Ok(Some(lineage(row)?.into_iter().collect())),
            Some(Confinement::Decision(effect_id)) => {
                return Ok(Some(self.book.concerning(effect_id)?.into_iter().collect()));
            }
            None => self.book.domain().role(&self.reader.role).filter(|role| !role.audits),
        };
        let Some(role) = role else { return Ok(None) };
        let (mut entries, mut unlinked) = (BTreeSet::new(), db.posted(Posting::Own(name, &self.reader.user))?);
        for sees in &role.sees {
            let Some(reach) = self.reach(sees)? else { return Ok(None) };
            for row in &reach.rows {
                entries.extend(lineage(row)?);
            }
            for group in &reach.groups {
                unlinked.extend(db.posted(Posting::Attempted(name, group))?);
            }
        }
        // What concerns a decision that is in none of the reader's lineages is found through that decision.
        unlinked.retain(|entry| !entries.contains(entry));
        for entry in unlinked {
            let effect_id = self.book.stored(entry)?.map(|stored| stored.record.effect_id()).unwrap_or_default();
            entries.extend(self.book.concerning(&effect_id)?.into_iter().chain([entry]));
        }
        Ok(Some(entries))
    }
}
