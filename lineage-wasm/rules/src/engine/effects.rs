//! Computes what an effect writes.

use lineage_proof::value::{Gap, Name, Type, Value};

use super::check_id;
use crate::domain::Effect;
use crate::language::{Env, Expr, Node, evaluate};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// The position of the effect that made it.
    pub effect: usize,
    pub entity: Name,
    /// A gap if the reader lacks it.
    pub id: Value,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Add,
    Set(Name, Value),
    Remove,
}

/// The effect's writes. A value that the reader lacks is written as its gap; any other error writes nothing.
pub(super) fn run(effect: &Effect, position: usize, effect_id: &Name, env: &dyn Env) -> Result<Vec<Write>, Gap> {
    let lenient =
        |result: Result<Value, Gap>| result.or_else(|gap| if gap.is_hidden() { Ok(Value::Gap(gap)) } else { Err(gap) });
    let id = lenient(match effect {
        Effect::Add { id: None, .. } => Ok(effect_id.clone().into()),
        Effect::Add { id: Some(rule), .. } => evaluate(&rule.expr, env, &[]),
        Effect::Replace { row, .. } | Effect::Remove { row, .. } => {
            evaluate(&Expr { node: Node::Path(row.clone()), kind: Type::Text, span: 0..0 }, env, &[])
        }
    })?;
    match &id {
        Value::Null => return Err(Gap::Null),
        Value::Text(id) if check_id("", id).is_err() => return Err(Gap::Mismatch),
        // Any field tells whether the row is still there.
        Value::Text(id)
            if !matches!(effect, Effect::Add { .. })
                && env.field(effect.entity(), id, &Name::default()) == Err(Gap::MissingRow) =>
        {
            return Err(Gap::MissingRow);
        }
        _ => {}
    }
    let write = |change| Write { effect: position, entity: effect.entity().clone(), id: id.clone(), change };
    let fields = effect.writes();
    let mut writes = Vec::with_capacity(fields.len() + 1);
    if !matches!(effect, Effect::Replace { .. }) {
        writes.push(write(if matches!(effect, Effect::Add { .. }) { Change::Add } else { Change::Remove }));
    }
    for (field, rule) in fields {
        let value = lenient(evaluate(&rule.expr, env, &[]))?;
        writes.push(write(Change::Set(field.name.clone(), value.stored_as(&field.kind))));
    }
    Ok(writes)
}

impl Write {
    pub fn is_to(&self, entity: &Name, id: &Name) -> bool {
        self.id.as_text() == Some(id) && self.entity == *entity
    }
}
