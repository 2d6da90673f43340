//! A late invariant: the rows that a new version finds broken, and the decision that broke each.

use lineage_proof::value::{Name, RowKey, Set, Time, Value};
use serde::Serialize;

use super::{Held, Missing};
use crate::domain::{Domain, Invariant};
use crate::engine::{MemoryState, Side, Tracked, fold};
use crate::language::{Bound, Inputs, Live, State, holds};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Breach {
    pub invariant: Name,
    pub row: RowKey,
    /// The decision since which the row has broken it without a pause.
    pub effect_id: Option<Name>,
}

fn is_broken(invariant: &Invariant, state: &dyn State, key: &RowKey, now: Time) -> bool {
    let inputs =
        Inputs { now: Value::Time(now), today: Value::Time(now), date: Value::Date(now.day()), ..Inputs::default() };
    let checked = invariant.rule().zip(state.row(key).filter(|row| row.is_live()));
    checked.is_some_and(|(rule, row)| holds(&rule.expr, &Live::new(state, &inputs), &[Bound::Row(row)]) != Ok(true))
}

/// The live rows that break an invariant which `previous` lacked or stated differently. [`Held::blame`] says by what.
pub fn breaches(domain: &Domain, previous: &Domain, state: &dyn State, now: Time) -> Vec<Breach> {
    let text = |invariant: &Invariant| (invariant.entity.clone(), invariant.rule().map(|rule| rule.source.clone()));
    let mut found = Vec::new();
    for invariant in domain.invariants.iter().filter(|new| previous.invariants.iter().all(|old| text(old) != text(new)))
    {
        let mut rows = state.scan(&invariant.entity, None);
        rows.sort_by_key(|row| row.born);
        let broken = rows.iter().filter(|row| is_broken(invariant, state, &row.key, now));
        found.extend(broken.map(|row| Breach {
            invariant: invariant.name.clone(),
            row: row.key.clone(),
            effect_id: None,
        }));
    }
    found
}

impl Held {
    /// The decision after which `row` has always broken `invariant`.
    pub fn blame(&self, invariant: &Invariant, row: &RowKey, now: Time) -> Result<Option<Name>, Missing> {
        let (mut state, mut reads, mut culprit) = (MemoryState::new(self.versions.indexes()), Set::default(), None);
        reads.insert(crate::engine::Key::Row(row.clone()));
        for record in self.records() {
            fold(&mut state, record);
            let tracked = Tracked::new(&state, self.versions.indexes());
            culprit =
                is_broken(invariant, &tracked, row, now).then(|| culprit.take().unwrap_or_else(|| record.effect_id()));
            reads.extend(tracked.into_reads());
        }
        self.settle(reads.into_iter().map(|key| (Side::Writers, key)), culprit)
    }
}
