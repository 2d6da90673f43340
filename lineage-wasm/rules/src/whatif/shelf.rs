//! A domain's records in memory, posted as a store posts them, so that work on them can follow dependencies.

use std::collections::{BTreeMap, BTreeSet};

use lineage_proof::record::Record;
use lineage_proof::value::{Map, Row, Set};
use lineage_proof::verify::Verified;

use super::{Held, Missing};
use crate::domain::Versions;
use crate::engine::{Key, Need, Side, postings};

#[derive(Clone, Debug, Default)]
pub struct RecordIndex {
    records: BTreeMap<u64, Verified<Record>>,
    posted: Map<Need, Vec<u64>>,
}

impl RecordIndex {
    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// `reads` is what deciding it read, and `shaken` what its replay made differ if it is a reversal.
    pub fn add(&mut self, record: &Verified<Record>, reads: Set<Key>, shaken: Set<Key>) {
        for need in postings(record, reads).into_iter().chain(shaken.into_iter().map(|key| (Side::Writers, key))) {
            self.posted.entry(need).or_default().push(record.index);
        }
        self.records.insert(record.index, record.clone());
    }

    /// Notes the groups that a row is in, after each change to it and after each new version.
    pub fn place(&mut self, row: &Row, versions: &Versions) {
        for key in Key::around(row, versions.indexes()) {
            self.posted.entry((Side::Writers, key)).or_default().push(row.last);
        }
    }

    /// The entries on one side of a key, as [`Side`] defines them.
    pub fn posted(&self, side: Side, key: &Key) -> BTreeSet<u64> {
        let mut entries: BTreeSet<u64> = self.posted.get(&(side, key.clone())).into_iter().flatten().copied().collect();
        match (side, key.crowd()) {
            (Side::Readers, None) => entries.extend(self.posted(Side::Writers, key)),
            (Side::Writers, Some(entity)) => {
                let links =
                    entries.iter().filter_map(|entry| self.records.get(entry)).flat_map(|record| record.links());
                let rows: Set<_> = links.map(|link| link.row).filter(|row| row.entity == *entity).collect();
                entries.extend(rows.into_iter().flat_map(|row| self.posted(side, &Key::Row(row))));
            }
            _ => {}
        }
        entries
    }

    /// Runs `work` on only the records that it asks for.
    pub fn settle<T>(&self, versions: &Versions, work: impl Fn(&Held) -> Result<T, Missing>) -> T {
        let mut held = Held::new(versions.clone());
        loop {
            match work(&held) {
                Ok(answer) => return answer,
                Err(missing) => Held::by_side(missing).for_each(|(side, keys)| {
                    let entries = keys.iter().flat_map(|key| self.posted(side, key));
                    held.add(side, &keys, entries.filter_map(|entry| self.records.get(&entry)).cloned());
                }),
            }
        }
    }
}
