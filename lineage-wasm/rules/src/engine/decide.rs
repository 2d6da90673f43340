//! Decides a proposal, and lays the decision out as parts.

use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Label, Part, Status, Tag};
use lineage_proof::value::{Name, RowKey, Value};

use super::always::BeforeAttempt;
use super::observe::observe;
use super::reasons::rank_factors;
use super::{Change, Facts, Judgement, Mark, Proposal, Sheet, Write, judge, link};
use crate::domain::{Effect, Intent, Plan, Source, Version};
use crate::language::{Live, State, evaluate};

/// `intent` belongs to `version`.
pub fn decide(version: &Version, intent: &Intent, state: &dyn State, proposal: &Proposal) -> (Draft, Judgement) {
    let plan = intent.plan_for(proposal.origin.role.as_deref().unwrap_or_default());
    let earlier = BeforeAttempt::of(intent, state, proposal);
    let sheet = observe(version, intent, plan, earlier.as_ref().map_or(state, |earlier| earlier), proposal);
    let judgement = judge(intent, Facts::new(plan, &sheet), true);
    let status = judgement.status(plan);
    let verdict = vec![Mark::spell(&judgement.marks).into(), Value::Time(proposal.today)];
    let mut draft = proposal.origin.draft(Kind::Decision, version, status, verdict);
    draft.envelope.intent = Some(intent.name.clone());
    if let Some(waiver) = &proposal.waiver {
        draft.note(Tag::Target, waiver.target.clone());
        draft.note(Tag::Waiver, Value::List(waiver.checks.iter().cloned().map(Value::Text).collect()));
    }
    for (param, value) in
        intent.params.iter().zip(&proposal.params).filter(|(param, _)| param.field.kind.entity().is_none())
    {
        push_named(&mut draft, Tag::Param, 0, &param.field.name, value.clone());
    }
    let turned_away = plan.steps.iter().zip(&judgement.marks).any(|(step, mark)| step.stage <= 2 && mark.fails());
    let writes = judgement.kept(intent, status);
    let layout = Layout { intent, plan, state, writes, confirmed: status == Status::Confirmed, turned_away };
    if version.has_secrets() {
        draft.push(Tag::Workings, 0, "", sheet.workings.clone());
    }
    lay_values(&mut draft, intent, plan, &sheet);
    let factors = layout.factors(&sheet, &judgement);
    layout.identities(&mut draft, &sheet);
    if layout.confirmed {
        layout.readings(&mut draft, sheet);
    } else if !turned_away {
        layout.attempts(&mut draft, &sheet);
        layout.readings(&mut draft, sheet);
    }
    lay_changes(&mut draft, plan, writes);
    factors.into_iter().for_each(|(step, ranked)| draft.push(Tag::Factors, step, "", ranked));
    (draft, judgement)
}

/// As [`Draft::push`], which would make the name again from its text.
fn push_named(draft: &mut Draft, tag: Tag, slot: usize, name: &Name, value: Value) {
    draft.parts.push(Part { label: Label { tag, slot: slot as u32, name: name.clone() }, value, closed: None });
}

pub(super) fn lay_values(draft: &mut Draft, intent: &Intent, plan: &Plan, sheet: &Sheet) {
    if sheet.was_read(plan) {
        for (position, (value, computed)) in intent.values.iter().zip(&sheet.inputs.values).enumerate() {
            draft.push(Tag::Computed, position, &value.name, computed.clone());
        }
    }
}

pub(super) fn lay_changes(draft: &mut Draft, plan: &Plan, writes: &[Write]) {
    for write in writes {
        let slot = plan.targets[write.effect];
        match &write.change {
            Change::Add => {}
            Change::Set(field, value) => push_named(draft, Tag::After, slot, field, value.clone()),
            Change::Remove => draft.push(Tag::Remove, slot, "", Value::Null),
        }
    }
}

struct Layout<'a> {
    intent: &'a Intent,
    plan: &'a Plan,
    state: &'a dyn State,
    /// Those that take effect.
    writes: &'a [Write],
    confirmed: bool,
    /// It failed at stage 1 or 2, so it joins no lineage.
    turned_away: bool,
}

impl Layout<'_> {
    /// For each false check that names a scorecard, its step and the card's factors.
    fn factors(&self, sheet: &Sheet, judgement: &Judgement) -> Vec<(usize, Value)> {
        let failed = judgement.marks.iter().enumerate().filter(|(_, mark)| **mark == Mark::Failed);
        let ranked = |step| rank_factors(self.intent, Facts::new(self.plan, sheet), step).ok().flatten();
        failed.filter_map(|(step, _)| Some((step, ranked(step)?))).collect()
    }

    fn identities(&self, draft: &mut Draft, sheet: &Sheet) {
        for (position, (slot, id)) in self.plan.slots.iter().zip(&sheet.ids).enumerate() {
            let tag = match slot.source {
                Source::Added(effect) if self.writes.iter().any(|write| write.effect == effect) => Tag::Put,
                Source::Added(_) => continue,
                _ if self.confirmed && self.plan.targets.contains(&position) => Tag::Row,
                Source::Param(param) if self.intent.params[param].subject && !self.turned_away => Tag::Row,
                Source::Param(_) => Tag::Seen,
                _ if sheet.was_read(self.plan) => Tag::Seen,
                _ => continue,
            };
            let value = match id.as_text() {
                Some(id) if tag != Tag::Seen => {
                    link(self.state, &RowKey { entity: slot.entity.clone(), id: id.clone() })
                }
                _ => Value::List(vec![id.clone()]),
            };
            push_named(draft, tag, position, &slot.entity, value);
        }
    }

    fn readings(&self, draft: &mut Draft, sheet: Sheet) {
        if !sheet.was_read(self.plan) {
            return;
        }
        self.plan
            .reads
            .iter()
            .zip(sheet.reads)
            .for_each(|((slot, field), value)| push_named(draft, Tag::Read, *slot, field, value));
        sheet.totals.into_iter().enumerate().for_each(|(position, total)| draft.push(Tag::Total, position, "", total));
        sheet.secrets.into_iter().for_each(|(step, values)| draft.push(Tag::Secret, step, "", values));
        if !self.confirmed {
            draft.note(Tag::Obstacles, sheet.obstacles);
        }
    }

    /// The rows that its `add`s would have made, computed on the state before it.
    fn attempts(&self, draft: &mut Draft, sheet: &Sheet) {
        let live = Live::new(self.state, &sheet.inputs);
        for (effect, slot) in self.intent.effects.iter().zip(&self.plan.targets).skip(self.intent.always_count) {
            let Effect::Add { entity, set, .. } = effect else { continue };
            draft.push(Tag::Attempt, *slot, entity, Value::Null);
            for (field, rule) in set {
                draft.push(
                    Tag::Tried,
                    *slot,
                    &field.name,
                    evaluate(&rule.expr, &live, &[]).unwrap_or_default().stored_as(&field.kind),
                );
            }
        }
    }
}
