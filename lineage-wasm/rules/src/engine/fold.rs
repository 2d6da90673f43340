//! Applies a record's changes to the state.

use lineage_proof::record::{Draft, Record, Tag};
use lineage_proof::value::{Life, Name, Row, RowKey, Value};
use lineage_proof::verify::Verified;

use crate::language::State;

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
    change(row, record.index, record);
}

/// Folds one record into many rows at once, in one pass over its parts. `rows` is sorted by key.
pub fn fold_rows(rows: &mut [Row], record: &Verified<Record>) {
    change_all(rows, record.index, record);
}

pub(crate) fn apply(state: &mut dyn StateMut, index: u64, draft: &Draft) {
    let mut keys: Vec<RowKey> = draft.links().map(|link| link.row).collect();
    keys.sort();
    keys.dedup();
    let rows = keys.into_iter().map(|key| state.row(&key).map_or_else(|| Row::ghost(key), |row| (*row).clone()));
    let mut rows: Vec<Row> = rows.collect();
    change_all(&mut rows, index, draft);
    rows.into_iter().for_each(|row| state.put(row));
    if draft.stands() {
        state.set_standing(draft.effect_id(), true);
    }
    draft.undone().named.into_iter().for_each(|effect_id| state.set_standing(effect_id.clone(), false));
}

fn change(row: &mut Row, index: u64, draft: &Draft) {
    change_all(std::slice::from_mut(row), index, draft);
}

/// Parts apply strictly in order. `rows` is sorted by key, and a part about any other row is passed over.
fn change_all(rows: &mut [Row], index: u64, draft: &Draft) {
    let mut slots: Vec<(u32, usize)> = Vec::new();
    for part in &draft.parts {
        let (tag, slot) = (part.label.tag, part.label.slot);
        if matches!(tag, Tag::Row | Tag::Put) {
            slots.extend(
                part.row().and_then(|key| rows.binary_search_by(|row| row.key.cmp(&key)).ok()).map(|at| (slot, at)),
            );
        } else if !matches!(tag, Tag::After | Tag::OpenAfter | Tag::Owner | Tag::Remove) {
            continue;
        }
        let Some((_, at)) = slots.iter().rev().find(|(held, _)| *held == slot) else { continue };
        let row = &mut rows[*at];
        row.last = index;
        match (tag, part.field()) {
            (Tag::Put, _) if !row.is_live() => {
                if row.life == Life::Ghost {
                    (row.born, row.added_by) = ((index, slot), draft.effect_id());
                }
                row.life = Life::Live;
                row.fields.clear();
            }
            (Tag::Owner, _) => row.owner = part.value.as_text().cloned(),
            _ if !row.is_live() => {}
            (Tag::Remove, _) => row.life = Life::Removed,
            (_, Some((field, value))) => row.set(field, value.clone()),
            // The field's name went with its value, so any field may be the one that it replaced.
            (Tag::OpenAfter, None) if part.value == Value::ERASED => {
                row.fields.iter_mut().for_each(|(_, value)| *value = Value::ERASED);
            }
            _ => {}
        }
    }
}
