//! A row as a document shows it.

use lineage_proof::value::{Row, Value};
use lineage_rules::domain::{Domain, Role};
use serde_json::{Map, Value as Json};

/// Every declared field of a live row. Those hidden from `role` read withheld; with no role, none is hidden.
pub fn state_of(domain: &Domain, role: Option<&Role>, row: &Row) -> Option<Json> {
    let (entity, mut state) = (&row.key.entity, Map::new());
    state.insert("id".into(), row.key.id.as_str().into());
    let names: Vec<_> = match domain.entity(entity) {
        Some(declared) => declared.fields.iter().map(|field| &field.name).collect(),
        None => row.fields.iter().map(|(name, _)| name).collect(),
    };
    for name in names {
        let is_shown = role.is_none_or(|role| domain.shows_field(role, entity, name));
        state.insert(name.to_string(), if is_shown { row.get(name) } else { &Value::WITHHELD }.to_json());
    }
    row.is_live().then_some(state.into())
}
