//! A review's decision is made only because of what came before it. A what-if that leaves that out must not keep it.

use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Status};
use lineage_proof::value::{Map, Name, Row, RowKey, Set};

use crate::language::State;
use crate::language::index::Lookup;

/// What a case has had since its last review.
#[derive(Default)]
struct Round {
    lost_an_appeal: bool,
    /// A referral or an appeal that stays.
    is_asked: bool,
    lost_its_correction: bool,
}

/// The reviews' decisions that lose their request, their review, their correction or every appeal to `without`.
/// `records` are in log order.
pub(super) fn unmade<'a>(records: impl Iterator<Item = &'a Draft>, without: &[Name]) -> Set<Name> {
    let mut rounds = Map::<Name, Round>::default();
    let (mut unreviewed, mut unmade) = (Set::default(), Set::default());
    for record in records {
        let is_left_out = without.contains(&record.effect_id());
        let Disclosed::Open(case) = record.target() else {
            if record.envelope.status == Some(Status::Referred) {
                rounds.entry(record.effect_id()).or_default().is_asked = true;
            }
            continue;
        };
        match record.kind() {
            Kind::Appeal if is_left_out => rounds.entry(case.clone()).or_default().lost_an_appeal = true,
            Kind::Appeal => rounds.entry(case.clone()).or_default().is_asked = true,
            Kind::Correction => rounds.entry(case.clone()).or_default().lost_its_correction = is_left_out,
            Kind::Review => {
                let round = rounds.remove(case).unwrap_or_default();
                unreviewed.remove(case);
                if is_left_out || round.lost_its_correction || (round.lost_an_appeal && !round.is_asked) {
                    unreviewed.insert(case.clone());
                }
            }
            Kind::Decision if without.contains(case) || unreviewed.contains(case) => {
                unmade.insert(record.effect_id());
            }
            _ => {}
        }
    }
    unmade
}

/// A state in which a review finds nothing to overturn, so that its decision fails the check `review`.
pub(super) struct NothingToReview<'a> {
    pub base: &'a dyn State,
    pub original: &'a Name,
}

impl State for NothingToReview<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.base.row(key)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        self.base.scan(entity, lookup)
    }

    fn stands(&self, effect_id: &Name) -> bool {
        effect_id == self.original || self.base.stands(effect_id)
    }
}
