//! The names of those who have signed in. They are in no log, so they can be erased.

use lineage_proof::log::Digest;

use super::Db;
use crate::error::Result;

impl Db {
    pub fn put_user(&self, id: &str, subject: Digest, profile: &str) -> Result<()> {
        let statement =
            "INSERT INTO users VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET profile = excluded.profile";
        self.sql.run(statement, &[id.into(), subject.0[..].into(), profile.into()]).map(drop)
    }

    pub fn user(&self, id: &str) -> Result<Option<String>> {
        let found = self.sql.query("SELECT profile FROM users WHERE id = $1", &[id.into()])?;
        found.first().map(|row| row.text(0)).transpose()
    }

    pub fn user_of_subject(&self, subject: Digest) -> Result<Option<String>> {
        let found = self.sql.query("SELECT profile FROM users WHERE subject = $1", &[subject.0[..].into()])?;
        found.first().map(|row| row.text(0)).transpose()
    }

    pub fn users(&self) -> Result<Vec<String>> {
        self.sql.query("SELECT profile FROM users ORDER BY id", &[])?.iter().map(|row| row.text(0)).collect()
    }

    /// False if there was none.
    pub fn remove_user(&self, id: &str) -> Result<bool> {
        Ok(self.sql.run("DELETE FROM users WHERE id = $1", &[id.into()])? > 0)
    }
}
