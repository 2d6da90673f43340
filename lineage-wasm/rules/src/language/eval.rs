//! Evaluates a checked expression. Deciding, replaying and explaining all run this one evaluator.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::Arc;

use lineage_proof::value::{Decimal, Gap, Name, Row, Type, Value};

use super::functions::{SECONDS_A_DAY, call, shifted};
use super::{Aggregate, Applied, Expr, Function, Node, Operator, Path, Root, Table, steps};
use crate::language::arithmetic;

/// Each bit of an exponent takes up to two wide products.
const STEPS_AN_EXPONENT_BIT: u64 = 10;
/// The comparisons of a pattern and of a table are cheaper than an operator.
const CELLS_A_STEP: usize = 4;
const PATTERN_WORK_A_STEP: usize = 8;

/// What a proposal brings to its rules.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub params: Vec<Value>,
    pub user: Value,
    pub role: Value,
    pub now: Value,
    pub today: Value,
    /// The date in the domain's zone.
    pub date: Value,
    /// The intent's named values, by position.
    pub values: Vec<Value>,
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

    /// One of the intent's named values.
    fn value(&self, position: usize) -> Result<Value, Gap> {
        self.inputs().values.get(position).cloned().ok_or(Gap::Unloaded)?.known()
    }

    /// Hears which rows gave the result of a table's call.
    fn applied(&self, _table: &Arc<Table>, _rows: &[usize]) {}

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
    steps::spend(1)?;
    let value = compute(expr, env, bound)?;
    steps::spend(steps::weight(&value)).map(|()| value)
}

fn compute(expr: &Expr, env: &dyn Env, bound: &[Bound]) -> Result<Value, Gap> {
    let value = |expr: &Expr| evaluate(expr, env, bound);
    let values = |exprs: &[Expr]| exprs.iter().map(value).collect::<Result<Vec<_>, _>>();
    match &expr.node {
        Node::Literal(literal) => Ok(literal.clone()),
        Node::List(items) => values(items).map(Value::List),
        Node::Name { .. } | Node::Apply(..) => Err(Gap::Mismatch),
        Node::Constant(constant) => Ok(constant.value.clone()),
        Node::Record(members) => {
            let members = members.iter().map(|(name, member)| Ok((name.clone(), value(member)?)));
            members.collect::<Result<_, _>>().map(Value::Record)
        }
        Node::Member(record, name) => {
            let record = value(record)?;
            record.member(name).cloned().ok_or_else(|| misfit(&record))?.known()
        }
        Node::Table(table, arguments) => {
            steps::spend(table.size.div_ceil(CELLS_A_STEP) as u64)?;
            let rows = table.matching(&values(arguments)?)?;
            env.applied(table, &rows);
            table.result(&rows)
        }
        Node::Matches(pattern, arguments) => {
            let subject = value(arguments.first().ok_or(Gap::Mismatch)?)?;
            pattern
                .matches(text(&subject)?, |work| steps::spend(work.div_ceil(PATTERN_WORK_A_STEP) as u64))
                .map(Value::Bool)
        }
        Node::Path(path) => env.given(expr).map_or_else(|| follow(path, &expr.kind, env, bound), Value::known),
        Node::Aggregate(aggregate) => env.given(expr).map_or_else(|| env.total(aggregate, bound), Value::known),
        Node::MeId => env.inputs().user.clone().known(),
        Node::MeRole => env.inputs().role.clone().known(),
        Node::Now => env.inputs().now.clone().known(),
        Node::Today => env.inputs().today.clone().known(),
        Node::DecisionDate => env.inputs().date.clone().known(),
        Node::Not(inner) => Ok(Value::Bool(!holds(inner, env, bound)?)),
        Node::Negate(inner) => Ok(Value::Number(arithmetic::negate(decimal(&value(inner)?)?))),
        Node::Binary(Operator::And, a, b) => Ok(Value::Bool(holds(a, env, bound)? && holds(b, env, bound)?)),
        Node::Binary(Operator::Or, a, b) => Ok(Value::Bool(holds(a, env, bound)? || holds(b, env, bound)?)),
        Node::Binary(operator, a, b) if expr.kind == Type::Date => {
            let (day, span) = if a.kind == Type::Date { (a, b) } else { (b, a) };
            let (day, amount) = (value(day)?, decimal(&value(span)?)?);
            let amount = if *operator == Operator::Subtract { arithmetic::negate(amount) } else { amount };
            shifted(day.as_date().ok_or_else(|| misfit(&day))?, amount, &span.kind).map(Value::Date)
        }
        Node::Binary(operator, a, b) => match &b.node {
            // A long list is searched where it is, with no copy.
            Node::Constant(constant) => {
                steps::spend(1 + steps::weight(&constant.value))?;
                binary(*operator, &value(a)?, &constant.value)
            }
            _ => binary(*operator, &value(a)?, &value(b)?),
        },
        Node::Call(Function::If, arguments) => match &arguments[..] {
            [test, yes, no] => value(if holds(test, env, bound)? { yes } else { no }),
            _ => Err(Gap::Mismatch),
        },
        Node::Call(Function::Coalesce, arguments) => {
            arguments.iter().map(value).find(|found| *found != Ok(Value::Null)).unwrap_or(Ok(Value::Null))
        }
        Node::Call(function, arguments) => {
            let values = values(arguments)?;
            // A table that collects may have a default that is no list, and a text must not pass for one.
            let is_list = arguments.first().is_some_and(|first| first.kind.item().is_some());
            if is_list && matches!(values.first(), Some(Value::Text(_))) {
                return Err(Gap::Mismatch);
            }
            call(*function, &values)
        }
    }
}

/// The calls of tables that evaluating `expr` makes, in order, up to any error. Those within an aggregate are left out.
pub fn rows_applied(expr: &Expr, env: &dyn Env, bound: &[Bound]) -> Vec<Applied> {
    let listener = Listener { env, heard: RefCell::default() };
    _ = evaluate(expr, &listener, bound);
    listener.heard.into_inner()
}

struct Listener<'a> {
    env: &'a dyn Env,
    heard: RefCell<Vec<Applied>>,
}

impl Env for Listener<'_> {
    fn inputs(&self) -> &Inputs {
        self.env.inputs()
    }

    fn field(&self, entity: &Name, id: &Name, field: &Name) -> Result<Value, Gap> {
        self.env.field(entity, id, field)
    }

    fn total(&self, aggregate: &Aggregate, bound: &[Bound]) -> Result<Value, Gap> {
        self.env.total(aggregate, bound)
    }

    fn param(&self, position: usize, kind: &Type) -> Result<Value, Gap> {
        self.env.param(position, kind)
    }

    fn value(&self, position: usize) -> Result<Value, Gap> {
        self.env.value(position)
    }

    fn applied(&self, table: &Arc<Table>, rows: &[usize]) {
        self.heard.borrow_mut().push(Applied { table: table.clone(), rows: rows.to_vec() });
    }

    fn given(&self, probe: &Expr) -> Option<Value> {
        self.env.given(probe)
    }
}

fn follow(path: &Path, kind: &Type, env: &dyn Env, bound: &[Bound]) -> Result<Value, Gap> {
    let mut hops = path.hops.iter();
    let mut value = match path.root {
        Root::Param(position) => env.param(position, kind)?,
        Root::Value(position) => env.value(position)?,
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

pub(super) fn misfit(value: &Value) -> Gap {
    if value.is_null() { Gap::Null } else { Gap::Mismatch }
}

pub(super) fn decimal(value: &Value) -> Result<Decimal, Gap> {
    value.as_number().ok_or_else(|| misfit(value))
}

pub(super) fn text(value: &Value) -> Result<&Name, Gap> {
    value.as_text().ok_or_else(|| misfit(value))
}

/// How two numbers, times, dates or texts compare.
pub fn order(a: &Value, b: &Value) -> Result<Ordering, Gap> {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => Ok(a.cmp(b)),
        (Value::Time(a), Value::Time(b)) => Ok(a.cmp(b)),
        (Value::Date(a), Value::Date(b)) => Ok(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Ok(a.cmp(b)),
        _ => Err(misfit(if a.is_null() { a } else { b })),
    }
}

pub(super) fn member(item: &Value, list: &Value) -> Result<bool, Gap> {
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
        (Subtract, Value::Date(a), Value::Date(b)) => Value::Number((a.days_since(*b) * SECONDS_A_DAY).into()),
        (Subtract, Value::Time(time), span) => Value::Time(time.plus_seconds(arithmetic::negate(decimal(span)?))?),
        (Add, Value::Time(time), span) | (Add, span, Value::Time(time)) => {
            Value::Time(time.plus_seconds(decimal(span)?)?)
        }
        (Add, ..) => Value::Number(arithmetic::add(decimal(a)?, decimal(b)?)?),
        (Subtract, ..) => Value::Number(arithmetic::subtract(decimal(a)?, decimal(b)?)?),
        (Multiply, ..) => Value::Number(arithmetic::multiply(decimal(a)?, decimal(b)?)?),
        (Divide, ..) => Value::Number(arithmetic::divide(decimal(a)?, decimal(b)?)?),
        (Power, ..) => {
            let bits = 128 - decimal(b)?.trunc().mantissa().unsigned_abs().leading_zeros();
            steps::spend(STEPS_AN_EXPONENT_BIT * u64::from(bits))?;
            Value::Number(arithmetic::raise(decimal(a)?, decimal(b)?)?)
        }
        (And | Or, ..) => return Err(Gap::Mismatch),
    })
}
