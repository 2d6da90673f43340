//! A decision with all that was done about it.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Status, in_log_order};
use lineage_proof::value::{Day, Name};

use super::due;
use crate::domain::Versions;
use crate::engine::{Mark, Sheet};

pub struct Case<'a> {
    pub decision: &'a Record,
    /// Its steps, its assignments and its reviews' decisions, in log order.
    pub(super) later: Vec<&'a Record>,
}

fn is_referral(draft: &Draft) -> bool {
    draft.envelope.status == Some(Status::Referred)
}

/// The intent of a review that nobody asked for.
pub(super) const OVERTURN: &str = "overturn";

/// Whether it is a review that nobody asked for, and so opens its case and settles it at once.
pub fn is_overturn(draft: &Draft) -> bool {
    draft.kind() == Kind::Review && draft.envelope.intent.as_deref() == Some(OVERTURN)
}

impl<'a> Case<'a> {
    /// The decision whose case a record opens, works on or settles.
    pub fn moved_by(record: &Draft) -> Option<Name> {
        match (record.kind(), record.target(), record.case()) {
            (kind, Disclosed::Open(target), _) if kind.is_case_step() => Some(target.clone()),
            (Kind::Assignment, _, Disclosed::Open(case)) => Some(case.clone()),
            _ => is_referral(record).then(|| record.effect_id()),
        }
    }

    /// Takes from `records` those that concern `decision`.
    pub fn new(decision: &'a Record, records: impl IntoIterator<Item = &'a Record>) -> Self {
        let effect_id = decision.effect_id();
        let concerns = |record: &&Record| match record.kind() {
            Kind::Assignment => record.case().is(&effect_id),
            kind => (kind.is_case_step() || kind == Kind::Decision) && record.target().is(&effect_id),
        };
        let mut later: Vec<_> = records.into_iter().filter(concerns).collect();
        in_log_order(&mut later);
        Self { decision, later }
    }

    pub fn of_kind(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.later.iter().copied().filter(move |record| record.kind() == kind)
    }

    pub fn appeals(&self) -> impl Iterator<Item = &'a Record> {
        self.of_kind(Kind::Appeal)
    }

    /// The referral, and each record that opens the case if it is not open.
    fn openings(&self) -> impl Iterator<Item = &'a Record> {
        let opens = |record: &&Record| matches!(record.kind(), Kind::Appeal | Kind::Correction) || is_overturn(record);
        let referral = Some(self.decision).filter(|decision| is_referral(decision));
        referral.into_iter().chain(self.later.iter().copied().filter(opens))
    }

    /// What followed the last review, if any.
    pub(super) fn unsettled(&self) -> &[&'a Record] {
        self.later.rsplit(|record| record.kind() == Kind::Review).next().unwrap_or_default()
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
