//! What a page cannot tell from the parts that it was sent, and so must say.

use super::Verified;
use crate::log::Kind;
use crate::record::{Record, Tag};
use crate::value::RowKey;

/// Something that may be so of one record on a page. An honest server gives rise to each of these too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The reversal in this entry undid decisions that the reader is not told, and this one may be among them.
    MayBeReversed { by: u64 },
    /// It says that a value had been erased, which no erasure in hand proves.
    UnprovedErasure,
    /// It makes a change that the reader is not shown, and that may be to the page's row.
    HiddenChange,
}

/// Each standing decision of `records` that one of them may have reversed, with that doubt. `records` are in log order.
pub fn possible_reversals(records: &[&Verified<Record>]) -> Vec<(u64, Doubt)> {
    let mut standing: Vec<&Record> = Vec::new();
    let mut doubts = Vec::new();
    for record in records {
        let undone = record.undone();
        if undone.hidden > 0 {
            let may_join = |row: &RowKey| may_join(record, row);
            // A reversal joins every row of the decisions that it undoes.
            let concerned = standing.extract_if(.., |decision| decision.links().all(|link| may_join(&link.row)));
            doubts.extend(concerned.map(|decision| (decision.index, Doubt::MayBeReversed { by: record.index })));
        }
        if record.stands() {
            standing.push(record);
        }
    }
    doubts
}

fn may_join(record: &Record, row: &RowKey) -> bool {
    let mut links = record.parts.iter().filter(|part| part.label.tag.is_link() && part.label.name == row.entity);
    links.any(|link| link.row().is_none_or(|own| own == *row))
}

/// Whether a record may change `row` in a way that folding it does not show.
pub fn hides_change(record: &Record, row: &RowKey) -> bool {
    let identities = record.identities();
    let mut changes = record.parts.iter().filter(|part| part.label.tag.is_change());
    changes.any(|change| {
        match identities.get(&change.label.slot).filter(|identity| identity.label.name == row.entity) {
            None => false,
            // Two slots may hold one row, except in a reversal, which lists each once.
            Some(identity) if identity.row().is_none() => record.kind() != Kind::Reversal,
            // A withheld value of a declared field is folded as a gap, but an undeclared one has no name to fold it under.
            Some(identity) => {
                change.label.tag == Tag::OpenAfter && change.is_withheld() && identity.row().as_ref() == Some(row)
            }
        }
    })
}
