//! In edition 2 a row whose `where` meets an erased value does not match, and no error says so. A decision from before
//! the erasure may have matched that row, and cannot then be decided again.

use lineage_proof::record::{Closing, Draft, Part, Tag};
use lineage_proof::value::Gap;

use super::Sheet;
use crate::domain::{Rows, Source, Versions};
use crate::language::{Bound, Live, State, holds};

impl Versions {
    /// Whether a logged decision may have counted a row by a value that has since been erased.
    pub fn lost_a_match(&self, record: &Draft) -> bool {
        // An erasure destroys every total and secret reading that such a row went into.
        let was_erased = |part: &Part| {
            matches!(part.label.tag, Tag::Total | Tag::Secret | Tag::Workings) && part.closed == Some(Closing::Erased)
        };
        record.parts.iter().any(was_erased)
            && self.of(record).is_some_and(|version| version.edition.skips_erased_rows())
    }

    /// Whether a row that a logged decision names, or its grant, was open to its proposer by a value that has since been
    /// erased. `state` is that before the decision.
    pub fn lost_its_access(&self, record: &Draft, state: &dyn State) -> bool {
        self.lost_its_grant(record, state) || self.lost_sight_of_a_row(record, state).unwrap_or(false)
    }

    fn lost_sight_of_a_row(&self, record: &Draft, state: &dyn State) -> Option<bool> {
        let (domain, intent, plan) = self.plan_of(record)?;
        let role = domain.role(record.envelope.role.as_ref()?)?;
        let inputs = Sheet::of(record, intent, plan).inputs;
        let live = Live { reaches_removed: true, ..Live::new(state, &inputs) };
        let named = (0..).zip(&plan.slots).filter(|(_, slot)| matches!(slot.source, Source::Param(_)));
        let mut rows = named.filter_map(|(slot, _)| state.row(&record.row_in(slot)?));
        Some(rows.any(|row| match domain.sees(role, &row.key.entity).map(|sees| &sees.rows) {
            Some(Rows::Where(rule)) => holds(&rule.expr, &live, &[Bound::Row(row)]) == Err(Gap::Erased),
            _ => false,
        }))
    }

    /// Whether the grant that a logged decision names was found by a value that has since been erased.
    fn lost_its_grant(&self, record: &Draft, state: &dyn State) -> bool {
        let Some((_, intent, plan)) = self.plan_of(record) else { return false };
        let row = plan.slot_of(&Source::Grant).and_then(|slot| state.row(&record.row_in(slot as u32)?));
        plan.grant.as_ref().zip(row).is_some_and(|(grant, row)| {
            let inputs = Sheet::of(record, intent, plan).inputs;
            holds(&grant.filter.expr, &Live::new(state, &inputs), &[Bound::Row(row)]) == Err(Gap::Erased)
        })
    }
}
