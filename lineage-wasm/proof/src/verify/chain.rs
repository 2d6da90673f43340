//! No gaps, for the records of one row.

use super::{Alone, Claim, Fault, Passed, Verified};
use crate::record::{Disclosed, Record};
use crate::value::{Name, RowKey};

/// A row's records that follow one another.
pub struct Chain {
    pub passed: Passed,
    /// The entry before the first of them, if the row has older records.
    pub earlier: Option<u64>,
}

/// Checks that each record links to the one before it. A link points backwards, so it cannot show that none follows.
pub fn check_chain<'a>(row: &RowKey, records: impl IntoIterator<Item = &'a Verified<Record>>) -> Result<Chain, Fault> {
    let mut earlier = None;
    let mut before = None;
    for record in records {
        let Some(link) = record.links().find(|link| link.row == *row) else {
            return Err(Claim::Complete.fails(record.index, format!("the part that ties it to {row} was not sent")));
        };
        match (before, link.previous) {
            (None, previous) => earlier = previous,
            (Some(_), previous) if previous == before => {}
            (_, Some(missing)) if Some(missing) > before => {
                let reason = format!("entry {} follows it in {row}, but it was not sent", record.index);
                return Err(Claim::NoGaps.fails(missing, reason));
            }
            _ => {
                let reason = format!("it does not follow the record before it in {row}");
                return Err(Claim::NoGaps.fails(record.index, reason));
            }
        }
        before = Some(record.index);
    }
    match before {
        Some(_) => Ok(Chain { passed: Passed(Claim::NoGaps), earlier }),
        None => Err(Claim::NoGaps.fails(None, format!("no record of {row} was sent"))),
    }
}

/// Holds for records that join no row. Their labels prove it, since a withheld link still has its label.
pub fn check_unlinked<'a>(records: impl IntoIterator<Item = &'a Verified<Record>>) -> Option<Passed> {
    let mut records = records.into_iter().peekable();
    records.peek()?;
    records.all(|record| record.links().count() + record.hidden_links() == 0).then_some(Passed(Claim::NoGaps))
}

/// Holds for one decision, and for later records that name it or one another: they tell no row's history.
pub fn check_alone<'a>(records: impl IntoIterator<Item = &'a Verified<Record>>) -> Option<Alone> {
    let mut records = records.into_iter();
    let mut case: Vec<Name> = vec![records.next()?.effect_id()];
    for record in records {
        let is_of_case = |named: &Disclosed<&Name>| case.iter().any(|effect_id| named.is(effect_id));
        record.concerns().iter().find(|named| is_of_case(named))?;
        case.push(record.effect_id());
    }
    Some(Alone(()))
}
