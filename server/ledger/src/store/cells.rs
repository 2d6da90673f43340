//! The index of heads: its cells, their hashes, and each revision's domains.

use std::ops::Range;

use super::Db;
use super::sql::Param;
use super::tables::placeholders;
use crate::error::Result;

/// So many rows go in one statement, which spares PostgreSQL most of its round trips.
const TOGETHER: usize = 16;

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
        let rows: Vec<_> =
            blocks.iter().map(|(entry, block)| [domain.into(), (*entry).into(), block[..].into()]).collect();
        self.put_all("cells", "(domain, entry) DO UPDATE SET block = excluded.block", &rows)
    }

    /// Each with its level and number.
    pub fn put_cell_hashes(&self, domain: &str, pages: &[(u32, u64, Vec<u8>)]) -> Result<()> {
        let rows = pages.iter().map(|(level, number, hashes)| {
            [domain.into(), u64::from(*level).into(), (*number).into(), hashes[..].into()]
        });
        let conflict = "(domain, level, number) DO UPDATE SET hashes = excluded.hashes";
        self.put_all("cell_hashes", conflict, &Vec::from_iter(rows))
    }

    /// There are only two statements for a table, so both stay prepared.
    fn put_all<const N: usize>(&self, table: &str, conflict: &str, rows: &[[Param; N]]) -> Result<()> {
        let full = rows.chunks_exact(TOGETHER);
        for rows in full.remainder().chunks(1).chain(full) {
            let values: Vec<_> = (0..rows.len()).map(|at| placeholders(at * N..(at + 1) * N)).collect();
            let statement = format!("INSERT INTO {table} VALUES {} ON CONFLICT {conflict}", values.join(", "));
            self.sql.run(&statement, rows.as_flattened())?;
        }
        Ok(())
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
