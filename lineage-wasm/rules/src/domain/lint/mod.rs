//! Warnings about rules and tables that are valid, and are unlikely to do what their author means.

mod coverage;
mod unguarded;

use lineage_proof::value::Type;

use super::read::pointer_to;
use super::{Domain, Intent, Problem, flow};
use crate::language::{Edition, Expr, Node, Operator, Rule};

/// The code of a warning that only those with time zone data can rule out.
pub const CLOCK_CHANGE: &str = "clock-change";

/// A rule, and where it stands.
struct Placed<'a> {
    intent: Option<&'a Intent>,
    rule: &'a Rule,
    pointer: String,
    /// Whether it runs only once the conditions have passed.
    is_effect: bool,
}

impl Placed<'_> {
    fn warning(&self, code: &'static str, at: &Expr, message: String) -> Problem {
        Problem { offset: Some(at.span.start), ..Problem::warning(code, &self.pointer, message) }
    }
}

pub(super) fn warnings(domain: &Domain) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for placed in rules(domain) {
        warnings.extend(unguarded::warnings(domain, &placed));
        warnings.extend(clock_changes(domain, &placed));
    }
    for table in &domain.tables {
        warnings.extend(coverage::warnings(table, &pointer_to("/tables", &table.name)));
    }
    // A grant's rules are compiled once for each of its intents.
    let mut distinct = Vec::new();
    for warning in warnings {
        if !distinct.contains(&warning) {
            distinct.push(warning);
        }
    }
    distinct
}

fn rules(domain: &Domain) -> Vec<Placed<'_>> {
    let mut rules = Vec::new();
    for (intent, rule, pointer) in flow::verdict_rules(domain) {
        rules.push(Placed { intent, rule, pointer, is_effect: false });
    }
    for (intent, _, rule, pointer) in flow::writes(domain) {
        rules.push(Placed { intent: Some(intent), rule, pointer, is_effect: true });
    }
    rules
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
