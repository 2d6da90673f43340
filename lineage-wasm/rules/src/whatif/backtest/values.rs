//! The values of a decision that other rules change.

use lineage_proof::record::{Draft, Tag};
use lineage_proof::value::{Name, Value};
use serde::{Serialize, Serializer};

use crate::domain::{NamedValue, Versions};
use crate::engine::{Facts, Sheet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueName {
    /// A named value, or one member of it.
    Named { value: Name, member: Option<Name> },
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
            Self::Named { value, member: None } => out.write_str(value),
            Self::Named { value, member: Some(member) } => write!(out, "{value}.{member}"),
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

/// A record is compared member by member. A value that could not be computed counts as null.
fn of_value(named: &NamedValue, value: &Value) -> Vec<Figure> {
    let figure = |member: Option<&Name>, value: &Value| Figure {
        name: ValueName::Named { value: named.name.clone(), member: member.cloned() },
        id: None,
        value: if matches!(value, Value::Gap(gap) if !gap.is_hidden()) { Value::Null } else { value.clone() },
    };
    if named.members.is_empty() {
        return vec![figure(None, value)];
    }
    named.members.iter().map(|member| figure(Some(&member.name), value.member(&member.name).unwrap_or(value))).collect()
}

/// `None` unless rules decided it.
fn figures(versions: &Versions, draft: &Draft) -> Option<Vec<Figure>> {
    let (_, intent, plan) = versions.plan_of(draft)?;
    let mut figures = Vec::new();
    if intent.cost.is_some() || !intent.values.is_empty() {
        let sheet = Sheet::of(draft, intent, plan);
        if sheet.was_read(plan) {
            figures.extend(
                intent.values.iter().zip(&sheet.inputs.values).flat_map(|(named, value)| of_value(named, value)),
            );
            let cost = intent.cost.iter().map(|cost| Facts::new(plan, &sheet).value(&cost.amount.expr).into());
            figures.extend(cost.map(|value| Figure { name: ValueName::Cost, id: None, value }));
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
