//! What a monitor keeps between runs, as keys and values. A round changes only the items that its entries touched.

use lineage_proof::log::{Kind, LogKey};
use lineage_proof::record::bytes::{Cursor, Malformed, put_bytes, put_row};
use lineage_proof::record::{Record, Sealed};
use lineage_proof::value::RowKey;
use lineage_proof::verify::open_checkpoint;
use lineage_rules::engine::StateMut;
use lineage_rules::language::State;
use serde::{Deserialize, Serialize};

use super::{Awaited, Monitor, Notes};
use crate::Audit;

const VERSION: u32 = 1;

/// The first byte of a key. Items are restored in this order.
const SUMMARY: u8 = 0;
const SWEEP: u8 = 1;
const OPEN_CASES: u8 = 2;
const RECORD: u8 = 3;
const ROW: u8 = 4;
const STANDS: u8 = 5;

/// A key, and its new value or `None` to remove it.
pub type Change = (Vec<u8>, Option<Vec<u8>>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    version: u32,
    key: String,
    key_given: bool,
    checkpoint: String,
    index: Option<String>,
    awaited: Option<Awaited>,
}

fn key(kind: u8, rest: &[u8]) -> Vec<u8> {
    [&[kind], rest].concat()
}

impl Monitor {
    /// All that the last round changed. It must be saved whole or not at all.
    pub fn changes(&mut self) -> Result<Vec<Change>, Malformed> {
        let (Some(audit), Some(log_key), false) = (&mut self.audit, &self.trust.key, self.is_spoiled) else {
            return Err(Malformed("the last round did not end"));
        };
        let summary = Summary {
            version: VERSION,
            key: log_key.to_string(),
            key_given: self.trust.key_source().is_given(),
            checkpoint: audit.sweep.checkpoint().note.clone(),
            index: self.passed.index.clone(),
            awaited: self.awaited,
        };
        let mut changes = vec![(vec![SUMMARY], serde_json::to_vec(&summary).ok())];
        changes.extend(audit.sweep.save()?.into_iter().map(|(own, value)| (key(SWEEP, &own), Some(value))));
        let history = &mut audit.history;
        changes.push((vec![OPEN_CASES], Some(history.cases.save())));
        for entry in std::mem::take(&mut self.unsaved) {
            let mut value = Vec::new();
            put_bytes(&mut value, &self.kept[&entry].envelope);
            value.extend(&self.kept[&entry].parts);
            changes.push((key(RECORD, &entry.to_be_bytes()), Some(value)));
        }
        let touched = history.touched.take().unwrap_or_default();
        for row in touched.rows.iter().filter_map(|row| history.state.row(row)) {
            let (mut name, mut value) = (vec![ROW], Vec::new());
            put_bytes(&mut name, row.key.entity.as_bytes());
            put_bytes(&mut name, row.key.id.as_bytes());
            put_row(&mut value, &row);
            changes.push((name, Some(value)));
        }
        for effect_id in &touched.decisions {
            changes.push((key(STANDS, effect_id.as_bytes()), history.state.stands(effect_id).then(Vec::new)));
        }
        Ok(changes)
    }

    /// Takes each saved item, in the order of their keys.
    pub fn restore(&mut self, key: &[u8], value: &[u8]) -> Result<(), Malformed> {
        let (mut key, mut cursor) = (Cursor(key), Cursor(value));
        let kind = key.byte()?;
        if kind == SUMMARY {
            return self.restore_summary(value);
        }
        let audit = self.audit.as_mut().ok_or(Malformed("its summary is missing"))?;
        let history = &mut audit.history;
        match kind {
            SWEEP => audit.sweep.restore(key.0, value)?,
            OPEN_CASES => history.cases.restore(value)?,
            RECORD => {
                let index = u64::from_be_bytes(key.array()?);
                let sealed = Sealed { envelope: cursor.bytes()?.into(), parts: cursor.0.into() };
                let draft = sealed.open().map_err(|_| Malformed("a record does not match its hash"))?;
                let record = Record { index, digest: sealed.digest(), draft };
                match record.kind() {
                    Kind::Correction => history.cases.restore_correction(record),
                    _ => history.restore_record(&record)?,
                }
                self.kept.insert(index, sealed);
            }
            ROW => history.state.put(cursor.row(RowKey::new(key.text()?, key.text()?))?),
            STANDS => history.state.set_standing(String::from_utf8_lossy(key.0).into(), true),
            _ => return Err(Malformed("an item is of an unknown kind")),
        }
        Ok(())
    }

    /// A key that is given now replaces the saved one, and must lead to the saved checkpoint. But an earlier key with
    /// no commitment adds nothing to a succession that was confirmed.
    fn restore_summary(&mut self, value: &[u8]) -> Result<(), Malformed> {
        let unreadable = Malformed("its summary cannot be read");
        let summary: Summary = serde_json::from_slice(value).map_err(|_| unreadable)?;
        if summary.version != VERSION {
            return Err(Malformed("a newer Lineage wrote it"));
        }
        let saved: LogKey = summary.key.parse().map_err(|_| unreadable)?;
        let checkpoint = open_checkpoint(&summary.checkpoint, &saved).map_err(|_| unreadable)?;
        let is_outgrown = |given: &LogKey| given.next().is_none() && saved.retired_at(given).is_some();
        if self.trust.key.as_ref().is_none_or(|given| summary.key_given && is_outgrown(given)) {
            (self.trust.key, self.trust.key_given) = (Some(saved), summary.key_given);
        }
        // So that a succession that was unconfirmed stays so. The next round reports one that is forged.
        if let Some(mut key) = self.trust.key.clone()
            && key.follow(&summary.checkpoint).is_ok()
        {
            self.trust.key = Some(key);
        }
        self.awaited = summary.awaited;
        self.trust.checkpoint = Some(summary.checkpoint.clone());
        self.passed = Notes { main: Some(summary.checkpoint), index: summary.index, cosigned: Vec::new() };
        let mut audit = Audit::new(&self.domain, (checkpoint, None), self.trust.key_source());
        audit.history.end_round();
        self.audit = Some(audit);
        Ok(())
    }
}
