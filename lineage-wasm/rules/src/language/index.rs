//! Which rows a `where` could match: its leading equalities, and a range after them.
//!
//! A lookup only narrows the rows to test. Those that it leaves out would have failed an equality, which cannot be an
//! error, or a range on a value that is not null. So an index never changes a result.

use std::ops::RangeInclusive;

use lineage_proof::record::bytes::{put_bytes, put_value};
use lineage_proof::value::{Name, Row, Type, Value};

use super::{Bound, Env, Expr, Node, Operator, Root, evaluate};

/// The position of a row whose range field is null, or that has none. Every lookup includes it.
pub const UNPLACED: i64 = i64::MIN;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub entity: Name,
    pub equal: Vec<Name>,
    pub range: Option<Name>,
}

/// Names the rows of an entity that agree on an index's equal fields.
pub type Group = Vec<u8>;

#[derive(Clone, Debug)]
pub struct Lookup {
    pub index: Index,
    pub group: Group,
    pub positions: RangeInclusive<i64>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub index: Index,
    keys: Vec<Expr>,
    /// The bound, and whether it is the lower one.
    limit: Option<(Expr, bool)>,
}

impl Index {
    pub fn on(entity: &Name, field: &Name) -> Self {
        Self { entity: entity.clone(), equal: vec![field.clone()], range: None }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Name> {
        self.equal.iter().chain(&self.range)
    }

    fn group<'a>(&self, values: impl IntoIterator<Item = &'a Value>) -> Group {
        let mut group = Vec::with_capacity(64);
        put_bytes(&mut group, self.entity.as_bytes());
        put_bytes(&mut group, self.range.as_deref().unwrap_or_default());
        for (field, value) in self.equal.iter().zip(values) {
            put_bytes(&mut group, field.as_bytes());
            match value {
                Value::Number(number) => put_value(&mut group, &Value::Number(number.normalize())),
                _ => put_value(&mut group, value),
            }
        }
        group
    }

    pub fn place(&self, row: &Row) -> (Group, i64) {
        let position = self.range.as_ref().and_then(|field| position(row.get(field)));
        (self.group(self.equal.iter().map(|field| row.get(field))), position.unwrap_or(UNPLACED))
    }

    pub fn lookup(&self, values: &[Value]) -> Lookup {
        Lookup { index: self.clone(), group: self.group(values), positions: UNPLACED..=i64::MAX }
    }
}

/// Whole seconds, days or units, which keep the order of times, dates and numbers.
fn position(value: &Value) -> Option<i64> {
    match value {
        Value::Time(time) => Some(time.seconds()),
        Value::Date(day) => Some(day.number()),
        Value::Number(number) => Some(number.floor().mantissa().clamp((UNPLACED + 1).into(), i64::MAX.into()) as i64),
        _ => None,
    }
}

/// Reads `variable.field op key`, either way round, where the key does not use the variable.
fn comparison(test: &Expr, depth: usize) -> Option<(&Expr, &Name, Operator, &Expr)> {
    let Node::Binary(operator, left, right) = &test.node else { return None };
    [(left, *operator, right), (right, operator.mirrored(), left)].into_iter().find_map(|(own, operator, key)| {
        let path = own.path().filter(|path| path.root == Root::Variable(depth))?;
        let [hop] = &path.hops[..] else { return None };
        let apart = key.paths().all(|path| path.root != Root::Variable(depth)) && key.aggregates().next().is_none();
        apart.then_some((&**own, &hop.field, operator, &**key))
    })
}

impl Plan {
    /// The plan for a filter on the variable at `depth`; `None` if it must scan.
    pub fn of(entity: &Name, filter: &Expr, depth: usize) -> Option<Self> {
        let index = Index { entity: entity.clone(), equal: Vec::new(), range: None };
        let mut plan = Self { index, keys: Vec::new(), limit: None };
        for (own, field, operator, key) in filter.conjuncts().into_iter().map_while(|test| comparison(test, depth)) {
            if operator == Operator::Equal {
                plan.index.equal.push(field.clone());
                plan.keys.push(key.clone());
                continue;
            }
            if operator.is_ordering() && matches!(own.kind, Type::Time | Type::Date | Type::Number) {
                plan.index.range = Some(field.clone());
                plan.limit = Some((key.clone(), matches!(operator, Operator::Greater | Operator::AtLeast)));
            }
            break;
        }
        (!plan.keys.is_empty() || plan.limit.is_some()).then_some(plan)
    }

    /// `None` if a key is an error, which the rows themselves must then raise.
    pub fn lookup(&self, env: &dyn Env, bound: &[Bound]) -> Option<Lookup> {
        let keys: Vec<_> = self.keys.iter().map(|key| evaluate(key, env, bound).ok()).collect::<Option<_>>()?;
        let mut lookup = self.index.lookup(&keys);
        if let Some((limit, is_lower)) = &self.limit
            && let Some(at) = evaluate(limit, env, bound).ok().as_ref().and_then(position)
        {
            lookup.positions = if *is_lower { at..=i64::MAX } else { UNPLACED..=at };
        }
        Some(lookup)
    }
}
