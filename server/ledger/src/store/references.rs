//! The index of references: from a ref to the World commits and the confirmations that name it.

use std::ops::RangeInclusive;

use lineage_audit::walk::{Reference, Via};
use lineage_proof::log::Digest;

use super::Db;
use crate::error::{Result, internal};

/// An entry, and the object of it that holds the reference.
pub type Referrer = (u64, Option<Digest>);

fn bytes(holder: &Option<Digest>) -> &[u8] {
    holder.as_ref().map_or(&[], |holder| &holder.0)
}

impl Db {
    pub fn insert_reference(&self, Reference { target, via, holder }: &Reference, entry: u64) -> Result<()> {
        let params = [target.0[..].into(), (*via as u64).into(), entry.into(), bytes(holder).into()];
        self.sql.run("INSERT INTO refs VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", &params).map(drop)
    }

    /// The first few refs within `range` that anything names.
    pub fn targets_within(&self, range: &RangeInclusive<Digest>, limit: usize) -> Result<Vec<Digest>> {
        let statement = "SELECT DISTINCT target FROM refs WHERE target >= $1 AND target <= $2 ORDER BY target LIMIT $3";
        let params = [range.start().0[..].into(), range.end().0[..].into(), (limit as u64).into()];
        let rows = self.sql.query(statement, &params)?;
        rows.iter().map(|row| Ok(Digest(row.bytes(0)?.try_into().map_err(internal)?))).collect()
    }

    /// The places before `before` that name `target` in one way, newest first.
    pub fn references(&self, target: Digest, via: Via, before: Referrer, limit: usize) -> Result<Vec<Referrer>> {
        let statement = "SELECT entry, holder FROM refs WHERE target = $1 AND via = $2 AND (entry, holder) < ($3, $4)
            ORDER BY entry DESC, holder DESC LIMIT $5";
        let params =
            [target.0[..].into(), (via as u64).into(), before.0.into(), bytes(&before.1).into(), (limit as u64).into()];
        let rows = self.sql.query(statement, &params)?;
        rows.iter().map(|row| Ok((row.index(0)?, row.bytes(1)?.try_into().ok().map(Digest)))).collect()
    }
}
