//! The only statements that take something out of the log.

use super::{Db, Posting};
use crate::error::Result;

impl Db {
    pub fn replace_parts(&self, entry: u64, parts: &[u8]) -> Result<()> {
        self.sql.run("UPDATE entries SET parts = $1 WHERE entry = $2", &[parts.into(), entry.into()]).map(drop)
    }

    pub fn unpost(&self, posting: Posting, entry: u64) -> Result<()> {
        self.sql
            .run("DELETE FROM postings WHERE key = $1 AND entry = $2", &[posting.key().into(), entry.into()])
            .map(drop)
    }
}
