//! Lays out an appeal, a review, and the proposal that a review makes again.

use std::collections::BTreeSet;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, LATER_VERSION, Status, Tag};
use lineage_proof::value::{Name, Time, Value};
use serde::{Deserialize, Serialize};

use super::case::OVERTURN;
use super::{Case, Refusal, correction};
use crate::domain::{Domain, Intent, Role, Version, Versions};
use crate::engine::{Origin, Proposal, Waiver, link};
use crate::language::State;

/// In characters.
pub const MAX_STATEMENT: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ReviewOutcome))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Confirm,
    Reject,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        if self == Self::Confirm { "confirm" } else { "reject" }
    }

    pub fn of(review: &Draft) -> Option<Self> {
        let stated = review.head().outcome?;
        [Self::Confirm, Self::Reject].into_iter().find(|outcome| outcome.name() == stated)
    }
}

/// Words typed by a person are kept as typed. `what` names them in the error.
pub fn check_statement(what: &str, text: &str) -> Result<Name, String> {
    match text.chars().count() {
        _ if text.trim().is_empty() => Err(format!("`{what}` is empty")),
        length if length > MAX_STATEMENT => {
            Err(format!("`{what}` has {length} characters, and the limit is {MAX_STATEMENT}"))
        }
        _ => Ok(text.into()),
    }
}

/// The sender's id and role, if that role reviews.
pub(super) fn reviewer<'a>(domain: &'a Domain, origin: &'a Origin) -> Result<(&'a Name, &'a Role), Refusal> {
    let role = origin.role.as_ref().and_then(|role| domain.role(role)).filter(|role| role.reviews);
    let role = role.ok_or(Refusal::Role)?;
    Ok((origin.user.as_ref().ok_or(Refusal::OwnProposal)?, role))
}

/// Names those who may read the record's words, besides its sender and reviewers.
pub(super) fn address(draft: &mut Draft, users: BTreeSet<Name>) {
    for (slot, user) in users.into_iter().enumerate() {
        draft.push(Tag::Appellant, slot, "", user.into());
    }
}

/// For a record that a reader of version 1 could not check, in a domain of either edition.
pub(super) fn later(mut draft: Draft) -> Draft {
    draft.envelope.v = LATER_VERSION;
    draft
}

impl Case<'_> {
    /// Whether anyone may still appeal.
    pub fn admits_appeal(&self) -> Result<(), Refusal> {
        match self.decision.kind() {
            kind if !kind.is_decision() => Err(Refusal::NoDecision),
            Kind::Decision if !self.decision.waiver().is_absent() => Err(Refusal::IsOutcome),
            _ if self.outcome().is_some_and(|outcome| outcome.stands()) => Err(Refusal::Overturned),
            _ => Ok(()),
        }
    }

    /// Each reader appeals once, and one that was lodged for them does not use that up.
    /// `today` is the start of the day in the domain's zone, from which the month runs.
    pub fn appeal(
        &self,
        version: &Version,
        state: &dyn State,
        origin: &Origin,
        today: Time,
        statement: Name,
    ) -> Result<Draft, Refusal> {
        self.admits_appeal()?;
        let mut earlier = self.appeals().filter(|appeal| origin.is_proposer_of(appeal));
        match origin.caller {
            Some(_) if earlier.next().is_some() => return Err(Refusal::AlreadyLodged),
            None if earlier.any(|appeal| appeal.caller().is_absent()) => return Err(Refusal::AlreadyAppealed),
            _ => {}
        }
        let draft = origin.draft(Kind::Appeal, version, Status::Noted, vec![Value::Null, Value::Time(today)]);
        Ok(self.concern(draft, state, statement))
    }

    /// Fails if the user asked for the decision, or for its review.
    pub fn is_impartial(&self, user: &Name) -> Result<(), Refusal> {
        if self.is_own(user) {
            Err(Refusal::OwnProposal)
        } else if self.waiting().any(|opening| opening.kind() == Kind::Appeal && opening.is_from(user)) {
            Err(Refusal::OwnAppeal)
        } else {
            Ok(())
        }
    }

    /// Fails unless the user, as a reviewer, could settle it.
    pub fn may_settle(&self, domain: &Domain, user: &Name) -> Result<(), Refusal> {
        self.is_impartial(user)?;
        let is_corrector = self.correction().is_some_and(|correction| correction.is_from(user));
        if domain.second_reviewer && is_corrector { Err(Refusal::OwnCorrection) } else { Ok(()) }
    }

    pub(super) fn must_be_open(&self) -> Result<(), Refusal> {
        match self.review() {
            _ if self.is_open() => Ok(()),
            Some(_) => Err(Refusal::Settled),
            None => Err(Refusal::NeverOpened),
        }
    }

    /// Fails unless the role may take up a decision whose case is not open.
    pub fn may_overturn(&self, role: &Role) -> Result<(), Refusal> {
        self.admits_appeal()?;
        match self.decision.envelope.status {
            _ if !role.overturns => Err(Refusal::MayNotOverturn),
            Some(Status::Rejected | Status::Referred) => Ok(()),
            _ => Err(Refusal::NotRefused),
        }
    }

    /// Settles all that is waiting.
    pub fn settle(
        &self,
        version: &Version,
        state: &dyn State,
        origin: &Origin,
        outcome: Outcome,
        reason: Name,
    ) -> Result<Draft, Refusal> {
        let (user, _) = reviewer(version, origin)?;
        self.may_settle(version, user)?;
        self.must_be_open()?;
        Ok(self.lay_review(version, state, origin, outcome, reason))
    }

    /// Confirms a refusal that nobody appealed. If its case is open after all, this settles it as any review does.
    pub fn overturn(
        &self,
        version: &Version,
        state: &dyn State,
        origin: &Origin,
        reason: Name,
    ) -> Result<Draft, Refusal> {
        if self.is_open() {
            return self.settle(version, state, origin, Outcome::Confirm, reason);
        }
        let (user, role) = reviewer(version, origin)?;
        self.is_impartial(user)?;
        self.may_overturn(role)?;
        let mut draft = self.lay_review(version, state, origin, Outcome::Confirm, reason);
        draft.envelope.intent = Some(OVERTURN.into());
        Ok(later(draft))
    }

    /// A review, with nothing checked. Only a preview has use for it by itself.
    pub fn lay_review(
        &self,
        version: &Version,
        state: &dyn State,
        origin: &Origin,
        outcome: Outcome,
        reason: Name,
    ) -> Draft {
        let verdict = vec![Value::Null, Value::text(outcome.name())];
        let mut draft = origin.draft(Kind::Review, version, Status::Noted, verdict);
        address(&mut draft, self.parties());
        self.concern(draft, state, reason)
    }

    /// Those whom a reviewer's words are for: whoever was referred, appealed or wrote, or was written to. If a reviewer
    /// took the case up unasked, the decision's proposer.
    pub(super) fn parties(&self) -> BTreeSet<Name> {
        let asking = self.waiting().filter(|opening| opening.kind() != Kind::Correction);
        let mut parties: BTreeSet<_> = asking.filter_map(|opening| Origin::of(opening).user).collect();
        if parties.is_empty() {
            parties.extend(Origin::of(self.decision).user);
        }
        for message in self.unsettled().iter().filter(|record| record.kind() == Kind::Message) {
            let writer = Some(message.proposer()).filter(|_| message.appellants().next().is_none());
            for party in writer.into_iter().chain(message.appellants()) {
                if let Disclosed::Open(user) = party {
                    parties.insert(user.clone());
                }
            }
        }
        parties
    }

    /// Names the decision, and joins every lineage that it joined.
    pub(super) fn concern(&self, mut draft: Draft, state: &dyn State, words: Name) -> Draft {
        draft.envelope.intent = Some(draft.kind().name().into());
        draft.note(Tag::Target, self.decision.effect_id());
        draft.note(Tag::Statement, words);
        let rows: BTreeSet<_> = self.decision.links().map(|link| link.row).collect();
        rows.iter().enumerate().for_each(|(slot, row)| draft.push(Tag::Row, slot, &row.entity, link(state, row)));
        draft
    }

    /// What `confirm` decides under the newest version: the same proposal as corrected, by its proposer, at the review's time.
    /// `None` if the review records the outcome only, since the decision was not made here or already stands.
    pub fn proposal<'v>(
        &self,
        versions: &'v Versions,
        state: &dyn State,
        effect_id: Name,
        (at, today): (Time, Time),
    ) -> Result<Option<(&'v Intent, Proposal)>, Refusal> {
        let target = self.decision.effect_id();
        let Some((_, logged, plan)) = versions.plan_of(self.decision).filter(|_| !state.stands(&target)) else {
            return Ok(None);
        };
        let gone = || Refusal::Undecidable(format!("the newest rules have no intent `{}`", logged.name));
        let intent = versions.newest().intent(&logged.name).ok_or_else(gone)?;
        let old = Proposal::of(self.decision, logged, plan);
        let mut params = intent.carry_params(logged, &old.params);
        let mut checks = self.waivable(versions);
        if let Some(correction) = self.correction() {
            if !correction::fits(versions, intent, correction) {
                return Err(Refusal::Undecidable("the newest rules have changed a corrected parameter".into()));
            }
            correction::apply(intent, correction, &mut params);
            checks.retain(|check| correction::waives(correction, check));
        }
        if let Some(name) = intent.missing_param(&params) {
            return Err(Refusal::Undecidable(format!("the newest rules need the parameter `{name}`")));
        } else if params.iter().any(Value::is_hidden) {
            return Err(Refusal::Undecidable("its values were erased".into()));
        }
        let origin = Origin { effect_id, at, key: None, caller: None, ..old.origin };
        let waiver = Some(Waiver { target, checks });
        Ok(Some((intent, Proposal { origin, params, today, waiver })))
    }
}
