//! The index of heads: its cells, their hashes, and each revision's domains.

use std::ops::Range;

use super::Db;
use super::sql::{Insert, Param};
use crate::error::Result;

const CELLS: Insert = Insert {
    table: "cells",
    key_columns: 2,
    conflict: "ON CONFLICT (domain, entry) DO UPDATE SET block = excluded.block",
};
const CELL_HASHES: Insert = Insert {
    table: "cell_hashes",
    key_columns: 3,
    conflict: "ON CONFLICT (domain, level, number) DO UPDATE SET hashes = excluded.hashes",
};

impl Db {
    /// The last block whose first entry is not after `entry`.
    pub fn cell_block(&self, domain: &str, entry: u64) -> Result<Option<Vec<u8>>> {
        let statement = "SELECT block FROM cells WHERE domain = $1 AND entry <= $2 ORDER BY entry DESC LIMIT 1";
        self.sql
            .query(statement, &[domain.into(), entry.into()])?
            .pop()
            .map(|row| row.bytes(0).map(Into::into))
            .transpose()
    }

    pub fn cell_hashes(&self, domain: &str, level: u32, number: u64) -> Result<Vec<u8>> {
        let statement = "SELECT hashes FROM cell_hashes WHERE domain = $1 AND level = $2 AND number = $3";
        let found = self.sql.query(statement, &[domain.into(), u64::from(level).into(), number.into()])?;
        found.first().map_or(Ok(Vec::new()), |row| row.bytes(0).map(Into::into))
    }

    /// Each with its first entry.
    pub fn put_cell_blocks(&self, domain: &str, blocks: &[(u64, Vec<u8>)]) -> Result<()> {
        let rows = blocks.iter().map(|(entry, block)| vec![Param::from(domain), (*entry).into(), block[..].into()]);
        self.sql.insert(&CELLS, &Vec::from_iter(rows))
    }

    /// Each with its level and number.
    pub fn put_cell_hashes(&self, domain: &str, pages: &[(u32, u64, Vec<u8>)]) -> Result<()> {
        let rows = pages.iter().map(|(level, number, hashes)| {
            vec![Param::from(domain), u64::from(*level).into(), (*number).into(), hashes[..].into()]
        });
        self.sql.insert(&CELL_HASHES, &Vec::from_iter(rows))
    }

    pub fn insert_revised(&self, revision: u64, heads: &[u8]) -> Result<()> {
        self.sql.run("INSERT INTO revised VALUES ($1, $2)", &[revision.into(), heads.into()]).map(drop)
    }

    pub fn revised(&self, revisions: Range<u64>) -> Result<Vec<Vec<u8>>> {
        let statement = "SELECT heads FROM revised WHERE revision >= $1 AND revision < $2 ORDER BY revision";
        let rows = self.sql.query(statement, &[revisions.start.into(), revisions.end.into()])?;
        rows.iter().map(|row| row.bytes(0).map(Into::into)).collect()
    }
}
