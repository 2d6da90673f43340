//! Tokens, of which only the hash is kept.

use lineage_proof::log::Digest;

use super::Db;
use crate::error::Result;

impl Db {
    pub fn put_token(&self, digest: Digest, terms: &str) -> Result<()> {
        let statement = "INSERT INTO tokens VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET terms = excluded.terms";
        self.tokens.borrow_mut().remove(&digest);
        self.sql.run(statement, &[digest.0[..].into(), terms.into()]).map(drop)
    }

    pub fn token(&self, digest: Digest) -> Result<Option<String>> {
        if let Some(known) = self.tokens.borrow().get(&digest) {
            return Ok(Some(known.clone()));
        }
        let found = self.sql.query("SELECT terms FROM tokens WHERE digest = $1", &[digest.0[..].into()])?.pop();
        let terms = found.map(|row| row.text(0)).transpose()?;
        self.tokens.borrow_mut().extend(terms.clone().map(|terms| (digest, terms)));
        Ok(terms)
    }

    pub fn tokens_after(&self, digest: &[u8], limit: usize) -> Result<Vec<String>> {
        let statement = "SELECT terms FROM tokens WHERE digest > $1 ORDER BY digest LIMIT $2";
        self.sql.query(statement, &[digest.into(), (limit as u64).into()])?.iter().map(|row| row.text(0)).collect()
    }

    pub fn tokens(&self) -> Result<Vec<String>> {
        self.sql.query("SELECT terms FROM tokens ORDER BY digest", &[])?.iter().map(|row| row.text(0)).collect()
    }
}
