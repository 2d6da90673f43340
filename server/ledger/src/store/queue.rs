//! The reviewers' queue: one more group of `members`, whose ids are effect ids.

use super::Db;
use super::postings::short_hash;
use crate::error::Result;

/// An index's group starts with the length of an entity's name, which is never 0.
const GROUP: &[u8] = b"\0reviews";

pub(super) fn queue_key(domain: &str) -> i64 {
    short_hash(&[domain.as_bytes(), GROUP])
}

impl Db {
    pub fn set_waiting(&self, domain: &str, place: i64, effect_id: &str, waits: bool) -> Result<()> {
        let member = (GROUP.to_vec(), place);
        if waits { self.join_group(domain, &member, effect_id) } else { self.leave_group(domain, &member, effect_id) }
    }

    /// Place and effect id, strictly after the place `after`.
    pub fn waiting(&self, domain: &str, after: u64, limit: usize) -> Result<Vec<(u64, String)>> {
        let statement = "SELECT place, id FROM members WHERE key = $1 AND place > $2 ORDER BY place LIMIT $3";
        let params = [queue_key(domain).into(), after.into(), (limit as u64).into()];
        self.sql.query(statement, &params)?.iter().map(|row| Ok((row.index(0)?, row.text(1)?))).collect()
    }
}
