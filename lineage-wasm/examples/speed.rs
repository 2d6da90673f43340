//! The core's entries in the browser benchmark, `tests/bench/peers.ts`.
#![cfg(target_arch = "wasm32")]

use std::hint::black_box;

use lineage_audit::{Audit, Trust};
use lineage_proof::log::{Checkpoint, Digest, Hashes, LogKey};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::verify::{Checked, Claim, Extension, KeySource, Verdict, Verified, check_run, check_whole};
use lineage_rules::engine::{MemoryState, fold};
use lineage_rules::language::State;
use wasm_bindgen::prelude::*;

fn admit(key: &str, first: &[u8]) -> Result<(Verified<Checkpoint>, Option<Extension>), JsError> {
    let key: LogKey = key.parse().map_err(|error: String| JsError::new(&error))?;
    Ok(Trust::given(key).admit(&Bundle::from_bytes(first)?)?)
}

/// Verify and fold: what `tests/verifier` does with a log of one domain and no erasure.
#[wasm_bindgen]
pub struct Folding {
    checkpoint: Verified<Checkpoint>,
    state: MemoryState,
    records: u32,
}

#[wasm_bindgen]
impl Folding {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &str, first: &[u8]) -> Result<Self, JsError> {
        Ok(Self { checkpoint: admit(key, first)?.0, state: MemoryState::default(), records: 0 })
    }

    pub fn take(&mut self, bundle: &[u8]) -> Result<(), JsError> {
        for run in &Bundle::from_bytes(bundle)?.runs {
            for checked in check_run(run, &self.checkpoint)? {
                let Checked::Record(record) = checked else { return Err(JsError::new("an entry is no record")) };
                check_whole(&record)?;
                let is_linked =
                    record.links().all(|link| link.previous == self.state.row(&link.row).map(|row| row.last));
                if !is_linked || record.index != u64::from(self.records) {
                    return Err(Claim::NoGaps.fails(record.index, "it does not follow the records before it").into());
                }
                fold(&mut self.state, &record);
                self.records += 1;
            }
        }
        Ok(())
    }

    /// How many records were folded.
    pub fn finish(self) -> u32 {
        self.records
    }
}

/// The full audit, with every decision replayed.
#[wasm_bindgen]
pub struct Auditing(Audit);

#[wasm_bindgen]
impl Auditing {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &str, first: &[u8], domain: &str) -> Result<Self, JsError> {
        Ok(Self(Audit::new(domain, admit(key, first)?, KeySource::Given)))
    }

    pub fn take(&mut self, bundle: &[u8]) -> Result<(), JsError> {
        Ok(self.0.take(&Bundle::from_bytes(bundle)?)?)
    }

    /// How many decisions came out as logged.
    pub fn finish(self) -> Result<u32, JsError> {
        let report = self.0.finish(None);
        match report.verdict {
            Verdict::Verified => Ok(report.counts.replayed.try_into()?),
            _ => Err(JsError::new(&format!("{:?}", report.claims))),
        }
    }
}

/// Hashes a message of each length, one at a time.
#[wasm_bindgen]
pub fn hash_each(source: &[u8], lengths: &[u32]) {
    for length in lengths {
        black_box(Digest::of(black_box(&source[..*length as usize])));
    }
}

/// The same, several to a vector operation.
#[wasm_bindgen]
pub fn hash_together(source: &[u8], lengths: &[u32]) {
    let mut hashes = Hashes::default();
    for batch in lengths.chunks(512) {
        batch.iter().for_each(|length| hashes.push(&[&source[..*length as usize]]));
        black_box(hashes.finish());
    }
}
