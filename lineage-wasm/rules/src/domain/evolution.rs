//! What a new version of a domain may change.

use lineage_proof::value::{Life, Name};

use super::{Domain, Problem};
use crate::language::State;

impl Domain {
    /// Refuses to drop or retype a field that holds data in `state`, which `previous` governs.
    pub fn may_follow(&self, previous: &Self, state: &dyn State) -> Result<(), Problem> {
        let holds_data = |entity: &Name, field: Option<&Name>| {
            let rows = state.scan(entity, None);
            rows.iter().any(|row| row.life != Life::Ghost && field.is_none_or(|field| !row.get(field).is_null()))
        };
        self.keeps_fields(previous, &holds_data)
    }

    /// `holds_data` tells whether an entity has rows, or one of its fields a value.
    pub(super) fn keeps_fields(
        &self,
        previous: &Self,
        holds_data: &dyn Fn(&Name, Option<&Name>) -> bool,
    ) -> Result<(), Problem> {
        for entity in &previous.entities {
            let name = &entity.name;
            if self.entity(name).is_none() && holds_data(name, None) {
                return Err(Problem::at("/entities", format!("{name} has rows, so it cannot be dropped"))
                    .on_key()
                    .advising("put it back"));
            }
            for field in &entity.fields {
                let kind = self.field(name, &field.name).map(|field| &field.kind);
                if kind != Some(&field.kind) && holds_data(name, Some(&field.name)) {
                    let change = if kind.is_some() { "retyped" } else { "dropped" };
                    let message = format!("{name}.{} holds data, so it cannot be {change}", field.name);
                    let advice = format!("keep it as {}, and add a new field if you need one", field.kind);
                    return Err(
                        Problem::at(format!("/entities/{name}/fields/{}", field.name), message).suggesting(advice)
                    );
                }
            }
        }
        // Rows recorded without a declaration hold JSON under any name, all of it erasable.
        let mut declared_late = self.entities.iter().filter(|entity| previous.entity(&entity.name).is_none());
        match declared_late.find(|entity| previous.open && holds_data(&entity.name, None)) {
            Some(entity) => {
                let message = format!("{} has rows that were recorded without a declaration", entity.name);
                Err(Problem::at(format!("/entities/{}", entity.name), message)
                    .on_key()
                    .advising("declare it under a new name"))
            }
            None => Ok(()),
        }
    }
}
