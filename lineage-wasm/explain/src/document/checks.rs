//! The checks of a decision, with the values that they read.

use lineage_proof::record::SealedTotal;
use lineage_proof::value::{Name, Value};
use lineage_rules::domain::{Field, Step, Test};
use lineage_rules::engine::{Facts, Mark};
use lineage_rules::language::{Expr, Node, Root};
use serde::Serialize;

use crate::document::Explainer;
use crate::words::{Words, capitalised};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CheckView {
    pub name: Name,
    pub title: String,
    /// Withheld if the rule is secret.
    pub expression: Value,
    pub evaluated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub waived: bool,
    /// Why it could not be evaluated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// This reader lacks a value that it needs, so its verdict is as stated.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_stated: bool,
    pub values: Vec<ValueRead>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<super::schema::Contributors>))]
    pub contributors: Option<Contributors>,
    #[serde(skip)]
    pub limit: Option<super::Limit>,
    /// Its position in the plan.
    #[serde(skip)]
    pub step: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Contributors {
    Rows(Vec<Contributor>),
    Hidden(Value),
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Contributor {
    pub entity: Name,
    pub id: Value,
    /// The decision that added the row.
    pub effect_id: Value,
    /// What it added to a sum, a minimum or a maximum.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub value: Value,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ValueRead {
    pub expression: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Name>,
    pub value: Value,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InvariantView {
    pub passed: bool,
    #[serde(flatten)]
    pub check: CheckView,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Preapproval {
    /// The grant's id; null if there was none.
    pub grant: Value,
    pub checks: Vec<CheckView>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FailedCondition {
    pub entity: Name,
    pub field: Name,
    pub op: &'static str,
    pub expected: Value,
    pub actual: Value,
}

impl Explainer<'_> {
    /// The field or parameter whose label and unit describe an expression.
    pub fn described_by(&self, expr: &Expr) -> Option<&Field> {
        if let Node::Member(record, name) = &expr.node {
            return self.intent.values.get(record.named_value()?)?.members.iter().find(|member| member.name == *name);
        }
        let path = expr.aggregate().map_or(expr, |aggregate| &aggregate.term).path()?;
        match (path.hops.last(), path.root) {
            (Some(hop), _) => self.domain.field_of(hop),
            (None, Root::Param(position)) => self.intent.params.get(position).map(|param| &param.field),
            (None, Root::Value(position)) => self.intent.values.get(position).map(|value| &value.field),
            (None, Root::Variable(_)) => None,
        }
    }

    /// The steps that ran, with their positions.
    pub(super) fn ran(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.plan.steps.iter().enumerate().filter(|(position, _)| self.sheet.marks[*position] != Mark::Skipped)
    }

    fn view(&self, position: usize, language: &str) -> CheckView {
        let (step, mark, facts) = (&self.plan.steps[position], self.sheet.marks[position], self.facts(Some(position)));
        let gap = self.judgement.gaps.iter().find(|(of, _)| *of == position).map(|(_, gap)| *gap);
        let (rule, mut values) = (self.shown_rule(position), Vec::<ValueRead>::new());
        for (rule, expr) in
            rule.iter().flat_map(|rule| named_values(&rule.expr).into_iter().map(move |expr| (rule, expr)))
        {
            if values.iter().all(|read| read.expression != rule.text_of(expr)) {
                let field = self.described_by(expr);
                values.push(ValueRead {
                    expression: rule.text_of(expr).into(),
                    label: field
                        .filter(|_| expr.aggregate().is_none())
                        .and_then(|field| field.label.get(language))
                        .cloned(),
                    unit: field.and_then(|field| field.unit.clone()),
                    value: facts.value(expr).into(),
                });
            }
        }
        let absent = if step.check().is_some() { Value::WITHHELD } else { Value::Null };
        CheckView {
            name: step.name.clone(),
            title: capitalised(&Words::new(language).step(step)),
            expression: rule.map_or(absent, |rule| Value::text(&rule.source)),
            evaluated: mark == Mark::Passed,
            waived: mark == Mark::Waived,
            error: (mark == Mark::Error).then(|| {
                gap.filter(|gap| !gap.is_hidden()).map_or("it could not be evaluated".into(), |gap| gap.to_string())
            }),
            as_stated: gap.is_some_and(|gap| gap.is_hidden()),
            values,
            contributors: rule.and_then(|rule| contributors(&facts, &rule.expr)),
            limit: rule.filter(|_| !self.gives_reasons_only(step)).and_then(|rule| self.limit(&facts, &rule.expr)),
            step: position,
        }
    }

    fn checks(&self, of_grant: bool, language: &str) -> Vec<CheckView> {
        let checks = self.ran().filter(|(_, step)| step.check().is_some() && step.root.is_some() == of_grant);
        checks.map(|(position, _)| self.view(position, language)).collect()
    }

    pub(super) fn conditions(&self, language: &str) -> Vec<CheckView> {
        self.checks(false, language)
    }

    pub(super) fn preapproval(&self, language: &str) -> Option<Preapproval> {
        let slot =
            self.plan.slot_of(&lineage_rules::domain::Source::Grant).filter(|_| self.sheet.was_read(self.plan))?;
        Some(Preapproval { grant: self.sheet.ids[slot].clone(), checks: self.checks(true, language) })
    }

    /// Each invariant once. If it ran on several rows, a failure is the one shown.
    pub(super) fn invariants(&self, language: &str) -> Vec<InvariantView> {
        let mut views: Vec<InvariantView> = Vec::new();
        for (position, step) in self.ran().filter(|(_, step)| matches!(step.test, Test::Invariant(_))) {
            let view =
                InvariantView { passed: !self.sheet.marks[position].fails(), check: self.view(position, language) };
            match views.iter_mut().find(|known| known.check.name == step.name) {
                Some(known) if known.passed && !view.passed => *known = view,
                Some(_) => {}
                None => views.push(view),
            }
        }
        views
    }

    /// The first failing check, if it fails on a `param.field op expr`.
    pub(super) fn failed_condition(&self) -> Option<FailedCondition> {
        let position =
            self.sheet.marks.iter().position(|mark| mark.fails()).filter(|at| self.sheet.marks[*at] == Mark::Failed)?;
        let (facts, tests) = (self.facts(Some(position)), self.shown_rule(position)?.expr.conjuncts());
        let failing = tests.iter().find(|test| tests.len() == 1 || facts.value(test) == Ok(Value::Bool(false)))?;
        let Node::Binary(operator, left, right) = &failing.node else { return None };
        let path = left.path().filter(|_| operator.is_comparison())?;
        let (Root::Param(param), [hop]) = (path.root, &path.hops[..]) else { return None };
        Some(FailedCondition {
            entity: self.intent.params[param].field.name.clone(),
            field: hop.field.clone(),
            op: operator.spelling(),
            expected: facts.value(right).into(),
            actual: facts.value(left).into(),
        })
    }
}

/// Its paths, parameters, named values, constants and outermost aggregates.
pub(super) fn named_values(expr: &Expr) -> Vec<&Expr> {
    match &expr.node {
        Node::Path(_) | Node::Aggregate(_) | Node::Constant(_) => vec![expr],
        Node::Member(record, _) if record.named_value().is_some() => vec![expr],
        _ => expr.children().into_iter().flat_map(named_values).collect(),
    }
}

/// The outermost aggregates that evaluation reaches. Behind a test that this reader cannot run, all are taken to be.
fn reached<'a>(facts: &Facts, expr: &'a Expr) -> Vec<&'a Expr> {
    use lineage_rules::language::{Function, Operator};
    let is = |test: &Expr, flag| facts.value(test) == Ok(Value::Bool(flag));
    let children = match &expr.node {
        Node::Aggregate(_) => return vec![expr],
        Node::Binary(operator @ (Operator::And | Operator::Or), left, _) if is(left, *operator == Operator::Or) => {
            vec![&**left]
        }
        Node::Call(Function::If, arguments) if is(&arguments[0], true) => vec![&arguments[0], &arguments[1]],
        Node::Call(Function::If, arguments) if is(&arguments[0], false) => vec![&arguments[0], &arguments[2]],
        Node::Call(Function::Coalesce, arguments) => {
            let last = arguments.iter().position(|argument| facts.value(argument).is_ok_and(|value| !value.is_null()));
            arguments.iter().take(last.map_or(usize::MAX, |last| last + 1)).collect()
        }
        _ => expr.children(),
    };
    children.into_iter().flat_map(|child| reached(facts, child)).collect()
}

fn contributors(facts: &Facts, rule: &Expr) -> Option<Contributors> {
    rule.aggregates().next()?;
    let mut rows: Vec<Contributor> = Vec::new();
    for aggregate in reached(facts, rule).into_iter().filter_map(Expr::aggregate) {
        let (_, part) = facts.total_part(aggregate)?;
        if part.is_hidden() {
            return Some(Contributors::Hidden(part.clone()));
        }
        for row in SealedTotal::of(part).contributions() {
            if rows.iter().all(|known| known.id != *row.id || known.entity != aggregate.entity) {
                rows.push(Contributor {
                    entity: aggregate.entity.clone(),
                    id: row.id.clone(),
                    effect_id: row.added_by.clone(),
                    value: row.term.clone(),
                });
            }
        }
    }
    rows.truncate(lineage_rules::language::MAX_CONTRIBUTORS);
    Some(Contributors::Rows(rows))
}
