//! The C2SP logs beside the main one. Each is `ORIGIN/NAME`, and is signed by the main log's key under that name.
//!
//! An entry there takes no place in the main log, so it moves no index that a World writer has named.

use std::ops::Range;

use lineage_audit::tiles::{Tile, write_bundle};
use lineage_proof::log::merkle::{self, consistency_path, inclusion_path};
use lineage_proof::log::{Checkpoint, Digest, SigningKey, VerifierKey};
use lineage_proof::verify::open_checkpoint;

use super::batch::new_tile_hashes;
use super::{Batch, Snapshot};
use crate::error::{Class, Result, internal, not_found};
use crate::store::Db;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideLog {
    /// The revisions of the index of heads. It is public.
    Index,
    /// Who looked at whom.
    Reads,
}

impl SideLog {
    pub const ALL: [Self; 2] = [Self::Index, Self::Reads];

    pub fn name(self) -> &'static str {
        match self {
            Self::Index => lineage_proof::heads::LOG,
            Self::Reads => "reads",
        }
    }

    /// Where `meta` keeps its newest checkpoint.
    fn meta_name(self) -> String {
        format!("checkpoint/{}", self.name())
    }

    /// `None` until something is appended. It needs no secret.
    pub fn stored_checkpoint(self, db: &Db) -> Result<Option<Checkpoint>> {
        let note = db.meta(&self.meta_name())?;
        note.map(|note| Checkpoint::parse(&note).map_err(|error| Class::Integrity.because(error))).transpose()
    }
}

/// One side log, as a snapshot has it.
#[derive(Clone, Copy)]
pub struct SideTree<'a> {
    snapshot: &'a Snapshot<'a>,
    log: SideLog,
}

impl Snapshot<'_> {
    pub fn side_log(&self, log: SideLog) -> SideTree<'_> {
        SideTree { snapshot: self, log }
    }
}

impl SideTree<'_> {
    pub fn origin(&self) -> String {
        format!("{}/{}", self.snapshot.checkpoint.origin, self.log.name())
    }

    pub fn key(&self) -> VerifierKey {
        self.snapshot.key().for_log(self.log.name())
    }

    pub(super) fn signer(&self) -> Result<SigningKey> {
        Ok(self.snapshot.signer()?.for_log(self.log.name()))
    }

    /// The newest, with its signature checked. `None` until something is appended.
    pub(super) fn signed_if_any(&self) -> Result<Option<Checkpoint>> {
        self.log.stored_checkpoint(self.snapshot.db)?.map(|_| self.signed_checkpoint()).transpose()
    }

    /// Stores the same tree under today's key and origin.
    pub(super) fn sign_again(&self, old: &Checkpoint) -> Result<()> {
        self.snapshot.db.set_meta(&self.log.meta_name(), &Checkpoint::sign(&self.signer()?, old.size, old.root).note)
    }

    /// The newest. It is of size 0 until something is appended.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        match self.log.stored_checkpoint(self.snapshot.db)? {
            Some(checkpoint) => Ok(checkpoint),
            None => Ok(Checkpoint::sign(&self.signer()?, 0, merkle::root(&[]))),
        }
    }

    /// All that is signed must follow from this, or whoever can write to the store could have a fork signed.
    pub(super) fn signed_checkpoint(&self) -> Result<Checkpoint> {
        let checkpoint = self.checkpoint()?;
        open_checkpoint(&checkpoint.note, &self.key()).map_err(|error| {
            Class::Integrity.because(format!("the stored checkpoint of {}: {error}", self.origin()))
        })?;
        Ok(checkpoint)
    }

    /// Those of `range` that exist.
    pub fn leaves(&self, range: Range<u64>) -> Result<Vec<Vec<u8>>> {
        self.snapshot.db.side_leaves(self.log.name(), range)
    }

    /// Proves one leaf into the tree of `size`.
    pub fn inclusion(&self, position: u64, size: u64) -> Result<Vec<Digest>> {
        self.snapshot.db.side_tree(self.log.name()).roots(inclusion_path(position..position + 1, size))
    }

    /// Proves that the tree of `size` extends that of `old`.
    pub fn consistency(&self, old: u64, size: u64) -> Result<Vec<Digest>> {
        let path = if old < size { consistency_path(old, size) } else { Vec::new() };
        self.snapshot.db.side_tree(self.log.name()).roots(path)
    }

    /// `path` follows `tile/`. A partial tile stays available after it has filled.
    pub fn tile(&self, path: &str) -> Result<Vec<u8>> {
        let size = self.checkpoint()?.size;
        let tile = Tile::parse(path).filter(|tile| tile.is_within(size)).ok_or_else(|| not_found("tile not found"))?;
        let Some(level) = tile.level else {
            return Ok(write_bundle(self.leaves(tile.positions())?.iter().map(Vec::as_slice)));
        };
        let mut hashes = self.snapshot.db.side_tile(self.log.name(), level, tile.number)?;
        hashes.truncate(tile.width as usize * 32);
        Ok(hashes)
    }
}

impl Batch<'_> {
    /// Appends to a side log, and signs its checkpoint. Both are durable with the batch.
    pub fn append_to(&mut self, log: SideLog, leaves: &[Vec<u8>]) -> Result<Checkpoint> {
        let (db, name, side) = (self.db, log.name(), self.side_log(log));
        let before = side.signed_checkpoint()?;
        let mut frontier = db.side_tree(name).frontier(before.size)?;
        if frontier.root() != before.root {
            return Err(Class::Integrity.because(format!("the stored tiles of {} do not match it", before.origin)));
        }
        for (place, leaf) in (before.size..).zip(leaves) {
            if u16::try_from(leaf.len()).is_err() {
                return Err(internal(format!("a leaf of {} bytes does not fit in a tile", leaf.len())));
            }
            db.insert_side_leaf(name, place, leaf)?;
        }
        let hashes = leaves.iter().map(|leaf| merkle::leaf_hash(leaf));
        for ((level, number), hashes) in new_tile_hashes(&mut frontier, hashes) {
            db.extend_side_tile(name, level, number, &hashes)?;
        }
        let checkpoint = Checkpoint::sign(&side.signer()?, frontier.size(), frontier.root());
        db.set_meta(&log.meta_name(), &checkpoint.note).map(|()| checkpoint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ledger, Location};

    #[test]
    fn side_logs_grow_apart_and_prove_across_a_full_tile() {
        let folder = tempfile::TempDir::new().unwrap();
        let ledger = Ledger::open(&Location::folder(folder.path())).unwrap();
        let leaves: Vec<_> = (0..300u32).map(|number| number.to_be_bytes().to_vec()).collect();
        let old = ledger.write_alone(|batch| batch.append_to(SideLog::Reads, &leaves[..7])).unwrap();
        let new = ledger.write_alone(|batch| batch.append_to(SideLog::Reads, &leaves[7..])).unwrap();
        let hashes: Vec<_> = leaves.iter().map(|leaf| merkle::leaf_hash(leaf)).collect();
        assert_eq!(new.root, merkle::root(&hashes));
        let check = |snapshot: &Snapshot| {
            let reads = snapshot.side_log(SideLog::Reads);
            assert_eq!(reads.key().name(), format!("{}/reads", snapshot.key().name()));
            assert!(open_checkpoint(&new.note, &reads.key()).is_ok());
            assert!(open_checkpoint(&new.note, &snapshot.key()).is_err());
            assert!(merkle::verify_inclusion(299, 300, &hashes[299], &reads.inclusion(299, 300)?, &new.root));
            assert!(merkle::verify_consistency((7, &old.root), (300, &new.root), &reads.consistency(7, 300)?));
            assert_eq!(reads.tile("1/000.p/1")?, merkle::root(&hashes[..256]).0);
            assert_eq!(reads.tile("entries/001.p/1")?, [0, 4, 0, 0, 1, 0]);
            assert!(reads.tile("0/001").is_err());
            assert_eq!((snapshot.checkpoint.size, snapshot.side_log(SideLog::Index).checkpoint()?.size), (0, 0));
            Ok(())
        };
        ledger.read(check).unwrap();
    }
}
