//! Which of a decision's parts were computed from a value that goes. The rules of the version that decided tell that.

use lineage_proof::record::{Part, Record, SealedTotal, Tag};
use lineage_proof::value::{Name, RowKey, Set};

use super::trace::Pass;
use crate::domain::{Domain, Effect, Field, Intent, Param, Plan, values_named};
use crate::language::{Aggregate, Expr, Hop, Path, Root, Rule};

pub(super) struct Flow<'a> {
    record: &'a Record,
    plan: Option<(&'a Intent, &'a Plan)>,
    is_taken: bool,
    /// The parameters that go.
    params: Set<&'a Name>,
    /// By named value: whether it goes.
    values: Vec<bool>,
}

/// The slot that `row` or `grant` stands for, and how many effects have run.
type Place = (Option<usize>, usize);

/// Each field that an intent writes, in the order of its parts, with its effect's position.
fn writes(intent: &Intent) -> impl Iterator<Item = (usize, &Effect, &Field, &Rule)> {
    let effects = intent.effects.iter().enumerate();
    effects.flat_map(|(at, effect)| effect.writes().into_iter().map(move |(field, rule)| (at, effect, field, rule)))
}

/// Whether any aggregate of `version` reads a field of `entity` that is, or then was, erasable.
pub(super) fn aggregates_over(version: &Domain, newest: &Domain, entity: &Name) -> bool {
    let plans = version.intents.iter().flat_map(Intent::plans);
    let totals = plans.clone().flat_map(|plan| &plan.totals).map(|total| &total.aggregate);
    let checked =
        plans.flat_map(|plan| &plan.steps).filter_map(|step| step.rule()).flat_map(|rule| rule.expr.aggregates());
    let formulas = version.intents.iter().flat_map(|intent| &intent.values).flat_map(|value| value.rules());
    let computed = formulas.flat_map(|rule| rule.expr.aggregates());
    let mut hops = totals.chain(checked).chain(computed).flat_map(Aggregate::paths).flat_map(|path| &path.hops);
    hops.any(|hop| {
        hop.entity == *entity && [version, newest].iter().any(|domain| domain.is_erasable(entity, &hop.field))
    })
}

impl<'a> Flow<'a> {
    pub fn new<'p: 'a>(pass: &Pass<'p>, record: &'a Record, is_taken: bool) -> Self {
        let (versions, newest) = (pass.versions, pass.newest());
        let plan = versions.plan_of(record).map(|(_, intent, plan)| (intent, plan));
        let mut flow = Self { record, plan, is_taken, params: Set::default(), values: Vec::new() };
        let name = record.envelope.intent.as_deref().unwrap_or_default();
        let Some(intent) = versions.of(record).and_then(|version| version.intent(name)) else { return flow };
        for (position, param) in intent.params.iter().enumerate() {
            let is_it = |path: &Path| path.root == Root::Param(position) && path.hops.is_empty();
            let mut copies = writes(intent).filter(|(.., rule)| intent.copied_param(&rule.expr) == Some(position));
            let current = newest.intent(name).and_then(|intent| intent.param(&param.field.name));
            let is_erasable = current.map_or(param.field.erasable, |param: &Param| param.field.erasable)
                || copies.any(|(_, effect, field, _)| {
                    newest.field(effect.entity(), &field.name).is_some_and(|field| field.personal)
                });
            // Even in another's decision, what was written into the scope's rows goes at its source.
            let mut uses = writes(intent)
                .filter(|(.., rule)| intent.with_formulas(&rule.expr).into_iter().flat_map(Expr::paths).any(is_it));
            if is_erasable && (is_taken || uses.any(|(effect, ..)| flow.writes_into_scope(pass, effect))) {
                flow.params.insert(&param.field.name);
            }
        }
        for value in plan.into_iter().flat_map(|(intent, _)| &intent.values) {
            let goes = value.rules().iter().any(|rule| flow.expr(pass, &rule.expr, (None, 0)));
            flow.values.push(goes);
        }
        flow
    }

    pub fn value(&self, position: usize) -> bool {
        self.values.get(position) == Some(&true)
    }

    /// What the secret values read of the state is one part, which goes if any of it does.
    pub fn workings(&self, pass: &Pass) -> bool {
        let secret = self.plan.into_iter().flat_map(|(intent, _)| &intent.values).filter(|value| value.secret);
        secret.flat_map(|value| value.probes()).any(|probe| self.expr(pass, probe, (None, 0)))
    }

    /// Which factors cost someone most is a fact about them, so it goes with the score.
    pub fn factors(&self, part: &Part) -> bool {
        let rule = self.plan.and_then(|(_, plan)| plan.steps.get(part.label.slot as usize)?.rule());
        let is_card =
            |position: &usize| self.plan.is_some_and(|(intent, _)| !intent.values[*position].factors.is_empty());
        rule.into_iter().flat_map(|rule| values_named(&rule.expr)).filter(is_card).any(|position| self.value(position))
    }

    fn writes_into_scope(&self, pass: &Pass, effect: usize) -> bool {
        let Some(slot) = self.plan.and_then(|(_, plan)| plan.targets.get(effect)).map(|slot| *slot as u32) else {
            return false;
        };
        let mut attempts = self.record.tagged(Tag::Attempt).zip(self.record.attempted());
        self.record.row_in(slot).is_some_and(|row| pass.reach.has(&row))
            || attempts.any(|(attempt, row)| attempt.label.slot == slot && pass.reach.would_hold(&row))
            || pass.versions.intended(self.record).iter().any(|(at, row)| *at == effect && pass.reach.would_hold(row))
    }

    pub fn param(&self, name: &Name) -> bool {
        self.params.contains(name)
    }

    /// Whether the record's write number `count` was computed from what goes.
    pub fn write(&self, pass: &Pass, count: usize) -> bool {
        // A review's decision passes over the effects that count an attempt.
        let first = |intent: &Intent| if self.record.waiver().is_absent() { 0 } else { intent.always_count };
        let write = self.plan.and_then(|(intent, _)| writes(intent).filter(|(at, ..)| *at >= first(intent)).nth(count));
        write.is_some_and(|(effect, .., rule)| self.expr(pass, &rule.expr, (None, effect)))
    }

    pub fn tried(&self, pass: &Pass, part: &Part) -> bool {
        let Some((intent, plan)) = self.plan else { return false };
        let found = writes(intent)
            .find(|(at, _, field, _)| plan.targets[*at] == part.label.slot as usize && field.name == part.label.name);
        found.is_some_and(|(at, effect, field, rule)| {
            let is_own = self.is_taken || self.writes_into_scope(pass, at);
            (is_own && pass.newest().is_erasable(effect.entity(), &field.name))
                || self.expr(pass, &rule.expr, (None, at))
        })
    }

    pub fn total(&self, pass: &Pass, part: &Part) -> bool {
        let total = self.plan.and_then(|(_, plan)| plan.totals.get(part.label.slot as usize));
        total.is_some_and(|total| self.aggregate(pass, &total.aggregate, (total.root, total.phase)))
    }

    /// A secret check's part holds what it read of the state, and none of its parameters.
    pub fn secret(&self, pass: &Pass, part: &Part) -> bool {
        let Some(step) = self.plan.and_then(|(_, plan)| plan.steps.get(part.label.slot as usize)) else { return false };
        step.rule().iter().flat_map(|rule| rule.expr.probes()).any(|probe| self.expr(pass, probe, (step.root, 0)))
    }

    fn expr(&self, pass: &Pass, expr: &Expr, place: Place) -> bool {
        match (expr.path(), expr.aggregate()) {
            (Some(path), _) => self.path(pass, path, place),
            (_, Some(aggregate)) => self.aggregate(pass, aggregate, place),
            _ => expr.children().into_iter().any(|child| self.expr(pass, child, place)),
        }
    }

    /// References are never erased, so only a path's last dot matters.
    fn path(&self, pass: &Pass, path: &Path, (root, phase): Place) -> bool {
        let Some((intent, plan)) = self.plan else { return false };
        let Some(hop) = path.hops.last() else {
            return match path.root {
                Root::Param(at) => self.param(&intent.params[at].field.name),
                Root::Value(at) => self.value(at),
                Root::Variable(_) => false,
            };
        };
        let slot = plan.slot_at(intent, path, path.hops.len() - 1, root, phase);
        match slot.and_then(|slot| self.record.row_in(slot as u32)) {
            Some(row) => pass.holds(&row, &hop.field) || self.is_own(pass, hop, pass.reach.names(self.record)),
            None => pass.may_have_read(self.record.index, hop) || self.is_own(pass, hop, self.is_taken),
        }
    }

    fn is_own(&self, pass: &Pass, hop: &Hop, applies: bool) -> bool {
        applies && pass.newest().is_erasable(&hop.entity, &hop.field)
    }

    fn aggregate(&self, pass: &Pass, aggregate: &Aggregate, place: Place) -> bool {
        let totals = self.plan.into_iter().flat_map(|(_, plan)| &plan.totals);
        let mut sealed = totals.zip(self.record.tagged(Tag::Total));
        let part = sealed.find(|(total, _)| total.aggregate.number == aggregate.number && total.root == place.0);
        let complete = part.map(|(_, part)| SealedTotal::of(&part.value)).filter(SealedTotal::lists_all);
        // An inner aggregate that skips an erased row can make a row match that is not listed.
        let nests = aggregate.parts().any(|part| part.aggregates().next().is_some());
        let complete = complete.filter(|_| !(nests && aggregate.edition.skips_erased_rows()));
        // A refusal's invariant counted the rows that it would have written.
        let counts_itself = self.is_taken && place.1 > 0;
        aggregate.paths().any(|path| match (path.hops.last(), complete) {
            _ if aggregate.is_outer(path) => self.path(pass, path, place),
            (None, _) => false,
            (Some(hop), _) if self.is_own(pass, hop, counts_itself) => true,
            (Some(hop), Some(total)) if path.hops.len() == 1 && path.root == Root::Variable(aggregate.depth) => {
                let mut ids = total.contributions().filter_map(|row| row.id.as_text());
                ids.any(|id| pass.holds(&RowKey::new(&hop.entity, id), &hop.field))
            }
            (Some(hop), _) => pass.may_have_read(self.record.index, hop),
        })
    }
}
