//! What a role is owed of a record.

use lineage_proof::record::{Part, Record, Tag};
use lineage_proof::value::{Gap, RowKey};
use lineage_proof::verify::{Fault, Verified, owed};

use crate::domain::{Domain, Role};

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
