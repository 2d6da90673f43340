//! The one thing that a link, a widget or a call names.

use lineage_api::parameter::{EFFECT_ID, ENTITY, ID};
use lineage_proof::log::Digest;
use lineage_proof::value::{Name, RowKey};

use super::{CheckError, Client, Page, Transport};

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

    /// As the `decisions` routes take it.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Row(row) => vec![ENTITY.is(&row.entity), ID.is(&row.id)],
            Self::Decision(effect_id) => vec![EFFECT_ID.is(effect_id)],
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

impl<T: Transport> Client<T> {
    /// The page of a row or a decision. It fails if the record of `receipt` is not among those sent.
    pub async fn open(&mut self, subject: &Subject, receipt: Option<Digest>) -> Result<Page, CheckError> {
        let mut page = match subject {
            Subject::Row(row) => return self.row(row, receipt).await,
            Subject::Decision(effect_id) => self.decision(effect_id).await?,
        };
        // A link pins the latest record, which may be an appeal or a review of the decision.
        if let Some(receipt) = receipt.filter(|receipt| page.shown.records().all(|record| record.digest != *receipt)) {
            page.check_receipt(receipt)?;
        }
        Ok(page)
    }

    /// The same page as it is now, reaching as far back. It fails if the newest record of `last` has gone.
    pub async fn reopen(&mut self, subject: &Subject, last: &Page) -> Result<Page, CheckError> {
        if self.trust.size() <= Some(last.checkpoint.size) {
            self.trust.checkpoint = Some(last.checkpoint.note.clone());
        }
        let mut page = self.open(subject, last.shown.items.last().map(|newest| newest.digest)).await?;
        while page.earlier > last.earlier && self.older(&mut page).await? {}
        Ok(page)
    }
}
