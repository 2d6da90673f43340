//! Entries, and the tiles over them.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use lineage_audit::tiles::{self, Tree};
use lineage_proof::log::{Digest, Leaf};
use lineage_proof::record::Sealed;

use super::packing::{ENVELOPE, PARTS};
use super::sql::{Cell, Cells, Insert, Param};
use super::{Db, Whole};
use crate::error::{Class, Result};

const ENTRIES: Insert = Insert { table: "entries", key_columns: 1, conflict: "" };

pub struct StoredEntry {
    pub index: u64,
    pub leaf: Leaf,
    /// For a World commit the envelope is its manifest, and there are no parts.
    pub sealed: Whole,
}

fn leaf(row: &Cells) -> Result<Leaf> {
    let unreadable = |index| Class::Integrity.because(format!("the leaf of entry {index} cannot be read"));
    Leaf::from_bytes(row.bytes(1)?).ok_or_else(|| unreadable(row.int(0).unwrap_or_default()))
}

impl Db {
    pub fn insert_entry(&self, entry: &StoredEntry) -> Result<()> {
        let cells = vec![
            Param::from(entry.index).into(),
            Cell::Bytes(entry.leaf.to_bytes()),
            Cell::Bytes(self.pack(&ENVELOPE, &entry.sealed.envelope)?),
            Cell::Bytes(self.pack(&PARTS, &entry.sealed.parts)?),
        ];
        self.sql.insert_later(&ENTRIES, cells)
    }

    pub fn entries(&self, range: Range<u64>) -> Result<Vec<StoredEntry>> {
        let statement = "SELECT entry, leaf, body, parts FROM entries WHERE entry >= $1 AND entry < $2 ORDER BY entry";
        let rows = self.sql.query(statement, &[range.start.into(), range.end.into()])?;
        let entry = |row: &Cells| {
            let sealed =
                Sealed { envelope: self.unpack(&ENVELOPE, row.bytes(2)?)?, parts: self.unpack(&PARTS, row.bytes(3)?)? };
            Ok(StoredEntry { index: row.index(0)?, leaf: leaf(row)?, sealed: sealed.into() })
        };
        rows.iter().map(entry).collect()
    }

    /// An entry that the log must hold.
    pub fn entry(&self, index: u64) -> Result<StoredEntry> {
        self.entries(index..index.saturating_add(1))?
            .pop()
            .ok_or_else(|| Class::Integrity.because(format!("entry {index} is missing")))
    }

    pub fn leaves(&self, range: Range<u64>) -> Result<Vec<Leaf>> {
        let statement = "SELECT entry, leaf FROM entries WHERE entry >= $1 AND entry < $2 ORDER BY entry";
        self.sql.query(statement, &[range.start.into(), range.end.into()])?.iter().map(leaf).collect()
    }

    /// Each with the stored bytes of its record, which is not read. Its shapes may add up to 4 KB.
    pub fn leaves_with_sizes(&self, range: Range<u64>) -> Result<Vec<(Leaf, u64)>> {
        let statement = "SELECT entry, leaf, length(body) + length(parts) FROM entries
            WHERE entry >= $1 AND entry < $2 ORDER BY entry";
        let rows = self.sql.query(statement, &[range.start.into(), range.end.into()])?;
        rows.iter().map(|row| Ok((leaf(row)?, row.index(2)?))).collect()
    }

    /// The hash of the entry before `index`.
    pub fn previous_hash(&self, index: u64) -> Result<Digest> {
        Ok(self
            .leaves(index.saturating_sub(1)..index)?
            .pop()
            .map_or_else(lineage_proof::log::genesis, |leaf| leaf.entry))
    }

    /// The hashes that a tile has so far.
    pub fn tile(&self, level: u32, number: u64) -> Result<Vec<u8>> {
        let found = self.sql.query(
            "SELECT hashes FROM tiles WHERE level = $1 AND number = $2",
            &[u64::from(level).into(), number.into()],
        )?;
        found.first().map_or(Ok(Vec::new()), |row| row.bytes(0).map(Into::into))
    }

    pub fn extend_tile(&self, level: u32, number: u64, hashes: &[Digest]) -> Result<()> {
        let mut bytes = self.tile(level, number)?;
        bytes.extend(hashes.iter().flat_map(|hash| hash.0));
        let statement =
            "INSERT INTO tiles VALUES ($1, $2, $3) ON CONFLICT (level, number) DO UPDATE SET hashes = excluded.hashes";
        self.sql.run(statement, &[u64::from(level).into(), number.into(), bytes[..].into()]).map(drop)
    }

    /// Reads each tile once.
    pub fn tree(&self) -> Tree<impl FnMut(u32, Range<u64>) -> Result<Vec<Digest>>> {
        tree_over(move |level, number| self.tile(level, number))
    }
}

/// `read(level, number)` gives a tile's bytes, and is asked once for each.
pub(super) fn tree_over(
    read: impl Fn(u32, u64) -> Result<Vec<u8>>,
) -> Tree<impl FnMut(u32, Range<u64>) -> Result<Vec<Digest>>> {
    let mut held = HashMap::new();
    Tree::new(move |level, positions: Range<u64>| {
        let (number, start) = (positions.start / tiles::WIDTH, (positions.start % tiles::WIDTH) as usize);
        let tile = match held.entry((level, number)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(tiles::hashes(&read(level, number)?).unwrap_or_default()),
        };
        let hashes = tile.get(start..start + (positions.end - positions.start) as usize);
        hashes.map(Into::into).ok_or_else(|| Class::Integrity.because(format!("tile {level}/{number} is too short")))
    })
}
