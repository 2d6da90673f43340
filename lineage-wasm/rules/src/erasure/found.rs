//! The records that an erasure has fetched, each once, and which of them may have read which rows.
//!
//! One reversal may join thousands of the rows, and one group may hold them all, so nothing here is done again for
//! each row.

use std::collections::{BTreeMap, BTreeSet};

use lineage_proof::record::Record;
use lineage_proof::value::{Map, Name, Row, RowKey, Set};
use lineage_proof::verify::Verified;

use super::Trail;
use super::flow::aggregates_over;
use crate::domain::Versions;
use crate::engine::{Key, Side, fold_rows};
use crate::language::steps;

/// A group or a whole entity, by its position among those met.
pub(super) type Crowd = usize;

#[derive(Default)]
pub(super) struct Found {
    pub records: BTreeMap<u64, Verified<Record>>,
    /// By entry: the followed rows that it joins or read.
    pub rows_read: Map<u64, Vec<RowKey>>,
    /// By entry: the crowds that it scanned, with their entities, if a followed row was ever in them.
    pub crowds_read: Map<u64, Vec<(Name, Crowd)>>,
    /// The crowds that each followed row was ever in.
    pub crowds_of: Map<RowKey, Set<Crowd>>,
    crowds: Map<Key, Crowd>,
}

impl Found {
    pub fn fetch(&mut self, trail: &dyn Trail, entries: impl IntoIterator<Item = u64>) {
        for entry in entries {
            _ = steps::spend(1);
            if !self.records.contains_key(&entry) {
                self.records.extend(trail.record(entry).map(|record| (entry, record)));
            }
        }
    }

    /// Fetches the rows' lineages and whatever read them. If an aggregate could take an erasable value from a row, also
    /// whatever counted it.
    pub fn follow(&mut self, versions: &Versions, trail: &dyn Trail, rows: BTreeSet<RowKey>) {
        let mut is_counted = Map::<Name, bool>::default();
        let (mut counted, mut lineages) = (Vec::new(), BTreeSet::new());
        for row in rows {
            let entries = trail.posted(Side::Readers, &Key::Row(row.clone()));
            entries.iter().for_each(|entry| self.rows_read.entry(*entry).or_default().push(row.clone()));
            self.fetch(trail, entries.iter().copied());
            let counts =
                || versions.all().iter().any(|version| aggregates_over(version, versions.newest(), &row.entity));
            if *is_counted.entry(row.entity.clone()).or_insert_with(counts) {
                counted.push(Row::ghost(row));
                lineages.extend(entries);
            }
        }
        let indexes: Set<_> = versions.all().iter().flat_map(|version| &version.indexes).cloned().collect();
        let indexes: Vec<_> = indexes.into_iter().collect();
        for entry in lineages {
            let Some(record) = self.records.get(&entry).cloned() else { continue };
            fold_rows(&mut counted, &record);
            for link in record.links() {
                let Ok(at) = counted.binary_search_by(|row| row.key.cmp(&link.row)) else { continue };
                for key in Key::around(&counted[at], &indexes) {
                    let crowd = self.crowd(trail, &link.row.entity, key);
                    self.crowds_of.entry(link.row.clone()).or_default().insert(crowd);
                }
            }
        }
    }

    /// Fetches a crowd's readers when it is first met.
    fn crowd(&mut self, trail: &dyn Trail, entity: &Name, key: Key) -> Crowd {
        if let Some(crowd) = self.crowds.get(&key) {
            return *crowd;
        }
        let crowd = self.crowds.len();
        let readers = trail.posted(Side::Readers, &key);
        readers.iter().for_each(|entry| self.crowds_read.entry(*entry).or_default().push((entity.clone(), crowd)));
        self.fetch(trail, readers);
        self.crowds.insert(key, crowd);
        crowd
    }
}
