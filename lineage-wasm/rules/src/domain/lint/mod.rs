//! Warnings about rules and tables that are valid, and are unlikely to do what their author means.

mod coverage;
mod unguarded;

use lineage_proof::value::{Set, Type};

use super::read::pointer_to;
use super::{Check, Domain, Formula, Intent, Problem, Step, flow};
use crate::language::{Edition, Expr, Node, Operator, Rule};

/// The code of a warning that only those with time zone data can rule out.
pub const CLOCK_CHANGE: &str = "clock-change";

/// A rule, and where it stands.
struct Placed<'a> {
    intent: Option<&'a Intent>,
    rule: &'a Rule,
    pointer: String,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// Its result may not be null: a check, or a scorecard's factor.
    Test,
    /// A named value, which may be null.
    Value,
    /// It runs only once the conditions have passed.
    Effect,
    /// Its errors go to a person, so they are expected.
    Referred,
}

impl Placed<'_> {
    fn warning(&self, code: &'static str, at: &Expr, message: String) -> Problem {
        Problem::warning(code, &self.pointer, message).at_byte(at.span.start)
    }
}

pub(super) fn warnings(domain: &Domain) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for placed in rules(domain) {
        warnings.extend(unguarded::warnings(&placed));
        warnings.extend(clock_changes(domain, &placed));
    }
    for table in &domain.tables {
        warnings.extend(coverage::warnings(table, &pointer_to("/tables", &table.name)));
    }
    warnings.extend(self_reviews(domain));
    // A grant's rules are compiled once for each of its intents.
    let mut distinct = Vec::new();
    for warning in warnings {
        if !distinct.contains(&warning) {
            distinct.push(warning);
        }
    }
    distinct
}

/// An appeal through a link is its user's own, whoever made the link.
fn self_reviews(domain: &Domain) -> impl Iterator<Item = Problem> {
    let roles = domain.roles.iter().filter(|role| role.reviews && !role.acts_for.is_empty());
    roles.map(|role| {
        let pointer = format!("{}/actsFor", pointer_to("/roles", &role.name));
        let message = format!("`{}` can make a person's link, appeal through it, and settle that appeal", role.name);
        Problem::warning("self-review", pointer, message).advising("give `reviews` and `actsFor` to different roles")
    })
}

fn rules(domain: &Domain) -> Vec<Placed<'_>> {
    let mut rules = Vec::new();
    for (intent, rule, pointer) in flow::verdict_rules(domain) {
        let is_own = |check: &&Check| pointer.strip_suffix("/check") == Some(&check.pointer);
        let refers = intent.and_then(|intent| checks(intent).find(is_own)).is_some_and(|check| check.refers_on_error);
        rules.push(Placed { intent, rule, pointer, usage: if refers { Usage::Referred } else { Usage::Test } });
    }
    for intent in &domain.intents {
        let referred = referred_values(intent);
        for (position, value) in intent.values.iter().enumerate() {
            let usage = match value.formula {
                _ if referred.contains(&position) => Usage::Referred,
                Formula::Scorecard(_) => Usage::Test,
                _ => Usage::Value,
            };
            for (at, rule) in value.rules().into_iter().enumerate() {
                rules.push(Placed { intent: Some(intent), rule, pointer: value.pointer_of(at), usage });
            }
        }
    }
    for (intent, _, rule, pointer) in flow::writes(domain) {
        rules.push(Placed { intent: Some(intent), rule, pointer, usage: Usage::Effect });
    }
    rules
}

fn checks(intent: &Intent) -> impl Iterator<Item = &Check> {
    intent.plans().flat_map(|plan| &plan.steps).filter_map(Step::check)
}

/// The named values that only checks with `onError: refer` rest on.
fn referred_values(intent: &Intent) -> Set<usize> {
    let used_by = |refers: bool| -> Set<usize> {
        let rules = checks(intent).filter(|check| check.refers_on_error == refers).flat_map(|check| &check.rule);
        let exprs = rules.flat_map(|rule| intent.with_formulas(&rule.expr));
        exprs.flat_map(Expr::all).filter_map(Expr::named_value).collect()
    };
    used_by(true).difference(&used_by(false)).copied().collect()
}

/// `today` is a midnight, and a day is 24 hours, so their sum is no midnight once the clocks have changed.
fn clock_changes(domain: &Domain, placed: &Placed) -> Vec<Problem> {
    if domain.timezone == "UTC" {
        return Vec::new();
    }
    let moves_today = |expr: &&Expr| match &expr.node {
        Node::Binary(Operator::Add | Operator::Subtract, left, right) => {
            expr.kind == Type::Time && [left, right].iter().any(|side| matches!(side.node, Node::Today))
        }
        _ => false,
    };
    let edition = if domain.edition == Edition::One { "add `edition: 2`, and " } else { "" };
    let warning = |expr: &Expr| {
        let zone = &domain.timezone;
        let message = format!("a day is 24 hours here, so this is an hour off when the clocks change in {zone}");
        let advice = format!("{edition}count with dates, as in date(now) + 14 days");
        placed.warning(CLOCK_CHANGE, expr, message).suggesting(advice)
    };
    placed.rule.expr.all().into_iter().filter(moves_today).map(warning).collect()
}
