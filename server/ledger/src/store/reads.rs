//! The entries of the log of who looked, and their index.

use lineage_proof::value::RowKey;

use super::Db;
use super::postings::short_hash;
use crate::error::{Class, Result};

/// Where an entry of one domain is posted. A key is 64 bits of a hash, so callers check what they fetch.
#[derive(Clone, Copy, Debug)]
pub enum ReadPosting<'a> {
    All,
    Reader(&'a str),
    Person(&'a str),
    Row(&'a RowKey),
    /// The reads that were too large to name their people.
    Everyone,
}

impl ReadPosting<'_> {
    pub fn key(self, domain: &str) -> i64 {
        let domain = domain.as_bytes();
        match self {
            Self::All => short_hash(&[b"all", domain]),
            Self::Reader(user) => short_hash(&[b"reader", domain, user.as_bytes()]),
            Self::Person(user) => short_hash(&[b"person", domain, user.as_bytes()]),
            Self::Row(row) => short_hash(&[b"row", domain, row.entity.as_bytes(), row.id.as_bytes()]),
            Self::Everyone => short_hash(&[b"everyone", domain]),
        }
    }
}

impl Db {
    pub fn insert_read(&self, entry: u64, body: &str) -> Result<()> {
        self.sql.run("INSERT INTO read_entries VALUES ($1, $2)", &[entry.into(), body.into()]).map(drop)
    }

    pub fn post_read(&self, key: i64, entry: u64) -> Result<()> {
        let statement = "INSERT INTO read_postings VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.sql.run(statement, &[key.into(), entry.into()]).map(drop)
    }

    /// `None` if it is missing, which an auditor's check then reports.
    pub fn read_body(&self, entry: u64) -> Result<Option<String>> {
        let found = self.sql.query("SELECT body FROM read_entries WHERE entry = $1", &[entry.into()])?;
        let unreadable = |_| Class::Integrity.because(format!("entry {entry} of the log of reads is not text"));
        found.first().map(|row| row.text(0).map_err(unreadable)).transpose()
    }

    /// The newest entries under `key` that precede `before`.
    pub fn reads_posted(&self, key: i64, before: u64, limit: usize) -> Result<Vec<u64>> {
        let statement = "SELECT entry FROM read_postings WHERE key = $1 AND entry < $2 ORDER BY entry DESC LIMIT $3";
        let rows = self.sql.query(statement, &[key.into(), before.into(), (limit as u64).into()])?;
        rows.iter().map(|row| row.index(0)).collect()
    }
}
