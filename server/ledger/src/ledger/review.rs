//! Appeals and reviews. Each reads its case under the write lock, so two reviewers at once settle it once.

use lineage_proof::record::{Draft, Record};
use lineage_proof::value::{Name, Set, Time};
use lineage_proof::verify::Verified;
use lineage_rules::engine::Key;
use lineage_rules::review::{Case, Outcome, Refusal};

use super::{Batch, Book, Sender, now, random, start_of_day};
use crate::error::{Class, Error, Result, not_found};

#[derive(Clone, Debug)]
pub struct Ruling {
    pub sender: Sender,
    pub target: Name,
    pub outcome: Outcome,
    pub reason: Name,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Role | Refusal::OwnProposal => Class::Forbidden,
            Refusal::NoDecision => Class::BadRequest,
            _ => Class::Conflict,
        }
        .because(refusal)
    }
}

impl Book<'_> {
    fn with_case<T>(&self, effect_id: &Name, work: impl FnOnce(&Case) -> Result<T>) -> Result<T> {
        let held = self.load(self.concerning(effect_id)?)?;
        let records = held.iter().map(|stored| &*stored.record);
        let decision = records.clone().find(|record| record.effect_id() == *effect_id);
        work(&Case::new(decision.ok_or_else(|| not_found("decision not found"))?, records))
    }

    /// Keeps the queue up to a record that has just been posted. A place is the day due, then the decision's entry.
    pub(super) fn requeue(&self, record: &Record) -> Result<()> {
        let Some(effect_id) = Case::moved_by(record) else { return Ok(()) };
        self.with_case(&effect_id, |case| {
            let Some(due) = case.due(self.versions) else { return Ok(()) };
            let day = i64::from(due.0.to_unix_epoch_day().day()).max(0);
            let place = (day << 32).saturating_add_unsigned(case.decision.index);
            self.snapshot.db.set_waiting(&self.name, place, &effect_id, case.is_open())
        })
    }

    /// The decision that a ruling logs as entry `index`, if any, with what it read.
    fn redecide(&self, ruling: &Ruling, index: u64, at: Time) -> Result<Option<(Draft, Set<Key>)>> {
        if ruling.outcome == Outcome::Reject {
            return Ok(None);
        }
        let (effect_id, today) = (Sender::default().origin(index, at)?.effect_id, start_of_day(self.domain(), at)?);
        let again =
            self.with_case(&ruling.target, |case| Ok(case.proposal(self.versions, self, effect_id, (at, today))?))?;
        Ok(again.map(|(intent, proposal)| self.decide(intent, &proposal, self.max_steps())).transpose()?)
    }

    fn review_draft(&self, ruling: &Ruling, index: u64, at: Time) -> Result<Draft> {
        let origin = ruling.sender.origin(index, at)?;
        self.with_case(&ruling.target, |case| {
            Ok(case.settle(self.domain(), self, &origin, ruling.outcome, ruling.reason.clone())?)
        })
    }

    /// The review and its decision as they would be. They are sealed so that they can be shown, and are never stored.
    pub fn rehearse_review(&self, ruling: &Ruling) -> Result<Vec<Verified<Record>>> {
        let (size, at) = (self.snapshot.checkpoint.size, now());
        let review = self.review_draft(ruling, size, at)?;
        let drafts = [review].into_iter().chain(self.redecide(ruling, size + 1, at)?.map(|(draft, _)| draft));
        drafts.zip(size..).map(|(draft, index)| Ok(Verified::seal(draft, index, random()?, at).0)).collect()
    }
}

impl Batch<'_> {
    /// The same words from the same reader give the first appeal again, so that a retry gets its receipt.
    pub fn appeal(
        &mut self,
        domain: &str,
        sender: &Sender,
        target: &Name,
        statement: Name,
    ) -> Result<Verified<Record>> {
        let (book, origin) = (self.book(domain)?, self.origin(sender)?);
        let is_same = |appeal: &&Record| origin.is_proposer_of(appeal) && appeal.statement().is(&statement);
        let earlier = book.with_case(target, |case| Ok(case.appeals().find(is_same).map(|appeal| appeal.index)))?;
        if let Some(stored) = book.load(earlier)?.pop() {
            return Ok(stored.record);
        }
        let today = start_of_day(book.domain(), origin.at)?;
        let draft =
            book.with_case(target, |case| Ok(case.appeal(book.domain(), &book, &origin, today, statement)?))?;
        self.append(draft, Set::default())
    }

    /// Gives the review's own record.
    pub fn review(&mut self, domain: &str, ruling: &Ruling) -> Result<Verified<Record>> {
        let draft = self.book(domain)?.review_draft(ruling, self.size(), self.now)?;
        let review = self.append(draft, Set::default())?;
        if let Some((draft, reads)) = self.book(domain)?.redecide(ruling, self.size(), self.now)? {
            self.append(draft, reads)?;
        }
        Ok(review)
    }
}
