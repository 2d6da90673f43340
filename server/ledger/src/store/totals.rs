//! Running totals, and the rows that contribute to each in the order added.

use lineage_proof::log::Digest;
use lineage_proof::record::bytes::put_bytes;
use lineage_proof::value::Row;
use lineage_rules::language::running::{RunningTotal, Subtotal};

use super::Db;
use super::sql::Param;
use crate::error::{Class, Result};

/// Names one group's total by 160 bits of a hash. Unlike a posting it is not checked again, so it must not collide.
pub struct TotalKey([u8; 20]);

impl TotalKey {
    pub fn new(domain: &str, total: &RunningTotal, group: &[u8]) -> Self {
        let mut bytes = Vec::with_capacity(256);
        for piece in [domain.as_bytes(), &total.id, group] {
            put_bytes(&mut bytes, piece);
        }
        Self(Digest::of(bytes).0.first_chunk().copied().unwrap_or_default())
    }

    fn param(&self) -> Param<'_> {
        self.0[..].into()
    }
}

impl Db {
    pub fn subtotal(&self, key: &TotalKey) -> Result<Subtotal> {
        let found = self.sql.query("SELECT subtotal FROM totals WHERE key = $1", &[key.param()])?.pop();
        let Some(found) = found else { return Ok(Subtotal::default()) };
        Subtotal::from_bytes(found.bytes(0)?)
            .map_err(|error| Class::Integrity.because(format!("a stored running total: {error}")))
    }

    pub fn put_subtotal(&self, key: &TotalKey, subtotal: &Subtotal) -> Result<()> {
        if subtotal.is_empty() {
            return self.sql.run("DELETE FROM totals WHERE key = $1", &[key.param()]).map(drop);
        }
        let statement =
            "INSERT INTO totals VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET subtotal = excluded.subtotal";
        self.sql.run(statement, &[key.param(), subtotal.to_bytes()[..].into()]).map(drop)
    }

    pub fn add_contributor(&self, key: &TotalKey, row: &Row) -> Result<()> {
        let (entry, slot) = row.born;
        let params = [key.param(), entry.into(), u64::from(slot).into(), row.key.id.as_str().into()];
        self.sql.run("INSERT INTO contributors VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", &params).map(drop)
    }

    pub fn remove_contributor(&self, key: &TotalKey, row: &Row) -> Result<()> {
        let (entry, slot) = row.born;
        let params = [key.param(), entry.into(), u64::from(slot).into()];
        self.sql.run("DELETE FROM contributors WHERE key = $1 AND entry = $2 AND slot = $3", &params).map(drop)
    }

    pub fn first_contributors(&self, key: &TotalKey, domain: &str, entity: &str, limit: u64) -> Result<Vec<Row>> {
        // With a subquery in place of a join, neither engine can choose to read the whole group first.
        let statement =
            "SELECT id, (SELECT data FROM rows WHERE domain = $2 AND entity = $3 AND rows.id = contributors.id)
            FROM contributors WHERE key = $1 ORDER BY entry, slot LIMIT $4";
        let found = self.sql.query(statement, &[key.param(), domain.into(), entity.into(), limit.into()])?;
        super::rows::decode(entity, found)
    }
}
