//! The only statement that takes something out of the log.

use super::Db;
use crate::error::Result;

impl Db {
    pub fn replace_parts(&self, entry: u64, parts: &[u8]) -> Result<()> {
        self.sql.run("UPDATE entries SET parts = $1 WHERE entry = $2", &[parts.into(), entry.into()]).map(drop)
    }
}
