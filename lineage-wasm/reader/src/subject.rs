//! The one thing that a link, a widget or a call names.

use lineage_proof::log::Digest;
use lineage_proof::value::{Name, RowKey};

use super::CheckError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Row(RowKey),
    Decision(Name),
}

impl Subject {
    /// An empty text counts as absent.
    pub fn named(entity: &str, row: &str, effect: &str) -> Result<Self, CheckError> {
        match [entity, row, effect].map(str::is_empty) {
            [false, false, true] => Ok(Self::Row(RowKey::new(entity, row))),
            [true, true, false] => Ok(Self::Decision(effect.into())),
            _ => Err(CheckError::Unusable("give either `entity` and `row`, or `effect`".into())),
        }
    }
}

/// The one field of a receipt that a page needs.
#[derive(serde::Deserialize)]
struct ReceiptRecord {
    record: String,
}

/// The record that a receipt names, from its digest or from the receipt's JSON.
/// An empty one is a template's slip, which must not pass for leaving it out.
pub fn receipt_of(text: Option<&str>) -> Result<Option<Digest>, CheckError> {
    let Some(text) = text else { return Ok(None) };
    let digest = serde_json::from_str(text).map_or_else(|_| text.trim().to_owned(), |ReceiptRecord { record }| record);
    let unreadable = |error| CheckError::Unusable(format!("the receipt cannot be read: {error}"));
    digest.parse().map(Some).map_err(unreadable)
}

/// The row that an id names: `42` is `42`, else `deal_42`.
pub fn spellings(row: &RowKey) -> [RowKey; 2] {
    [row.clone(), RowKey::new(&row.entity, format!("{}_{}", row.entity.to_ascii_lowercase(), row.id))]
}
