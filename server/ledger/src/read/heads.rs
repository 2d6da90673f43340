//! The index of heads in a bundle's cover: a page's cells, or an audit's revisions.

use lineage_proof::heads::{Cell, PageProof, Revisions};
use lineage_proof::log::merkle::consistency_path;
use lineage_proof::log::{Checkpoint, Kind};
use lineage_proof::record::Record;
use lineage_proof::record::bundle::{Bundle, CarriedIndex};

use super::select::Selection;
use super::{Query, View};
use crate::error::{Class, Result};
use crate::ledger::{PublicLog, SideLog};

/// The checkpoint of the index that all the bundles of one audit carry.
#[derive(Clone, Debug)]
pub struct AuditedIndex {
    note: String,
    size: u64,
}

/// A damaged index must not cost a reader their records. They are told that newer ones were not checked for.
fn unless_damaged<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.class, Class::Integrity | Class::Damaged(_)) => {
            tracing::error!(%error, "a reply goes without the index");
            Ok(None)
        }
        other => other,
    }
}

impl View<'_> {
    /// A page's bundle, with the index if the query asks for it.
    pub fn bundle_for(&self, query: &Query) -> Result<Bundle> {
        let selection = self.select(query)?;
        let mut bundle = self.bundle(&selection, query)?;
        if query.wants_index {
            self.attach_index(&mut bundle, self.index_of(&selection, query)?)?;
        }
        Ok(bundle)
    }

    /// The cells that show that nothing newer was left out of a row's newest records, or of a decision.
    pub(super) fn index_of(&self, selection: &Selection, query: &Query) -> Result<Option<CarriedIndex>> {
        let is_whole = query.filter.is_none() && query.sample.is_none() && query.after.is_none() && !query.attempts;
        let has_one_subject = selection.subject.is_some() || query.effect_id.is_some();
        if !is_whole || !has_one_subject || selection.size < self.book.snapshot.checkpoint.size {
            return Ok(None);
        }
        unless_damaged(self.prove_cells(selection))
    }

    fn prove_cells(&self, selection: &Selection) -> Result<Option<CarriedIndex>> {
        let snapshot = self.book.snapshot;
        let Some(last) = snapshot.last_revision()? else { return Ok(None) };
        let size = last.revision.size;
        let related: Vec<&Record> = selection.related.iter().map(|stored| &*stored.record).collect();
        let outcomes = related.iter().copied().filter(|record| record.kind() == Kind::Decision);
        let mut records: Vec<&Record> = selection.items.last().map(|newest| &*newest.record).into_iter().collect();
        if selection.subject.is_none() {
            records.extend(outcomes);
        }
        records.retain(|record| record.index < size);
        let entries: Vec<_> = records.iter().map(|record| record.index).collect();
        let Some((revision, head, cells)) = snapshot.cells_in(&last, &self.book.name, &entries)? else {
            return Ok(None);
        };
        // A cell may count a record that this reader does not see, such as a review's decision about other rows.
        let tells_more = |(record, cell): (&&Record, &Cell)| {
            let seen = Cell::given(record, &related, size);
            cell.followers > seen.followers || (cell.is_reversed && !seen.is_reversed)
        };
        if records.iter().zip(cells.iter().map(|proved| &proved.cell)).any(tells_more) {
            return Ok(None);
        }
        let (count, newest) = (last.checkpoint.size, snapshot.checkpoint.size);
        let proof = PageProof {
            revision,
            last: snapshot.side_log(SideLog::Index).inclusion(count - 1, count)?,
            consistency: snapshot.db.tree().roots(consistency_path(size, newest))?,
            head,
            cells,
        };
        Ok(Some(CarriedIndex { checkpoint: snapshot.dated_note(&last)?, proof: proof.to_text() }))
    }

    /// The index as it is now. `None` if there is none, or if it covers more than the log's first `size` entries.
    pub(super) fn audited_index(&self, size: u64) -> Result<Option<AuditedIndex>> {
        let snapshot = self.book.snapshot;
        let audited = || match snapshot.last_revision()?.filter(|last| last.revision.size <= size) {
            Some(last) => Ok(Some(AuditedIndex { note: snapshot.dated_note(&last)?, size: last.checkpoint.size })),
            None => Ok(None),
        };
        unless_damaged(audited())
    }

    /// Adds to a range that starts at entry `from` the revisions that end within it, or where it starts.
    pub(super) fn add_revisions(&self, bundle: &mut Bundle, from: u64, index: &AuditedIndex) -> Result<()> {
        let snapshot = self.book.snapshot;
        let size = Checkpoint::parse(&bundle.checkpoint).map_or(0, |checkpoint| checkpoint.size);
        let end = bundle.cover.next.unwrap_or(size);
        let first = snapshot.revisions_below(from.min(end), index.size)?;
        let past = snapshot.revisions_below(end + 1, index.size)?;
        let revisions = Revisions { first, all: snapshot.revisions_for(&self.book.name, first..past)? };
        self.attach_index(bundle, Some(CarriedIndex { checkpoint: index.note.clone(), proof: revisions.to_text() }))
    }

    /// With what the witnesses have seen of it, if the bundle tells of them.
    pub(super) fn attach_index(&self, bundle: &mut Bundle, index: Option<CarriedIndex>) -> Result<()> {
        if let Some(index) = index.as_ref().filter(|_| !bundle.cover.witnessing.is_empty()) {
            let size = Checkpoint::parse(&index.checkpoint).map_or(0, |checkpoint| checkpoint.size);
            bundle.cover.witnessing.cosigned.extend(self.book.snapshot.witnessing(PublicLog::Index, size)?.cosigned);
        }
        bundle.cover.index = index;
        Ok(())
    }
}
