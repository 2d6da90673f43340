//! A domain's running totals, kept in the store as its rows change.

use std::sync::Arc;

use lineage_proof::value::Row;
use lineage_rules::language::State;
use lineage_rules::language::index::Group;
use lineage_rules::language::running::{Kept, RunningTotal, Subtotal};

use super::Book;
use crate::error::Result;
use crate::store::TotalKey;

impl Book<'_> {
    /// `None` if the store does not keep this total.
    pub(super) fn stored_total(&self, total: &Arc<RunningTotal>, group: &Group, first: usize) -> Result<Option<Kept>> {
        if !self.versions.running_totals().contains(total) {
            return Ok(None);
        }
        let key = TotalKey::new(&self.name, total, group);
        let subtotal = self.snapshot.db.subtotal(&key)?;
        let wanted = subtotal.count().min(first as u64);
        let mut rows = Vec::new();
        if wanted > 0 {
            rows = self.snapshot.db.first_contributors(&key, &self.name, &total.index.entity, wanted)?;
        }
        Ok(Some(Kept { subtotal, first: rows.into_iter().map(Arc::new).collect() }))
    }

    /// Takes a change to one row.
    pub(super) fn keep_totals(&self, old: Option<&Arc<Row>>, new: &Arc<Row>) -> Result<()> {
        for total in self.versions.running_totals().iter().filter(|total| total.index.entity == new.key.entity) {
            let standing = |row: &Arc<Row>| Some((Subtotal::of(total.share(row)?), total.group_of(row), row.born));
            if old.and_then(standing) == standing(new) {
                continue;
            }
            old.into_iter().try_for_each(|old| self.count_out(total, old))?;
            self.count_in(total, new)?;
        }
        Ok(())
    }

    /// Fills the totals that a new version brings, and empties those whose index it retires.
    pub(super) fn retotal(&self, before: &[Arc<RunningTotal>]) -> Result<()> {
        let after = self.versions.running_totals();
        for total in before.iter().filter(|total| !after.contains(total)) {
            self.scan(&total.index.entity, None).iter().try_for_each(|row| self.count_out(total, row))?;
        }
        for total in after.iter().filter(|total| !before.contains(total)) {
            self.scan(&total.index.entity, None).iter().try_for_each(|row| self.count_in(total, row))?;
        }
        Ok(())
    }

    fn count_in(&self, total: &RunningTotal, row: &Arc<Row>) -> Result<()> {
        let Some(share) = total.share(row) else { return Ok(()) };
        let db = self.snapshot.db;
        let key = TotalKey::new(&self.name, total, &total.group_of(row));
        let mut subtotal = db.subtotal(&key)?;
        subtotal.add(share);
        if share.is_term() {
            db.add_contributor(&key, row)?;
        }
        db.put_subtotal(&key, &subtotal)
    }

    fn count_out(&self, total: &RunningTotal, row: &Arc<Row>) -> Result<()> {
        let Some(share) = total.share(row) else { return Ok(()) };
        let db = self.snapshot.db;
        let key = TotalKey::new(&self.name, total, &total.group_of(row));
        let mut subtotal = db.subtotal(&key)?;
        subtotal.remove(share);
        db.remove_contributor(&key, row)?;
        db.put_subtotal(&key, &subtotal)
    }
}
