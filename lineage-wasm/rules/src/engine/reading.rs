//! A logged decision as one reader can judge it again, from the parts that they hold.

use lineage_proof::record::{Draft, Status, Tag};
use lineage_proof::value::{Name, Value};

use super::{Change, Facts, Judgement, Sheet, judge};
use crate::domain::{Check, Domain, Intent, Plan, Versions};
use crate::language::Rule;

pub struct Reading<'a> {
    /// The version that decided.
    pub domain: &'a Domain,
    pub intent: &'a Intent,
    pub plan: &'a Plan,
    pub sheet: Sheet,
    pub judgement: Judgement,
}

impl<'a> Reading<'a> {
    /// `None` unless it was decided here, under a version and an intent that `versions` hold.
    pub fn of(versions: &'a Versions, draft: &Draft) -> Option<Self> {
        let (domain, intent, plan) = versions.plan_of(draft)?;
        let sheet = Sheet::of(draft, intent, plan);
        let judgement = judge(intent, Facts::new(plan, &sheet), false);
        Some(Self { domain, intent, plan, sheet, judgement })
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

    /// Where the record says something that its own rules and readings do not give.
    pub fn contradiction(&self, draft: &Draft) -> Option<String> {
        let (marks, status) = (&self.judgement.marks, self.judgement.status(self.plan));
        if let Some(step) = (0..marks.len()).find(|step| marks[*step] != self.sheet.marks[*step]) {
            return Some(format!(
                "its rules do not give the verdict that it states for `{}`",
                self.plan.steps[step].name
            ));
        }
        let may_propose = draft.envelope.role.as_ref().and_then(|role| self.domain.role(role));
        if may_propose.is_some_and(|role| role.can.contains(&self.intent.name))
            != (marks.first() == Some(&super::Mark::Passed))
        {
            return Some("its rules do not give the verdict that it states for `role`".into());
        }
        if draft.envelope.status != Some(status) {
            return Some(format!("its checks make it {}, which is not the verdict that it states", status.name()));
        }
        let made =
            self.judgement.writes.iter().filter(|write| status == Status::Confirmed && write.change != Change::Add);
        let mut stated = draft
            .parts
            .iter()
            .filter(|part| matches!(part.label.tag, Tag::After | Tag::OpenAfter | Tag::Remove | Tag::Owner));
        let agree = |a: &Value, b: &Value| a == b || a.is_hidden() || b.is_hidden();
        for write in made {
            let slot = self.plan.targets[write.effect];
            let part = stated
                .next()
                .filter(|part| part.label.slot as usize == slot && agree(&write.id, &self.sheet.ids[slot]));
            let matches = part.is_some_and(|part| match &write.change {
                Change::Set(field, value) => {
                    part.label.tag == Tag::After && part.label.name == *field && agree(value, &part.value)
                }
                _ => part.label.tag == Tag::Remove,
            });
            if !matches {
                let field = if let Change::Set(field, _) = &write.change { format!(".{field}") } else { String::new() };
                return Some(format!("its rules do not give the change that it states to {}{field}", write.entity));
            }
        }
        let adds = self
            .judgement
            .writes
            .iter()
            .filter(|write| status == Status::Confirmed && write.change == Change::Add)
            .count();
        let extra = stated.next().is_some() || draft.tagged(Tag::Put).count() != adds;
        extra.then(|| "it states a change that its rules do not make".into())
    }
}
