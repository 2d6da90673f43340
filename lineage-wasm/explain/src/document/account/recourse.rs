//! What would have passed. It claims no more than was run again.

use lineage_proof::value::{Name, Value};
use lineage_rules::domain::Param;
use lineage_rules::language::{Expr, Node, Operator, Root};
use lineage_rules::whatif::{Adjustment, Recourse};

use crate::document::Explainer;
use crate::words::{Words, capitalised};

impl Explainer<'_> {
    pub(super) fn recourse_in_words(&self, recourse: &Recourse, words: Words) -> Vec<String> {
        if recourse.changes.is_empty() {
            return self.no_recourse(words).into_iter().collect();
        }
        let is_alone = recourse.changes.len() == 1 && recourse.needs_scoring.is_empty();
        let changes = recourse.changes.iter().filter_map(|change| self.adjustment(change, is_alone, words));
        let changes = words.all_of(&changes.collect::<Vec<_>>());
        let checks = |names: &[Name]| {
            let steps = names.iter().filter_map(|name| self.plan.steps.iter().find(|step| step.name == *name));
            words.all_of(&steps.map(|step| words.quoted(&words.step(step))).collect::<Vec<_>>())
        };
        let refers = |name: &Name| {
            self.plan.steps.iter().any(|step| step.name == *name && step.check().is_some_and(|check| check.refers))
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

    fn no_recourse(&self, words: Words) -> Option<String> {
        let adjustable = self.intent.params.iter().filter(|param| param.adjustable && self.sheet.was_read(self.plan));
        let labels: Vec<_> = adjustable.map(|param| words.label(&param.field)).collect();
        let is_hidden = self.judgement.as_stated().any(|step| self.sheet.marks[step].fails());
        let id = if is_hidden { "recourse-hidden" } else { "recourse-none" };
        (!labels.is_empty()).then(|| words.say(id, &[("labels", &words.any_of(&labels))]))
    }

    fn adjustment(&self, change: &Adjustment, is_alone: bool, words: Words) -> Option<String> {
        let position = self.intent.params.iter().position(|param| param.field.name == change.param)?;
        let Param { field, .. } = &self.intent.params[position];
        let id =
            match (&change.value, &self.sheet.inputs.params[position]) {
                (Value::Number(new), Value::Number(old)) if is_alone && !self.is_matched_exactly(position) => {
                    if new < old { "change-up-to" } else { "change-at-least" }
                }
                (Value::Number(_), _) => "change-number",
                _ => "change-other",
            };
        let (label, value) = (words.label(field), words.mention(&change.value, field.unit.as_deref()));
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
