//! A decision with its appeals and reviews.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Status, in_log_order};
use lineage_proof::value::{Day, Name, Value};

use super::due;
use crate::domain::Versions;
use crate::engine::{Mark, Proposal, Sheet};

pub struct Case<'a> {
    pub decision: &'a Record,
    /// Its appeals, its reviews and their decisions, in log order.
    pub(super) later: Vec<&'a Record>,
}

fn is_referral(draft: &Draft) -> bool {
    draft.envelope.status == Some(Status::Referred)
}

/// Whether a review's decision repeats the original, in all that the reader holds of both.
pub fn is_same_proposal(versions: &Versions, original: &Draft, again: &Draft) -> bool {
    let (Some((_, logged, old_plan)), Some((_, intent, plan))) = (versions.plan_of(original), versions.plan_of(again))
    else {
        return false;
    };
    let asked = intent.carry_params(logged, &Proposal::params_of(original, logged, old_plan));
    let params = Proposal::params_of(again, intent, plan);
    let proposers: [Value; 2] = [original.proposer().into(), again.proposer().into()];
    let mut pairs = asked.iter().zip(&params).chain([(&proposers[0], &proposers[1])]);
    (&original.envelope.intent, &original.envelope.role) == (&again.envelope.intent, &again.envelope.role)
        && pairs.all(|(old, new)| old == new || old.is_hidden() || new.is_hidden())
}

impl<'a> Case<'a> {
    /// The decision whose review a record opens or settles.
    pub fn moved_by(record: &Draft) -> Option<Name> {
        match (record.kind(), record.target()) {
            (Kind::Appeal | Kind::Review, Disclosed::Open(target)) => Some(target.clone()),
            _ => is_referral(record).then(|| record.effect_id()),
        }
    }

    /// Takes from `records` those that concern `decision`.
    pub fn new(decision: &'a Record, records: impl IntoIterator<Item = &'a Record>) -> Self {
        let effect_id = decision.effect_id();
        let concerns = |record: &&Record| {
            matches!(record.kind(), Kind::Appeal | Kind::Review | Kind::Decision) && record.target().is(&effect_id)
        };
        let mut later: Vec<_> = records.into_iter().filter(concerns).collect();
        in_log_order(&mut later);
        Self { decision, later }
    }

    fn of_kind(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.later.iter().copied().filter(move |record| record.kind() == kind)
    }

    pub fn appeals(&self) -> impl Iterator<Item = &'a Record> {
        self.of_kind(Kind::Appeal)
    }

    /// The referral and the appeals.
    fn openings(&self) -> impl Iterator<Item = &'a Record> {
        Some(self.decision).filter(|decision| is_referral(decision)).into_iter().chain(self.appeals())
    }

    /// Those of the openings that no review has settled.
    pub fn waiting(&self) -> impl Iterator<Item = &'a Record> {
        let settled = self.of_kind(Kind::Review).next_back().map(|review| review.index);
        self.openings().filter(move |opening| Some(opening.index) > settled)
    }

    /// Whether the user proposed or sent the decision, and so may not review it.
    pub fn is_own(&self, user: &Name) -> bool {
        self.decision.is_from(user)
    }

    pub fn is_open(&self) -> bool {
        self.waiting().next().is_some()
    }

    /// The review that settled it, unless it has been opened again since.
    pub fn review(&self) -> Option<&'a Record> {
        self.of_kind(Kind::Review).next_back().filter(|_| !self.is_open())
    }

    /// The decision that this review logged.
    pub fn outcome(&self) -> Option<&'a Record> {
        let review = self.review()?;
        self.of_kind(Kind::Decision).find(|decision| decision.index > review.index)
    }

    /// What began its latest round; `None` if no review was ever asked for.
    pub fn opening(&self) -> Option<&'a Record> {
        let earlier = self.of_kind(Kind::Review).rev().nth(usize::from(!self.is_open())).map(|review| review.index);
        self.openings().find(|opening| Some(opening.index) > earlier)
    }

    pub fn due(&self, versions: &Versions) -> Option<Day> {
        let opening = self.opening()?;
        let domain = versions.of(opening).unwrap_or(versions.newest());
        Some(due(opening, &domain.timezone, domain.review_within))
    }

    /// The conditions that it failed and that the newest version lets a person waive. An error is never waived.
    pub fn waivable(&self, versions: &Versions) -> Vec<Name> {
        let Some((_, intent, plan)) = versions.plan_of(self.decision) else { return Vec::new() };
        let role = self.decision.envelope.role.as_deref().unwrap_or_default();
        let newest = versions.newest().intent(&intent.name).map_or(&[][..], |intent| &intent.plan_for(role).steps);
        let checks = newest.iter().filter_map(|step| step.check()).filter(|check| check.waivable || check.refers);
        let marks = Sheet::of(self.decision, intent, plan).marks;
        let failed =
            |name: &Name| plan.steps.iter().zip(&marks).any(|(step, mark)| step.name == *name && *mark == Mark::Failed);
        checks.map(|check| check.name.clone()).filter(failed).collect()
    }
}
