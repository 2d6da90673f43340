//! The index of heads, as the store keeps it: always as of its last revision.
//!
//! A write only notes what it will do to the cells. They change when a revision is made, for all the entries since the
//! one before at once, so those share their pages and their hashing.

mod keeper;
mod pages;
mod revise;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use lineage_proof::heads::{CarriedRevision, CellProof, DomainHead, Revision, root_of_domains, tree};
use lineage_proof::log::Checkpoint;
use lineage_proof::record::bytes::{Cursor, Malformed};
use lineage_proof::value::Name;
use pages::StoredPages;
pub(super) use revise::{EarlierNotes, Unrevised};

use super::{SideLog, Snapshot, now};
use crate::error::{Class, Error, Result};
use crate::store::Db;

/// Each revision whose position is a multiple of this stores every domain's head, and the rest those that changed.
const WHOLE: u64 = 64;

type DomainHeads = BTreeMap<Name, DomainHead>;

/// The index's newest checkpoint, and its last leaf.
#[derive(Clone, Debug)]
pub struct LastRevision {
    pub checkpoint: Checkpoint,
    pub revision: Revision,
}

fn damaged(what: impl std::fmt::Display) -> Error {
    Class::Integrity.because(format!("the stored index of heads is damaged: {what}"))
}

fn read_heads(bytes: &[u8], heads: &mut DomainHeads) -> Result<(), Malformed> {
    let mut cursor = Cursor(bytes);
    while !cursor.is_empty() {
        heads.insert(cursor.text()?.into(), DomainHead::read(&mut cursor)?);
    }
    Ok(())
}

fn revision(db: &Db, position: u64) -> Result<Revision> {
    let leaf = db.side_leaves(SideLog::Index.name(), position..position + 1)?.pop().unwrap_or_default();
    Revision::from_bytes(&leaf).ok().flatten().ok_or_else(|| damaged(format!("revision {position} is unreadable")))
}

fn last_revision(db: &Db) -> Result<Option<LastRevision>> {
    let stored = SideLog::Index.stored_checkpoint(db)?;
    let Some(checkpoint) = stored.filter(|checkpoint| checkpoint.size > 0) else { return Ok(None) };
    Ok(Some(LastRevision { revision: revision(db, checkpoint.size - 1)?, checkpoint }))
}

/// How many entries the cells cover.
pub(super) fn revised_size(db: &Db) -> Result<u64> {
    Ok(last_revision(db)?.map_or(0, |last| last.revision.size))
}

impl Snapshot<'_> {
    /// `None` until the first is made.
    pub fn last_revision(&self) -> Result<Option<LastRevision>> {
        last_revision(self.db)
    }

    /// Whether a reader should have a revision made: there is news, and none was made in this second.
    pub fn is_revision_due(&self) -> Result<bool> {
        Ok(match self.last_revision()? {
            None => !self.catalog.schedules.is_empty(),
            Some(LastRevision { revision, .. }) => {
                revision.size < self.checkpoint.size && revision.time.seconds() != now().seconds()
            }
        })
    }

    /// The checkpoint's note. A server adds its word that the log has nothing newer now, if that is so. A command may
    /// be reading an old copy, and gives no such word.
    pub fn dated_note(&self, last: &LastRevision) -> Result<String> {
        let is_server = self.ledger.has_journal_keeper.load(Ordering::Relaxed);
        if !is_server || last.revision.size < self.checkpoint.size {
            return Ok(last.checkpoint.note.clone());
        }
        let index = self.side_log(SideLog::Index);
        let checkpoint = index.signed_checkpoint()?;
        // A server that has yet to get a new key still serves pages.
        let date = index.signer().map(|key| key.cosign(checkpoint.text(), now().seconds().unsigned_abs()));
        let date = date.unwrap_or_default();
        Ok(checkpoint.note + &date)
    }

    /// Shows `visit` every domain's head in each of those revisions.
    fn heads_in(&self, revisions: Range<u64>, mut visit: impl FnMut(&DomainHeads)) -> Result<DomainHeads> {
        let start = revisions.start - revisions.start % WHOLE;
        let stored = self.db.revised(start..revisions.end)?;
        if stored.len() as u64 != revisions.end - start {
            return Err(damaged("a revision's domains are missing"));
        }
        let mut heads = DomainHeads::new();
        for (position, changed) in (start..).zip(stored) {
            read_heads(&changed, &mut heads).map_err(damaged)?;
            if revisions.contains(&position) {
                visit(&heads);
            }
        }
        Ok(heads)
    }

    fn last_heads(&self, last: &LastRevision) -> Result<DomainHeads> {
        let heads = self.heads_in(last.checkpoint.size - 1..last.checkpoint.size, |_| {})?;
        if root_of_domains(&heads, "").0 != last.revision.domains {
            return Err(damaged("the domains do not give the last revision's root"));
        }
        Ok(heads)
    }

    /// The last revision as one domain has it, with the cells of those entries. `None` if the domain is newer.
    pub fn cells_in(
        &self,
        last: &LastRevision,
        domain: &Name,
        entries: &[u64],
    ) -> Result<Option<(CarriedRevision, DomainHead, Vec<CellProof>)>> {
        let heads = self.last_heads(last)?;
        let Some(head) = heads.get(domain).copied() else { return Ok(None) };
        let mut pages = StoredPages::new(self.db, domain, head);
        let cells = entries.iter().map(|entry| tree::prove(&mut pages, head.cells, *entry)).collect::<Result<_>>()?;
        let carried = CarriedRevision { leaf: last.revision.to_bytes(), way: root_of_domains(&heads, domain).1 };
        Ok(Some((carried, head, cells)))
    }

    /// How many of the first `count` revisions cover fewer than `size` entries.
    pub fn revisions_below(&self, size: u64, count: u64) -> Result<u64> {
        let (mut low, mut high) = (0, count);
        while low < high {
            let middle = low.midpoint(high);
            if revision(self.db, middle)?.size < size {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    /// Those revisions, each with the way to its root from `domain`.
    pub fn revisions_for(&self, domain: &str, revisions: Range<u64>) -> Result<Vec<CarriedRevision>> {
        let mut ways = Vec::new();
        self.heads_in(revisions.clone(), |heads| ways.push(root_of_domains(heads, domain).1))?;
        let leaves = self.side_log(SideLog::Index).leaves(revisions)?;
        Ok(leaves.into_iter().zip(ways).map(|(leaf, way)| CarriedRevision { leaf, way }).collect())
    }
}
