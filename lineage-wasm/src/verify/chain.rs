//! No gaps, and nothing owed, for the records of one row.

use super::{Claim, Fault, Verified};
use crate::domain::{Domain, Role};
use crate::record::{Label, Part, Record, Tag};
use crate::value::{Gap, RowKey, Value};

/// Checks that each record links to the one before it. Gives the entry that precedes the first, if there is one.
pub fn check_chain(row: &RowKey, chain: &[Verified<Record>]) -> Result<Option<u64>, Fault> {
    let (mut earlier, mut before) = (None, None);
    for record in chain {
        let Some(link) = record.links().find(|link| link.row == *row) else {
            return Err(Claim::Complete.fails(record.index, format!("the part that ties it to {row} was not sent")));
        };
        match (before, link.previous) {
            (None, previous) => earlier = previous,
            (Some(_), previous) if previous == before => {}
            (_, Some(missing)) if Some(missing) > before => {
                return Err(Claim::NoGaps
                    .fails(missing, format!("entry {} follows it in {row}, but it was not sent", record.index)));
            }
            _ => {
                return Err(
                    Claim::NoGaps.fails(record.index, format!("it does not follow the record before it in {row}"))
                );
            }
        }
        before = Some(record.index);
    }
    Ok(earlier)
}

/// Checks that no part is withheld, as none may be from an auditor.
pub fn check_whole(record: &Verified<Record>) -> Result<(), Fault> {
    owed(record, record.parts.iter().find(|part| part.value == Value::WITHHELD).map(|part| &part.label))
}

fn owed(record: &Record, label: Option<&Label>) -> Result<(), Fault> {
    label.map_or(Ok(()), |label| {
        Err(Claim::Complete.fails(record.index, format!("{label} is owed to this reader, but was withheld")))
    })
}

/// Checks that the reader holds what their role is owed of a record: all of it for an auditor, else its verdict and
/// the role's fields of `row`. References are not owed, since they may lead to a row that the reader does not see.
pub fn check_owed(domain: &Domain, role: &Role, row: Option<&RowKey>, record: &Verified<Record>) -> Result<(), Fault> {
    let slots: Vec<_> = record.links().filter(|link| Some(&link.row) == row).map(|link| link.slot).collect();
    let entity = row.map_or("", |row| &row.entity);
    // A value that was sealed as a gap is kept from the reader as much as one that was not sent.
    let is_lacking = |part: &&Part| part.value.holds(Gap::Withheld) || part.value.holds(Gap::Unloaded);
    let mut withheld = record.parts.iter().filter(is_lacking).map(|part| &part.label);
    let label = withheld.find(|label| {
        role.audits
            || match label.tag {
                Tag::Head | Tag::Reasons => true,
                Tag::Remove => slots.contains(&label.slot),
                Tag::Read | Tag::After => {
                    let is_value = domain.field(entity, &label.name).is_some_and(|field| field.kind.entity().is_none());
                    slots.contains(&label.slot) && is_value && domain.shows_field(role, entity, &label.name)
                }
                Tag::OpenRead | Tag::OpenAfter => {
                    slots.contains(&label.slot) && domain.sees(role, entity).is_some_and(|sees| sees.fields.is_none())
                }
                _ => false,
            }
    });
    owed(record, label)
}
