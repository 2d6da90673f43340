//! A check that caps a sum or a count, in the numbers that a bar is drawn from.

use lineage_proof::value::{Decimal, Name};
use lineage_rules::engine::Facts;
use lineage_rules::language::{Expr, Fold, Node, Operator};

use crate::document::Explainer;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    /// What the contributors come to.
    pub counted: Decimal,
    /// With what this decision adds.
    pub total: Decimal,
    pub limit: Decimal,
    pub unit: Option<Name>,
}

impl Explainer<'_> {
    /// For a rule whose one aggregate stands in `aggregate [+ x] <= limit`, if the reader holds all three values.
    pub(super) fn limit(&self, facts: &Facts, rule: &Expr) -> Option<Limit> {
        let number = |expr: &Expr| facts.value(expr).ok()?.as_number();
        let tests = if rule.aggregates().count() == 1 { rule.conjuncts() } else { Vec::new() };
        tests.into_iter().find_map(|test| {
            let (total, limit) = match &test.node {
                Node::Binary(Operator::AtMost | Operator::Less, total, limit)
                | Node::Binary(Operator::AtLeast | Operator::Greater, limit, total) => (&**total, &**limit),
                _ => return None,
            };
            let terms = if let Node::Binary(Operator::Add, ..) = total.node { total.children() } else { vec![total] };
            let adds_up = |term: &&Expr| term.aggregate().is_some_and(|it| matches!(it.fold, Fold::Sum | Fold::Count));
            let counted = terms.into_iter().find(adds_up)?;
            let unit = [counted, limit].into_iter().find_map(|expr| self.described_by(expr)?.unit.clone());
            Some(Limit { counted: number(counted)?, total: number(total)?, limit: number(limit)?, unit })
        })
    }
}
