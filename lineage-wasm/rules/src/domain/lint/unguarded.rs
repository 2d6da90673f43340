//! Finds optional parameters that are used where a null is an error, with nothing to rule one out.

use super::{Placed, Usage};
use crate::domain::{Intent, Problem};
use crate::language::{Expr, Function, Node, Operator, Root};

pub(super) fn warnings(placed: &Placed) -> Vec<Problem> {
    let Some(intent) = placed.intent.filter(|_| placed.usage != Usage::Referred) else { return Vec::new() };
    let mut set = Vec::new();
    if placed.usage == Usage::Effect {
        let binding = intent.conditions.iter().filter(|check| !check.waivable && !check.refers);
        set.extend(binding.flat_map(|check| &check.rule).flat_map(|rule| set_if(&rule.expr, true)));
    }
    let mut search = Search { intent, found: Vec::new() };
    search.visit(&placed.rule.expr, placed.usage == Usage::Test, &set);
    let warning = |(position, expr): (usize, &Expr)| {
        let name = &intent.params[position].field.name;
        let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let written = if is_word { name.to_string() } else { format!("`{name}`") };
        let message = format!("`{name}` is optional, and this is an error whenever it is left out");
        let advice = format!("test {written} != null first, or write coalesce({written}, …)");
        placed.warning("unguarded", expr, message).suggesting(advice)
    };
    search.found.into_iter().map(warning).collect()
}

fn param(expr: &Expr) -> Option<usize> {
    if let Root::Param(position) = expr.path()?.root { Some(position) } else { None }
}

/// The parameters that cannot be null, given that `test` came out as `truth`.
fn set_if(test: &Expr, truth: bool) -> Vec<usize> {
    match &test.node {
        Node::Not(inner) => set_if(inner, !truth),
        Node::Binary(joint @ (Operator::And | Operator::Or), left, right) => {
            let mut set = set_if(left, truth);
            if (*joint == Operator::And) == truth {
                set.extend(set_if(right, truth));
            } else {
                // Either the left side settled it, or the right side did after the left had not.
                let by_right = [set_if(left, !truth), set_if(right, truth)].concat();
                set.retain(|position| by_right.contains(position));
            }
            set
        }
        Node::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right) => {
            let are_equal = (*operator == Operator::Equal) == truth;
            let set = |own: &Expr, other: &Expr| {
                let is_path = own.path().is_some_and(|path| !path.hops.is_empty());
                param(own).filter(|_| is_path || other.fixed_value().is_some_and(|value| value.is_null() != are_equal))
            };
            set(left, right).into_iter().chain(set(right, left)).collect()
        }
        Node::Binary(..) => needed(test),
        _ => param(test).into_iter().collect(),
    }
}

/// The parameters without which a comparison or a sum would have been an error.
fn needed(expr: &Expr) -> Vec<usize> {
    match &expr.node {
        Node::Binary(Operator::And | Operator::Or | Operator::Equal | Operator::NotEqual, ..) => Vec::new(),
        Node::Binary(_, left, right) => [needed(left), needed(right)].concat(),
        _ => param(expr).into_iter().collect(),
    }
}

struct Search<'a> {
    intent: &'a Intent,
    /// The first use of each.
    found: Vec<(usize, &'a Expr)>,
}

impl<'a> Search<'a> {
    /// `must_be_set` says that a null from `expr` would be an error. `set` holds the parameters that are known to be.
    fn visit(&mut self, expr: &'a Expr, must_be_set: bool, set: &[usize]) {
        let given = |test: &Expr, truth: bool| [set, &set_if(test, truth)].concat();
        match &expr.node {
            Node::Path(path) => {
                let Some(position) = param(expr).filter(|_| must_be_set || !path.hops.is_empty()) else { return };
                let is_known = set.contains(&position) || self.found.iter().any(|(found, _)| *found == position);
                if self.intent.params[position].optional && !is_known {
                    self.found.push((position, expr));
                }
            }
            Node::Binary(joint @ (Operator::And | Operator::Or), left, right) => {
                self.visit(left, true, set);
                self.visit(right, true, &given(left, *joint == Operator::And));
            }
            Node::Call(Function::If, arguments) if let [test, yes, no] = &arguments[..] => {
                self.visit(test, true, set);
                self.visit(yes, must_be_set, &given(test, true));
                self.visit(no, must_be_set, &given(test, false));
            }
            Node::Aggregate(aggregate) => {
                aggregate.filter.iter().for_each(|filter| self.visit(filter, true, set));
                let set = aggregate.filter.as_ref().map_or(set.to_vec(), |filter| given(filter, true));
                self.visit(&aggregate.term, true, &set);
            }
            node => {
                let takes_null = matches!(
                    node,
                    Node::Binary(Operator::Equal | Operator::NotEqual, ..)
                        | Node::Call(Function::Coalesce, _)
                        | Node::List(_)
                        | Node::Record(_)
                        | Node::Table(..)
                );
                expr.children().into_iter().for_each(|child| self.visit(child, !takes_null, set));
            }
        }
    }
}
