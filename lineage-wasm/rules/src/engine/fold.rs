//! Applies a record's changes to the state.

use lineage_proof::record::{Draft, Record, apply_changes};
use lineage_proof::value::{Name, Row, RowKey, Value};
use lineage_proof::verify::Verified;

use super::USUAL_FIELDS;
use crate::language::{State, steps};

pub trait StateMut: State {
    fn put(&mut self, row: Row);

    fn set_standing(&mut self, effect_id: Name, stands: bool);
}

/// The identity part of a row that a new record joins: its id, and its previous record.
pub fn link(state: &dyn State, key: &RowKey) -> Value {
    Value::List(vec![key.id.clone().into(), state.row(key).map(|row| row.last).into()])
}

pub fn fold(state: &mut dyn StateMut, record: &Verified<Record>) {
    apply(state, record.index, record);
}

/// Folds one record into one row of its lineage.
pub fn fold_row(row: &mut Row, record: &Verified<Record>) {
    fold_rows(std::slice::from_mut(row), record);
}

/// Folds one record into many rows at once, in one pass over its parts. `rows` is sorted by key.
pub fn fold_rows(rows: &mut [Row], record: &Verified<Record>) {
    change(rows, record.index, record);
}

pub(crate) fn apply(state: &mut dyn StateMut, index: u64, draft: &Draft) {
    let mut keys: Vec<RowKey> = draft.links().map(|link| link.row).collect();
    keys.sort();
    keys.dedup();
    let new = |key| Row { fields: Vec::with_capacity(USUAL_FIELDS), ..Row::ghost(key) };
    let rows = keys.into_iter().map(|key| state.row(&key).map_or_else(|| new(key), |row| (*row).clone()));
    let mut rows: Vec<Row> = rows.collect();
    change(&mut rows, index, draft);
    rows.into_iter().for_each(|row| state.put(row));
    if draft.stands() {
        state.set_standing(draft.effect_id(), true);
    }
    draft.undone().named.into_iter().for_each(|effect_id| state.set_standing(effect_id.clone(), false));
}

fn change(rows: &mut [Row], index: u64, draft: &Draft) {
    // A fold cannot stop half way, but whatever runs next will.
    _ = steps::spend(draft.parts.len() as u64);
    apply_changes(rows, index, draft);
}
