//! The log in bulk, for an audit: whole subtrees, with the domain's records and the leaves of all else.

use std::ops::Range;

use lineage_audit::tiles::{HEIGHT, WIDTH};
use lineage_proof::log::merkle::inclusion_path;
use lineage_proof::log::{Kind, Leaf};
use lineage_proof::record::CarriedReset;
use lineage_proof::record::bundle::{Bundle, Run, RunItem};

use super::{Auditing, Query, View};
use crate::error::Result;

/// One reply holds up to this many runs, and stops once it is past this many bytes. A run holds no more than that
/// either, unless one record does.
const RUNS: usize = 16;
const BYTES: u64 = 4 << 20;

/// The entries of one run.
struct Subtree {
    span: Range<u64>,
    height: u32,
    /// Each with the size of its record.
    leaves: Vec<(Leaf, u64)>,
}

impl View<'_> {
    /// From entry `from` of the tree of `size`.
    pub fn range(&self, query: &Query) -> Result<Bundle> {
        let auditing = self.require_auditor()?;
        self.book.note_everyone();
        let db = self.book.snapshot.db;
        let checkpoint = self.book.snapshot.checkpoint_at(query.size.unwrap_or(u64::MAX))?;
        let mut bundle = self.blank(&checkpoint, query)?;
        let mut tree = db.tree();
        let from = query.number("from")?.unwrap_or(0);
        let mut start = from;
        let mut bytes = 0;
        while start < checkpoint.size {
            if bundle.runs.len() == RUNS || bytes > BYTES {
                bundle.cover.next = Some(start);
                break;
            }
            let subtree = self.subtree_at(start, checkpoint.size)?;
            bytes += self.own_bytes(&subtree.leaves);
            for (entry, (leaf, _)) in subtree.span.clone().zip(&subtree.leaves) {
                if leaf.known_kind() == Some(Kind::Clock) {
                    bundle.cover.clock_resets.push(CarriedReset::new(entry, &db.entry(entry)?.sealed));
                }
            }
            let (span, height) = (subtree.span.clone(), subtree.height as u8);
            let proof = tree.roots(inclusion_path(span.clone(), checkpoint.size))?;
            let previous = db.previous_hash(start)?;
            bundle.runs.push(Run { start, height, previous, proof, items: self.items_of(subtree, auditing)? });
            start = span.end;
        }
        if query.wants_index
            && let Some(index) = self.audited_index(u64::MAX)?
        {
            self.add_revisions(&mut bundle, from, &index)?;
        }
        Ok(bundle)
    }

    fn is_own(&self, leaf: &Leaf) -> bool {
        leaf.domain == self.book.name && leaf.known_kind().is_some_and(Kind::is_sealed)
    }

    /// Where a run ends must not tell how large another domain's records are.
    fn own_bytes(&self, leaves: &[(Leaf, u64)]) -> u64 {
        leaves.iter().filter(|(leaf, _)| self.is_own(leaf)).map(|(_, bytes)| bytes).sum()
    }

    /// The largest subtree that begins at `start`, up to a tile, whose records fit in one reply.
    fn subtree_at(&self, start: u64, size: u64) -> Result<Subtree> {
        let mut height = start.trailing_zeros().min(HEIGHT);
        let mut leaves = self.book.snapshot.db.leaves_with_sizes(start..size.min(start.saturating_add(WIDTH)))?;
        leaves.truncate(1 << height);
        while height > 0 && self.own_bytes(&leaves) > BYTES {
            height -= 1;
            leaves.truncate(1 << height);
        }
        Ok(Subtree { span: start..size.min(start + (1 << height)), height, leaves })
    }

    fn items_of(&self, subtree: Subtree, auditing: Auditing) -> Result<Vec<RunItem>> {
        let db = self.book.snapshot.db;
        let is_small = subtree.leaves.iter().map(|(_, bytes)| bytes).sum::<u64>() <= 2 * BYTES;
        if is_small {
            let entries = db.entries(subtree.span)?.into_iter();
            let item = |entry: crate::store::StoredEntry| match self.is_own(&entry.leaf) {
                true => RunItem::Record(entry.sealed.for_auditor(auditing)),
                false => RunItem::Leaf(entry.leaf),
            };
            return Ok(entries.map(item).collect());
        }
        let item = |(index, (leaf, _))| match self.is_own(&leaf) {
            true => db.entry(index).map(|entry| RunItem::Record(entry.sealed.for_auditor(auditing))),
            false => Ok(RunItem::Leaf(leaf)),
        };
        subtree.span.zip(subtree.leaves).map(item).collect()
    }
}
