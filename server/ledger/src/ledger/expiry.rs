//! `retention.erase`: finding the decisions that have grown too old, without reading the whole log each day.
//!
//! An imported decision may be of any age, and each intent may have its own term, so the log is not in the order of
//! expiry. A note in `meta` therefore holds, for each block of entries, the first day on which one of them expires.

use std::collections::BTreeSet;
use std::ops::Range;

use lineage_proof::log::Digest;
use lineage_proof::record::{Disclosed, Record};
use lineage_proof::value::{Day, Name};
use lineage_rules::erasure::{Scope, expiry};
use serde::{Deserialize, Serialize};

use super::{Book, Ledger, Sender};
use crate::error::{Result, internal};
use crate::store::{Order, Posting};

const BLOCK: u64 = 1_024;
/// Decisions to an erasure record. Each page that holds one of them carries that record.
const TOGETHER: usize = 100;
const REASON: &str = "The time that `retention.erase` allows has passed";

/// Losing it costs only a longer search, since erasing again finds nothing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Progress {
    /// Another version may have other terms, or other personal fields.
    rules: Digest,
    /// How many entries have been looked at.
    scanned: u64,
    /// By block: the earliest last day among the decisions that were left.
    blocks: Vec<Option<Day>>,
}

/// What one block holds.
#[derive(Default)]
struct Found {
    expired: BTreeSet<Name>,
    earliest_left: Option<Day>,
}

fn note_name(domain: &str) -> String {
    format!("expiry of {domain}")
}

impl Book<'_> {
    fn expiry_progress(&self) -> Result<Progress> {
        let note = self.snapshot.db.meta(&note_name(&self.name))?;
        let progress = note.and_then(|note| serde_json::from_str::<Progress>(&note).ok());
        let rules = self.domain().digest;
        Ok(progress.filter(|progress| progress.rules == rules).unwrap_or(Progress { rules, ..Progress::default() }))
    }

    /// The decision to erase on a record's account, and the last day before that. An appeal or a review may come long
    /// after its decision has expired, so it counts from its own day.
    fn expiry_of(&self, record: &Record) -> Result<Option<(Name, Day)>> {
        let (true, Disclosed::Open(target)) = (record.kind().is_case_step(), record.target()) else {
            return Ok(expiry(self.domain(), record).map(|last| (record.effect_id(), last)));
        };
        let intent = self.effect(target)?.and_then(|decision| decision.record.envelope.intent.clone());
        let term = self.domain().retention_of(intent.as_ref()).erase;
        Ok(term.and_then(|term| term.after(record.envelope.at.day())).map(|last| (target.clone(), last)))
    }

    /// `is_done` tells, from an entry and its last day, that an earlier run has erased it.
    fn find_expired(&self, entries: Range<u64>, today: Day, is_done: impl Fn(u64, Day) -> bool) -> Result<Found> {
        let mut found = Found::default();
        for entry in self.snapshot.db.walk(Posting::Listed(&self.name), entries, Order::Oldest) {
            let Some(stored) = self.stored(entry?)? else { continue };
            match self.expiry_of(&stored.record)? {
                Some((_, last)) if today <= last => {
                    found.earliest_left = Some(found.earliest_left.map_or(last, |earliest| earliest.min(last)));
                }
                Some((effect_id, last)) if !is_done(stored.record.index, last) => _ = found.expired.insert(effect_id),
                _ => {}
            }
        }
        Ok(found)
    }
}

impl Ledger {
    /// Erases the domain's decisions that are older than `retention.erase` on `today`. Gives how many values went.
    pub(super) fn erase_expired(&self, domain: &str, today: Day) -> Result<usize> {
        let (mut progress, size) =
            self.read(|snapshot| Ok((snapshot.book(domain)?.expiry_progress()?, snapshot.checkpoint.size)))?;
        let (mut saved, mut erased) = (progress.clone(), 0);
        progress.blocks.resize(size.div_ceil(BLOCK) as usize, None);
        for (block, start) in (0..size).step_by(BLOCK as usize).enumerate() {
            let (end, earliest) = (size.min(start + BLOCK), progress.blocks[block]);
            if end <= progress.scanned && earliest.is_none_or(|earliest| today <= earliest) {
                continue;
            }
            let is_done = |entry, last| entry < progress.scanned && earliest.is_none_or(|earliest| last < earliest);
            let found = self.read(|snapshot| snapshot.book(domain)?.find_expired(start..end, today, is_done))?;
            for decisions in Vec::from_iter(found.expired.iter().cloned()).chunks(TOGETHER) {
                let scope = Scope::Expired(decisions.iter().cloned().collect());
                erased += self.erase(domain, &scope, &Sender::default(), REASON.into())?.erasure.part_count();
            }
            progress.blocks[block] = found.earliest_left;
            progress.scanned = progress.scanned.max(end);
            if !found.expired.is_empty() {
                self.save_progress(domain, &progress)?;
                saved = progress.clone();
            }
        }
        if progress != saved {
            self.save_progress(domain, &progress)?;
        }
        Ok(erased)
    }

    fn save_progress(&self, domain: &str, progress: &Progress) -> Result<()> {
        let (name, note) = (note_name(domain), serde_json::to_string(progress).map_err(internal)?);
        self.write(move |batch| batch.db.set_meta(&name, &note))
    }
}
