//! `mode=replay` for a restricted reader, from nothing but the parts that they were shown.
//!
//! Each decision is judged again on its own sealed readings, with the rows that differ read from the other world.
//! A step that needs more than that keeps its stated mark, and is named.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Status, Tag};
use lineage_proof::value::{Gap, Name, Row, RowKey, Set, Value};
use lineage_proof::verify::Verified;

use super::unmade::unmade;
use super::{Counterfactual, Flip, Question, Undecided};
use crate::domain::{Source, Test, Versions, values_named};
use crate::engine::{Change, Facts, Mark, MemoryState, Overrides, Reading, Sheet, apply, judge};
use crate::language::{Rule, State};

/// `records` are all that the reader sees in the domain, in log order.
pub fn replay_shown(versions: &Versions, records: &[Verified<Record>], question: &Question) -> Counterfactual {
    let mut worlds = Worlds::empty(versions);
    worlds.unmade = unmade(records.iter().map(|record| &record.draft), &question.without);
    for record in records {
        let outcome = match record.kind() {
            _ if question.without.contains(&record.effect_id()) => None,
            Kind::Decision => Some(worlds.decide_again(record).unwrap_or_else(|| record.draft.clone())),
            Kind::Reversal => worlds.reverse_again(record),
            _ => Some(record.draft.clone()),
        };
        apply(&mut worlds.actual, record.index, record);
        if let Some(outcome) = &outcome {
            apply(&mut worlds.other, record.index, outcome);
            worlds.answer.flipped.extend(Flip::between(versions, record.index, record, outcome));
        }
        // Leaving out a write of a withheld value makes a difference that this reader cannot see.
        let is_dropped = outcome.as_ref().is_none_or(|outcome| outcome.envelope.status != record.envelope.status);
        let hidden = record.tagged(Tag::After).filter(|part| is_dropped && part.value.is_hidden());
        for key in hidden.filter_map(|part| record.row_in(part.label.slot)) {
            worlds.were.entry(key.clone()).or_insert(Row::ghost(key));
        }
        record
            .links()
            .chain(outcome.iter().flat_map(|outcome| outcome.links()))
            .for_each(|link| worlds.compare(link.row));
    }
    let row = question.subject.as_ref().and_then(|key| worlds.other.row(key)).filter(|row| row.is_live());
    Counterfactual { row: row.map(|row| (*row).clone()), ..worlds.answer }
}

struct Worlds<'a> {
    versions: &'a Versions,
    actual: MemoryState,
    other: MemoryState,
    /// The rows that differ, as each world has them.
    were: Overrides,
    would_be: Overrides,
    /// The reviews' decisions that the other world has no ground for.
    unmade: Set<Name>,
    answer: Counterfactual,
}

impl<'a> Worlds<'a> {
    fn empty(versions: &'a Versions) -> Self {
        let (state, rows) = (MemoryState::default(), Overrides::default());
        Self {
            versions,
            actual: state.clone(),
            other: state,
            were: rows.clone(),
            would_be: rows,
            unmade: Set::default(),
            answer: Counterfactual::default(),
        }
    }

    fn compare(&mut self, key: RowKey) {
        let [was, would_be] = [&self.actual, &self.other]
            .map(|state| state.row(&key).map_or(Row::ghost(key.clone()), |row| (*row).clone()));
        // Withheld values look alike, so a row that once differed is never taken to agree again.
        if self.were.contains_key(&key) || !was.reads_as(&would_be) {
            self.were.insert(key.clone(), was);
            self.would_be.insert(key, would_be);
        }
    }

    fn differs(&self, entity: &Name) -> bool {
        self.were.keys().any(|key| key.entity == *entity)
    }

    fn may_notice(&self, rule: &Rule) -> bool {
        rule.expr.paths().flat_map(|path| &path.hops).any(|hop| self.differs(&hop.entity))
            || rule.expr.aggregates().any(|aggregate| self.differs(&aggregate.entity))
    }

    /// Brings the marks of stages 1 to 3 and of the grant up to the other world. Gives those that it cannot tell.
    fn gates(&self, record: &Record, reading: &Reading, sheet: &mut Sheet) -> Vec<Name> {
        let (plan, mut unsure) = (reading.plan, Vec::new());
        let is_gone = |slot: usize| {
            record.row_in(slot as u32).and_then(|key| self.would_be.get(&key)).is_some_and(|row| !row.is_live())
        };
        let mut named = (0..plan.slots.len()).filter(|slot| matches!(plan.slots[*slot].source, Source::Param(_)));
        let role = record.envelope.role.as_ref().and_then(|role| reading.domain.role(role));
        let rules = role
            .iter()
            .flat_map(|role| &role.sees)
            .filter(|sees| named.clone().any(|slot| plan.slots[slot].entity == sees.entity));
        let access_may_differ = rules.into_iter().any(|sees| matches!(&sees.rows, crate::domain::Rows::Where(rule) if rule.expr.aggregates().any(|inner| self.differs(&inner.entity))));
        let lost_a_row = named.any(is_gone);
        let moved = |effect| self.standing(effect).filter(|(was, is)| was != is);
        for (step, mark) in plan.steps.iter().zip(&mut sheet.marks) {
            let now = match step.test {
                Test::RowAccess if lost_a_row && *mark == Mark::Passed => Some(false),
                Test::Parent => moved(record.parent()).map(|(_, stands)| stands),
                Test::Review if self.unmade.contains(&record.effect_id()) => Some(false),
                Test::Review => moved(record.target()).map(|(_, stands)| !stands),
                _ => None,
            };
            let in_doubt = match step.test {
                Test::RowAccess => access_may_differ,
                Test::Grant => plan.grant.as_ref().is_some_and(|grant| self.differs(&grant.entity)),
                _ => false,
            };
            match now {
                Some(false) if *mark != Mark::Skipped => *mark = Mark::Failed,
                // The later stages never ran, so their readings were not taken.
                Some(true) => unsure.push(step.name.clone()),
                _ if in_doubt && *mark != Mark::Skipped => unsure.push(step.name.clone()),
                _ => {}
            }
        }
        unsure
    }

    /// `None` if nothing differs yet.
    fn decide_again(&mut self, record: &Record) -> Option<Draft> {
        let reading = Reading::of(self.versions, record)?;
        let (plan, mut sheet) = (reading.plan, reading.sheet.clone());
        let mut unsure = self.gates(record, &reading, &mut sheet);
        if self.were.is_empty() && sheet.marks == reading.sheet.marks && unsure.is_empty() {
            return None;
        }
        let sealed = Facts {
            writes: &reading.judgement.writes,
            overrides: Some(&self.were),
            ..Facts::new(plan, &reading.sheet)
        };
        let moved = sheet.move_values(reading.intent, &sealed, Some(&self.would_be));
        let may_notice =
            |rule: &Rule| self.may_notice(rule) || values_named(&rule.expr).into_iter().any(|position| moved[position]);
        let facts = Facts { overrides: Some(&self.would_be), sealed_under: Some(&sealed), ..Facts::new(plan, &sheet) };
        let judgement = judge(reading.intent, facts, false);
        let noticed = |step: usize| match &plan.steps[step].test {
            _ if sheet.marks[step] == Mark::Skipped => true,
            Test::Effect(effect) => reading.intent.effects[*effect].rules().any(may_notice),
            Test::Check(check) if check.secret => true,
            _ => plan.steps[step].rule().is_some_and(may_notice),
        };
        unsure.extend(judgement.as_stated().filter(|step| noticed(*step)).map(|step| plan.steps[step].name.clone()));
        unsure.dedup();
        let (status, mut outcome) = (judgement.status(plan), record.draft.clone());
        outcome.envelope.status = Some(status);
        outcome.parts.retain(|part| !matches!(part.label.tag, Tag::Put | Tag::After | Tag::Remove | Tag::Total));
        outcome.parts.retain(|part| part.label.tag != Tag::Factors || !moved.contains(&true));
        for part in &mut outcome.parts {
            match (part.label.tag, &mut part.value) {
                (Tag::Head, Value::List(head)) if head.len() > 1 => head[1] = Mark::spell(&judgement.marks).into(),
                (Tag::Computed, value) => *value = sheet.inputs.values.get(part.label.slot as usize).cloned().into(),
                (Tag::Read, value) => {
                    let row = record
                        .row_in(part.label.slot)
                        .and_then(|key| self.would_be.get(&key))
                        .filter(|row| row.is_live());
                    *value = row.map_or(value.clone(), |row| row.get(&part.label.name).clone());
                }
                _ => {}
            }
        }
        for (position, total) in plan.totals.iter().enumerate().filter(|(_, total)| total.phase == 0) {
            let step = plan.steps.iter().position(|step| step.stage == 4 && step.root == total.root);
            let value = crate::language::Env::total(&Facts { step, ..facts }, &total.aggregate, &[]);
            outcome.push(Tag::Total, position, "", Value::List(vec![value.into()]));
        }
        let mut stated = sheet.afters.iter();
        for write in judgement.kept(reading.intent, status) {
            let slot = plan.targets[write.effect];
            let id = if write.id.is_hidden() { &sheet.ids[slot] } else { &write.id };
            outcome.push(
                if write.change == Change::Add { Tag::Put } else { Tag::Row },
                slot,
                &write.entity,
                Value::List(vec![id.clone()]),
            );
            match (&write.change, if matches!(write.change, Change::Set(..)) { stated.next() } else { None }) {
                (Change::Set(field, value), stated) if value.is_hidden() => {
                    let unmoved = !reading.intent.effects[write.effect].rules().any(may_notice);
                    outcome.push(
                        Tag::After,
                        slot,
                        field,
                        stated.filter(|_| unmoved).cloned().unwrap_or(Value::Gap(Gap::Unloaded)),
                    );
                }
                (Change::Set(field, value), _) => outcome.push(Tag::After, slot, field, value.clone()),
                (Change::Remove, _) => outcome.push(Tag::Remove, slot, "", Value::Null),
                (Change::Add, _) => {}
            }
        }
        if !unsure.is_empty() {
            self.answer.undecided.push(Undecided { effect_id: record.effect_id(), checks: unsure });
        }
        Some(outcome)
    }

    /// Whether a decision that the reader is shown stands in fact, and in the what-if.
    fn standing(&self, effect: Disclosed<&Name>) -> Option<(bool, bool)> {
        let Disclosed::Open(effect_id) = effect else { return None };
        Some((self.actual.stands(effect_id), self.other.stands(effect_id)))
    }

    /// A reversal replays decisions that this reader may not see, so one that meets a difference is not decided again.
    fn reverse_again(&mut self, record: &Record) -> Option<Draft> {
        let mut outcome = record.draft.clone();
        let target = self.standing(record.target());
        if target == Some((true, false)) && record.envelope.status == Some(Status::Confirmed) {
            outcome.envelope.status = Some(Status::Rejected);
            outcome.parts.retain(|part| matches!(part.label.tag, Tag::Target | Tag::Proposer | Tag::Row));
            outcome.note(Tag::Head, Value::List(vec![record.effect_id().into(), Value::text("not_standing")]));
        } else if record.links().any(|link| self.were.contains_key(&link.row)) {
            outcome
                .parts
                .iter_mut()
                .filter(|part| part.label.tag == Tag::After)
                .for_each(|part| part.value = Value::Gap(Gap::Unloaded));
            self.answer.undecided.push(Undecided { effect_id: record.effect_id(), checks: vec!["reversal".into()] });
        }
        Some(outcome)
    }
}
