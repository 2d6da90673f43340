//! Evaluates on a sheet, with no state.

use lineage_proof::record::SealedTotal;
use lineage_proof::value::{Decimal, Gap, Map, Name, Row, RowKey, Value, sort_by_key};

use super::{Change, Sheet, Write};
use crate::domain::{NamedValue, Plan, Source};
use crate::language::{Aggregate, Bound, Env, Expr, Fold, Inputs, Path, Root, arithmetic, evaluate, holds};

/// Rows to read in place of the sealed ones.
pub type Overrides = Map<RowKey, Row>;

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub plan: &'a Plan,
    pub sheet: &'a Sheet,
    /// The effects that have run.
    pub writes: &'a [Write],
    /// The step being evaluated.
    pub step: Option<usize>,
    /// Or else the named value being computed, and its position.
    pub formula: Option<(usize, &'a NamedValue)>,
    pub overrides: Option<&'a Overrides>,
    /// The facts under which the totals were sealed, with all their writes, if these differ from them.
    pub sealed_under: Option<&'a Facts<'a>>,
}

impl<'a> Facts<'a> {
    pub fn new(plan: &'a Plan, sheet: &'a Sheet) -> Self {
        Self { plan, sheet, writes: &[], step: None, formula: None, overrides: None, sealed_under: None }
    }

    /// Evaluates as a named value's formula does: on the state before the decision.
    pub fn computing(self, position: usize, value: &'a NamedValue) -> Self {
        Self { writes: &[], step: None, formula: Some((position, value)), ..self }
    }

    /// If what is being evaluated is secret: what it reads of the state, and the list that is sealed of that.
    fn secret_readings(&self) -> Option<(Vec<&'a Expr>, &'a Value)> {
        if let Some((position, value)) = self.formula {
            return value.secret.then(|| (value.probes(), self.sheet.workings.item(position)));
        }
        let (step, readings) = self.sheet.secrets.iter().find(|(step, _)| Some(*step) == self.step)?;
        Some((self.plan.steps[*step].rule()?.expr.probes(), readings))
    }

    fn root(&self) -> Option<usize> {
        self.plan.steps[self.step?].root
    }

    /// The id in a slot. An added row's comes from its write, since a refusal seals none.
    pub fn id_in(&self, slot: usize) -> Value {
        let Source::Added(effect) = self.plan.slots[slot].source else { return self.sheet.ids[slot].clone() };
        self.writes
            .iter()
            .find(|write| write.effect == effect)
            .map_or(Value::Gap(Gap::Unloaded), |write| write.id.clone())
    }

    /// What `row` or `grant` stands for in this step.
    pub fn bound(&self) -> Vec<Bound> {
        self.root().map(|slot| Bound::Id(self.id_in(slot))).into_iter().collect()
    }

    pub fn value(&self, expr: &Expr) -> Result<Value, Gap> {
        evaluate(expr, self, &self.bound())
    }

    /// The `Total` part of an outermost aggregate of this step.
    pub fn total_part(&self, aggregate: &Aggregate) -> Option<(usize, &'a Value)> {
        let mut totals = self.plan.totals.iter().zip(&self.sheet.totals);
        let found = totals.find(|(total, _)| total.aggregate.number == aggregate.number && total.root == self.root());
        found.map(|(total, part)| (total.phase, part))
    }

    fn holding(&self, entity: &Name, id: &Name) -> impl Iterator<Item = usize> {
        let slots = self.plan.slots.iter().zip(&self.sheet.ids).enumerate();
        slots
            .filter(move |(_, (slot, held))| {
                held.as_text() == Some(id) && slot.entity == *entity && !matches!(slot.source, Source::Added(_))
            })
            .map(|(position, _)| position)
    }

    /// A field as it stood before the decision.
    pub fn before(&self, entity: &Name, id: &Name, field: &Name) -> Result<Value, Gap> {
        if let Some(row) = self.overrides.and_then(|rows| rows.get(&RowKey::new(entity, id))) {
            return if row.is_live() { row.get(field).clone().known() } else { Err(Gap::MissingRow) };
        }
        let mut found = Gap::Unloaded;
        for slot in self.holding(entity, id) {
            for ((_, name), value) in self.plan.reads.iter().zip(&self.sheet.reads).filter(|((of, _), _)| *of == slot) {
                match value {
                    Value::Gap(Gap::MissingRow) => return Err(Gap::MissingRow),
                    _ if name != field => {}
                    Value::Gap(gap) => found = *gap,
                    _ => return Ok(value.clone()),
                }
            }
        }
        Err(found)
    }

    /// What one row adds to an aggregate; `None` if it does not match.
    fn share(&self, aggregate: &Aggregate, id: &Name) -> Result<Option<Decimal>, Gap> {
        let entity = &aggregate.entity;
        let is_known = self.writes.iter().any(|write| write.is_to(entity, id))
            || self.overrides.is_some_and(|rows| rows.contains_key(&RowKey::new(entity, id)))
            || self.holding(entity, id).next().is_some();
        if !is_known || self.field(entity, id, &Name::default()) == Err(Gap::MissingRow) {
            return Ok(None);
        }
        let bound = [self.bound(), vec![Bound::Id(id.clone().into())]].concat();
        if !aggregate.filter.as_ref().map_or(Ok(true), |filter| holds(filter, self, &bound))? {
            return Ok(None);
        }
        let term = if aggregate.fold == Fold::Sum { evaluate(&aggregate.term, self, &bound)? } else { 1.into() };
        term.as_number().map(Some).ok_or(Gap::Null)
    }

    /// Moves a sealed total by the rows that differ from `old`. `Unloaded` if other rows could matter too.
    fn shifted(&self, old: &Facts, aggregate: &Aggregate, part: SealedTotal) -> Result<Value, Gap> {
        let differing = self.writes.iter().filter(|write| !old.writes.contains(write));
        let differing = differing.chain(old.writes.iter().filter(|write| !self.writes.contains(write)));
        let mut rows: Vec<_> = differing.map(|write| (&write.entity, write.id.as_text())).collect();
        rows.extend(self.overrides.into_iter().flat_map(Map::keys).map(|key| (&key.entity, Some(&key.id))));
        sort_by_key(&mut rows, |row| *row);
        rows.dedup();
        let nodes: Vec<_> = aggregate.parts().flat_map(Expr::all).collect();
        let differs = |entity: &Name| rows.iter().any(|(of, _)| *of == entity);
        let reaches_further = nodes.iter().any(|node| match (node.path(), node.aggregate()) {
            (Some(path), _) if aggregate.is_outer(path) => self.value(node) != old.value(node),
            (Some(path), _) => path.hops.iter().skip(1).any(|hop| differs(&hop.entity)),
            (_, inner) => inner.is_some_and(|inner| differs(&inner.entity) || differs(&aggregate.entity)),
        });
        if reaches_further || (differs(&aggregate.entity) && matches!(aggregate.fold, Fold::Min | Fold::Max)) {
            return Err(Gap::Unloaded);
        }
        let sealed = if aggregate.fold == Fold::Exists { part.matches } else { part.value }.clone().known()?;
        let Some(mut total) = sealed.as_number().filter(|_| differs(&aggregate.entity)) else {
            return part.value.clone().known();
        };
        for (_, id) in rows.iter().filter(|(entity, _)| **entity == aggregate.entity) {
            let id = id.ok_or(Gap::Withheld)?;
            // The sealed contributors tell a row's old share even to a reader who cannot run the filter.
            let listed = part.contributions().find(|row| row.id.as_text() == Some(id));
            let was = match listed {
                Some(row) => Some(row.term.as_number().unwrap_or(Decimal::ONE)),
                None => old.share(aggregate, id).or_else(|gap| {
                    let is_own = old.writes.iter().any(|write| write.is_to(&aggregate.entity, id));
                    if part.lists_all() && !is_own { Ok(None) } else { Err(gap) }
                })?,
            };
            total = arithmetic::subtract(total, was.unwrap_or_default())?;
            total = arithmetic::add(total, self.share(aggregate, id)?.unwrap_or_default())?;
        }
        Ok(if aggregate.fold == Fold::Exists { Value::Bool(!total.is_zero()) } else { Value::Number(total) })
    }
}

impl Env for Facts<'_> {
    fn inputs(&self) -> &Inputs {
        &self.sheet.inputs
    }

    fn field(&self, entity: &Name, id: &Name, field: &Name) -> Result<Value, Gap> {
        for write in self.writes.iter().rev().filter(|write| write.is_to(entity, id)) {
            match &write.change {
                Change::Remove => return Err(Gap::MissingRow),
                Change::Add => return Ok(Value::Null),
                Change::Set(name, value) if name == field => return value.clone().known(),
                Change::Set(..) => {}
            }
        }
        self.before(entity, id, field)
    }

    fn total(&self, aggregate: &Aggregate, _bound: &[Bound]) -> Result<Value, Gap> {
        let (phase, part) = self.total_part(aggregate).ok_or(Gap::Unloaded)?;
        let part = SealedTotal::of(part);
        let Some(old) = self.sealed_under else { return part.value.clone().known() };
        let writes = &old.writes[..old.writes.partition_point(|write| write.effect < phase)];
        self.shifted(&Facts { writes, step: self.step, ..*old }, aggregate, part)
    }

    fn given(&self, probe: &Expr) -> Option<Value> {
        let (probes, readings) = self.secret_readings()?;
        let position = probes.iter().position(|own| std::ptr::eq(*own, probe))?;
        // Its readings cannot be moved as a total's can, so they serve only while what they came from is the same.
        let moved = self.sealed_under.is_some_and(|old| {
            let (was, is) = (&old.sheet.inputs, &self.sheet.inputs);
            let has_moved = |path: &Path| match path.root {
                Root::Param(at) => was.params.get(at) != is.params.get(at),
                Root::Value(at) => was.values.get(at) != is.values.get(at),
                Root::Variable(_) => false,
            };
            probe.aggregate().is_some_and(|aggregate| aggregate.paths().any(has_moved))
                || self.overrides.is_some_and(|rows| !rows.is_empty())
        });
        Some(if moved { Value::Gap(Gap::Unloaded) } else { readings.item(position).clone() })
    }
}
