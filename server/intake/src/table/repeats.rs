//! The default id of an imported row: a keyed hash of its record, and which repeat of that record it is.

use lineage_ledger::error::Result;
use lineage_proof::value::{Map, number};
use serde_json::Value as Json;

/// Holds one short hash for each distinct record of the file.
#[derive(Default)]
pub struct Repeats(Map<[u8; 16], u32>);

impl Repeats {
    /// An id outlives an erasure, so `keyed` must be a hash that only the log's secret can compute.
    pub fn id(&mut self, body: &Json, keyed: impl Fn(&[u8]) -> Result<[u8; 32]>) -> Result<String> {
        let (digest, mut short) = (keyed(canonical(body).to_string().as_bytes())?, [0; 16]);
        short.copy_from_slice(&digest[..16]);
        let repeat = self.0.entry(short).and_modify(|count| *count += 1).or_insert(1);
        Ok(format!("{}-{repeat}", hex::encode(short)))
    }
}

/// The order of the flags, and the trailing zeros that a spreadsheet drops, make no other record.
fn canonical(json: &Json) -> Json {
    match json {
        Json::Object(members) => {
            let mut sorted: Vec<_> = members.iter().map(|(key, value)| (key.clone(), canonical(value))).collect();
            sorted.sort_by(|a, b| a.0.cmp(&b.0));
            sorted.into_iter().collect()
        }
        Json::Array(items) => items.iter().map(canonical).collect(),
        Json::Number(digits) => {
            let shortest = number::parse(digits.as_str()).ok().and_then(|n| n.normalize().to_string().parse().ok());
            shortest.map_or_else(|| json.clone(), Json::Number)
        }
        _ => json.clone(),
    }
}
