//! Takes a record's changes back off a row, so that its past can be had without reading its lineage from the start.

use lineage_proof::log::Kind;
use lineage_proof::record::{Part, Record, Tag};
use lineage_proof::value::{Life, Row, Value};

/// The row as it was before `record`, which is the newest of its lineage. `None` if the record does not tell: it may
/// have added the row or changed its owner, or a value that it replaced was erased.
pub fn unfold_row(mut row: Row, record: &Record) -> Option<Row> {
    let links: Vec<_> = record.links().filter(|link| link.row == row.key).collect();
    let is_about_it = |part: &&Part| links.iter().any(|link| link.slot == part.label.slot);
    let parts: Vec<_> = record.parts.iter().filter(is_about_it).collect();
    let tagged = |tags: [Tag; 2]| parts.iter().filter(move |part| tags.contains(&part.label.tag));
    let has = |tag: Tag| parts.iter().any(|part| part.label.tag == tag);
    let reads: Vec<_> = tagged([Tag::Read, Tag::OpenRead]).filter_map(|part| part.field()).collect();
    // A `Put` leaves a live row alone, and only a live row has values to read.
    let was_live = reads.iter().any(|(_, value)| !matches!(value, Value::Null | Value::Gap(_)));
    let may_have_added = has(Tag::Put) && (record.kind() != Kind::Recorded || !was_live);
    if row.last != record.index || may_have_added || has(Tag::Owner) {
        return None;
    }
    if has(Tag::Remove) {
        // Another system may record the removal of a row that is not there.
        if record.kind() == Kind::Recorded {
            return None;
        }
        row.life = Life::Live;
    }
    for write in tagged([Tag::After, Tag::OpenAfter]) {
        let (field, _) = write.field()?;
        let (_, before) = reads.iter().find(|(read, _)| *read == field).filter(|_| row.is_live())?;
        row.set(field, (*before).clone().known().ok()?);
    }
    row.last = links.first()?.previous?;
    Some(row)
}
