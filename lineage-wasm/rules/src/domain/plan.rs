//! An intent compiled for deciding: its steps, and every row, field and aggregate that they could read.
//!
//! All of it follows from the domain file, so which parts a record has never depends on a hidden value.
//! A *phase* is a number of effects that have run: checks read phase 0, and invariants the last.

use std::sync::Arc;

use lineage_proof::value::Name;

use super::{Check, Effect, Grant, Intent, Invariant, NamedValue};
use crate::language::{Aggregate, Expr, Hop, Path, Root};

#[derive(Debug, Default)]
pub struct Plan {
    pub grant: Option<Grant>,
    pub steps: Vec<Step>,
    pub slots: Vec<Slot>,
    /// Slot and field.
    pub reads: Vec<(usize, Name)>,
    pub totals: Vec<Total>,
    /// For each effect, the slot of its row.
    pub targets: Vec<usize>,
}

/// One way of reaching a row. Two slots may turn out to hold the same one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub entity: Name,
    pub source: Source,
    pub phase: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Param(usize),
    Grant,
    /// By the effect with this position.
    Added(usize),
    /// Through a reference of another slot's row.
    Via(usize, Name),
}

#[derive(Debug)]
pub struct Total {
    pub aggregate: Aggregate,
    pub phase: usize,
    /// The slot that `row` or `grant` stands for.
    pub root: Option<usize>,
}

#[derive(Debug)]
pub struct Step {
    pub name: Name,
    pub stage: u8,
    pub test: Test,
    /// The slot that `row` or `grant` stands for.
    pub root: Option<usize>,
}

#[derive(Debug)]
pub enum Test {
    Role,
    RowAccess,
    Parent,
    /// A review's decision is made only while the original does not stand.
    Review,
    Grant,
    Check(Arc<Check>),
    Effect(usize),
    UniqueId(usize),
    Invariant(Arc<Invariant>),
    References,
}

impl Step {
    pub fn check(&self) -> Option<&Check> {
        if let Test::Check(check) = &self.test { Some(check) } else { None }
    }

    pub fn rule(&self) -> Option<&crate::language::Rule> {
        match &self.test {
            Test::Check(check) => check.rule.as_ref(),
            Test::Invariant(invariant) => invariant.rule(),
            _ => None,
        }
    }
}

impl Plan {
    pub(super) fn compile(intent: &Intent, grant: Option<Grant>, invariants: &[Arc<Invariant>]) -> Self {
        let mut compiler = Compiler { intent, plan: Self::default() };
        for (position, param) in intent.params.iter().enumerate() {
            param.field.kind.entity().map(|entity| compiler.slot(entity, Source::Param(position), 0));
        }
        intent.values.iter().for_each(|value| compiler.value(value));
        compiler.step("role", 1, Test::Role, None);
        compiler.step("row_access", 2, Test::RowAccess, None);
        compiler.step("parent", 3, Test::Parent, None);
        compiler.step("review", 3, Test::Review, None);
        if let Some(grant) = &grant {
            let slot = compiler.slot(&grant.entity, Source::Grant, 0);
            compiler.step("grant", 4, Test::Grant, None);
            grant.checks.iter().for_each(|check| compiler.check(check, Some(slot)));
        }
        intent.conditions.iter().for_each(|check| compiler.check(check, None));
        intent.cost.iter().for_each(|cost| compiler.probe(&cost.amount.expr, None, 0));
        (0..intent.effects.len()).for_each(|position| compiler.effect(position));
        compiler.invariants(invariants);
        compiler.step("references", 6, Test::References, None);
        Self { grant, ..compiler.plan }
    }

    pub fn slot_of(&self, source: &Source) -> Option<usize> {
        self.slots.iter().position(|slot| slot.source == *source)
    }

    /// The slot that `path`'s first `hops` dots lead to, read in `phase`.
    pub fn slot_at(
        &self,
        intent: &Intent,
        path: &Path,
        hops: usize,
        root: Option<usize>,
        phase: usize,
    ) -> Option<usize> {
        path.hops.iter().take(hops).try_fold(self.start_of(path, root)?, |parent, hop| {
            let (source, phase) = self.via(intent, parent, hop, phase);
            self.slots.iter().position(|slot| slot.source == source && slot.phase == phase)
        })
    }

    fn start_of(&self, path: &Path, root: Option<usize>) -> Option<usize> {
        match path.root {
            Root::Param(position) => self.slot_of(&Source::Param(position)),
            Root::Variable(_) => root,
            Root::Value(_) => None,
        }
    }

    /// A reference leads to a new slot once an effect may have replaced it.
    fn via(&self, intent: &Intent, parent: usize, hop: &Hop, phase: usize) -> (Source, usize) {
        let replaced = intent.effects[..phase].iter().rposition(
            |effect| matches!(effect, Effect::Replace { entity, field, .. } if *entity == hop.entity && field.name == hop.field),
        );
        (Source::Via(parent, hop.field.clone()), replaced.map_or(0, |at| at + 1).max(self.slots[parent].phase))
    }
}

struct Compiler<'a> {
    intent: &'a Intent,
    plan: Plan,
}

fn place<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Compiler<'_> {
    fn step(&mut self, name: &str, stage: u8, test: Test, root: Option<usize>) {
        self.plan.steps.push(Step { name: name.into(), stage, test, root });
    }

    fn slot(&mut self, entity: &Name, source: Source, phase: usize) -> usize {
        place(&mut self.plan.slots, Slot { entity: entity.clone(), source, phase })
    }

    fn read(&mut self, slot: usize, field: &Name) {
        if !matches!(self.plan.slots[slot].source, Source::Added(_)) {
            place(&mut self.plan.reads, (slot, field.clone()));
        }
    }

    /// Notes what a path reads. With `entity`, also gives the slot of the row that it ends at.
    fn walk(&mut self, path: &Path, entity: Option<&Name>, root: Option<usize>, phase: usize) -> Option<usize> {
        let mut slot = self.plan.start_of(path, root)?;
        for (position, hop) in path.hops.iter().enumerate() {
            self.read(slot, &hop.field);
            let next = path.hops.get(position + 1).map(|next| &next.entity).or(entity)?;
            let (source, phase) = self.plan.via(self.intent, slot, hop, phase);
            slot = self.slot(next, source, phase);
        }
        Some(slot)
    }

    fn probe(&mut self, expr: &Expr, root: Option<usize>, phase: usize) {
        for probe in expr.probes() {
            probe.path().map(|path| self.walk(path, None, root, phase));
            if let Some(aggregate) = probe.aggregate() {
                aggregate
                    .paths()
                    .filter(|path| aggregate.is_outer(path))
                    .for_each(|path| _ = self.walk(path, None, root, phase));
                self.plan.totals.push(Total { aggregate: aggregate.clone(), phase, root });
            }
        }
    }

    /// As for a check, a secret formula adds nothing to the plan.
    fn value(&mut self, value: &NamedValue) {
        let formula = value.rules().into_iter().filter(|_| !value.secret).map(|rule| &rule.expr);
        formula.chain(value.holes()).for_each(|expr| self.probe(expr, None, 0));
    }

    /// A secret rule's readings are one part, so the plan is the same for a reader who lacks the rule.
    fn check(&mut self, check: &Arc<Check>, root: Option<usize>) {
        let rule = check.rule.iter().filter(|_| !check.secret).map(|rule| &rule.expr);
        rule.chain(check.reason.holes()).chain(check.remedy.holes()).for_each(|expr| self.probe(expr, root, 0));
        self.step(&check.name, 4, Test::Check(check.clone()), root);
    }

    fn effect(&mut self, position: usize) {
        let effect = &self.intent.effects[position];
        effect.rules().for_each(|rule| self.probe(&rule.expr, None, position));
        self.step("effect", 5, Test::Effect(position), None);
        let slot = match effect {
            Effect::Add { entity, .. } => {
                self.step("unique_id", 5, Test::UniqueId(position), None);
                self.slot(entity, Source::Added(position), position + 1)
            }
            Effect::Replace { row, entity, .. } | Effect::Remove { row, entity } => {
                self.walk(row, Some(entity), None, position).unwrap_or_default()
            }
        };
        effect.writes().iter().for_each(|(field, _)| self.read(slot, &field.name));
        self.plan.targets.push(slot);
    }

    fn invariants(&mut self, invariants: &[Arc<Invariant>]) {
        let (last, mut written) = (self.intent.effects.len(), Vec::new());
        for (effect, slot) in self.intent.effects.iter().zip(self.plan.targets.clone()) {
            if matches!(effect, Effect::Remove { .. }) || written.contains(&slot) {
                continue;
            }
            written.push(slot);
            for invariant in invariants.iter().filter(|invariant| invariant.entity == *effect.entity()) {
                let exprs = invariant.rule().map(|rule| &rule.expr).into_iter().chain(invariant.reason.holes());
                exprs.for_each(|expr| self.probe(expr, Some(slot), last));
                self.step(&invariant.name, 6, Test::Invariant(invariant.clone()), Some(slot));
            }
        }
    }
}
