//! Nothing owed: the reader holds every part that [`Tag::audience`] says is theirs.

use super::{Claim, Fault, Passed, Verified};
use crate::record::{Closing, OwedTo, Part, Record};
use crate::value::{Gap, Name, RowKey};

/// All that a check needs of a domain version: what one role may see.
#[derive(Clone, Debug, Default)]
pub struct Entitlement {
    pub audits: bool,
    /// The entities of which it sees every row.
    pub entities: Vec<Name>,
    /// The row that it is reading, if any.
    pub row: Option<RowKey>,
    /// The fields of that row that it sees, references aside.
    pub fields: Vec<Name>,
    /// Whether it sees that row's undeclared fields, whatever their names.
    pub every_field: bool,
}

impl Entitlement {
    pub fn of_auditor() -> Self {
        Self { audits: true, ..Self::default() }
    }

    /// `slots` are those of `record` that hold the row being read.
    fn is_owed(&self, record: &Record, slots: &[u32], part: &Part) -> bool {
        let is_of_row = slots.contains(&part.label.slot);
        match part.label.tag.audience().owed {
            _ if self.audits => true,
            OwedTo::Everyone => true,
            OwedTo::Auditors => false,
            OwedTo::ReadersOfEntity => self.entities.contains(&part.label.name),
            OwedTo::ReadersOfRow => is_of_row,
            OwedTo::ReadersOfField => is_of_row && self.fields.contains(&part.label.name),
            OwedTo::ReadersOfEveryField => is_of_row && self.every_field,
            OwedTo::ReadersOfCase => !slots.is_empty() && record.kind().is_case_step(),
        }
    }

    pub fn check<'a>(&self, records: impl IntoIterator<Item = &'a Verified<Record>>) -> Result<Passed, Fault> {
        for record in records {
            self.check_one(record)?;
        }
        Ok(Passed(Claim::Complete))
    }

    fn check_one(&self, record: &Record) -> Result<(), Fault> {
        let slots = self.row.as_ref().map(|row| record.slots_of(row)).unwrap_or_default();
        let lacking = record.parts.iter().find(|part| match part.closed {
            Some(Closing::Withheld) => self.is_owed(record, &slots, part),
            Some(Closing::Erased) => false,
            // These gaps are limits of a reader. Sealing one keeps a value from everyone, for good.
            None => part.value.holds(Gap::Withheld) || part.value.holds(Gap::Unloaded),
        });
        lacking.map_or(Ok(()), |part| {
            Err(Claim::Complete.fails(record.index, format!("{} is owed to this reader, but was withheld", part.label)))
        })
    }
}

/// Checks that no part is withheld, as none may be from an auditor.
pub fn check_whole(record: &Verified<Record>) -> Result<(), Fault> {
    Entitlement::of_auditor().check_one(record)
}
