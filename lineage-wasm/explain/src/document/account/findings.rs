//! Each step of a decision as a sentence.

use lineage_proof::value::{Gap, Value};
use lineage_rules::domain::{InvariantTest, Piece, Template, Test};
use lineage_rules::engine::Mark;
use lineage_rules::language::Env;

use super::CheckInWords;
use super::rule::Teller;
use crate::document::Explainer;
use crate::words::{Words, capitalised};

impl Explainer<'_> {
    /// The steps whose mark is `wanted`. The stages' own steps are given only when they fail.
    pub(super) fn findings(&self, words: Words, wanted: impl Fn(Mark) -> bool) -> Vec<CheckInWords> {
        let mut findings = Vec::new();
        for (position, (step, mark)) in self.plan.steps.iter().zip(&self.sheet.marks).enumerate() {
            let is_authored = matches!(step.test, Test::Check(_) | Test::Invariant(_));
            if wanted(*mark) && (is_authored || mark.fails()) {
                let finding = self.finding(position, words);
                findings.extend((!findings.contains(&finding)).then_some(finding));
            }
        }
        findings
    }

    fn finding(&self, position: usize, words: Words) -> CheckInWords {
        let (step, mark) = (&self.plan.steps[position], self.sheet.marks[position]);
        let (teller, passed) = (Teller::new(self, position, words), mark == Mark::Passed);
        let filled = |template: &Template| {
            let pieces = template.get(words.language()).filter(|_| matches!(mark, Mark::Failed | Mark::Waived))?;
            let pieces = pieces.iter().map(|piece| match piece {
                Piece::Words(text) => text.clone(),
                Piece::Hole(rule) => teller.hole(&rule.expr),
            });
            Some(pieces.collect::<String>()).filter(|text| !text.is_empty())
        };
        let (title, rule) = (words.step(step), self.shown_rule(position));
        let (reason, remedy) = match &step.test {
            Test::Check(check) => (filled(&check.reason), filled(&check.remedy).filter(|_| rule.is_some())),
            Test::Invariant(invariant) => (filled(&invariant.reason), None),
            _ => (None, None),
        };
        let name = [("name", title.as_str())];
        let found = match (&step.test, rule) {
            (Test::Check(_) | Test::Invariant(_), _) if mark == Mark::Error => {
                Some(words.say("check-error", &[name[0], ("cause", &self.cause(position, words))]))
            }
            (_, Some(rule)) => {
                let id = if step.stage == 6 { "afterwards" } else { "sentence" };
                Some(capitalised(&words.say(id, &[("a", &teller.brief(reason.is_some()).clause(&rule.expr, passed))])))
            }
            (Test::Check(_), None) => {
                reason.is_none().then(|| words.say(if passed { "secret-passed" } else { "secret-failed" }, &name))
            }
            _ => Some(self.stage(position, words)),
        };
        let (reason, detail) = match reason {
            Some(reason) => (reason, found),
            None => (found.unwrap_or_default(), None),
        };
        CheckInWords { name: step.name.clone(), title: capitalised(&title), reason, detail, remedy }
    }

    /// Why a step could not be evaluated, as far as this reader can tell.
    fn cause(&self, position: usize, words: Words) -> String {
        let gap = self.judgement.gaps.iter().find(|(step, _)| *step == position).map(|(_, gap)| *gap);
        let (facts, rule) = (self.facts(Some(position)), self.shown_rule(position));
        let mut values = rule.iter().flat_map(|rule| crate::document::checks::named_values(&rule.expr));
        let unset = values.find(|expr| facts.value(expr) == Ok(Value::Null));
        words.text(match (gap, unset) {
            (Some(Gap::Null), Some(unset)) => {
                return words
                    .say("set", &[("a", &Teller::new(self, position, words).phrase(unset, None)), ("is", "no")]);
            }
            (Some(Gap::Null), None) => "cause-null",
            (Some(Gap::Overflow), _) => "cause-overflow",
            (Some(Gap::DivisionByZero), _) => "cause-zero",
            (Some(Gap::MissingRow), _) => "cause-row",
            (Some(Gap::Mismatch), _) => "cause-type",
            (Some(Gap::NoMatch), _) => "cause-no-match",
            (Some(Gap::Overlap), _) => "cause-overlap",
            (Some(Gap::Erased), _) => "cause-erased",
            _ => "cause-hidden",
        })
    }

    /// A step that has no rule to quote.
    fn stage(&self, position: usize, words: Words) -> String {
        let (step, mark) = (&self.plan.steps[position], self.sheet.marks[position]);
        let entity = |name: &str| words.entity(self.domain, name);
        let (id, detail) = match &step.test {
            Test::Role => ("stage-role", words.value(&self.sheet.inputs.role, None)),
            Test::RowAccess => ("stage-row-access", String::new()),
            Test::Parent => ("stage-parent", String::new()),
            Test::Review => ("stage-review", String::new()),
            Test::Grant => {
                let id = if mark == Mark::Error { "stage-grant-error" } else { "stage-grant" };
                (id, self.plan.grant.iter().map(|grant| entity(&grant.entity)).collect())
            }
            Test::Effect(_) => ("stage-effect", self.cause(position, words)),
            Test::UniqueId(effect) => ("stage-unique-id", entity(self.intent.effects[*effect].entity())),
            Test::Invariant(invariant) if let InvariantTest::Transitions { field, .. } = &invariant.test => {
                let (facts, of) = (self.facts(Some(position)), &invariant.entity);
                let row = step.root.map_or(Value::Null, |slot| facts.id_in(slot));
                let ends = row.as_text().map(|id| (facts.before(of, id, field), facts.field(of, id, field)));
                let (from, to) = ends.unwrap_or((Err(Gap::Withheld), Err(Gap::Withheld)));
                let unit = self.domain.field(of, field).and_then(|field| field.unit.as_deref());
                let id = match (mark, &from, &to) {
                    (Mark::Passed, ..) => "transition-passed",
                    (_, Ok(_), Ok(_)) => "transition-failed",
                    _ => "transition-hidden",
                };
                let (from, to) = (words.mention(&from.into(), unit), words.mention(&to.into(), unit));
                let label = words.field(self.domain, of, field);
                return words.say(id, &[("owner", &entity(of)), ("label", &label), ("from", &from), ("to", &to)]);
            }
            _ => ("stage-references", String::new()),
        };
        words.say(id, &[("a", &detail)])
    }
}
