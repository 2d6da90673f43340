//! The refold: one row's recorded changes, less some.

use lineage_proof::record::{Record, Tag};
use lineage_proof::value::{Name, Row, RowKey, Set};
use lineage_proof::verify::Verified;

use super::Counterfactual;
use super::unmade::unmade;
use crate::engine::fold_row;

/// `chain` is the row's whole lineage.
pub fn refold(key: &RowKey, chain: &[Verified<Record>], without: &[Name]) -> Counterfactual {
    let (mut row, mut left_out_fields, mut masked) = (Row::ghost(key.clone()), Set::default(), false);
    let unmade = unmade(chain.iter().map(|record| &record.draft), without);
    for record in chain {
        let slots: Vec<_> = record.links().filter(|link| link.row == *key).map(|link| link.slot).collect();
        let writes = record.parts.iter().filter(|part| matches!(part.label.tag, Tag::After | Tag::OpenAfter));
        let writes = writes.filter(|part| slots.contains(&part.label.slot) && !part.value.is_hidden());
        let mut fields = writes.filter_map(|part| part.field()).map(|(field, _)| field);
        if without.contains(&record.effect_id()) || unmade.contains(&record.effect_id()) {
            left_out_fields.extend(fields);
        } else {
            let was_live = row.is_live();
            fold_row(&mut row, record);
            masked |= (was_live || row.is_live()) && fields.any(|field| left_out_fields.contains(field));
        }
    }
    Counterfactual { row: Some(row).filter(Row::is_live), masked, ..Counterfactual::default() }
}
