//! Messages and assignments. Like a review, each reads its case under the write lock.

use lineage_proof::record::Record;
use lineage_proof::value::{Name, Set};
use lineage_proof::verify::Verified;
use lineage_rules::review::Message;

use super::{Batch, Sender};
use crate::error::{Result, internal};

#[derive(Clone, Debug)]
pub enum Handover {
    /// To the sender, unless someone else has the case.
    Claim,
    To(Name),
    Release,
}

impl Batch<'_> {
    /// The same message twice in a row gives the first again, so that a retry is not read twice.
    pub fn message(
        &mut self,
        domain: &str,
        sender: &Sender,
        target: &Name,
        message: &Message,
    ) -> Result<Verified<Record>> {
        let book = self.book(domain)?;
        let files = self.size()..self.size() + message.uploads.len() as u64;
        let origin = sender.origin(files.end, self.now)?;
        let earlier = book.with_case(target, |case| Ok(case.repeated(&origin, message).map(|sent| sent.index)))?;
        if let Some(stored) = book.load(earlier)?.pop() {
            return Ok(stored.record);
        }
        let file_ids = files.map(|entry| Ok(Sender::default().origin(entry, self.now)?.effect_id));
        let file_ids = file_ids.collect::<Result<Vec<_>>>()?;
        let drafts =
            book.with_case(target, |case| Ok(case.message(book.domain(), &book, &origin, message, &file_ids)?))?;
        let appended = drafts.into_iter().map(|draft| self.append(draft, Set::default()));
        appended.collect::<Result<Vec<_>>>()?.pop().ok_or_else(|| internal("a message gave no record"))
    }

    pub fn assign(
        &mut self,
        domain: &str,
        sender: &Sender,
        target: &Name,
        handover: Handover,
        note: Option<Name>,
    ) -> Result<Verified<Record>> {
        let (book, origin) = (self.book(domain)?, self.origin(sender)?);
        let draft = book.with_case(target, |case| {
            Ok(match handover {
                Handover::Claim => case.claim(book.domain(), &origin, note)?,
                Handover::To(user) => case.assign(book.domain(), &origin, Some(user), note)?,
                Handover::Release => case.assign(book.domain(), &origin, None, note)?,
            })
        })?;
        self.append(draft, Set::default())
    }
}
