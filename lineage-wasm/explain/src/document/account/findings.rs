//! Each step of a decision as a sentence.

use lineage_proof::value::{Gap, Value};
use lineage_rules::domain::{Factor, InvariantTest, Piece, Template, Test};
use lineage_rules::engine::Mark;
use lineage_rules::language::Env;

use super::CheckInWords;
use super::rule::Teller;
use crate::document::{Explainer, Reason};
use crate::words::{Words, capitalised, humanised};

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

    /// Its reasons, each with the text that a person is given.
    pub(in crate::document) fn reasons_in_words(&self, words: Words) -> Vec<Reason> {
        let told = self.reasons().into_iter().map(|reason| {
            let told = match reason.factor {
                Some(factor) => self.factor(reason.step, factor, words),
                None => self.finding(reason.step, words),
            };
            let code = Some(reason.code.cloned().into());
            Reason { rank: None, name: reason.name.into(), code, text: Value::text(told.reason) }
        });
        told.collect()
    }

    fn factor(&self, step: usize, factor: &Factor, words: Words) -> CheckInWords {
        let title = humanised(&factor.name);
        let written = fill(&factor.reason, Teller::new(self, step, words).unbound(), words);
        let reason = written.unwrap_or_else(|| words.say("factor-lost", &[("name", &title)]));
        CheckInWords { name: factor.name.clone(), title: capitalised(&title), reason, ..CheckInWords::default() }
    }

    fn finding(&self, position: usize, words: Words) -> CheckInWords {
        let (step, mark) = (&self.plan.steps[position], self.sheet.marks[position]);
        let (teller, passed) = (Teller::new(self, position, words), mark == Mark::Passed);
        let filled =
            |template: &Template| fill(template, teller, words).filter(|_| matches!(mark, Mark::Failed | Mark::Waived));
        let is_referable = mark == Mark::Error && step.check().is_some_and(|check| check.refers_on_error);
        let (title, rule) = (words.step(step), self.shown_rule(position));
        let (reason, remedy) = match &step.test {
            Test::Check(check) => (filled(&check.reason), filled(&check.remedy).filter(|_| rule.is_some())),
            Test::Invariant(invariant) => (filled(&invariant.reason), None),
            _ => (None, None),
        };
        let name = [("name", title.as_str())];
        let found = match (&step.test, rule) {
            (Test::Check(_) | Test::Invariant(_), _) if mark == Mark::Error => {
                let id = if is_referable { "check-undecided" } else { "check-unevaluated" };
                Some(words.say(id, &[name[0], ("cause", &self.cause(position, words))]))
            }
            _ if self.gives_reasons_only(step) => {
                reason.is_none().then(|| words.say(if passed { "check-met" } else { "check-not-met" }, &name))
            }
            (_, Some(rule)) => {
                let id = if step.stage == 6 { "afterwards" } else { "sentence" };
                Some(capitalised(
                    &words.say(id, &[("a", &teller.brief(reason.is_some()).statement(&rule.expr, passed))]),
                ))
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
        let factors = self.factors(position).into_iter().map(|factor| self.factor(position, factor, words)).collect();
        CheckInWords {
            name: step.name.clone(),
            title: capitalised(&title),
            reason,
            detail,
            remedy,
            factors,
            is_referable,
        }
    }

    /// Why a step could not be evaluated, as far as this reader can tell.
    fn cause(&self, position: usize, words: Words) -> String {
        let gap = self.judgement.gaps.iter().find(|(step, _)| *step == position).map(|(_, gap)| *gap);
        let (facts, rule) = (self.facts(Some(position)), self.shown_rule(position));
        let exprs = rule.iter().flat_map(|rule| self.intent.with_formulas(&rule.expr));
        let mut values = exprs.flat_map(crate::document::checks::named_values);
        let unset = values.find(|expr| facts.value(expr) == Ok(Value::Null));
        words.text(match (gap, unset) {
            (Some(Gap::Null), Some(unset)) => {
                return words.say("rule-set", &[("a", &Teller::new(self, position, words).noun(unset)), ("is", "no")]);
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

/// An author's text with its values put in; `None` if there is none.
fn fill(template: &Template, teller: Teller, words: Words) -> Option<String> {
    let pieces = words.pick(template)?.iter().map(|piece| match piece {
        Piece::Words(text) => text.clone(),
        Piece::Hole(rule) => teller.hole(&rule.expr),
    });
    Some(pieces.collect::<String>()).filter(|text| !text.is_empty())
}
