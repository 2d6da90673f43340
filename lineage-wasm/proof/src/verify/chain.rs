//! No gaps, and nothing owed, for the records of one row.

use super::{Claim, Fault, Verified};
use crate::record::{Label, Record};
use crate::value::{RowKey, Value};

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

pub fn owed(record: &Record, label: Option<&Label>) -> Result<(), Fault> {
    label.map_or(Ok(()), |label| {
        Err(Claim::Complete.fails(record.index, format!("{label} is owed to this reader, but was withheld")))
    })
}
