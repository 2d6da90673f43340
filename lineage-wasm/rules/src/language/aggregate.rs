//! Aggregates over the state, with the rows that they counted.

use std::cmp::Ordering;
use std::sync::Arc;

use lineage_proof::value::{Decimal, Gap, Name, Row, Value, number};

use super::eval::{decimal, order};
use super::{Aggregate, Bound, Expr, Fold, Live, evaluate, holds, index, steps};

pub const MAX_CONTRIBUTORS: usize = 100;

pub struct Tally {
    pub value: Value,
    /// The matching rows in the order added, each with its term. `count` and `exists` have no terms.
    pub matches: Vec<(Arc<Row>, Value)>,
}

impl Live<'_> {
    /// The live rows of `entity` that pass `filter`, in the order added. The row is bound after `bound`.
    pub fn matching(
        &self,
        entity: &Name,
        filter: Option<&Expr>,
        plan: Option<&index::Plan>,
        bound: &[Bound],
    ) -> Result<Vec<Arc<Row>>, Gap> {
        let lookup = plan.and_then(|plan| plan.lookup(self, bound));
        steps::spend(steps::LOOKUP)?;
        let mut rows = self.state.scan(entity, lookup.as_ref());
        steps::spend(rows.iter().map(|row| steps::weight_of_row(row)).sum())?;
        rows.retain(|row| row.is_live());
        rows.sort_by_key(|row| row.born);
        let Some(filter) = filter else { return Ok(rows) };
        let (mut inner, mut matches) = (bound.to_vec(), Vec::new());
        for row in rows {
            inner.push(Bound::Row(row.clone()));
            if holds(filter, self, &inner)? {
                matches.push(row);
            }
            inner.pop();
        }
        Ok(matches)
    }

    pub fn tally(&self, aggregate: &Aggregate, bound: &[Bound]) -> Result<Tally, Gap> {
        let bound = bound.get(..aggregate.depth).ok_or(Gap::Unloaded)?;
        let rows = self.matching(&aggregate.entity, aggregate.filter.as_ref(), aggregate.lookup.as_ref(), bound)?;
        let (mut inner, mut matches) = (bound.to_vec(), Vec::with_capacity(rows.len()));
        for row in rows {
            inner.push(Bound::Row(row.clone()));
            let counts = matches!(aggregate.fold, Fold::Count | Fold::Exists);
            matches.push((row, if counts { Value::Null } else { evaluate(&aggregate.term, self, &inner)? }));
            inner.pop();
        }
        let terms: Vec<_> = matches.iter().map(|(_, term)| term).collect();
        Ok(Tally { value: aggregate.fold.over(&terms)?, matches })
    }
}

impl Fold {
    pub fn over(self, terms: &[&Value]) -> Result<Value, Gap> {
        let extreme = |wanted: Ordering| {
            terms.iter().try_fold(Value::Null, |best, term| {
                let rival = if best.is_null() { *term } else { &best };
                Ok(if order(term, rival)? == wanted || best.is_null() { (*term).clone() } else { best })
            })
        };
        match self {
            Self::Count => Ok((terms.len() as u64).into()),
            Self::Exists => Ok(Value::Bool(!terms.is_empty())),
            Self::Sum => {
                terms.iter().try_fold(Decimal::ZERO, |sum, term| number::add(sum, decimal(term)?)).map(Value::Number)
            }
            Self::Min => extreme(Ordering::Less),
            Self::Max => extreme(Ordering::Greater),
        }
    }
}

impl Tally {
    /// As a `Total` part holds it.
    pub fn into_part(self) -> Value {
        let contributors = self.matches.iter().take(MAX_CONTRIBUTORS).map(|(row, term)| {
            let added_by = Some(row.added_by.clone()).filter(|effect| *effect != row.key.id);
            Value::List(vec![row.key.id.clone().into(), term.clone(), added_by.into()])
        });
        Value::List(vec![self.value.clone(), (self.matches.len() as u64).into(), Value::List(contributors.collect())])
    }
}
