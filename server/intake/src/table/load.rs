//! Logs mapped rows.

use lineage_ledger::error::Result;
use lineage_ledger::{Appended, Batch, Ledger, Sender};
use serde_json::Value as Json;

use super::repeats::Repeats;
use crate::{ProposalLine, RecordBody, read_value};

/// Takes the bodies of one file, in order.
pub struct BodyLoader<'a> {
    ledger: &'a Ledger,
    domain: &'a str,
    decides: bool,
    repeats: Repeats,
}

impl<'a> BodyLoader<'a> {
    pub fn new(ledger: &'a Ledger, domain: &'a str, decides: bool) -> Self {
        Self { ledger, domain, decides, repeats: Repeats::default() }
    }

    pub fn take(&mut self, batch: &mut Batch, mut body: Json) -> Result<Appended> {
        if body.get("id").is_none() {
            let purpose = format!("import id v1 {}", self.domain);
            let id = self.repeats.id(&body, |record| self.ledger.keyed_hash(&purpose, record))?;
            // This id says what the record was, even if its values have been erased since.
            if let Some(stored) = batch.book(self.domain)?.effect(&id.as_str().into())? {
                return Ok(Appended { record: stored.record, repeated: true });
            }
            body["id"] = id.into();
        }
        if self.decides {
            return read_value::<ProposalLine>(&body)?.take(batch, self.domain);
        }
        let (sender, recording) = read_value::<RecordBody>(&body)?.split()?;
        batch.record(self.domain, &Sender { effect_id: sender.key.clone(), key: None, ..sender }, recording)
    }
}
