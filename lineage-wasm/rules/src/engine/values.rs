//! Computes named values: when deciding, when a reader replays a decision, and in a world that differs from the log's.

use lineage_proof::value::{Decimal, Gap, Value};

use super::{Facts, Overrides, Sheet};
use crate::domain::{Formula, Intent, NamedValue, Plan, Scale};
use crate::language::{Env, Expr, Root, arithmetic, evaluate};

/// Each value may repeat the one before it, so without a bound a few could fill any memory.
const MAX_ITEMS: usize = 10_000;

impl NamedValue {
    /// `env` holds the values before this one.
    pub fn compute(&self, env: &dyn Env) -> Result<Value, Gap> {
        match &self.formula {
            Formula::Withheld => Err(Gap::Withheld),
            Formula::Expr(rule) => {
                let value = evaluate(&rule.expr, env, &[])?;
                if items_in(&value) > MAX_ITEMS { Err(Gap::Overflow) } else { Ok(value) }
            }
            Formula::Scorecard(card) => {
                let total =
                    card.scales.iter().try_fold(card.base, |sum, scale| arithmetic::add(sum, scale.score(env)?));
                total.map(Value::Number)
            }
        }
    }
}

fn items_in(value: &Value) -> usize {
    match value {
        Value::List(items) => 1 + items.iter().map(items_in).sum::<usize>(),
        Value::Record(fields) => 1 + fields.iter().map(|(_, value)| items_in(value)).sum::<usize>(),
        _ => 1,
    }
}

impl Scale {
    pub fn score(&self, env: &dyn Env) -> Result<Decimal, Gap> {
        let input = evaluate(&self.of.expr, env, &[])?;
        if input.is_null() {
            return Err(Gap::Null);
        }
        let matched = self.points.iter().find(|(cell, _)| cell.matches(&input));
        matched.map(|(_, points)| *points).ok_or(Gap::NoMatch)
    }

    /// The most that it can give.
    pub fn best(&self) -> Decimal {
        self.points.iter().map(|(_, points)| *points).max().unwrap_or_default()
    }
}

impl Sheet {
    /// Computes each value again from what is sealed. Gives the positions of those that keep what the record states,
    /// since the reader lacks the formula or an input.
    pub(super) fn check_values(&mut self, intent: &Intent, plan: &Plan) -> Vec<usize> {
        let mut as_stated = Vec::new();
        if !self.was_read(plan) {
            return as_stated;
        }
        for (position, value) in intent.values.iter().enumerate() {
            match value.compute(&Facts::new(plan, self).computing(position, value)) {
                Err(gap) if gap.is_hidden() => as_stated.push(position),
                computed => self.inputs.values[position] = computed.into(),
            }
        }
        as_stated
    }

    /// Brings the values up to this sheet's parameters and to `overrides`, which differ from those of `sealed`.
    /// Gives, for each value, whether it may have changed. One that may have, and cannot be computed, becomes a gap.
    pub(crate) fn move_values(&mut self, intent: &Intent, sealed: &Facts, overrides: Option<&Overrides>) -> Vec<bool> {
        let (plan, was) = (sealed.plan, &sealed.sheet.inputs);
        let mut moved = vec![false; intent.values.len()];
        if !sealed.sheet.was_read(plan) {
            return moved;
        }
        let rows_differ = overrides.is_some_and(|rows| !rows.is_empty());
        for (position, value) in intent.values.iter().enumerate() {
            let facts = Facts { overrides, sealed_under: Some(sealed), ..Facts::new(plan, self) };
            let computed = Value::from(value.compute(&facts.computing(position, value)));
            let may_notice = |expr: &Expr| {
                (rows_differ && !expr.probes().is_empty())
                    || expr.paths().any(|path| match path.root {
                        Root::Param(at) => self.inputs.params[at] != was.params[at],
                        Root::Value(at) => moved[at],
                        Root::Variable(_) => false,
                    })
            };
            let has_moved = match &value.formula {
                _ if !computed.is_hidden() => computed != was.values[position],
                Formula::Withheld => rows_differ || self.inputs.params != was.params,
                _ => value.rules().iter().any(|rule| may_notice(&rule.expr)),
            };
            moved[position] = has_moved;
            if has_moved {
                self.inputs.values[position] = computed;
            }
        }
        moved
    }
}
