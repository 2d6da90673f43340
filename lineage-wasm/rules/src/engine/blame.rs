//! Names the rule that used up a budget of steps. Names are shown to all, even that of a secret check.

use crate::domain::{Intent, Plan, Step};
use crate::language::Aggregate;

impl Intent {
    pub(super) fn rule_named(&self, step: &str) -> String {
        format!("the rule `{step}` of `{}`", self.name)
    }

    pub(super) fn rule_holding(&self, plan: &Plan, aggregate: &Aggregate) -> String {
        let holds_it = |step: &&Step| {
            step.rule().is_some_and(|rule| rule.expr.aggregates().any(|own| own.number == aggregate.number))
        };
        match plan.steps.iter().find(holds_it) {
            Some(step) => self.rule_named(&step.name),
            None => format!("the {} over {} in `{}`", aggregate.fold.spelling(), aggregate.entity, self.name),
        }
    }
}
