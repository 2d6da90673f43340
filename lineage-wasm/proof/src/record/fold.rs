//! The fold: a row is what its records' changes add up to.

use super::{Draft, Tag};
use crate::value::{Life, Row, Value};

/// Applies the changes of the record in entry `index`, strictly in the order of its parts.
/// `rows` is sorted by key, and a part about any other row is passed over.
pub fn apply_changes(rows: &mut [Row], index: u64, draft: &Draft) {
    let mut slots: Vec<(u32, usize)> = Vec::new();
    for part in &draft.parts {
        let (tag, slot) = (part.label.tag, part.label.slot);
        if tag.is_link() {
            slots.extend(
                part.row().and_then(|key| rows.binary_search_by(|row| row.key.cmp(&key)).ok()).map(|at| (slot, at)),
            );
        } else if !tag.is_change() {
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
