//! Attempts: the rows that a refusal adds too. A review decides an old attempt again, and is no new one.

use std::sync::Arc;

use lineage_proof::record::Status;
use lineage_proof::value::{Name, Row, RowKey};

use super::{Judgement, Mark, Proposal, Sheet, Write};
use crate::domain::{Intent, Plan, Test};
use crate::language::State;
use crate::language::index::Lookup;

impl Sheet {
    /// Whether the effect at `position` is passed over, since it adds an attempt and this is a review's decision.
    pub(super) fn skips(&self, intent: &Intent, plan: &Plan, position: usize) -> bool {
        let mut steps = plan.steps.iter().zip(&self.marks);
        position < intent.always_count
            && steps.any(|(step, mark)| matches!(step.test, Test::Review) && *mark != Mark::Skipped)
    }
}

impl Judgement {
    /// The writes that take effect under `status`. Those of attempts come first.
    pub fn kept(&self, intent: &Intent, status: Status) -> &[Write] {
        let is_kept = |write: &Write| status == Status::Confirmed || write.effect < intent.always_count;
        &self.writes[..self.writes.partition_point(is_kept)]
    }
}

/// The state as a review's decision counts it: without the original's own attempt, and those made since.
pub(super) struct BeforeAttempt<'a> {
    base: &'a dyn State,
    originals: Vec<Arc<Row>>,
}

impl<'a> BeforeAttempt<'a> {
    /// `None` unless the proposal is a review's, and the original's attempt still counts.
    pub fn of(intent: &Intent, base: &'a dyn State, proposal: &Proposal) -> Option<Self> {
        let target = &proposal.waiver.as_ref()?.target;
        let rows = intent.always_effects().iter().filter_map(|effect| base.row(&RowKey::new(effect.entity(), target)));
        let originals: Vec<_> = rows.filter(|row| row.is_live()).collect();
        (!originals.is_empty()).then_some(Self { base, originals })
    }
}

impl State for BeforeAttempt<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.base.row(key)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        let mut rows = self.base.scan(entity, lookup);
        if let Some(original) = self.originals.iter().find(|row| row.key.entity == *entity) {
            rows.retain(|row| row.born < original.born);
        }
        rows
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.base.stands(effect_id)
    }
}
