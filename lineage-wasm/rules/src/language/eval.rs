//! Evaluates a checked expression. Deciding, replaying and explaining all run this one evaluator.

use std::cmp::Ordering;
use std::sync::Arc;

use lineage_proof::value::{Decimal, Gap, MAX_TEXT, Name, Row, Type, Value, number};

use super::{Aggregate, Expr, Function, Node, Operator, Path, Root};

/// What a proposal brings to its rules.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub params: Vec<Value>,
    pub user: Value,
    pub role: Value,
    pub now: Value,
    pub today: Value,
}

/// A row that a variable stands for.
#[derive(Clone, Debug)]
pub enum Bound {
    /// Its fields are asked of the environment.
    Id(Value),
    Row(Arc<Row>),
}

/// Where an expression's values come from.
pub trait Env {
    fn inputs(&self) -> &Inputs;

    fn field(&self, entity: &Name, id: &Name, field: &Name) -> Result<Value, Gap>;

    fn total(&self, aggregate: &Aggregate, bound: &[Bound]) -> Result<Value, Gap>;

    /// A parameter, as the type that its use needs.
    fn param(&self, position: usize, _kind: &Type) -> Result<Value, Gap> {
        self.inputs().params.get(position).cloned().ok_or(Gap::Unloaded)?.known()
    }

    /// A value to use for a path or an aggregate in place of reading it.
    fn given(&self, _probe: &Expr) -> Option<Value> {
        None
    }
}

pub fn holds(expr: &Expr, env: &dyn Env, bound: &[Bound]) -> Result<bool, Gap> {
    match evaluate(expr, env, bound)? {
        Value::Bool(flag) => Ok(flag),
        other => Err(misfit(&other)),
    }
}

pub fn evaluate(expr: &Expr, env: &dyn Env, bound: &[Bound]) -> Result<Value, Gap> {
    super::steps::spend(1)?;
    let value = compute(expr, env, bound)?;
    super::steps::spend(super::steps::weight(&value)).map(|()| value)
}

fn compute(expr: &Expr, env: &dyn Env, bound: &[Bound]) -> Result<Value, Gap> {
    let value = |expr: &Expr| evaluate(expr, env, bound);
    match &expr.node {
        Node::Literal(literal) => Ok(literal.clone()),
        Node::List(items) => items.iter().map(value).collect::<Result<_, _>>().map(Value::List),
        Node::Name(_) => Err(Gap::Mismatch),
        Node::Path(path) => env.given(expr).map_or_else(|| follow(path, &expr.kind, env, bound), Value::known),
        Node::Aggregate(aggregate) => env.given(expr).map_or_else(|| env.total(aggregate, bound), Value::known),
        Node::MeId => env.inputs().user.clone().known(),
        Node::MeRole => env.inputs().role.clone().known(),
        Node::Now => env.inputs().now.clone().known(),
        Node::Today => env.inputs().today.clone().known(),
        Node::Not(inner) => Ok(Value::Bool(!holds(inner, env, bound)?)),
        Node::Negate(inner) => Ok(Value::Number(number::negate(decimal(&value(inner)?)?))),
        Node::Binary(Operator::And, a, b) => Ok(Value::Bool(holds(a, env, bound)? && holds(b, env, bound)?)),
        Node::Binary(Operator::Or, a, b) => Ok(Value::Bool(holds(a, env, bound)? || holds(b, env, bound)?)),
        Node::Binary(operator, a, b) => binary(*operator, &value(a)?, &value(b)?),
        Node::Call(Function::If, arguments) => match &arguments[..] {
            [test, yes, no] => value(if holds(test, env, bound)? { yes } else { no }),
            _ => Err(Gap::Mismatch),
        },
        Node::Call(Function::Coalesce, arguments) => {
            arguments.iter().map(value).find(|found| *found != Ok(Value::Null)).unwrap_or(Ok(Value::Null))
        }
        Node::Call(function, arguments) => {
            call(*function, &arguments.iter().map(value).collect::<Result<Vec<_>, _>>()?)
        }
    }
}

fn follow(path: &Path, kind: &Type, env: &dyn Env, bound: &[Bound]) -> Result<Value, Gap> {
    let mut hops = path.hops.iter();
    let mut value = match path.root {
        Root::Param(position) => env.param(position, kind)?,
        Root::Variable(depth) => match bound.get(depth).ok_or(Gap::Unloaded)? {
            Bound::Id(id) => id.clone().known()?,
            Bound::Row(row) => match hops.next() {
                Some(hop) => row.get(&hop.field).clone().known()?,
                None => Value::Text(row.key.id.clone()),
            },
        },
    };
    for hop in hops {
        value = env.field(&hop.entity, text(&value)?, &hop.field)?;
    }
    Ok(value)
}

fn misfit(value: &Value) -> Gap {
    if value.is_null() { Gap::Null } else { Gap::Mismatch }
}

pub(super) fn decimal(value: &Value) -> Result<Decimal, Gap> {
    value.as_number().ok_or_else(|| misfit(value))
}

fn text(value: &Value) -> Result<&Name, Gap> {
    value.as_text().ok_or_else(|| misfit(value))
}

pub(super) fn order(a: &Value, b: &Value) -> Result<Ordering, Gap> {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => Ok(a.cmp(b)),
        (Value::Time(a), Value::Time(b)) => Ok(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Ok(a.cmp(b)),
        _ => Err(misfit(if a.is_null() { a } else { b })),
    }
}

fn member(item: &Value, list: &Value) -> Result<bool, Gap> {
    match list {
        _ if item.is_null() => Err(Gap::Null),
        Value::List(items) => Ok(items.contains(item)),
        _ => Err(misfit(list)),
    }
}

fn binary(operator: Operator, a: &Value, b: &Value) -> Result<Value, Gap> {
    use Operator::*;
    Ok(match (operator, a, b) {
        (Equal, ..) => Value::Bool(a == b),
        (NotEqual, ..) => Value::Bool(a != b),
        (Less, ..) => Value::Bool(order(a, b)?.is_lt()),
        (AtMost, ..) => Value::Bool(order(a, b)?.is_le()),
        (Greater, ..) => Value::Bool(order(a, b)?.is_gt()),
        (AtLeast, ..) => Value::Bool(order(a, b)?.is_ge()),
        (In, ..) => Value::Bool(member(a, b)?),
        (NotIn, ..) => Value::Bool(!member(a, b)?),
        (_, Value::Null, _) | (_, _, Value::Null) => return Err(Gap::Null),
        (Subtract, Value::Time(a), Value::Time(b)) => Value::Number(a.seconds_since(*b)?),
        (Subtract, Value::Time(time), span) => Value::Time(time.plus_seconds(number::negate(decimal(span)?))?),
        (Add, Value::Time(time), span) | (Add, span, Value::Time(time)) => {
            Value::Time(time.plus_seconds(decimal(span)?)?)
        }
        (Add, ..) => Value::Number(number::add(decimal(a)?, decimal(b)?)?),
        (Subtract, ..) => Value::Number(number::subtract(decimal(a)?, decimal(b)?)?),
        (Multiply, ..) => Value::Number(number::multiply(decimal(a)?, decimal(b)?)?),
        (Divide, ..) => Value::Number(number::divide(decimal(a)?, decimal(b)?)?),
        (And | Or, ..) => return Err(Gap::Mismatch),
    })
}

fn call(function: Function, arguments: &[Value]) -> Result<Value, Gap> {
    Ok(match (function, arguments) {
        (Function::Round, [n, places]) => Value::Number(number::round(decimal(n)?, decimal(places)?)?),
        (Function::Abs, [n]) => Value::Number(decimal(n)?.abs()),
        (Function::Len, [Value::List(items)]) => (items.len() as u64).into(),
        (Function::Len, [value]) => (text(value)?.chars().count() as u64).into(),
        (Function::StartsWith, [whole, start]) => Value::Bool(text(whole)?.starts_with(text(start)?.as_str())),
        (Function::Contains, [list @ Value::List(_), item]) => Value::Bool(member(item, list)?),
        (Function::Contains, [whole, piece]) => Value::Bool(text(whole)?.contains(text(piece)?.as_str())),
        (Function::Concat, pieces) => {
            let pieces = pieces.iter().map(|piece| text(piece).map(Name::as_str)).collect::<Result<Vec<_>, _>>()?;
            if pieces.iter().map(|piece| piece.len()).sum::<usize>() > MAX_TEXT {
                return Err(Gap::Overflow);
            }
            Value::text(pieces.concat())
        }
        _ => return Err(Gap::Mismatch),
    })
}
