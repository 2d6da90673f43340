//! Erasure: the parts, the rows folded from them and the record that names them change in one commit.

use lineage_proof::record::{Closing, Record};
use lineage_proof::value::{Name, Row, RowKey, Set};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, Side, StateMut, fold_row};
use lineage_rules::erasure::{Erasure, Scope, Trail};
use lineage_rules::language::index::Index;

use super::{Batch, Book, Ledger, Sender};
use crate::error::{Class, Result, internal};
use crate::store::{Order, Posting};

impl Book<'_> {
    fn records_under(&self, postings: &[Posting]) -> Vec<Verified<Record>> {
        let db = self.snapshot.db;
        let entries = postings.iter().flat_map(|posting| self.snapshot.or_note(db.posted(*posting)));
        let found = self.load(entries.collect::<std::collections::BTreeSet<_>>());
        self.snapshot.or_note(found).into_iter().map(|stored| stored.record).collect()
    }

    /// Folds a row from its chain, and shows `visit` each state that it passes through.
    fn refold(&self, key: &RowKey, mut visit: impl FnMut(&Row)) -> Result<Row> {
        let mut row = Row::ghost(key.clone());
        for stored in self.lineage(&Key::Row(key.clone()), 0..u64::MAX, Order::Oldest) {
            fold_row(&mut row, &stored?.record);
            visit(&row);
        }
        Ok(row)
    }

    pub(super) fn retired_indexes(&self) -> Vec<Index> {
        let indexes = self.versions.all().iter().flat_map(|version| &version.indexes);
        indexes.filter(|index| !self.domain().may_index(index)).cloned().collect()
    }

    /// An index on a field that became personal later has left hashes of its values among the postings.
    fn drop_fingerprints(&self, erasure: &Erasure) -> Result<()> {
        let retired = self.retired_indexes();
        if retired.is_empty() {
            return Ok(());
        }
        let (db, mut groups) = (self.snapshot.db, Set::default());
        let mut note = |row: &Row| groups.extend(Key::around(row, &retired));
        erasure.parts.values().flat_map(|(record, _)| record.attempted()).for_each(|row| note(&row));
        erasure.rows.iter().try_for_each(|key| self.refold(key, &mut note).map(drop))?;
        for group in groups.iter().filter(|key| matches!(key, Key::Group(..))) {
            let sides = [Side::Writers, Side::Readers].map(|side| Posting::Need(&self.name, side, group));
            for posting in sides.into_iter().chain([Posting::Attempted(&self.name, group)]) {
                let mut entries = db.posted(posting)?.into_iter().filter(|entry| erasure.parts.contains_key(entry));
                entries.try_for_each(|entry| db.unpost(posting, entry))?;
            }
        }
        Ok(())
    }

    pub fn plan_erasure(&self, scope: &Scope) -> Result<Erasure> {
        let erasure = Erasure::plan(self.versions, self, scope);
        self.snapshot.check().map(|()| erasure)
    }
}

/// Unlike a what-if, an erasure has no limit on the records that it reads: it must never be refused for its size.
impl Trail for Book<'_> {
    fn posted(&self, side: Side, key: &Key) -> Vec<Verified<Record>> {
        let lineage = matches!(key, Key::Row(_)).then_some(Side::Writers);
        let postings = lineage.into_iter().chain([side]).map(|side| Posting::Need(&self.name, side, key));
        self.records_under(&postings.collect::<Vec<_>>())
    }

    fn naming(&self, user: &Name) -> Vec<Verified<Record>> {
        self.records_under(&[Posting::Own(&self.name, user), Posting::Owner(&self.name, user)])
    }

    fn attempting(&self, group: &Key) -> Vec<Verified<Record>> {
        self.records_under(&[Posting::Attempted(&self.name, group)])
    }
}

impl Batch<'_> {
    fn erase(&mut self, domain: &str, erasure: &Erasure, sender: &Sender, reason: Name) -> Result<Verified<Record>> {
        let mut book = self.book(domain)?;
        book.drop_fingerprints(erasure)?;
        for (entry, (_, positions)) in &erasure.parts {
            let closing = |position| positions.contains(&position).then_some(Closing::Erased);
            let closed = self.db.entry(*entry)?.sealed.close(closing).map_err(internal)?;
            self.db.replace_parts(*entry, &closed.parts)?;
        }
        for key in &erasure.rows {
            book.put(book.refold(key, |_| {})?);
        }
        let draft = erasure.draft(book.domain(), &book, &self.origin(sender)?, reason);
        self.append(draft, Set::default())
    }
}

impl Ledger {
    /// Gives what went, and its record unless that was nothing. The journal is emptied either way, so that running it
    /// again completes an erasure that was cut short.
    pub fn erase(
        &self,
        domain: &str,
        scope: &Scope,
        sender: &Sender,
        reason: Name,
    ) -> Result<(Erasure, Option<Verified<Record>>)> {
        let erased = self.write_alone(|batch| {
            let erasure = batch.book(domain)?.plan_erasure(scope)?;
            let record = (!erasure.parts.is_empty()).then(|| batch.erase(domain, &erasure, sender, reason));
            Ok((erasure, record.transpose()?))
        })?;
        let held =
            "the values are erased, but a long read keeps their old copies in the journal; erase again when it ends";
        if self.store.empty_journal()? { Ok(erased) } else { Err(Class::CommitUncertain.because(held)) }
    }
}
