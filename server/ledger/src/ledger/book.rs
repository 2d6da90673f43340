//! One domain of a snapshot, unfiltered: its state, and its records by what they depend on.

use std::sync::Arc;

use lineage_audit::MAX_HELD;
use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Record};
use lineage_proof::value::{Life, Name, Row, RowKey};
use lineage_rules::access::Archive;
use lineage_rules::domain::{Version, Versions};
use lineage_rules::engine::{Key, Side, StateMut};
use lineage_rules::language::State;
use lineage_rules::language::index::Lookup;
use lineage_rules::language::running::{Kept, RunningTotal};
use lineage_rules::language::steps::{self, Budget, OutOfSteps};

use super::{Snapshot, Stored};
use crate::error::{Class, Result};
use crate::store::{Order, Posting};

const CACHED_ROWS: usize = 10_000;
/// A row of over about 8 KiB may take megabytes, so few of those are kept.
const LARGE_ROW_STEPS: u64 = 128;
const CACHED_LARGE_ROWS: usize = 16;
/// How many rows a scan reads at a time.
const PAGE: usize = 256;

#[derive(Clone)]
pub struct Book<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub name: Name,
    pub versions: &'a Versions,
}

pub fn too_much() -> crate::error::Error {
    Class::TooMuchWork.because(format!("this depends on more than {MAX_HELD} records, which is the limit"))
}

impl<'a> Book<'a> {
    pub fn domain(&self) -> &'a Version {
        self.versions.newest()
    }

    /// The record of an entry, if it is one of this domain's.
    pub fn stored(&self, index: u64) -> Result<Option<Stored>> {
        let entry = self.snapshot.db.entry(index)?;
        let is_own = entry.leaf.domain == self.name && entry.leaf.known_kind().is_some_and(Kind::is_sealed);
        is_own.then(|| self.snapshot.weigh(Stored::open(entry)?)).transpose()
    }

    pub fn load(&self, entries: impl IntoIterator<Item = u64>) -> Result<Vec<Stored>> {
        entries.into_iter().filter_map(|index| self.stored(index).transpose()).collect()
    }

    /// A decision, and the records that name it as their target or make it fall.
    pub fn concerning(&self, effect_id: &Name) -> Result<Vec<u64>> {
        self.snapshot.db.posted(Posting::Need(&self.name, Side::Writers, &Key::Effect(effect_id.clone())))
    }

    pub fn effect(&self, effect_id: &Name) -> Result<Option<Stored>> {
        let mut found = self.concerning(effect_id)?.into_iter().filter_map(|index| self.stored(index).transpose());
        found
            .find(|stored| {
                stored.as_ref().map_or(true, |stored| stored.record.effect_id() == *effect_id && !effect_id.is_empty())
            })
            .transpose()
    }

    /// A row's lineage within `range`, read as it is needed.
    pub fn lineage<'b>(
        &'b self,
        row: &'b Key,
        range: std::ops::Range<u64>,
        order: Order,
    ) -> impl Iterator<Item = Result<Stored>> + 'b {
        let entries = self.snapshot.db.walk(Posting::Need(&self.name, Side::Writers, row), range, order);
        let joins = move |stored: &Stored| stored.record.links().any(|link| Key::Row(link.row) == *row);
        entries.filter_map(move |index| {
            index.and_then(|index| self.stored(index)).map(|found| found.filter(joins)).transpose()
        })
    }

    /// The rows that a scan gives. Once they cost more steps than are left it stops, and uses those up.
    fn affordable_rows(&self, entity: &Name, lookup: Option<&Lookup>) -> Result<Vec<Row>> {
        let (db, mut rows, mut cost) = (self.snapshot.db, Vec::<Row>::new(), 0);
        if let Some(lookup) = lookup.filter(|lookup| self.versions.indexes().contains(&lookup.index)) {
            rows = db.rows_in(&self.name, lookup, steps::left() / steps::ROW + 1)?;
            cost = rows.len() as u64 * steps::ROW;
        } else {
            while cost <= steps::left() {
                let page = db.rows(&self.name, entity, rows.last().map_or("", |row| &row.key.id), PAGE)?;
                let is_last = page.len() < PAGE;
                cost += page.iter().map(steps::weight_of_row).sum::<u64>();
                rows.extend(page);
                if is_last {
                    break;
                }
            }
        }
        if cost > steps::left() {
            _ = steps::spend(cost);
        }
        Ok(rows)
    }

    fn remember(&self, key: RowKey, row: Option<Arc<Row>>) {
        let mut rows = self.snapshot.rows.borrow_mut();
        let is_large = row.as_ref().is_some_and(|row| steps::weight_of_row(row) > LARGE_ROW_STEPS);
        if rows.len() >= if is_large { CACHED_LARGE_ROWS } else { CACHED_ROWS } {
            rows.clear();
        }
        rows.insert((self.name.clone(), key), row);
    }

    /// Stores a row, and moves it between the groups of the indexes.
    fn store(&self, row: &Arc<Row>) -> Result<()> {
        let (db, id) = (self.snapshot.db, &row.key.id);
        let old = self.row(&row.key).filter(|old| old.life != Life::Ghost);
        let joins = |key: Key| db.post(Posting::Need(&self.name, Side::Writers, &key), row.last);
        if row.life != Life::Ghost && old.is_none() {
            joins(Key::Entity(row.key.entity.clone()))?;
        }
        for index in
            self.versions.indexes().iter().filter(|index| index.entity == row.key.entity && row.life != Life::Ghost)
        {
            let (was, is) = (old.as_ref().map(|old| index.place(old)), index.place(row));
            if was.as_ref() != Some(&is) {
                was.iter().try_for_each(|was| db.leave_group(&self.name, was, id))?;
                db.join_group(&self.name, &is, id)?;
                joins(Key::Group(row.key.entity.clone(), is.0))?;
            }
        }
        self.keep_totals(old.as_ref(), row)?;
        db.put_row(&self.name, row)
    }
}

impl State for Book<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        if let Some(known) = self.snapshot.rows.borrow().get(&(self.name.clone(), key.clone())) {
            return known.clone();
        }
        let row = self.snapshot.or_note(self.snapshot.db.row(&self.name, key)).map(Arc::new);
        self.remember(key.clone(), row.clone());
        row
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        self.snapshot.or_note(self.affordable_rows(entity, lookup)).into_iter().map(Arc::new).collect()
    }

    fn kept(&self, total: &Arc<RunningTotal>, lookup: &Lookup, first: usize) -> Option<Kept> {
        self.snapshot.or_note(self.stored_total(total, &lookup.group, first))
    }

    fn stands(&self, effect_id: &Name) -> bool {
        let records = self.snapshot.or_note(self.concerning(effect_id).and_then(|entries| self.load(entries)));
        records.iter().any(|stored| stored.record.effect_id() == *effect_id && stored.record.stands())
            && !records.iter().any(|stored| stored.record.undone().named.contains(&effect_id))
    }
}

impl StateMut for Book<'_> {
    fn put(&mut self, row: Row) {
        let row = Arc::new(row);
        self.snapshot.or_note(self.store(&row));
        self.remember(row.key.clone(), Some(row));
    }

    /// Standing is read from the records themselves.
    fn set_standing(&mut self, _effect_id: Name, _stands: bool) {}
}

impl Archive for Book<'_> {
    fn decision(&self, effect_id: &Name) -> Option<Arc<Record>> {
        self.snapshot.or_note(self.effect(effect_id)).map(|stored| stored.record.shared())
    }

    fn concerning(&self, effect_id: &Name) -> Vec<Arc<Record>> {
        let found = Book::concerning(self, effect_id).and_then(|entries| self.load(entries));
        self.snapshot.or_note(found).into_iter().map(|stored| stored.record.shared()).collect()
    }

    fn budget(&self) -> Budget {
        self.long_budget()
    }

    fn ran_out(&self, out: OutOfSteps) {
        self.snapshot.or_note::<()>(Err(out.into()));
    }

    fn showing_record(&self, record: &Draft, shown: &[bool]) {
        self.note_record(record, shown);
    }

    fn showing_row(&self, row: &Row) {
        self.note_row(row);
    }
}
