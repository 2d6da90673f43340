//! Appeals, corrections and reviews. Each reads its case under the write lock, so two reviewers at once settle it once.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record};
use lineage_proof::value::{Name, Set, Time};
use lineage_proof::verify::Verified;
use lineage_rules::engine::Key;
use lineage_rules::review::{Case, Correction, Outcome, Refusal};

use super::{Batch, Book, Sender, now, random, start_of_day};
use crate::error::{Class, Error, Result, not_found};
use crate::store::Roster;

#[derive(Clone, Debug)]
pub struct Ruling {
    pub sender: Sender,
    pub target: Name,
    pub outcome: Outcome,
    pub reason: Name,
    /// Nobody need have appealed.
    pub overturns: bool,
    /// The correction that the reviewer confirms.
    pub correction: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Correcting {
    pub sender: Sender,
    pub target: Name,
    pub correction: Correction,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Role | Refusal::MayNotOverturn | Refusal::NoParty | Refusal::MayNotAddress => Class::Forbidden,
            Refusal::OwnProposal | Refusal::OwnAppeal | Refusal::OwnCorrection => Class::Forbidden,
            Refusal::NoDecision | Refusal::NoAddressee => Class::BadRequest,
            _ => Class::Conflict,
        }
        .because(refusal)
    }
}

impl Book<'_> {
    pub fn with_case<T>(&self, effect_id: &Name, work: impl FnOnce(&Case) -> Result<T>) -> Result<T> {
        self.with_case_and(effect_id, None, work)
    }

    /// `unlogged` is taken as the case's last step.
    fn with_case_and<T>(
        &self,
        effect_id: &Name,
        unlogged: Option<&Record>,
        work: impl FnOnce(&Case) -> Result<T>,
    ) -> Result<T> {
        let held = self.load(self.concerning(effect_id)?)?;
        let records = held.iter().map(|stored| &*stored.record).chain(unlogged);
        let decision = records.clone().find(|record| record.effect_id() == *effect_id);
        work(&Case::new(decision.ok_or_else(|| not_found("decision not found"))?, records))
    }

    /// Keeps the queue up to a record that has just been posted.
    pub(super) fn requeue(&self, record: &Record) -> Result<()> {
        let Some(effect_id) = Case::moved_by(record).filter(|_| record.kind() != Kind::Message) else { return Ok(()) };
        self.with_case(&effect_id, |case| {
            let Some(due) = case.due(self.versions) else { return Ok(()) };
            let place = (due.number().max(0) << 32).saturating_add_unsigned(case.decision.index);
            let list =
                |roster, is_listed| self.snapshot.db.set_listed(&self.name, roster, place, &effect_id, is_listed);
            for assignment in case.of_kind(Kind::Assignment) {
                if let Disclosed::Open(user) = assignment.assignee() {
                    list(Roster::AssignedTo(user), case.assignee().is(user))?;
                    list(Roster::Claimed, !case.assignee().is_absent())?;
                }
            }
            list(Roster::Open, case.is_open())
        })
    }

    /// The decision that confirming a case logs as entry `index`, if any, with what it read.
    fn redecide(&self, case: &Case, index: u64, at: Time) -> Result<Option<(Draft, Set<Key>)>> {
        let effect_id = Sender::default().origin(index, at)?.effect_id;
        let again = case.proposal(self.versions, self, effect_id, (at, start_of_day(self.domain(), at)?))?;
        Ok(again.map(|(intent, proposal)| self.decide(intent, &proposal, self.max_steps())).transpose()?)
    }

    fn review_draft(&self, case: &Case, ruling: &Ruling, index: u64, at: Time) -> Result<Draft> {
        let (origin, reason) = (ruling.sender.origin(index, at)?, ruling.reason.clone());
        let draft = match ruling.overturns {
            true => case.overturn(self.domain(), self, &origin, reason)?,
            false => case.settle(self.domain(), self, &origin, ruling.outcome, reason)?,
        };
        if ruling.outcome == Outcome::Confirm {
            case.expects_correction(ruling.correction.as_ref())?;
        }
        Ok(draft)
    }

    /// The review and its decision as they would be. They are sealed so that they can be shown, and are never stored.
    pub fn rehearse_review(&self, ruling: &Ruling) -> Result<Vec<Verified<Record>>> {
        let (size, at) = (self.snapshot.checkpoint.size, now());
        self.with_case(&ruling.target, |case| {
            let review = self.review_draft(case, ruling, size, at)?;
            let decision = if ruling.outcome == Outcome::Confirm { self.redecide(case, size + 1, at)? } else { None };
            seal_unlogged([review].into_iter().chain(decision.map(|(draft, _)| draft)), size, at)
        })
    }

    /// The correction, and the review and the decision that confirming it would log, none of them stored.
    pub fn rehearse_correction(&self, correcting: &Correcting) -> Result<Vec<Verified<Record>>> {
        let (size, at) = (self.snapshot.checkpoint.size, now());
        let mut unlogged = seal_unlogged([self.correction_draft(correcting, size, at)?], size, at)?;
        let confirmed = self.with_case_and(&correcting.target, unlogged.first().map(|record| &**record), |case| {
            let (origin, reason) = (correcting.sender.origin(size + 1, at)?, correcting.correction.reason.clone());
            let review = case.lay_review(self.domain(), self, &origin, Outcome::Confirm, reason);
            let decision = self.redecide(case, size + 2, at)?;
            seal_unlogged([review].into_iter().chain(decision.map(|(draft, _)| draft)), size + 1, at)
        })?;
        unlogged.extend(confirmed);
        Ok(unlogged)
    }

    fn correction_draft(&self, correcting: &Correcting, index: u64, at: Time) -> Result<Draft> {
        let (origin, today) = (correcting.sender.origin(index, at)?, start_of_day(self.domain(), at)?);
        self.with_case(&correcting.target, |case| {
            Ok(case.correct(self.versions, self, &origin, today, &correcting.correction)?)
        })
    }
}

fn seal_unlogged(drafts: impl IntoIterator<Item = Draft>, first: u64, at: Time) -> Result<Vec<Verified<Record>>> {
    drafts.into_iter().zip(first..).map(|(draft, index)| Ok(Verified::seal(draft, index, random()?, at).0)).collect()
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
        let is_same = |appeal: &&Record| {
            let is_lodged_alike = appeal.caller().is_absent() == origin.caller.is_none();
            origin.is_proposer_of(appeal) && is_lodged_alike && appeal.statement().is(&statement)
        };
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
        let book = self.book(domain)?;
        // The review ends the round, and with it the correction that its decision is made with.
        let round = book.load(book.concerning(&ruling.target)?)?;
        let records = round.iter().map(|stored| &*stored.record);
        let decision = records.clone().find(|record| record.effect_id() == ruling.target);
        let case = Case::new(decision.ok_or_else(|| not_found("decision not found"))?, records);
        let draft = book.review_draft(&case, ruling, self.size(), self.now)?;
        let review = self.append(draft, Set::default())?;
        if ruling.outcome == Outcome::Confirm
            && let Some((draft, reads)) = self.book(domain)?.redecide(&case, self.size(), self.now)?
        {
            self.append(draft, reads)?;
        }
        Ok(review)
    }

    /// Gives the correction's own record. Unless the domain asks for a second reviewer, it is confirmed at once.
    pub fn correct(&mut self, domain: &str, correcting: &Correcting) -> Result<Verified<Record>> {
        let draft = self.book(domain)?.correction_draft(correcting, self.size(), self.now)?;
        let correction = self.append(draft, Set::default())?;
        let book = self.book(domain)?;
        if book.domain().second_reviewer {
            // A correction that could never be confirmed is refused now, and not left for a colleague to find out.
            book.with_case(&correcting.target, |case| {
                Ok(case.proposal(book.versions, &book, Name::default(), (self.now, self.now)).map(drop)?)
            })?;
            return Ok(correction);
        }
        let ruling = Ruling {
            sender: correcting.sender.clone(),
            target: correcting.target.clone(),
            outcome: Outcome::Confirm,
            reason: correcting.correction.reason.clone(),
            overturns: false,
            correction: Some(correction.effect_id()),
        };
        self.review(domain, &ruling).map(|_| correction)
    }
}
