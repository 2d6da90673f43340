//! Decides a reversal from the present state and the last few records, for rows whose whole past is too long to hold.

use std::collections::VecDeque;

use lineage_proof::record::Record;
use lineage_proof::value::{Life, Row, RowKey};
use lineage_proof::verify::Verified;

use super::{DecidedReversal, Held, ReversalRequest};
use crate::domain::Versions;
use crate::engine::{Key, Side, unfold_row};
use crate::language::State;

const KEPT: usize = 1_000;

/// A domain's newest records, with none left out.
#[derive(Clone, Debug, Default)]
pub struct Recent(VecDeque<Verified<Record>>);

impl Recent {
    pub fn push(&mut self, record: &Verified<Record>) {
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(record.clone());
    }

    /// `state` is what all the records fold to. Reversals before the target are taken as they were logged. `None` if it
    /// needs more than rows from before the target, such as the members of a group.
    pub fn reverse(
        &self,
        versions: &Versions,
        state: &dyn State,
        request: &ReversalRequest,
    ) -> Option<DecidedReversal> {
        let position = self.0.iter().rposition(|record| record.effect_id() == request.target)?;
        let since: Vec<_> = self.0.range(position..).collect();
        let mut held = Held::since(versions.clone(), since.first()?.index);
        held.add(Side::Readers, &[], since.iter().copied().cloned());
        loop {
            let missing = match held.reverse(versions.newest(), request) {
                Ok(reversal) => return Some(reversal),
                Err(missing) => missing,
            };
            for (side, key) in missing {
                match (side, &key) {
                    (Side::Readers, _) => {}
                    (_, Key::Row(row)) => held.start_with(row_before(&since, state, row)?),
                    (_, Key::Effect(effect_id)) if held.effect(effect_id).is_some() => {}
                    _ => return None,
                }
                held.add(side, &[key], []);
            }
        }
    }
}

/// The row as it stood before the first of `since`.
fn row_before(since: &[&Verified<Record>], state: &dyn State, key: &RowKey) -> Option<Row> {
    let start = since.first()?.index;
    let Some(now) = state.row(key).filter(|row| row.life != Life::Ghost && row.born.0 < start) else {
        return Some(Row::ghost(key.clone()));
    };
    let mut row = (*now).clone();
    while row.last >= start {
        let position = since.binary_search_by_key(&row.last, |record| record.index).ok()?;
        let last = row.last;
        row = unfold_row(row, since[position]).filter(|earlier| earlier.last < last)?;
    }
    Some(row)
}
