//! Reads the records in log order, noting which fields hold a value that must go, and fetches whoever read those.

use std::collections::{BTreeMap, BTreeSet};

use lineage_proof::log::Kind;
use lineage_proof::record::bytes::put_value;
use lineage_proof::record::{Disclosed, Part, Record, Tag};
use lineage_proof::value::{Map, Name, Row, RowKey, Set, Value};
use lineage_proof::verify::Verified;

use super::flow::Flow;
use super::scope::Reach;
use super::{Erasure, Trail};
use crate::domain::{Domain, Versions};
use crate::engine::{Key, Need, Side, fold_row};

type Cell = (RowKey, Name);

/// One reading of the records held.
pub(super) struct Pass<'a> {
    pub versions: &'a Versions,
    pub reach: &'a Reach<'a>,
    /// By entry: the rows with a value to erase that it may have read.
    pub read_by: &'a Map<u64, Vec<RowKey>>,
    /// The fields outside the scope's rows that hold a copy at this point of the log.
    copies: Map<Cell, Value>,
    ever_copied: Set<Cell>,
    /// What each field was given that may stay, and every value that may not. A reversal can bring back either.
    clean: Set<(Cell, Vec<u8>)>,
    doomed: Set<Vec<u8>>,
}

fn bytes(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    put_value(&mut out, value);
    out
}

/// Repeats the pass until it asks for nothing new.
pub(super) fn follow(versions: &Versions, trail: &dyn Trail, reach: Reach) -> Erasure {
    let mut records: BTreeMap<_, _> = reach.seeds.iter().map(|record| (record.index, record.clone())).collect();
    let (mut read_by, mut taken) = (Map::<u64, Vec<RowKey>>::default(), Set::<Name>::default());
    let (mut followed, mut asked) = (Set::<RowKey>::default(), Set::<Name>::default());
    let (mut rows, mut effects): (Vec<_>, Vec<Name>) = (reach.rows.iter().cloned().collect(), Vec::new());
    loop {
        for row in rows.drain(..).filter(|row| followed.insert(row.clone())) {
            for record in readers(versions, trail, &row) {
                read_by.entry(record.index).or_default().push(row.clone());
                records.insert(record.index, record);
            }
        }
        for effect_id in effects.drain(..).filter(|effect_id| asked.insert(effect_id.clone())) {
            let found = trail.posted(Side::Writers, &Key::Effect(effect_id));
            records.extend(found.into_iter().map(|record| (record.index, record)));
        }
        let (mut pass, mut erasure, known) = (Pass::new(versions, &reach, &read_by), Erasure::default(), taken.len());
        for record in records.values() {
            let is_taken = reach.takes(record, &taken);
            if is_taken {
                // A review's decision repeats the parameters of the original.
                let target = if let Disclosed::Open(target) = record.target() { Some(target) } else { None };
                let original = target.filter(|_| record.kind() == Kind::Decision);
                taken.extend(original.cloned().into_iter().chain([record.effect_id()]));
                let own = Some(record.effect_id()).filter(|_| !reach.is_in_lineage(record));
                effects.extend(own.into_iter().chain(target.cloned()));
            }
            let positions = pass.read(record, is_taken);
            erasure.add(&reach, record, positions);
        }
        rows.extend(pass.ever_copied.into_iter().map(|(row, _)| row).filter(|row| !followed.contains(row)));
        effects.retain(|effect_id| !asked.contains(effect_id));
        if rows.is_empty() && effects.is_empty() && taken.len() == known {
            return erasure;
        }
    }
}

/// The row's lineage, whatever read it, and, if an aggregate could take an erasable value from it, whatever counted it.
fn readers(versions: &Versions, trail: &dyn Trail, key: &RowKey) -> Vec<Verified<Record>> {
    let mut found = trail.posted(Side::Readers, &Key::Row(key.clone()));
    if !versions.all().iter().any(|version| super::flow::aggregates_over(version, versions.newest(), &key.entity)) {
        return found;
    }
    let indexes: Vec<_> = versions.all().iter().flat_map(|version| version.indexes.clone()).collect();
    let (mut row, mut crowds) = (Row::ghost(key.clone()), BTreeSet::<Need>::new());
    found.sort_by_key(|record| record.index);
    for record in &found {
        fold_row(&mut row, record);
        crowds.extend(Key::around(&row, &indexes).into_iter().map(|crowd| (Side::Readers, crowd)));
    }
    found.extend(crowds.iter().flat_map(|(side, crowd)| trail.posted(*side, crowd)));
    found
}

impl Erasure {
    fn add(&mut self, reach: &Reach, record: &Verified<Record>, mut positions: BTreeSet<usize>) {
        // A null or a gap holds nothing, and a null that read "erased" would break rules that can still run.
        positions.retain(|position| !matches!(record.parts[*position].value, Value::Null | Value::Gap(_)));
        if positions.is_empty() {
            return;
        }
        let labels = positions.iter().map(|position| &record.parts[*position].label);
        let written = labels.filter(|label| matches!(label.tag, Tag::After | Tag::OpenAfter));
        self.rows.extend(written.filter_map(|label| record.row_in(label.slot)));
        self.rows
            .extend(record.links().map(|link| link.row).filter(|row| reach.names(record) || reach.rows.contains(row)));
        self.parts.insert(record.index, (record.clone(), positions));
    }
}

impl<'a> Pass<'a> {
    fn new(versions: &'a Versions, reach: &'a Reach, read_by: &'a Map<u64, Vec<RowKey>>) -> Self {
        let (copies, ever_copied, clean, doomed) = Default::default();
        Self { versions, reach, read_by, copies, ever_copied, clean, doomed }
    }

    pub fn newest(&self) -> &'a Domain {
        self.versions.newest()
    }

    /// Whether the field holds a value that must go, at this point of the log.
    pub fn holds(&self, row: &RowKey, field: &Name) -> bool {
        (self.reach.rows.contains(row) && self.newest().is_erasable(&row.entity, field))
            || self.copies.contains_key(&(row.clone(), field.clone()))
    }

    /// The positions of the parts that go.
    fn read(&mut self, record: &Record, is_taken: bool) -> BTreeSet<usize> {
        let (flow, is_named) = (Flow::new(self, record, is_taken), self.reach.names(record));
        let mut gone = BTreeSet::new();
        let is_written = |part: &Part| matches!(part.label.tag, Tag::After | Tag::OpenAfter);
        for (position, part) in record.parts.iter().enumerate().filter(|(_, part)| !is_written(part)) {
            let goes = match part.label.tag {
                Tag::Params | Tag::Reasons | Tag::Statement => is_taken,
                Tag::Param => flow.param(&part.label.name),
                Tag::Read | Tag::OpenRead => cell(record, part).is_some_and(|((row, field), _)| {
                    self.holds(&row, &field) || (is_named && self.newest().is_erasable(&row.entity, &field))
                }),
                Tag::Tried => flow.tried(self, part),
                Tag::Total => flow.total(self, part),
                Tag::Secret => flow.secret(self, part),
                _ => false,
            };
            gone.extend(goes.then_some(position));
        }
        let writes = record.parts.iter().enumerate().filter(|(_, part)| is_written(part));
        for (count, (position, part)) in writes.enumerate() {
            let Some((cell, value)) = cell(record, part) else { continue };
            let is_computed = flow.write(self, count);
            gone.extend(self.write(record, cell, value, is_computed).then_some(position));
        }
        // An invariant's aggregate counts what this record wrote, too.
        let totals = record.parts.iter().enumerate().filter(|(_, part)| part.label.tag == Tag::Total);
        gone.extend(totals.filter(|(_, part)| flow.total(self, part)).map(|(position, _)| position));
        gone
    }

    /// Notes a new value of a field. Whether it goes.
    fn write(&mut self, record: &Record, cell: Cell, value: &Value, is_computed: bool) -> bool {
        let (domain, (row, field)) = (self.newest(), &cell);
        let (is_erasable, written) = (domain.is_erasable(&row.entity, field), bytes(value));
        let is_permanent = domain.entity(&row.entity).is_some_and(|entity| {
            entity.owners.contains(field) || entity.field(field).is_some_and(|field| field.kind.entity().is_some())
        });
        let is_restored = record.kind() == Kind::Reversal
            && !self.clean.contains(&(cell.clone(), written.clone()))
            && (self.ever_copied.contains(&cell) || (is_erasable && self.doomed.contains(&written)));
        let is_own = is_erasable && self.reach.rows.contains(row);
        let is_copy = is_computed || is_restored || self.copies.get(&cell) == Some(value);
        let goes = is_own || (is_erasable && self.reach.names(record)) || (is_copy && !is_permanent);
        if !goes {
            self.copies.remove(&cell);
            self.clean.insert((cell, written));
            return false;
        }
        self.doomed.insert(written);
        if !is_own {
            self.ever_copied.insert(cell.clone());
            self.copies.insert(cell, value.clone());
        }
        true
    }
}

fn cell<'a>(record: &Record, part: &'a Part) -> Option<(Cell, &'a Value)> {
    let (field, value) = part.field()?;
    Some(((record.row_in(part.label.slot)?, field.clone()), value))
}
