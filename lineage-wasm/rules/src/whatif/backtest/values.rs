//! The values of a decision that other rules change.

use lineage_proof::record::{Draft, Tag};
use lineage_proof::value::{Name, Value};
use serde::{Serialize, Serializer};

use crate::domain::Versions;
use crate::engine::{Facts, Sheet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueName {
    /// A field that an effect sets.
    Field { entity: Name, field: Name },
    /// The intent's `cost`.
    Cost,
}

#[derive(Clone, Debug, Serialize)]
pub struct ValueChange {
    pub name: ValueName,
    /// The row that holds the field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Name>,
    pub from: Value,
    pub to: Value,
}

impl std::fmt::Display for ValueName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Field { entity, field } => write!(out, "{entity}.{field}"),
            Self::Cost => out.write_str("cost"),
        }
    }
}

impl Serialize for ValueName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One value that a decision came to.
struct Figure {
    name: ValueName,
    id: Option<Name>,
    value: Value,
}

impl Figure {
    fn is_in_place_of(&self, other: &Self) -> bool {
        self.name == other.name && self.id == other.id
    }
}

/// The last value that it wrote to each field.
fn written(draft: &Draft) -> Vec<Figure> {
    let mut figures: Vec<Figure> = Vec::new();
    for part in draft.tagged(Tag::After) {
        let Some(row) = draft.row_in(part.label.slot) else { continue };
        let name = ValueName::Field { entity: row.entity, field: part.label.name.clone() };
        let figure = Figure { name, id: Some(row.id), value: part.value.clone() };
        figures.retain(|earlier| !earlier.is_in_place_of(&figure));
        figures.push(figure);
    }
    figures
}

/// `None` unless rules decided it.
fn figures(versions: &Versions, draft: &Draft) -> Option<Vec<Figure>> {
    let (_, intent, plan) = versions.plan_of(draft)?;
    let mut figures = Vec::new();
    if let Some(cost) = &intent.cost {
        let sheet = Sheet::of(draft, intent, plan);
        if sheet.was_read(plan) {
            let value = Facts::new(plan, &sheet).value(&cost.amount.expr).into();
            figures.push(Figure { name: ValueName::Cost, id: None, value });
        }
    }
    figures.extend(written(draft));
    Some(figures)
}

/// The values that both decisions came to, and that differ. An erased one cannot be compared.
pub(super) fn changes(versions: &Versions, logged: &Draft, outcome: &Draft) -> Vec<ValueChange> {
    let Some((before, after)) = figures(versions, logged).zip(figures(versions, outcome)) else { return Vec::new() };
    let change = |is: Figure| {
        let was = before.iter().find(|was| was.is_in_place_of(&is))?;
        let differs = was.value != is.value && !was.value.is_hidden() && !is.value.is_hidden();
        differs.then(|| ValueChange { name: is.name, id: is.id, from: was.value.clone(), to: is.value })
    };
    after.into_iter().filter_map(change).collect()
}
