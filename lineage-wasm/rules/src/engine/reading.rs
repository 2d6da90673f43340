//! A logged decision as one reader can judge it again, from the parts that they hold.

use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Envelope, Part, Tag};
use lineage_proof::value::{Name, Time, Value};

use super::decide::{lay_changes, lay_values};
use super::{Change, Facts, Judgement, Mark, Sheet, Write, judge};
use crate::domain::{Check, Domain, Intent, NamedValue, Plan, Versions};
use crate::language::Rule;

pub struct Reading<'a> {
    /// The version that decided.
    pub domain: &'a Domain,
    pub intent: &'a Intent,
    pub plan: &'a Plan,
    pub sheet: Sheet,
    pub judgement: Judgement,
    /// The positions of the named values whose formula, or one of whose inputs, this reader lacks.
    pub values_as_stated: Vec<usize>,
}

impl<'a> Reading<'a> {
    /// `None` unless it was decided here, under a version and an intent that `versions` hold.
    pub fn of(versions: &'a Versions, draft: &Draft) -> Option<Self> {
        let (domain, intent, plan) = versions.plan_of(draft)?;
        let mut sheet = Sheet::of(draft, intent, plan);
        let values_as_stated = sheet.check_values(intent, plan);
        let judgement = judge(intent, Facts::new(plan, &sheet), false);
        Some(Self { domain, intent, plan, sheet, judgement, values_as_stated })
    }

    /// Of a record with no parts, for speaking of the rules in general.
    pub fn blank(domain: &'a Domain, intent: &'a Intent) -> Self {
        let empty = Draft::new(domain.envelope(Kind::Decision, None, Time::default()));
        let sheet = Sheet::of(&empty, intent, &intent.plan);
        let judgement = Judgement { marks: sheet.marks.clone(), gaps: Vec::new(), writes: Vec::new() };
        Self { domain, intent, plan: &intent.plan, sheet, judgement, values_as_stated: Vec::new() }
    }

    /// Each named value as this reader has it. One that could not be computed is the gap that says why.
    pub fn values(&self) -> impl Iterator<Item = (&'a NamedValue, &Value)> {
        self.intent.values.iter().zip(&self.sheet.inputs.values)
    }

    /// Whether this reader could not compute the named value at `position`, and has at most the record's word for it.
    pub fn is_value_as_stated(&self, position: usize) -> bool {
        self.values_as_stated.contains(&position)
    }

    /// Evaluates as step `step` did. Without a step, as on the state before the decision.
    pub fn facts(&self, step: Option<usize>) -> Facts<'_> {
        let after = step.is_some_and(|step| self.plan.steps[step].stage == 6);
        Facts { writes: if after { &self.judgement.writes } else { &[] }, step, ..Facts::new(self.plan, &self.sheet) }
    }

    /// A rule that this reader may be shown. The browser of an auditor who views as another role still holds the secret ones.
    pub fn shown_rule(&self, position: usize) -> Option<&Rule> {
        let step = &self.plan.steps[position];
        let is_given =
            |_: &Check| self.sheet.secrets.iter().any(|(of, readings)| *of == position && *readings != Value::WITHHELD);
        step.rule().filter(|_| step.check().filter(|check| check.secret).is_none_or(is_given))
    }

    /// The first failing name, as stated.
    pub fn failed_check(&self) -> Option<Name> {
        self.plan.failures(&self.sheet.marks).into_iter().next()
    }

    /// The record as it would read if its values, verdict, changes and reasons were the ones that this reader computed.
    /// All else is copied, since it is what the computation took as given.
    pub fn replayed(&self, logged: &Draft) -> Draft {
        let mut marks = self.judgement.marks.clone();
        let role = logged.envelope.role.as_ref().and_then(|role| self.domain.role(role));
        if let Some(first) = marks.first_mut() {
            *first = Mark::of(role.is_some_and(|role| role.can.contains(&self.intent.name)));
        }
        let status = self.plan.status(&marks);
        let mut own = Draft::new(Envelope { status: Some(status), ..logged.envelope.clone() });
        let writes = self.judgement.kept(self.intent, status);
        let mut values_are_laid = false;
        let mut changes_are_laid = false;
        for part in &logged.parts {
            match part.label.tag {
                Tag::Head => {
                    let today = self.sheet.inputs.today.clone();
                    own.note(
                        Tag::Head,
                        Value::List(vec![logged.effect_id().into(), Mark::spell(&marks).into(), today]),
                    );
                }
                Tag::Computed if values_are_laid => {}
                Tag::Computed => {
                    lay_values(&mut own, self.intent, self.plan, &self.sheet);
                    values_are_laid = true;
                }
                Tag::Factors => {}
                tag if tag.is_identity() => own.parts.push(self.identity(part, writes)),
                tag if tag.is_change() && changes_are_laid => {}
                tag if tag.is_change() => {
                    lay_changes(&mut own, self.plan, writes);
                    changes_are_laid = true;
                }
                _ => own.parts.push(part.clone()),
            }
        }
        if !changes_are_laid {
            lay_changes(&mut own, self.plan, writes);
        }
        if !values_are_laid {
            lay_values(&mut own, self.intent, self.plan, &self.sheet);
        }
        self.lay_factors(&mut own, logged);
        // A row that it writes to must be named.
        for write in writes {
            let slot = self.plan.targets[write.effect];
            if own.identity(slot as u32).is_none() {
                own.push(Tag::Row, slot, &write.entity, Value::Null);
            }
        }
        own
    }

    /// A row that is added is a `Put`, one that is changed is a `Row`, and its id is the one that the effect computed.
    fn identity(&self, logged: &Part, writes: &[Write]) -> Part {
        let mut own = logged.clone();
        let mut writes = writes.iter().filter(|write| self.plan.targets[write.effect] == logged.label.slot as usize);
        let first = writes.next();
        own.label.tag = match first {
            Some(write) if write.change == Change::Add => Tag::Put,
            None if logged.label.tag != Tag::Put => logged.label.tag,
            _ => Tag::Row,
        };
        if let Some(write) = first.filter(|write| !write.id.is_hidden() && write.id != *logged.id()) {
            own.value = Value::List(vec![write.id.clone()]);
        }
        own
    }

    /// The first step whose stated mark is not the one that this reader's run gave.
    pub fn disputed_step(&self) -> Option<&Name> {
        let mut steps = self.plan.steps.iter().zip(self.judgement.marks.iter().zip(&self.sheet.marks));
        steps.find(|(_, (own, stated))| own != stated).map(|(step, _)| &step.name)
    }
}
