//! Nothing owed: the reader holds every part that [`Tag::audience`] says is theirs.

use serde_json::Value as Json;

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

/// The role of whoever holds the store itself. No domain can declare it.
pub const OPERATOR: &str = "*";

fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

impl Entitlement {
    pub fn of_auditor() -> Self {
        Self { audits: true, ..Self::default() }
    }

    /// What `role` is owed while it reads `row`, or a record by itself. It is read from a logged version's definition,
    /// with no rule compiled. `None` if that has no such role.
    pub fn read(definition: &Json, role: &str, row: Option<&RowKey>) -> Option<Self> {
        if role == OPERATOR {
            return Some(Self::of_auditor());
        }
        let role = definition["roles"].get(role)?;
        if role["audits"] == true {
            return Some(Self::of_auditor());
        }
        let entities = &definition["entities"];
        let entity = row.map_or("", |row| &row.entity);
        let is_undeclared = definition["open"] == true && entities.get(entity).is_none();
        let seen = &role["sees"][if is_undeclared { "*" } else { entity }]["fields"];
        let is_seen =
            |field: &str| seen == "all" || seen.as_array().is_some_and(|seen| seen.iter().any(|name| name == field));
        let is_reference = |field: &Json| {
            let kind = field.get("type").unwrap_or(field);
            kind.as_str().is_some_and(|kind| entities.get(kind).is_some())
        };
        let mut entitlement = Self { row: row.cloned(), every_field: seen == "all", ..Self::default() };
        for (name, _) in members(entities) {
            entitlement.entities.extend((role["sees"][name]["rows"] == "all").then(|| name.into()));
        }
        for (name, field) in members(&entities[entity]["fields"]) {
            entitlement.fields.extend((is_seen(name) && !is_reference(field)).then(|| name.into()));
        }
        Some(entitlement)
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
