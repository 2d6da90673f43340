//! Opening the one thing that a link, a widget or a call names.

use lineage_api::parameter::{EFFECT_ID, ENTITY, ID};
use lineage_proof::log::Digest;
use lineage_reader::Subject;

use super::{CheckError, Client, Page, Transport};

/// As the `decisions` routes take it.
pub fn subject_pairs(subject: &Subject) -> Vec<(&'static str, String)> {
    match subject {
        Subject::Row(row) => vec![ENTITY.is(&row.entity), ID.is(&row.id)],
        Subject::Decision(effect_id) => vec![EFFECT_ID.is(effect_id)],
    }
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
