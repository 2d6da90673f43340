//! The leaves and tiles of the logs beside the main one.

use std::ops::Range;

use lineage_audit::tiles::Tree;
use lineage_proof::log::Digest;

use super::Db;
use super::entries::tree_over;
use crate::error::Result;

impl Db {
    pub fn insert_side_leaf(&self, log: &str, place: u64, leaf: &[u8]) -> Result<()> {
        self.sql.run("INSERT INTO side_leaves VALUES ($1, $2, $3)", &[log.into(), place.into(), leaf.into()]).map(drop)
    }

    pub fn side_leaves(&self, log: &str, range: Range<u64>) -> Result<Vec<Vec<u8>>> {
        let statement = "SELECT leaf FROM side_leaves WHERE log = $1 AND place >= $2 AND place < $3 ORDER BY place";
        let rows = self.sql.query(statement, &[log.into(), range.start.into(), range.end.into()])?;
        rows.iter().map(|row| row.bytes(0).map(Into::into)).collect()
    }

    /// The hashes that a tile has so far.
    pub fn side_tile(&self, log: &str, level: u32, number: u64) -> Result<Vec<u8>> {
        let statement = "SELECT hashes FROM side_tiles WHERE log = $1 AND level = $2 AND number = $3";
        let found = self.sql.query(statement, &[log.into(), u64::from(level).into(), number.into()])?;
        found.first().map_or(Ok(Vec::new()), |row| row.bytes(0).map(Into::into))
    }

    pub fn extend_side_tile(&self, log: &str, level: u32, number: u64, hashes: &[Digest]) -> Result<()> {
        let mut bytes = self.side_tile(log, level, number)?;
        bytes.extend(hashes.iter().flat_map(|hash| hash.0));
        let statement = "INSERT INTO side_tiles VALUES ($1, $2, $3, $4)
            ON CONFLICT (log, level, number) DO UPDATE SET hashes = excluded.hashes";
        self.sql.run(statement, &[log.into(), u64::from(level).into(), number.into(), bytes[..].into()]).map(drop)
    }

    /// Reads each tile once.
    pub fn side_tree<'a>(&'a self, log: &'a str) -> Tree<impl FnMut(u32, Range<u64>) -> Result<Vec<Digest>>> {
        tree_over(move |level, number| self.side_tile(log, level, number))
    }
}
