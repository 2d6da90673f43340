//! Reads an intent's named values.

use lineage_proof::value::{Decimal, Name, Type, Value};

use super::Context;
use super::node::{Node, Read};
use crate::domain::secrets::type_from_json;
use crate::domain::{Factor, Field, Formula, NamedValue, Scale, Scorecard, Text};
use crate::language::{self, Column, Scope};

const MAX_VALUES: usize = 500;
/// A sealed value nests at most 8 deep.
const MAX_NESTING: usize = 6;

impl Context<'_> {
    /// Each value comes into `scope` once it is read, so it can use only those before it.
    pub(super) fn values(&self, list: &Node, scope: &mut Scope) -> Read<Vec<NamedValue>> {
        let nodes = self.value_names(list)?;
        if nodes.len() > MAX_VALUES {
            return Err(list.problem(format!("an intent has at most {MAX_VALUES} values")).on_key());
        }
        let mut values = Vec::new();
        for (name, node) in nodes {
            if scope.params.iter().any(|(param, _)| *param == name) {
                let problem = node.problem(format!("a parameter is named `{name}` too")).on_key();
                return Err(problem.advising("give the value a name of its own"));
            }
            let value = self.value(name, &node, scope)?;
            if nesting(&value.kind) > MAX_NESTING {
                return Err(node.problem(format!("its lists and records nest more than {MAX_NESTING} deep")).on_key());
            }
            scope.values.push((value.name.clone(), value.kind.clone()));
            values.push(value);
        }
        Ok(values)
    }

    fn value(&self, name: Name, node: &Node, scope: &Scope) -> Read<NamedValue> {
        let secret = node.flag("secret")?;
        let (formula, kind) = if !node.json.is_object() {
            expression(node, scope)?
        } else if secret && self.logged && !node.get("type").is_absent() {
            let kind = type_from_json(node.get("type").json);
            (Formula::Withheld, kind.ok_or_else(|| node.problem("its type cannot be read"))?)
        } else if node.json.get("factors").is_some() || node.json.get("base").is_some() {
            node.only(&["base", "factors", "label", "unit", "secret", "shownTo"])?;
            (Formula::Scorecard(scorecard(node, scope)?), Type::Number)
        } else {
            node.only(&["is", "label", "unit", "secret", "shownTo"])?;
            expression(&node.need("is")?, scope)?
        };
        // The outputs of a secret value's table would name the table.
        let outputs = match &formula {
            Formula::Expr(rule) if !secret => outputs_of(&rule.expr),
            _ => &[],
        };
        let only_output = if let [output] = outputs { Some(output) } else { None };
        let mut field = described(name, kind, only_output);
        field.label = node.get("label").optional(Node::text)?.unwrap_or(field.label);
        field.unit = node.get("unit").optional(Node::name)?.or(field.unit);
        Ok(NamedValue {
            members: members(&field.kind, outputs),
            field,
            formula,
            factors: factors(&node.get("factors"), scope)?,
            secret,
            shown_to: node.get("shownTo").some_of("role", &self.roles)?,
            pointer: node.pointer.clone(),
        })
    }
}

fn expression(node: &Node, scope: &Scope) -> Read<(Formula, Type)> {
    let rule = node.rule(scope, &Type::Open)?;
    let kind = rule.expr.kind.clone();
    Ok((Formula::Expr(rule), kind))
}

fn number(node: &Node) -> Read<Decimal> {
    let number = Value::from_json(node.json, &Type::Number).ok().and_then(|value| value.as_number());
    number.ok_or_else(|| node.problem("expected a number").advising("write one, without quotes"))
}

fn scorecard(node: &Node, scope: &Scope) -> Read<Scorecard> {
    let scales = node.need("factors")?.items()?.iter().map(|factor| scale(factor, scope)).collect::<Read<Vec<_>>>()?;
    if scales.is_empty() {
        return Err(node.get("factors").problem("a scorecard needs a factor").advising("add {name, of, points}"));
    }
    Ok(Scorecard { base: node.get("base").optional(number)?.unwrap_or_default(), scales })
}

fn scale(factor: &Node, scope: &Scope) -> Read<Scale> {
    const FORM: &str = "write points: [[\"< 12\", 5], [\"-\", 20]]";
    factor.only(&["name", "code", "reason", "of", "points"])?;
    let of = factor.need("of")?.rule(scope, &Type::Open)?;
    let mut points = Vec::new();
    for pair in factor.need("points")?.items()? {
        let [cell, worth] = &pair.items()?[..] else {
            return Err(pair.problem("expected a cell and its points").advising(FORM));
        };
        points.push((cell.cell(&of.expr.kind)?, number(worth)?));
    }
    if points.is_empty() {
        return Err(factor.get("points").problem("this factor gives no points").advising(FORM));
    }
    Ok(Scale { of, points })
}

fn factors(list: &Node, scope: &Scope) -> Read<Vec<Factor>> {
    let mut factors: Vec<Factor> = Vec::new();
    for node in list.items()? {
        let name = node.need("name")?.name()?;
        if factors.iter().any(|other| other.name == name) {
            let problem = node.get("name").problem(format!("another factor is named `{name}`"));
            return Err(problem.advising("give it a name of its own"));
        }
        let code = node.get("code").optional(Node::name)?;
        factors.push(Factor { name, code, reason: node.get("reason").template(scope)? });
    }
    Ok(factors)
}

/// The outputs of the table that an expression does no more than call.
fn outputs_of(expr: &language::Expr) -> &[Column] {
    match &expr.node {
        language::Node::Table(table, _) if table.hit != language::Hit::Count => &table.outputs,
        _ => &[],
    }
}

fn described(name: Name, kind: Type, output: Option<&Column>) -> Field {
    let label = output.map_or_else(Text::default, |output| output.label.clone());
    let unit = output.and_then(|output| output.unit.clone());
    Field { name, kind, label, unit, personal: false, protected: false, erasable: false, never_personal: false }
}

fn members(kind: &Type, outputs: &[Column]) -> Vec<Field> {
    let Type::Record(fields) = kind else { return Vec::new() };
    let member = |(name, kind): &(Name, Type)| {
        described(name.clone(), kind.clone(), outputs.iter().find(|output| output.name == *name))
    };
    fields.iter().map(member).collect()
}

fn nesting(kind: &Type) -> usize {
    match kind {
        Type::List => 1,
        Type::ListOf(item) => 1 + nesting(item),
        Type::Record(fields) => 1 + fields.iter().map(|(_, kind)| nesting(kind)).max().unwrap_or(0),
        _ => 0,
    }
}
