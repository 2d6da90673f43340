//! One row of the derived state.

use serde::{Deserialize, Serialize};

use super::{Name, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RowKey {
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub entity: Name,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub id: Name,
}

impl RowKey {
    pub fn new(entity: impl AsRef<str>, id: impl AsRef<str>) -> Self {
        Self { entity: Name::new(entity), id: Name::new(id) }
    }
}

impl std::fmt::Display for RowKey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.entity, self.id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// Named by a recorded decision, but never added. It has a lineage and no values.
    Ghost,
    Live,
    /// It keeps its last values, and its id stays used.
    Removed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub key: RowKey,
    pub life: Life,
    /// Entry and slot of its first add, which order the rows of an entity.
    pub born: (u64, u32),
    /// The decision that added it.
    pub added_by: Name,
    /// The newest entry of its lineage.
    pub last: u64,
    /// Who owns a row of an undeclared entity.
    pub owner: Option<Name>,
    pub fields: Vec<(Name, Value)>,
}

impl Row {
    pub fn ghost(key: RowKey) -> Self {
        Self { key, life: Life::Ghost, born: (0, 0), added_by: Name::default(), last: 0, owner: None, fields: vec![] }
    }

    pub fn is_live(&self) -> bool {
        self.life == Life::Live
    }

    /// An unset field is null.
    pub fn get(&self, field: &str) -> &Value {
        self.fields.iter().find(|(name, _)| name == field).map_or(&Value::Null, |(_, value)| value)
    }

    pub fn set(&mut self, field: &Name, value: Value) {
        match self.fields.iter_mut().find(|(name, _)| name == field) {
            Some((_, held)) => *held = value,
            None => self.fields.push((field.clone(), value)),
        }
    }

    /// Whether a rule could tell the two apart.
    pub fn reads_as(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| a.fields.iter().all(|(name, value)| b.get(name) == value);
        (self.life, self.born, &self.owner) == (other.life, other.born, &other.owner)
            && within(self, other)
            && within(other, self)
    }
}
