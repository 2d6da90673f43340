//! World commits, and every entry in World's shapes.

use lineage_audit::commit::{Commit, CommitManifest};
use lineage_audit::walk::Reference;
use lineage_proof::log::{Digest, Entry, Kind, Leaf, World};
use lineage_proof::record::{Envelope, Sealed};
use lineage_proof::value::{Name, Set};

use super::{Batch, Snapshot};
use crate::error::{Class, Result, bad_request};
use crate::store::{Order, Posting, StoredEntry};

/// The head that a refused commit should have observed; `None` in an empty log.
#[derive(Clone, Copy, Debug)]
pub struct HeadConflict(pub Option<Digest>);

/// An entry with the world after it. `previous` is the hash of the entry before.
fn shapes(stored: &StoredEntry, previous: Digest) -> Result<(Entry, World)> {
    let unreadable = |error| Class::Integrity.because(format!("entry {}: {error}", stored.index));
    if !stored.leaf.known_kind().is_some_and(Kind::is_sealed) {
        let CommitManifest { entry, world, .. } =
            serde_json::from_slice(&stored.sealed.envelope).map_err(unreadable)?;
        return Ok((entry, world));
    }
    let (envelope, record) =
        (serde_json::from_slice::<Envelope>(&stored.sealed.envelope).map_err(unreadable)?, stored.leaf.record);
    let entry = Entry::of_record(stored.index, previous, record, envelope.rules.unwrap_or(record));
    let world = World::of_record(&entry);
    Ok((entry, world))
}

impl Snapshot<'_> {
    /// Up to `limit` entries, each with the world after it.
    pub fn shapes(&self, from: u64, limit: u64) -> Result<Vec<(Entry, World)>> {
        let mut previous = self.db.previous_hash(from)?;
        // One at a time, since a commit's manifest may be large.
        let stored = (from..from.saturating_add(limit))
            .map_while(|index| self.db.entries(index..index + 1).map(|mut one| one.pop()).transpose());
        stored
            .map(|stored| {
                stored.and_then(|stored| shapes(&stored, std::mem::replace(&mut previous, stored.leaf.entry)))
            })
            .collect()
    }

    pub fn shape(&self, index: u64) -> Result<Option<(Entry, World)>> {
        Ok(self.shapes(index, 1)?.pop())
    }

    /// The ref of the world after the first `size` entries.
    pub fn head(&self, size: u64) -> Result<Option<Digest>> {
        Ok(size.checked_sub(1).map(|last| self.shape(last)).transpose()?.flatten().map(|(_, world)| world.reference))
    }

    /// The first entry that has this record, hash or world.
    pub fn first_with(&self, posting: Posting) -> Result<Option<u64>> {
        for index in self.db.walk(posting, 0..u64::MAX, Order::Oldest) {
            let index = index?;
            let is_match = self.shape(index)?.is_some_and(|(entry, world)| match posting {
                Posting::Record(digest) => entry.transition_ref == digest,
                Posting::EntryHash(digest) => entry.entry_hash == digest,
                Posting::World(digest) => world.reference == digest,
                _ => false,
            });
            if is_match {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// The sealed record whose envelope has this digest.
    pub fn sealed_entry(&self, digest: Digest) -> Result<Option<StoredEntry>> {
        let entry = self.first_with(Posting::Record(digest))?.map(|index| self.db.entry(index)).transpose()?;
        Ok(entry.filter(|entry| entry.leaf.known_kind().is_some_and(Kind::is_sealed)))
    }
}

impl Batch<'_> {
    /// Appends a commit as `kind`, and gives its world's ref. A resend under the same id appends nothing.
    pub fn commit(&mut self, commit: &Commit, kind: Kind) -> Result<Result<Digest, HeadConflict>> {
        let (index, manifest, Commit { entry, world, .. }) = (self.size(), commit.manifest(), commit);
        let leaf = Leaf::new(kind, Name::default(), Digest::of(&manifest), entry.entry_hash);
        if let Some(earlier) = commit.invocation_id.as_ref().map(|id| self.db.receipt(id)).transpose()?.flatten() {
            let is_same = self.db.entry(earlier)?.leaf == leaf && self.head(earlier)? == commit.observed_head;
            return if is_same {
                Ok(Ok(world.reference))
            } else {
                Err(bad_request("invocationId: it names a different commit"))
            };
        }
        let head = self.head(index)?;
        if head != commit.observed_head {
            return Ok(Err(HeadConflict(head)));
        }
        if entry.header.entry_index != index {
            return Err(bad_request(format!("entry.header.entryIndex: must be the next index, {index}")));
        }
        if let Some(earlier) = self.first_with(Posting::EntryHash(entry.entry_hash))? {
            return Err(bad_request(format!("entry.entryHash: entry {earlier} has this hash already")));
        }
        let sealed = Sealed { envelope: manifest.into(), parts: Vec::new() };
        self.append_entry(&StoredEntry { index, leaf, sealed: sealed.into() }, world.reference)?;
        let mut new = Set::default();
        for stored in &commit.objects {
            new.extend(self.db.insert_object(stored)?.then_some(stored.object.hash));
        }
        Reference::of(commit, |hash| new.contains(hash))
            .iter()
            .try_for_each(|reference| self.db.insert_reference(reference, index))?;
        commit.invocation_id.iter().try_for_each(|id| self.db.insert_receipt(id, index))?;
        Ok(Ok(world.reference))
    }
}
