//! Whom a proposal was about, if it was turned away before any rule ran.

use lineage_proof::record::Draft;
use lineage_proof::value::{Life, Name, Row, RowKey, Value};

use crate::domain::{Domain, Effect, Versions};
use crate::engine::Sheet;
use crate::language::{Expr, Node, Root};

pub(super) fn owners(domain: &Domain, row: &Row) -> Vec<Name> {
    let fields = domain.entity(&row.key.entity).into_iter().flat_map(|entity| &entity.owners);
    fields.filter_map(|field| row.get(field).as_text()).chain(&row.owner).cloned().collect()
}

impl Versions {
    /// The rows that it would have added, each after the position of its effect. Such a record seals no attempted row,
    /// so they have only the fields that are set straight from a parameter or from `me.id`.
    pub(super) fn intended(&self, record: &Draft) -> Vec<(usize, Row)> {
        let Some((_, intent, plan)) = self.plan_of(record).filter(|_| record.was_turned_away()) else {
            return Vec::new();
        };
        let inputs = Sheet::of(record, intent, plan).inputs;
        let given = |expr: &Expr| -> Option<Value> {
            match &expr.node {
                Node::MeId => Some(inputs.user.clone()),
                Node::Path(path) if path.hops.is_empty() => match path.root {
                    Root::Param(position) => inputs.params.get(position).cloned(),
                    _ => None,
                },
                _ => None,
            }
        };
        let adds = intent.effects.iter().enumerate().filter(|(_, effect)| matches!(effect, Effect::Add { .. }));
        let rows = adds.map(|(position, effect)| {
            let writes = effect.writes().into_iter();
            let fields = writes.filter_map(|(field, rule)| Some((field.name.clone(), given(&rule.expr)?))).collect();
            (position, Row { life: Life::Live, fields, ..Row::ghost(RowKey::new(effect.entity(), "")) })
        });
        rows.collect()
    }

    /// Who would have owned a row that a turned-away proposal meant to add. A store posts it under each.
    pub fn intended_owners(&self, record: &Draft) -> Vec<Name> {
        let Some(domain) = self.of(record) else { return Vec::new() };
        self.intended(record).iter().flat_map(|(_, row)| owners(domain, row)).collect()
    }
}
