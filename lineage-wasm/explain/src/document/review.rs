//! Where a decision's review stands.

use lineage_proof::log::Digest;
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Set, Time, Value};
use lineage_rules::review::Outcome;
use serde::Serialize;

use super::case::{Cases, sender};
use super::{Document, Item, Proposer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ReviewState {
    Open,
    Settled,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReviewView {
    pub state: ReviewState,
    /// The last day for an answer in the domain's zone, as `2026-06-05`.
    pub due: String,
    pub outcome: Option<Outcome>,
    pub reason: Value,
    /// Whether the rules sent it to a person, as opposed to an appeal.
    pub referred: bool,
    pub appeals: Vec<AppealView>,
    /// The failed conditions that `confirm` waives.
    pub waivable: Vec<Name>,
    pub reviewer: Option<Proposer>,
    pub reviewed_at: Option<Time>,
    /// The effect id of the correction that waits for a second reviewer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<Name>,
    /// Only for reviewers and auditors, and absent until the case is first claimed. It is the server's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignment: Option<AssignmentView>,
    /// The decision that `confirm` logged. It may itself be a rejection.
    #[cfg_attr(feature = "openapi", schema(no_recursion))]
    pub decision: Option<Box<Item>>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct AppealView {
    pub effect_id: Name,
    pub at: Time,
    pub appellant: Proposer,
    pub statement: Value,
    pub entry_index: u64,
    pub record: Digest,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AssignmentView {
    /// Null if it was given back.
    pub assignee: Value,
    /// What the reviewer who handed it on wrote, or null.
    pub note: Value,
}

impl Cases<'_> {
    /// Its latest round.
    pub fn review(&self, decision: &Record, item: &dyn Fn(&Record) -> Item) -> Option<ReviewView> {
        let (versions, case) = (&self.shown.versions, self.case(decision));
        let (opening, review) = (case.opening()?, case.review());
        let appeals = case.appeals().map(|appeal| AppealView {
            effect_id: appeal.effect_id(),
            at: appeal.envelope.at,
            appellant: sender(appeal),
            statement: appeal.statement().into(),
            entry_index: appeal.index,
            record: appeal.digest,
        });
        Some(ReviewView {
            state: if case.is_open() { ReviewState::Open } else { ReviewState::Settled },
            due: case.due(versions)?.to_string(),
            outcome: review.and_then(|review| Outcome::of(review)),
            reason: review.map(|review| review.statement()).into(),
            referred: opening.kind().is_decision(),
            appeals: appeals.collect(),
            waivable: case.waivable(versions),
            reviewer: review.map(sender),
            reviewed_at: review.map(|review| review.envelope.at),
            correction: case.correction().map(|correction| correction.effect_id()),
            assignment: case.assignment().map(|assignment| AssignmentView {
                assignee: assignment.assignee().into(),
                note: assignment.statement().into(),
            }),
            decision: case.outcome().map(|outcome| item(outcome).into()),
        })
    }
}

impl Document {
    /// How many records it tells of: those that it lists, and the steps of their cases.
    pub fn record_count(&self) -> usize {
        let steps = self.lineage.iter().flat_map(|item| &item.case).map(|event| event.entry_index);
        self.lineage.iter().map(|item| item.entry_index).chain(steps).collect::<Set<_>>().len()
    }

    /// As the reviewers' queue: only what is still open.
    pub fn soonest_due_first(mut self) -> Self {
        self.lineage.retain(|item| item.review.as_ref().is_some_and(|review| review.state == ReviewState::Open));
        self.lineage.sort_by_cached_key(|item| item.review.as_ref().map(|review| review.due.clone()));
        self
    }
}
