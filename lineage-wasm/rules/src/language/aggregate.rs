//! Aggregates over the state, with the rows that they counted.

use std::cmp::Ordering;
use std::sync::Arc;

use lineage_proof::value::{Decimal, Gap, Name, Row, Value, sort_by_key};

use super::eval::{decimal, order};
use super::index::Lookup;
use super::running::Kept;
use super::{Aggregate, Bound, Edition, Expr, Fold, Live, evaluate, holds, index, steps};
use crate::language::arithmetic;

pub const MAX_CONTRIBUTORS: usize = 100;

pub struct Tally {
    pub value: Value,
    /// How many rows match.
    pub count: u64,
    /// The first of them in the order added, each with its term. `count` and `exists` have no terms.
    pub contributors: Vec<(Arc<Row>, Value)>,
}

impl Live<'_> {
    /// The live rows of `entity` that pass `filter`, in the order added. The row is bound after `bound`.
    pub fn matching(
        &self,
        entity: &Name,
        filter: Option<&Expr>,
        plan: Option<&index::Plan>,
        bound: &[Bound],
        edition: Edition,
    ) -> Result<Vec<Arc<Row>>, Gap> {
        self.scan(entity, filter, self.look_up(plan, bound)?.as_ref(), bound, edition)
    }

    fn look_up(&self, plan: Option<&index::Plan>, bound: &[Bound]) -> Result<Option<Lookup>, Gap> {
        steps::spend(steps::LOOKUP)?;
        Ok(plan.and_then(|plan| plan.lookup(self, bound)))
    }

    fn scan(
        &self,
        entity: &Name,
        filter: Option<&Expr>,
        lookup: Option<&Lookup>,
        bound: &[Bound],
        edition: Edition,
    ) -> Result<Vec<Arc<Row>>, Gap> {
        let mut rows = self.state.scan(entity, lookup);
        steps::spend(rows.iter().map(|row| steps::weight_of_row(row)).sum())?;
        rows.retain(|row| row.is_live());
        sort_by_key(&mut rows, |row| row.born);
        let Some(filter) = filter else { return Ok(rows) };
        let (mut inner, mut matches) = (bound.to_vec(), Vec::new());
        for row in rows {
            inner.push(Bound::Row(row.clone()));
            match holds(filter, self, &inner) {
                Ok(true) => matches.push(row),
                Ok(false) => {}
                Err(Gap::Erased) if edition.skips_erased_rows() => {}
                Err(gap) => return Err(gap),
            }
            inner.pop();
        }
        Ok(matches)
    }

    /// With as many contributors as a record holds.
    pub fn tally(&self, aggregate: &Aggregate, bound: &[Bound]) -> Result<Tally, Gap> {
        self.tally_listing(aggregate, bound, MAX_CONTRIBUTORS)
    }

    pub(super) fn tally_listing(&self, aggregate: &Aggregate, bound: &[Bound], listed: usize) -> Result<Tally, Gap> {
        let bound = bound.get(..aggregate.depth).ok_or(Gap::Unloaded)?;
        let lookup = self.look_up(aggregate.lookup.as_ref(), bound)?;
        if let Some((total, lookup)) = aggregate.running.as_ref().zip(lookup.as_ref())
            && let Some(kept) = self.state.kept(total, lookup, listed)
            && let Some(tally) = self.kept_tally(aggregate, bound, kept, listed)?
        {
            return Ok(tally);
        }
        let rows =
            self.scan(&aggregate.entity, aggregate.filter.as_ref(), lookup.as_ref(), bound, aggregate.edition)?;
        let count = rows.len() as u64;
        let mut contributors = self.with_terms(aggregate, bound, rows)?;
        let terms: Vec<_> = contributors.iter().map(|(_, term)| term).collect();
        let value = aggregate.fold.over(&terms)?;
        contributors.truncate(listed);
        Ok(Tally { value, count, contributors })
    }

    /// What a scan would give, from the state's running total. `None` if only a scan can tell.
    fn kept_tally(
        &self,
        aggregate: &Aggregate,
        bound: &[Bound],
        kept: Kept,
        listed: usize,
    ) -> Result<Option<Tally>, Gap> {
        let Kept { subtotal, mut first } = kept;
        if subtotal.errors > 0 {
            return Ok(None);
        }
        if subtotal.erased_terms > 0 || (subtotal.erased_tests > 0 && !aggregate.edition.skips_erased_rows()) {
            return Err(Gap::Erased);
        }
        let count = subtotal.count();
        let value = match (aggregate.fold, subtotal.sum()) {
            (Fold::Count, _) => count.into(),
            (Fold::Exists, _) => Value::Bool(count > 0),
            (_, Some(sum)) => Value::Number(sum),
            (_, None) => return Ok(None),
        };
        first.truncate(listed);
        steps::spend(first.len() as u64)?;
        Ok(Some(Tally { value, count, contributors: self.with_terms(aggregate, bound, first)? }))
    }

    fn with_terms(
        &self,
        aggregate: &Aggregate,
        bound: &[Bound],
        rows: Vec<Arc<Row>>,
    ) -> Result<Vec<(Arc<Row>, Value)>, Gap> {
        let counts = matches!(aggregate.fold, Fold::Count | Fold::Exists);
        let (mut inner, mut terms) = (bound.to_vec(), Vec::with_capacity(rows.len()));
        for row in rows {
            inner.push(Bound::Row(row.clone()));
            terms.push((row, if counts { Value::Null } else { evaluate(&aggregate.term, self, &inner)? }));
            inner.pop();
        }
        Ok(terms)
    }
}

impl Edition {
    /// Whether a row whose `where` meets an erased value does not match. In edition 1 it fails the whole rule.
    pub fn skips_erased_rows(self) -> bool {
        self != Self::One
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
            Self::Sum => terms
                .iter()
                .try_fold(Decimal::ZERO, |sum, term| arithmetic::add(sum, decimal(term)?))
                .map(Value::Number),
            Self::Min => extreme(Ordering::Less),
            Self::Max => extreme(Ordering::Greater),
        }
    }
}

impl Tally {
    /// As a `Total` part holds it.
    pub fn into_part(self) -> Value {
        let contributors = self.contributors.iter().map(|(row, term)| {
            let added_by = Some(row.added_by.clone()).filter(|effect| *effect != row.key.id);
            Value::List(vec![row.key.id.clone().into(), term.clone(), added_by.into()])
        });
        Value::List(vec![self.value.clone(), self.count.into(), Value::List(contributors.collect())])
    }
}
