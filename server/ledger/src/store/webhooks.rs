//! Webhooks, and the warnings that each has delivered.

use std::ops::Range;

use super::Db;
use super::queue::queue_key;
use crate::error::Result;

impl Db {
    pub fn put_webhook(&self, id: &str, state: &str) -> Result<()> {
        let statement = "INSERT INTO webhooks VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET state = excluded.state";
        self.sql.run(statement, &[id.into(), state.into()]).map(drop)
    }

    pub fn webhook(&self, id: &str) -> Result<Option<String>> {
        let found = self.sql.query("SELECT state FROM webhooks WHERE id = $1", &[id.into()])?;
        found.first().map(|row| row.text(0)).transpose()
    }

    pub fn webhooks(&self) -> Result<Vec<String>> {
        self.sql.query("SELECT state FROM webhooks ORDER BY id", &[])?.iter().map(|row| row.text(0)).collect()
    }

    pub fn remove_webhook(&self, id: &str) -> Result<()> {
        self.sql.run("DELETE FROM webhook_warnings WHERE webhook = $1", &[id.into()])?;
        self.sql.run("DELETE FROM webhooks WHERE id = $1", &[id.into()]).map(drop)
    }

    pub fn note_warning(&self, webhook: &str, event: &str, place: u64) -> Result<()> {
        let statement = "INSERT INTO webhook_warnings VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        self.sql.run(statement, &[webhook.into(), event.into(), place.into()]).map(drop)
    }

    /// Place and effect id of the open cases within `places` of which the webhook has not delivered `event`.
    pub fn unwarned(
        &self,
        domain: &str,
        places: Range<u64>,
        webhook: &str,
        event: &str,
        limit: usize,
    ) -> Result<Vec<(u64, String)>> {
        let statement = "SELECT place, id FROM members WHERE key = $1 AND place >= $2 AND place < $3 AND NOT EXISTS (
                SELECT 1 FROM webhook_warnings AS sent
                WHERE sent.webhook = $4 AND sent.event = $5 AND sent.place = members.place)
            ORDER BY place LIMIT $6";
        let params = [
            queue_key(domain).into(),
            places.start.into(),
            places.end.into(),
            webhook.into(),
            event.into(),
            (limit as u64).into(),
        ];
        self.sql.query(statement, &params)?.iter().map(|row| Ok((row.index(0)?, row.text(1)?))).collect()
    }
}
