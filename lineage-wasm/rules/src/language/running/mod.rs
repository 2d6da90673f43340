//! Running totals: a sum or a count that a state keeps for each group of an index, as its rows change.
//!
//! One can be kept if a row's share follows from that row alone. It gives exactly what a scan would, or else gives
//! nothing, and the caller scans.

mod subtotal;

use std::sync::{Arc, LazyLock};

use lineage_proof::record::bytes::{put_bytes, put_number, put_value};
use lineage_proof::value::{Decimal, Gap, Name, Row, Value};
pub use subtotal::{Share, Subtotal};

use super::index::{Group, Index};
use super::{Aggregate, Bound, Env, Expr, Fold, Inputs, Node, Root, evaluate, holds};

#[derive(Debug)]
pub struct RunningTotal {
    /// Spells out all that decides a row's share, so that aggregates which agree on that share one total.
    pub id: Vec<u8>,
    pub index: Index,
    /// What the `where` asks after the equalities that make the group.
    tests: Vec<Expr>,
    /// `None` for a count.
    term: Option<Expr>,
    depth: usize,
}

impl PartialEq for RunningTotal {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// One group's running total.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    pub subtotal: Subtotal,
    /// The earliest rows whose share is a term, in the order added.
    pub first: Vec<Arc<Row>>,
}

impl RunningTotal {
    /// `None` for an aggregate that cannot be kept: `min`, `max`, one with no index, or one whose term or later tests
    /// use anything but the row's own fields.
    pub fn of(aggregate: &Aggregate) -> Option<Self> {
        let index = aggregate.lookup.as_ref()?.index.clone();
        let term = match aggregate.fold {
            Fold::Sum => Some(aggregate.term.clone()),
            Fold::Count | Fold::Exists => None,
            Fold::Min | Fold::Max => return None,
        };
        let tests: Vec<_> =
            aggregate.filter.as_ref()?.conjuncts().into_iter().skip(index.equal.len()).cloned().collect();
        let mut id = vec![u8::from(term.is_some())];
        // The group of nulls is spelled from the index's entity and fields.
        put_bytes(&mut id, index.lookup(&vec![Value::Null; index.equal.len()]).group);
        for expr in term.iter().chain(&tests) {
            spell(expr, aggregate.depth, &mut id)?;
        }
        Some(Self { id, index, tests, term, depth: aggregate.depth })
    }

    pub fn group_of(&self, row: &Row) -> Group {
        self.index.place(row).0
    }

    /// What a row adds to its group. `None` if it is not live, or does not match.
    pub fn share(&self, row: &Arc<Row>) -> Option<Share> {
        if !row.is_live() {
            return None;
        }
        let mut bound = vec![Bound::Id(Value::Null); self.depth];
        bound.push(Bound::Row(row.clone()));
        for test in &self.tests {
            match holds(test, &RowAlone, &bound) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(Gap::Erased) => return Some(Share::ErasedTest),
                Err(_) => return Some(Share::Error),
            }
        }
        Some(match self.term.as_ref().map(|term| evaluate(term, &RowAlone, &bound)) {
            None => Share::Term(Decimal::ZERO),
            Some(Ok(Value::Number(term))) => Share::Term(term),
            Some(Err(Gap::Erased)) => Share::ErasedTerm,
            Some(_) => Share::Error,
        })
    }
}

impl Kept {
    /// Takes a change to one row, which may or may not be in `group`. If `first` was cut short, its last place is then
    /// in doubt, so ask for one more row for each change.
    pub fn replace(&mut self, total: &RunningTotal, group: &Group, old: Option<&Arc<Row>>, new: &Arc<Row>) {
        let share = |row: &Arc<Row>| if total.group_of(row) == *group { total.share(row) } else { None };
        if let Some(share) = old.and_then(share) {
            self.subtotal.remove(share);
        }
        self.first.retain(|row| row.key != new.key);
        let Some(share) = share(new) else { return };
        self.subtotal.add(share);
        if share.is_term() {
            self.first.insert(self.first.partition_point(|row| row.born <= new.born), new.clone());
        }
    }
}

/// Writes an expression without its variable's name or its layout. `None` if it needs more than the row.
fn spell(expr: &Expr, depth: usize, out: &mut Vec<u8>) -> Option<()> {
    let (kind, detail) = match &expr.node {
        Node::Literal(value) => ("value", value.clone()),
        Node::Constant(constant) => ("value", constant.value.clone()),
        Node::Path(path) if path.root == Root::Variable(depth) && path.hops.len() <= 1 => {
            ("field", path.hops.first().map(|hop| hop.field.clone()).into())
        }
        Node::List(_) => ("list", Value::Null),
        Node::Not(_) => ("not", Value::Null),
        Node::Negate(_) => ("negate", Value::Null),
        Node::Binary(operator, ..) => ("operator", Value::text(operator.spelling())),
        Node::Call(function, _) => ("function", Value::text(function.spelling())),
        _ => return None,
    };
    let children = expr.children();
    put_bytes(out, kind);
    put_value(out, &detail);
    put_number(out, children.len() as u64);
    children.into_iter().try_for_each(|child| spell(child, depth, out))
}

/// Knows nothing but the bound row.
struct RowAlone;

impl Env for RowAlone {
    fn inputs(&self) -> &Inputs {
        static NONE: LazyLock<Inputs> = LazyLock::new(Inputs::default);
        &NONE
    }

    fn field(&self, _entity: &Name, _id: &Name, _field: &Name) -> Result<Value, Gap> {
        Err(Gap::Unloaded)
    }

    fn total(&self, _aggregate: &Aggregate, _bound: &[Bound]) -> Result<Value, Gap> {
        Err(Gap::Unloaded)
    }
}
