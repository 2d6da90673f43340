//! What would have passed. It claims no more than was run again.

use lineage_proof::value::{Name, Value};
use lineage_rules::domain::{Check, Effect, Param, Test, values_named};
use lineage_rules::engine::Mark;
use lineage_rules::language::{Edition, Expr, Node, Operator, Root, Rule};
use lineage_rules::whatif::{Adjustment, Recourse};

use crate::document::Explainer;
use crate::words::{Words, capitalised};

impl Explainer<'_> {
    pub(super) fn recourse_in_words(&self, recourse: &Recourse, words: Words) -> Vec<String> {
        let mut failed = self.ran().filter(|(position, _)| self.sheet.marks[*position].fails());
        if failed.all(|(_, step)| self.gives_reasons_only(step)) {
            return Vec::new();
        }
        let mut sentences = self.search_in_words(recourse, words);
        sentences.extend((recourse.by_server && !sentences.is_empty()).then(|| words.text("recourse-by-server")));
        sentences
    }

    fn search_in_words(&self, recourse: &Recourse, words: Words) -> Vec<String> {
        if recourse.changes.is_empty() {
            return self.no_recourse(recourse, words).into_iter().collect();
        }
        let is_alone = recourse.changes.len() == 1 && recourse.needs_scoring.is_empty();
        let changes = recourse.changes.iter().filter_map(|change| self.adjustment(change, is_alone, words));
        let changes = words.all_of(&changes.collect::<Vec<_>>());
        let checks = |names: &[Name]| {
            let steps = names.iter().filter_map(|name| self.plan.steps.iter().find(|step| step.name == *name));
            words.all_of(&steps.map(|step| words.quoted(&words.step(step))).collect::<Vec<_>>())
        };
        let refers = |name: &Name| {
            let mut steps = self.plan.steps.iter().zip(&self.sheet.marks).filter(|(step, _)| step.name == *name);
            let refers = |check: &Check, mark| check.refers || (mark == Mark::Error && check.refers_on_error);
            steps.any(|(step, mark)| step.check().is_some_and(|check| refers(check, *mark)))
        };
        let scores = recourse.needs_scoring.iter().filter_map(|name| self.intent.param(name));
        let scores = words.all_of(&scores.map(|param| words.label(&param.field)).collect::<Vec<_>>());
        let mut failing = recourse.unresolved.clone();
        failing.retain(|name| !recourse.not_rerun.contains(name));
        let id = match () {
            _ if !scores.is_empty() => "recourse-scoring",
            _ if !failing.iter().all(refers) => "recourse-partial",
            _ if !recourse.not_rerun.is_empty() => "recourse-unsure",
            _ if !failing.is_empty() => "recourse-referred",
            _ => "recourse-passed",
        };
        let mut sentences = vec![capitalised(&words.say(id, &[("changes", &changes), ("scores", &scores)]))];
        let unresolved = if id == "recourse-referred" { &[][..] } else { &failing };
        for (id, names) in [("recourse-unresolved", unresolved), ("recourse-not-rerun", &recourse.not_rerun)] {
            sentences.extend((!names.is_empty()).then(|| words.say(id, &[("checks", &checks(names))])));
        }
        sentences
    }

    fn no_recourse(&self, recourse: &Recourse, words: Words) -> Option<String> {
        let failed = || self.ran().map(|(step, _)| step).filter(|step| self.sheet.marks[*step].fails());
        let adjustable = || (0..self.intent.params.len()).filter(|param| self.intent.params[*param].adjustable);
        // If one failure turns on nothing that can be adjusted, there was nothing to look for.
        let could_help = failed().all(|step| adjustable().any(|param| self.may_turn_on(step, param)));
        if !could_help || !self.sheet.was_read(self.plan) {
            return None;
        }
        let tried = adjustable().filter(|param| failed().any(|step| self.may_turn_on(step, *param)));
        let labels: Vec<_> = tried.map(|param| words.label(&self.intent.params[param].field)).collect();
        let rests_on_stated = |step: usize| {
            let mut named = self
                .shown_rule(step)
                .into_iter()
                .flat_map(|rule| self.intent.with_formulas(&rule.expr))
                .flat_map(values_named);
            self.judgement.as_stated().any(|stated| stated == step)
                || named.any(|position| self.is_value_as_stated(position))
        };
        let is_hidden = match recourse.by_server {
            true => recourse.unresolved.iter().any(|name| recourse.not_rerun.contains(name)),
            false => self.ran().any(|(step, _)| self.sheet.marks[step].fails() && rests_on_stated(step)),
        };
        let id = if is_hidden { "recourse-hidden" } else { "recourse-none" };
        (!labels.is_empty()).then(|| words.say(id, &[("labels", &words.any_of(&labels))]))
    }

    /// False only where this reader can see that the step does not depend on the parameter.
    fn may_turn_on(&self, step: usize, param: usize) -> bool {
        match (&self.plan.steps[step].test, self.shown_rule(step)) {
            (Test::Role | Test::Parent | Test::Review, _) => false,
            (Test::RowAccess | Test::References, _) => self.intent.params[param].field.kind.entity().is_some(),
            (Test::UniqueId(effect), _) => {
                matches!(&self.intent.effects[*effect], Effect::Add { id: Some(id), .. } if self.reads(id, param))
            }
            (Test::Check(_), Some(rule)) => self.reads(rule, param),
            // An invariant meets a parameter only in the fields that are set from it.
            (Test::Invariant(_), Some(rule)) => {
                let is_tested =
                    |name: &Name| rule.expr.paths().flat_map(|path| &path.hops).any(|hop| hop.field == *name);
                self.intent.effects.iter().any(|effect| {
                    let mut writes = effect.writes().into_iter();
                    writes.any(|(field, value)| is_tested(&field.name) && self.reads(value, param))
                })
            }
            _ => true,
        }
    }

    fn reads(&self, rule: &Rule, param: usize) -> bool {
        let name = &self.intent.params[param].field.name;
        let exprs = self.intent.with_formulas(&rule.expr);
        exprs.iter().flat_map(|expr| expr.paths()).any(|path| match path.root {
            Root::Param(own) => own == param || self.intent.params[own].from.contains(name),
            Root::Value(position) => self.is_value_as_stated(position),
            _ => false,
        })
    }

    fn adjustment(&self, change: &Adjustment, is_alone: bool, words: Words) -> Option<String> {
        let position = self.intent.params.iter().position(|param| param.field.name == change.param)?;
        let Param { field, places, .. } = &self.intent.params[position];
        let id =
            match (&change.value, &self.sheet.inputs.params[position]) {
                (Value::Number(new), Value::Number(old)) if is_alone && !self.is_matched_exactly(position) => {
                    if new < old { "change-up-to" } else { "change-at-least" }
                }
                (Value::Number(_), _) => "change-number",
                _ => "change-other",
            };
        let label = words.label(field);
        let value = match &change.value {
            Value::Number(whole) if *places == 0 && self.domain.edition == Edition::Two => {
                words.bare_amount(*whole, field.unit.as_deref())
            }
            value => words.mention(value, field.unit.as_deref()),
        };
        let article = if label.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
        Some(words.say(id, &[("article", article), ("label", &label), ("value", &value)]))
    }

    /// Whether some rule asks for particular values of a parameter, so that the one found is no bound.
    fn is_matched_exactly(&self, param: usize) -> bool {
        let is_match = |node: &Expr| {
            matches!(node.node, Node::Binary(Operator::Equal | Operator::In, ..))
                && node.paths().any(|path| path.root == Root::Param(param))
        };
        (0..self.plan.steps.len())
            .filter_map(|step| self.shown_rule(step))
            .flat_map(|rule| rule.expr.all())
            .any(is_match)
    }
}
