//! Nothing newer, in a full audit: every revision of the index of heads is derived again from the log.
//!
//! So to hide a record from one page, an operator must publish a false revision, which every auditor finds.

use std::collections::VecDeque;

use super::heads::unreadable;
use super::{Claim, Fault, IndexCheckpoint, Passed, Verified, check_first_leaves};
use crate::heads::{CarriedRevision, MemoryCells, Revision, Revisions};
use crate::log::merkle::Frontier;
use crate::log::{Checkpoint, Digest};
use crate::record::bundle::Cover;
use crate::value::Time;

#[derive(Default)]
pub(super) struct RevisionAudit {
    /// What the revisions are proved into. With none, the cells are only kept.
    pub index: Option<IndexCheckpoint>,
    /// One that was seen before, until the revisions checked have given it.
    pub earlier: Option<Verified<Checkpoint>>,
    pub cells: MemoryCells,
    /// The main log's entries so far.
    pub main: Frontier,
    /// The revisions checked so far, and the last of them.
    pub checked: Frontier,
    pub last: Option<Revision>,
    /// Those of the bundle in hand whose size has not been reached.
    due: VecDeque<(Revision, CarriedRevision)>,
}

/// Every revision of an index was what the log gives.
#[derive(Clone, Copy, Debug)]
pub struct Derived {
    pub passed: Passed,
    pub revisions: u64,
    /// How many entries the last covers.
    pub size: u64,
    pub as_of: Time,
}

impl RevisionAudit {
    /// Takes the revisions that come with a bundle, before its entries.
    pub fn begin_bundle(&mut self, cover: &Cover, domain: &str) -> Result<(), Fault> {
        self.due.clear();
        let Some((index, carried)) = self.index.as_ref().zip(cover.index.as_ref()) else { return Ok(()) };
        let wanted = self.checked.size()..index.checkpoint.size;
        let Revisions { first, all } = Revisions::from_text(&carried.proof).map_err(unreadable)?;
        for (offset, carried) in (0..).zip(all) {
            if !wanted.contains(&first.saturating_add(offset)) {
                continue;
            }
            match Revision::from_bytes(&carried.leaf).map_err(unreadable)? {
                Some(revision) => self.due.push_back((revision, carried)),
                // Of a later version, so the index cannot be checked.
                None => {
                    self.index = None;
                    self.due.clear();
                    return Ok(());
                }
            }
        }
        self.check_due(domain)
    }

    /// Takes the next entry of the main log, once its record, if any, is among the cells.
    pub fn take_leaf(&mut self, leaf: Digest, domain: &str) -> Result<(), Fault> {
        self.main.push(leaf);
        self.check_due(domain)
    }

    fn check_due(&mut self, domain: &str) -> Result<(), Fault> {
        while let Some((revision, carried)) = self.due.pop_front_if(|(next, _)| next.size <= self.main.size()) {
            let head = self.cells.head().map_err(unreadable)?;
            let flaw = if revision.size < self.main.size() || self.last.is_some_and(|last| last.size >= revision.size) {
                "is stale: it covers no more than the one before it"
            } else if revision.root != self.main.root() {
                "is of another history than this one: the view is split"
            } else if head.cells > 0 && head.climb(domain, &carried.way) != revision.domains {
                "is false: it is not what the records up to here give"
            } else {
                self.checked.push(revision.hash());
                self.last = Some(revision);
                self.earlier.take_if(|earlier| check_first_leaves(earlier, &self.checked).is_some());
                continue;
            };
            let reason = format!("revision {} of the index {flaw}", self.checked.size());
            return Err(Claim::NothingNewer.fails(revision.size.checked_sub(1), reason));
        }
        Ok(())
    }

    /// `None` if there was no index to check.
    pub fn finish(&self) -> Result<Option<Derived>, Fault> {
        let Some(IndexCheckpoint { checkpoint, dated }) = &self.index else { return Ok(None) };
        let count = self.checked.size();
        let reason = if count < checkpoint.size {
            format!("revision {count} of the index was not sent, or covers entries that the log does not have")
        } else if count > checkpoint.size {
            format!("the index had {count} revisions when it was last seen, and now has {}", checkpoint.size)
        } else if self.checked.root() != checkpoint.root {
            "the view is split: the revisions seen are not those that the index's checkpoint holds".into()
        } else if let Some(earlier) = &self.earlier {
            format!("the view is split: the index does not extend the {} revisions that were seen before", earlier.size)
        } else {
            let passed = Passed(Claim::NothingNewer);
            let derived = |last: Revision| Derived {
                passed,
                revisions: count,
                size: last.size,
                as_of: dated.unwrap_or(last.time),
            };
            return Ok(self.last.map(derived));
        };
        Err(Claim::NothingNewer.fails(None, reason))
    }
}
