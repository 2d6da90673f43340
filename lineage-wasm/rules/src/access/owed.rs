//! A domain version as the few facts that checking a page needs.

use lineage_proof::value::RowKey;
use lineage_proof::verify::Entitlement;

use crate::domain::{Domain, Role};

/// What `role` is owed while it reads `row`, or a record by itself.
pub fn entitlement(domain: &Domain, role: &Role, row: Option<&RowKey>) -> Entitlement {
    let entities = domain.entities.iter().map(|entity| &entity.name);
    let entity = row.map_or("", |row| &row.entity);
    let fields = domain.entity(entity).into_iter().flat_map(|entity| &entity.fields);
    let values = fields.filter(|field| field.kind.entity().is_none()).map(|field| &field.name);
    Entitlement {
        audits: role.audits,
        entities: entities.filter(|entity| domain.shows_every_row(role, entity)).cloned().collect(),
        row: row.cloned(),
        fields: values.filter(|field| domain.shows_field(role, entity, field)).cloned().collect(),
        every_field: domain.sees(role, entity).is_some_and(|sees| sees.fields.is_none()),
    }
}
