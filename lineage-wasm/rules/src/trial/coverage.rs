//! Which checks and table rows a domain's tests reach.

use lineage_proof::value::{Name, Set};
use serde::Serialize;

use crate::domain::{Domain, Intent, Step, Test};
use crate::engine::{Facts, Mark, Reading};
use crate::language::{Expr, rows_applied};

/// A check, an invariant or a row of a table.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Target {
    Check {
        intent: Name,
        name: Name,
    },
    Invariant {
        name: Name,
    },
    /// Counted from 1.
    Row {
        table: Name,
        row: usize,
    },
}

impl Target {
    fn of(intent: &Intent, step: &Step) -> Option<Self> {
        match step.test {
            Test::Check(_) => Some(Self::Check { intent: intent.name.clone(), name: step.name.clone() }),
            Test::Invariant(_) => Some(Self::Invariant { name: step.name.clone() }),
            _ => None,
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Check { intent, name } => write!(out, "the check `{name}` of `{intent}`"),
            Self::Invariant { name } => write!(out, "the invariant `{name}`"),
            Self::Row { table, row } => write!(out, "row {row} of the table `{table}`"),
        }
    }
}

#[derive(Default)]
pub(super) struct Coverage {
    reached: Set<Target>,
    failed: Set<Target>,
}

impl Coverage {
    pub fn add(&mut self, reading: &Reading) {
        let (intent, plan) = (reading.intent, reading.plan);
        for (position, value) in intent.values.iter().enumerate().filter(|_| reading.sheet.was_read(plan)) {
            let facts = reading.facts(None).computing(position, value);
            value.rules().into_iter().for_each(|rule| self.add_rows(&rule.expr, &facts));
        }
        for (position, (step, mark)) in plan.steps.iter().zip(&reading.judgement.marks).enumerate() {
            if *mark == Mark::Skipped {
                continue;
            }
            self.reached.extend(Target::of(intent, step));
            self.failed.extend(Target::of(intent, step).filter(|_| mark.fails()));
            step.rule().into_iter().for_each(|rule| self.add_rows(&rule.expr, &reading.facts(Some(position))));
            if let Test::Effect(effect) = step.test {
                let writes = &reading.judgement.writes;
                let writes = &writes[..writes.partition_point(|write| write.effect < effect)];
                let facts = Facts { writes, ..reading.facts(None) };
                intent.effects[effect].rules().for_each(|rule| self.add_rows(&rule.expr, &facts));
            }
        }
    }

    fn add_rows(&mut self, expr: &Expr, facts: &Facts) {
        for call in rows_applied(expr, facts, &facts.bound()) {
            self.reached
                .extend(call.rows.iter().map(|row| Target::Row { table: call.table.name.clone(), row: row + 1 }));
        }
    }

    /// In the order of the file.
    pub fn unreached(&self, domain: &Domain) -> Vec<Target> {
        targets(domain).into_iter().filter(|target| !self.reached.contains(target)).collect()
    }

    /// The checks and invariants that ran, and always passed.
    pub fn never_failed(&self, domain: &Domain) -> Vec<Target> {
        let can_fail = |target: &Target| self.reached.contains(target) && !matches!(target, Target::Row { .. });
        targets(domain).into_iter().filter(|target| can_fail(target) && !self.failed.contains(target)).collect()
    }
}

fn targets(domain: &Domain) -> Vec<Target> {
    let mut targets = Vec::new();
    for intent in &domain.intents {
        let checks = intent.plans().flat_map(|plan| &plan.steps).filter(|step| step.check().is_some());
        targets.extend(checks.filter_map(|step| Target::of(intent, step)));
    }
    targets.extend(domain.invariants.iter().map(|invariant| Target::Invariant { name: invariant.name.clone() }));
    for table in &domain.tables {
        let rows = table.rows.as_ref().map_or(0, Vec::len);
        targets.extend((1..=rows).map(|row| Target::Row { table: table.name.clone(), row }));
    }
    let mut seen = Set::default();
    targets.retain(|target| seen.insert(target.clone()));
    targets
}
