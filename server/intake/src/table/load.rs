//! Logs mapped rows.

use lineage_ledger::error::Result;
use lineage_ledger::{Appended, Batch, Ledger, Sender};
use serde_json::Value as Json;

use super::repeats::Repeats;
use crate::{Importable, ProposalLine, RecordBody, read_value};

pub struct MappedRow {
    pub body: Json,
    /// Whether a number such as `1.250` was taken for a fraction with nothing to show that it is one.
    pub has_guess: bool,
    /// What release 0.1.0 made of the row, if it misread a cell. A row that it logged is not logged again.
    earlier: Option<Json>,
}

impl MappedRow {
    pub(super) fn new(body: Json, earlier: Option<Json>, has_guess: bool) -> Self {
        Self { earlier: earlier.filter(|earlier| *earlier != body), body, has_guess }
    }
}

impl Importable for MappedRow {
    fn bytes(&self) -> usize {
        self.body.bytes() + self.earlier.as_ref().map_or(0, Importable::bytes)
    }
}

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

    pub fn take(&mut self, batch: &mut Batch, row: MappedRow) -> Result<Appended> {
        if let Some(earlier) = row.earlier
            && let Some(logged) = self.logged_before(batch, earlier)?
        {
            return Ok(logged);
        }
        let mut body = row.body;
        if body.get("id").is_none() {
            let id = self.default_id(&body)?;
            // This id says what the record was, even if its values have been erased since.
            if let Some(logged) = self.find(batch, &id)? {
                return Ok(logged);
            }
            body["id"] = id.into();
        }
        self.log(batch, &body)
    }

    /// The record that release 0.1.0 made of a row, if the log has it.
    fn logged_before(&mut self, batch: &mut Batch, earlier: Json) -> Result<Option<Appended>> {
        let Some(id) = earlier["id"].as_str() else {
            let id = self.default_id(&earlier)?;
            return self.find(batch, &id);
        };
        if self.find(batch, id)?.is_none() {
            return Ok(None);
        }
        // The id is taken, so this only compares.
        match self.log(batch, &earlier) {
            Err(error) if error.is_refusal() => Ok(None),
            repeated => repeated.map(Some),
        }
    }

    fn default_id(&mut self, body: &Json) -> Result<String> {
        let purpose = format!("import id v1 {}", self.domain);
        self.repeats.id(body, |record| self.ledger.keyed_hash(&purpose, record))
    }

    fn find(&self, batch: &mut Batch, id: &str) -> Result<Option<Appended>> {
        let stored = batch.book(self.domain)?.effect(&id.into())?;
        Ok(stored.map(|stored| Appended { record: stored.record, repeated: true }))
    }

    fn log(&self, batch: &mut Batch, body: &Json) -> Result<Appended> {
        if self.decides {
            return read_value::<ProposalLine>(body)?.take(batch, self.domain);
        }
        let (sender, recording) = read_value::<RecordBody>(body)?.split()?;
        batch.record(self.domain, &Sender { effect_id: sender.key.clone(), key: None, ..sender }, recording)
    }
}
