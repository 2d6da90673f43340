//! The cascade of a what-if, arranged as a reversal's is.

use lineage_explain::document::Cascade;
use lineage_proof::record::{Disclosed, Record, Status, Tag};
use lineage_proof::value::{Map, Name, RowKey};
use lineage_rules::whatif::Flip;

use super::Page;

impl Page {
    /// The confirmed decisions that no longer would be. One whose record this page does not hold stands at the top.
    pub fn fallen(&self, flipped: &[Flip]) -> Vec<Cascade> {
        let own: Map<u64, &Record> = self.shown.items.iter().map(|record| (record.index, &**record)).collect();
        let (mut added_by, mut fallen) = (Map::<RowKey, (u64, Name)>::default(), Vec::new());
        for flip in flipped.iter().filter(|flip| flip.from == Status::Confirmed) {
            let record = self.held.effect(&flip.effect_id).map(|held| &**held).or(own.get(&flip.entry_index).copied());
            let under = match flip.failed_check.as_deref() {
                Some("parent") => match flip.outcome.parent() {
                    Disclosed::Open(parent) => Some(parent.clone()),
                    _ => None,
                },
                Some("row_access") => {
                    let adders =
                        record.iter().flat_map(|record| record.links()).filter_map(|link| added_by.get(&link.row));
                    adders.max().map(|(_, effect_id)| effect_id.clone())
                }
                _ => None,
            };
            let added = record.iter().flat_map(|record| record.tagged(Tag::Put)).filter_map(|part| part.row());
            added_by.extend(added.map(|row| (row, (flip.entry_index, flip.effect_id.clone()))));
            fallen.push((flip.effect_id.clone(), flip.failed_check.clone().into(), under));
        }
        Cascade::tree(fallen)
    }
}
