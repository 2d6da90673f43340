//! Appending, under the write lock.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use lineage_audit::tiles::{HEIGHT, WIDTH};
use lineage_audit::walk::{OutsideCheck, Reference, Via};
use lineage_proof::log::merkle::Frontier;
use lineage_proof::log::{Checkpoint, Digest, Entry, Kind, Leaf, World};
use lineage_proof::record::{Draft, Record, Seed};
use lineage_proof::value::{Set, Time};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, fold};

use super::deferral::Deferral;
use super::heads::Unrevised;
use super::keyring::KeyState;
use super::writer::SLICE;
use super::{Book, Snapshot, posting, random};
use crate::error::{Class, Result};
use crate::store::{Posting, StoredEntry};

/// The name in `meta` that marks a copy of another log.
pub const MIRROR: &str = "mirror";

/// Reads through it see its own writes.
pub struct Batch<'a> {
    snapshot: Snapshot<'a>,
    /// The leaf hashes appended so far.
    leaves: Vec<Digest>,
    previous: Digest,
    is_mirror: bool,
    began: Instant,
    pub(super) deferral: Deferral,
    pub(super) unrevised: Unrevised,
    /// The time of logging.
    pub now: Time,
}

impl<'a> std::ops::Deref for Batch<'a> {
    type Target = Snapshot<'a>;

    fn deref(&self) -> &Snapshot<'a> {
        &self.snapshot
    }
}

impl<'a> Batch<'a> {
    pub(super) fn begin(mut snapshot: Snapshot<'a>) -> Result<Self> {
        let now = snapshot.log_time()?;
        super::reset::warn_if_ahead(now);
        snapshot.catalog = snapshot.catalog.at(now);
        let previous = snapshot.db.previous_hash(snapshot.checkpoint.size)?;
        let is_mirror = snapshot.db.meta(MIRROR)?.is_some();
        Ok(Self {
            snapshot,
            is_mirror,
            leaves: Vec::new(),
            previous,
            now,
            began: Instant::now(),
            deferral: Deferral::Never,
            unrevised: Unrevised::default(),
        })
    }

    /// Moves the time of logging, and with it which versions are in force.
    pub(super) fn set_time(&mut self, time: Time) {
        self.now = time;
        self.snapshot.catalog = self.catalog.at(time);
    }

    /// Changes the keys that sign. `checkpoint` is of the committed tree, signed by them.
    pub(super) fn go_on_under(&mut self, keys: Arc<KeyState>, checkpoint: Checkpoint) {
        self.snapshot.keys = keys;
        self.snapshot.checkpoint = checkpoint;
    }

    /// The index of the next entry.
    pub fn size(&self) -> u64 {
        self.checkpoint.size + self.leaves.len() as u64
    }

    /// Whether a caller that could go on for long should commit now, since others may be waiting for the lock.
    pub fn should_give_way(&self) -> bool {
        self.began.elapsed() > SLICE && self.db.may_be_awaited()
    }

    /// Runs `work`, and undoes it alone if it gives false.
    pub(super) fn tentatively(&mut self, work: impl FnOnce(&mut Self) -> bool) -> Result<()> {
        let (db, before) = (self.snapshot.db, (self.leaves.len(), self.previous, self.snapshot.catalog.clone()));
        if !db.tentatively(|| work(self))? {
            self.leaves.truncate(before.0);
            self.unrevised.forget_from(self.size());
            (self.previous, self.snapshot.catalog) = (before.1, before.2);
            self.rows.borrow_mut().clear();
        }
        self.check()
    }

    /// Appends an entry of any kind, whose index must be [`Self::size`].
    pub fn append_entry(&mut self, entry: &StoredEntry, world: Digest) -> Result<()> {
        self.check()?;
        if self.is_mirror && entry.leaf.known_kind() != Some(Kind::Mirrored) {
            return Err(Class::Forbidden.because("this log is a mirror, so it takes no entries of its own"));
        }
        self.db.insert_entry(entry)?;
        self.unrevised.bytes += entry.sealed.envelope.len() + entry.sealed.parts.len();
        let digests = [Posting::Record(entry.leaf.record), Posting::EntryHash(entry.leaf.entry), Posting::World(world)];
        digests.into_iter().try_for_each(|posting| self.db.post(posting, entry.index))?;
        self.leaves.push(entry.leaf.hash());
        self.previous = entry.leaf.entry;
        Ok(())
    }

    /// Seals a draft, appends it, and brings the state and the indexes up to it. `reads` is what deciding it read.
    pub fn append(&mut self, draft: Draft, reads: Set<Key>) -> Result<Verified<Record>> {
        self.append_seeded(draft, random()?, reads)
    }

    /// A seed that is not random is only for a record that hides nothing.
    pub(super) fn append_seeded(&mut self, draft: Draft, seed: Seed, reads: Set<Key>) -> Result<Verified<Record>> {
        self.check_in_force(&draft)?;
        let (record, sealed) = Verified::seal(draft, self.size(), seed, self.now);
        let (index, envelope) = (record.index, &record.envelope);
        let entry = Entry::of_record(index, self.previous, record.digest, envelope.rules.unwrap_or(record.digest));
        let leaf = Leaf::new(envelope.kind, envelope.domain.clone(), record.digest, entry.entry_hash);
        self.append_entry(&StoredEntry { index, leaf, sealed: sealed.into() }, World::of_record(&entry).reference)?;
        self.derive(&record, reads).map(|()| record)
    }

    /// All that is derived from one record, apart from the tree.
    pub(super) fn derive(&mut self, record: &Verified<Record>, reads: Set<Key>) -> Result<()> {
        self.unrevised.note(record);
        if record.kind() == Kind::Domain {
            return self.derive_version(record);
        }
        if let Some(finding) = OutsideCheck::of(record) {
            let reference = Reference { target: finding.reference, via: Via::Confirmation, holder: None };
            self.db.insert_reference(&reference, record.index)?;
        }
        if let Ok(mut book) = self.book(&record.envelope.domain) {
            fold(&mut book, record);
            posting::post(&book, record, reads)?;
            book.requeue(record)?;
            book.relist(record)?;
            book.relist_call(record)?;
        }
        self.check()
    }

    /// What a version needs is filled when it is logged, since nothing is written when it takes effect.
    fn derive_version(&mut self, record: &Record) -> Result<()> {
        let domain = &record.envelope.domain;
        let kept = |book: Book| (book.versions.indexes().clone(), book.versions.running_totals().to_vec());
        let (indexes, totals) = self.logged_book(domain).map(kept).unwrap_or_default();
        Arc::make_mut(&mut self.snapshot.catalog).add(record)?;
        self.db.post(Posting::Versions, record.index)?;
        let book = self.logged_book(domain)?;
        book.retotal(&totals)?;
        posting::reindex(&book, &indexes)
    }

    /// Signs what was appended, and revises the index of heads if that is due.
    pub(super) fn finish(mut self) -> Result<Checkpoint> {
        let before = self.checkpoint.size;
        self.snapshot.checkpoint = self.sign()?;
        self.leaves.clear();
        self.revise_if_due(before)?;
        Ok(self.checkpoint.clone())
    }

    /// Extends the tiles, and stores the checkpoint that covers the batch.
    fn sign(&self) -> Result<Checkpoint> {
        if self.leaves.is_empty() {
            return Ok(self.checkpoint.clone());
        }
        let mut frontier: Frontier = self.db.tree().frontier(self.checkpoint.size)?;
        // Signing over tiles that were changed would fork the log.
        if frontier.root() != self.signed_checkpoint()?.root {
            return Err(super::snapshot::tiles_differ());
        }
        let tiles = new_tile_hashes(&mut frontier, self.leaves.iter().copied());
        tiles.iter().try_for_each(|((level, number), hashes)| self.db.extend_tile(*level, *number, hashes))?;
        let checkpoint = self.keys.sign(&self.signer()?, frontier.size(), frontier.root());
        self.db.set_meta("time", &self.now.to_string())?;
        self.db.set_meta("checkpoint", &checkpoint.note).map(|()| checkpoint)
    }
}

/// Pushes the leaves, and gives the hashes that each tile gains, by its level and number.
pub(super) fn new_tile_hashes(
    frontier: &mut Frontier,
    leaves: impl Iterator<Item = Digest>,
) -> BTreeMap<(u32, u64), Vec<Digest>> {
    let mut tiles: BTreeMap<(u32, u64), Vec<Digest>> = BTreeMap::new();
    for leaf in leaves {
        let index = frontier.size();
        for (level, hash) in (0..).zip(frontier.push(leaf).into_iter().step_by(HEIGHT as usize)) {
            tiles.entry((level, (index >> (level * HEIGHT)) / WIDTH)).or_default().push(hash);
        }
    }
    tiles
}
