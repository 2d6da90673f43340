//! Lays out an appeal, a review, and the proposal that a review makes again.

use std::collections::BTreeSet;

use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Status, Tag};
use lineage_proof::value::{Name, Time, Value};
use serde::{Deserialize, Serialize};

use super::Case;
use crate::domain::{Intent, Version, Versions};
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

/// Why nothing is logged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("only a decision can be appealed or reviewed, and this is a record of another kind")]
    NoDecision,
    #[error("this decision is the outcome of a review, and is not reviewed again")]
    IsOutcome,
    #[error("you have already asked for a review of this decision")]
    AlreadyAppealed,
    #[error("a review has already overturned this decision")]
    Overturned,
    #[error("this role may not review")]
    Role,
    #[error("nobody reviews their own proposal; another reviewer must settle this one")]
    OwnProposal,
    #[error("this decision was neither appealed nor referred, so there is nothing to review")]
    NeverOpened,
    #[error("this review has already been settled")]
    Settled,
    #[error("it cannot be decided again, because {0}; it can only be rejected")]
    Undecidable(String),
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

    /// Each reader appeals once. `today` is the start of the day in the domain's zone, from which the month runs.
    pub fn appeal(
        &self,
        version: &Version,
        state: &dyn State,
        origin: &Origin,
        today: Time,
        statement: Name,
    ) -> Result<Draft, Refusal> {
        self.admits_appeal()?;
        if self.appeals().any(|appeal| origin.is_proposer_of(appeal)) {
            return Err(Refusal::AlreadyAppealed);
        }
        let draft = origin.draft(Kind::Appeal, version, Status::Noted, vec![Value::Null, Value::Time(today)]);
        Ok(self.concern(draft, state, statement))
    }

    /// Settles all that is waiting. A referral's proposer counts as an appellant, and so is told the reason.
    pub fn settle(
        &self,
        version: &Version,
        state: &dyn State,
        origin: &Origin,
        outcome: Outcome,
        reason: Name,
    ) -> Result<Draft, Refusal> {
        if !origin.role.as_ref().and_then(|role| version.role(role)).is_some_and(|role| role.reviews) {
            return Err(Refusal::Role);
        } else if origin.user.as_ref().is_none_or(|user| self.is_own(user)) {
            return Err(Refusal::OwnProposal);
        } else if !self.is_open() {
            return Err(if self.review().is_some() { Refusal::Settled } else { Refusal::NeverOpened });
        }
        let verdict = vec![Value::Null, Value::text(outcome.name())];
        let mut draft = origin.draft(Kind::Review, version, Status::Noted, verdict);
        let appellants: BTreeSet<_> = self.waiting().filter_map(|opening| Origin::of(opening).user).collect();
        for (slot, user) in appellants.into_iter().enumerate() {
            draft.push(Tag::Appellant, slot, "", user.into());
        }
        Ok(self.concern(draft, state, reason))
    }

    /// Names the decision, and joins every lineage that it joined.
    fn concern(&self, mut draft: Draft, state: &dyn State, words: Name) -> Draft {
        draft.envelope.intent = Some(draft.kind().name().into());
        draft.note(Tag::Target, self.decision.effect_id());
        draft.note(Tag::Statement, words);
        let rows: BTreeSet<_> = self.decision.links().map(|link| link.row).collect();
        rows.iter().enumerate().for_each(|(slot, row)| draft.push(Tag::Row, slot, &row.entity, link(state, row)));
        draft
    }

    /// What `confirm` decides under the newest version: the same proposal, by its proposer, at the review's time.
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
        let params = intent.carry_params(logged, &old.params);
        if let Some(name) = intent.missing_param(&params) {
            return Err(Refusal::Undecidable(format!("the newest rules need the parameter `{name}`")));
        } else if params.iter().any(Value::is_hidden) {
            return Err(Refusal::Undecidable("its values were erased".into()));
        }
        let origin = Origin { effect_id, at, key: None, caller: None, ..old.origin };
        let waiver = Some(Waiver { target, checks: self.waivable(versions) });
        Ok(Some((intent, Proposal { origin, params, today, waiver })))
    }
}
