//! Reads from the state everything that a plan lists, whether or not a rule will come to need it.

use std::sync::Arc;

use lineage_proof::value::{Gap, Life, Name, Row, RowKey, Value};

use super::effects::{self, Change, Write};
use super::{Mark, Proposal, Sheet, USUAL_FIELDS};
use crate::access::shows_row;
use crate::domain::{Domain, Intent, Plan, Source, Test};
use crate::language::index::{Index, Lookup};
use crate::language::running::{Kept, RunningTotal};
use crate::language::{Bound, Env, Inputs, Live, State, Tally, evaluate, steps};

pub(super) fn observe(domain: &Domain, intent: &Intent, plan: &Plan, state: &dyn State, proposal: &Proposal) -> Sheet {
    let origin = &proposal.origin;
    let inputs = Inputs {
        params: proposal.params.clone(),
        user: origin.user.clone().into(),
        role: origin.role.clone().into(),
        now: Value::Time(origin.at),
        today: Value::Time(proposal.today),
        date: Value::Date(intent.calendar.date(proposal.today)),
        values: vec![Value::Null; intent.values.len()],
    };
    let mut sheet = Sheet::blank(plan, origin.effect_id.clone(), inputs);
    sheet.waived = proposal.waiver.iter().flat_map(|waiver| waiver.checks.clone()).collect();
    for (id, slot) in sheet.ids.iter_mut().zip(&plan.slots) {
        if let Source::Param(position) = slot.source {
            *id = proposal.params.get(position).cloned().unwrap_or_default();
        }
    }
    let mut observer = Observer { domain, intent, plan, before: state, sheet };
    if observer.gates(proposal) {
        observer.values();
        observer.grant();
        observer.readings();
    }
    observer.sheet
}

struct Observer<'a> {
    domain: &'a Domain,
    intent: &'a Intent,
    plan: &'a Plan,
    before: &'a dyn State,
    sheet: Sheet,
}

impl Observer<'_> {
    fn key(&self, slot: usize) -> Option<RowKey> {
        Some(RowKey { entity: self.plan.slots[slot].entity.clone(), id: self.sheet.ids[slot].as_text()?.clone() })
    }

    fn bound(&self, root: Option<usize>) -> Vec<Bound> {
        root.map(|slot| Bound::Id(self.sheet.ids[slot].clone())).into_iter().collect()
    }

    /// Stages 1 to 3. Whether they all passed.
    fn gates(&mut self, proposal: &Proposal) -> bool {
        let role = proposal.origin.role.as_ref().and_then(|role| self.domain.role(role));
        let mut failed_stage = u8::MAX;
        for (position, step) in self.plan.steps.iter().enumerate().take_while(|(_, step)| step.stage <= 3) {
            let passed = match step.test {
                _ if step.stage > failed_stage => None,
                Test::Role => Some(role.is_some_and(|role| role.can.contains(&self.intent.name))),
                Test::RowAccess => role.map(|role| {
                    let sees = |row: Arc<Row>| {
                        row.is_live() && shows_row(self.domain, role, &self.sheet.inputs, self.before, &row)
                    };
                    (0..self.plan.slots.len())
                        .filter_map(|slot| self.key(slot))
                        .all(|key| self.before.row(&key).is_some_and(sees))
                }),
                Test::Parent => proposal.origin.parent.as_ref().map(|parent| self.before.stands(parent)),
                _ => proposal.waiver.as_ref().map(|waiver| !self.before.stands(&waiver.target)),
            };
            steps::blame(|| self.intent.rule_named(&step.name));
            self.sheet.marks[position] = passed.map_or(Mark::Skipped, Mark::of);
            if passed == Some(false) {
                failed_stage = step.stage;
            }
        }
        failed_stage == u8::MAX
    }

    /// Computes the named values in order, and notes what the secret ones read.
    fn values(&mut self) {
        let mut workings = Vec::new();
        for (position, value) in self.intent.values.iter().enumerate() {
            let live = Live::new(self.before, &self.sheet.inputs);
            let probes = if value.secret { value.probes() } else { Vec::new() };
            workings.push(Value::List(probes.into_iter().map(|probe| evaluate(probe, &live, &[]).into()).collect()));
            self.sheet.inputs.values[position] = value.compute(&live).into();
            steps::blame(|| self.intent.rule_named(&value.name));
        }
        self.sheet.workings = Value::List(workings);
    }

    fn grant(&mut self) {
        let step = self.plan.steps.iter().position(|step| matches!(step.test, Test::Grant));
        let (Some(grant), Some(slot), Some(step)) = (&self.plan.grant, self.plan.slot_of(&Source::Grant), step) else {
            return;
        };
        let live = Live::new(self.before, &self.sheet.inputs);
        let found =
            live.matching(&grant.entity, Some(&grant.filter.expr), grant.lookup.as_ref(), &[], self.domain.edition);
        steps::blame(|| self.intent.rule_named("grant"));
        self.sheet.marks[step] = found.as_ref().map_or(Mark::Error, |rows| Mark::of(!rows.is_empty()));
        self.sheet.ids[slot] = match found {
            Err(Gap::Erased) => Value::ERASED,
            found => found.ok().and_then(|rows| Some(rows.last()?.key.id.clone())).into(),
        };
    }

    /// Runs the effects on an overlay, even if a check will fail, so that a recourse has what later stages read.
    fn readings(&mut self) {
        let (mut overlay, mut obstacles) = (Overlay { base: self.before, rows: Vec::new() }, Vec::new());
        let (inputs, mut writes) =
            (self.sheet.inputs.clone(), Vec::with_capacity(USUAL_FIELDS + self.intent.effects.len()));
        for phase in 0..=self.intent.effects.len() {
            let live = Live::new(&overlay, &inputs);
            self.read_phase(phase, &live);
            let Some(effect) = self.intent.effects.get(phase) else { break };
            let mut made = effects::run(effect, phase, &self.sheet.effect_id, &live).unwrap_or_default();
            made.retain(|_| !self.sheet.skips(self.intent, self.plan, phase));
            steps::blame(|| self.intent.rule_named("effect"));
            let (slot, added) = (self.plan.targets[phase], made.first().filter(|write| write.change == Change::Add));
            if matches!(self.plan.slots[slot].source, Source::Added(_)) {
                self.sheet.ids[slot] = added.map(|write| write.id.clone()).unwrap_or_default();
            }
            let existing = added.and(self.key(slot)).and_then(|key| overlay.row(&key));
            obstacles.push(existing.is_some_and(|row| row.life != Life::Ghost));
            made.iter().for_each(|write| overlay.write(write, slot, &self.sheet.effect_id));
            writes.extend(made);
        }
        obstacles.push(self.dangles(&overlay, &writes));
        self.sheet.obstacles = Value::List(obstacles.into_iter().map(Value::Bool).collect());
        let before = Live::new(self.before, &inputs);
        for (position, (slot, field)) in self.plan.reads.iter().enumerate() {
            self.sheet.reads[position] =
                self.key(*slot).map(|key| Value::from(before.field(&key.entity, &key.id, field))).into();
        }
        for (position, step) in self.plan.steps.iter().enumerate() {
            if let Some(check) = step.check().filter(|check| check.secret) {
                let (probes, bound) = (check.rule.iter().flat_map(|rule| rule.expr.probes()), self.bound(step.root));
                let values = probes.map(|probe| evaluate(probe, &before, &bound).into()).collect();
                self.sheet.secrets.push((position, Value::List(values)));
                steps::blame(|| self.intent.rule_named(&step.name));
            }
        }
    }

    fn read_phase(&mut self, phase: usize, live: &Live) {
        for (position, slot) in self.plan.slots.iter().enumerate().filter(|(_, slot)| slot.phase == phase) {
            if let Source::Via(parent, field) = &slot.source {
                self.sheet.ids[position] =
                    self.key(*parent).and_then(|key| live.field(&key.entity, &key.id, field).ok()).into();
            }
        }
        for (position, total) in self.plan.totals.iter().enumerate().filter(|(_, total)| total.phase == phase) {
            self.sheet.totals[position] =
                live.tally(&total.aggregate, &self.bound(total.root)).map(Tally::into_part).into();
            steps::blame(|| self.intent.rule_holding(self.plan, &total.aggregate));
        }
    }

    /// Whether a reference that was written leads nowhere, or one leads to a row that was removed.
    fn dangles(&self, after: &Overlay, writes: &[Write]) -> bool {
        let is_live = |entity: &Name, id: &Name| {
            after.row(&RowKey { entity: entity.clone(), id: id.clone() }).filter(|row| row.is_live())
        };
        writes.iter().any(|write| match (&write.change, write.id.as_text()) {
            (Change::Set(field, _), Some(id)) => {
                let Some(target) = self.domain.field(&write.entity, field).and_then(|field| field.kind.entity()) else {
                    return false;
                };
                is_live(&write.entity, id)
                    .is_some_and(|row| row.get(field).as_text().is_some_and(|to| is_live(target, to).is_none()))
            }
            (Change::Remove, _) => self.domain.referrers(&write.entity).any(|hop| {
                let lookup = Index::on(&hop.entity, &hop.field).lookup(std::slice::from_ref(&write.id));
                after
                    .scan(&hop.entity, Some(&lookup))
                    .iter()
                    .any(|row| row.is_live() && *row.get(&hop.field) == write.id)
            }),
            _ => false,
        })
    }
}

/// The state as the effects so far have left it.
struct Overlay<'a> {
    base: &'a dyn State,
    rows: Vec<Arc<Row>>,
}

impl Overlay<'_> {
    fn write(&mut self, write: &Write, slot: usize, effect_id: &Name) {
        let Some(key) = write.id.as_text().map(|id| RowKey { entity: write.entity.clone(), id: id.clone() }) else {
            return;
        };
        let at = self.rows.iter().position(|row| row.key == key).unwrap_or_else(|| {
            self.rows.push(self.base.row(&key).unwrap_or_else(|| Row::ghost(key).into()));
            self.rows.len() - 1
        });
        let row = Arc::make_mut(&mut self.rows[at]);
        match &write.change {
            Change::Add => {
                (row.life, row.born, row.added_by) = (Life::Live, (u64::MAX, slot as u32), effect_id.clone());
                row.fields.clear();
                row.fields.reserve(USUAL_FIELDS);
            }
            Change::Set(field, value) => row.set(field, value.clone()),
            Change::Remove => row.life = Life::Removed,
        }
    }
}

impl State for Overlay<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.rows.iter().find(|row| row.key == *key).cloned().or_else(|| self.base.row(key))
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        let mut rows = self.base.scan(entity, lookup);
        rows.retain(|row| self.rows.iter().all(|own| own.key != row.key));
        rows.extend(self.rows.iter().filter(|row| row.key.entity == *entity).cloned());
        rows
    }

    fn kept(&self, total: &Arc<RunningTotal>, lookup: &Lookup, first: usize) -> Option<Kept> {
        let changed: Vec<_> = self.rows.iter().filter(|row| row.key.entity == total.index.entity).collect();
        let mut kept = self.base.kept(total, lookup, first + changed.len())?;
        for row in changed {
            kept.replace(total, &lookup.group, self.base.row(&row.key).as_ref(), row);
        }
        Some(kept)
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.base.stands(effect_id)
    }
}
