//! The parts of a formula that take their values from the row: its columns, and its casts such as `time(…)`.

use std::ops::Range;

use lineage_proof::value::{Type, Value};
use lineage_rules::language::{Expr, Function, Node, Operator};
use serde_json::Value as Json;

use super::cell::{self, CellReader};
use super::column::{ColumnPath, label};
use super::formula::Formula;
use super::moment::Moment;
use crate::read_json;

#[derive(Clone, Debug)]
pub enum Operand {
    Column(ColumnPath, Usage),
    Cast(Cast),
}

/// What a formula does with a column, where the type checker cannot tell its type from that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Other,
    /// By `len`, `contains` or `in`: a text or a list.
    Searched,
    /// In a text or a list.
    Sought,
    /// By `-`, `least` or `greatest`: a number, a date or a time.
    Measured,
    /// With a date in quotes, which makes it a comparison of texts.
    RankedAsText,
}

#[derive(Clone, Debug)]
pub struct Cast {
    pub kind: Type,
    pub inner: Formula,
    /// Between the items of a list.
    separator: Option<String>,
}

/// Those of `expr`, left to right, each with its place in `source`.
pub fn operands(
    expr: &Expr,
    source: &str,
    usage: Usage,
    optional: bool,
) -> Result<Vec<(Range<usize>, Operand)>, String> {
    let operand = match &expr.node {
        Node::Name { parts, .. } => Operand::Column(ColumnPath { path: parts.clone(), optional }, usage),
        Node::Apply(name, arguments) if let Some(kind) = cast_kind(name) => {
            Operand::Cast(Cast::new(name, kind, arguments, source, optional)?)
        }
        node => {
            let is_fallback = matches!(node, Node::Call(Function::Coalesce, _));
            let mut found = Vec::new();
            for (position, child) in expr.children().into_iter().enumerate() {
                let usage = if is_fallback { usage } else { usage_of(node, position) };
                found.extend(operands(child, source, usage, optional || is_fallback)?);
            }
            return Ok(found);
        }
    };
    Ok(vec![(expr.span.clone(), operand)])
}

fn usage_of(parent: &Node, position: usize) -> Usage {
    let is_date =
        |side: &Expr| side.fixed_value().and_then(Value::as_text).is_some_and(|text| Moment::parse(text).is_some());
    match (parent, position) {
        (Node::Call(Function::Len | Function::Contains, _), 0)
        | (Node::Binary(Operator::In | Operator::NotIn, ..), 1) => Usage::Searched,
        (Node::Call(Function::Contains, _) | Node::Binary(Operator::In | Operator::NotIn, ..), _) => Usage::Sought,
        (Node::Binary(Operator::Subtract, ..), _) => Usage::Measured,
        (Node::Apply(name, _), _) if matches!(Function::spelled(name), Some(Function::Least | Function::Greatest)) => {
            Usage::Measured
        }
        (Node::Binary(operator, left, right), _) if operator.is_ordering() && (is_date(left) || is_date(right)) => {
            Usage::RankedAsText
        }
        _ => Usage::Other,
    }
}

fn cast_kind(name: &str) -> Option<Type> {
    Some(match name.to_ascii_lowercase().as_str() {
        "text" => Type::Text,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "time" => Type::Time,
        "date" => Type::Date,
        "list" => Type::List,
        "json" => Type::Json,
        _ => return None,
    })
}

impl Cast {
    fn new(name: &str, kind: Type, arguments: &[Expr], source: &str, optional: bool) -> Result<Self, String> {
        let (value, separator) = match arguments {
            [value] => (value, None),
            [value, Expr { node: Node::Literal(Value::Text(separator)), .. }]
                if kind == Type::List && !separator.is_empty() =>
            {
                (value, Some(separator.to_string()))
            }
            _ if kind == Type::List => return Err("write list(tags), or name the separator: list(tags, ';')".into()),
            _ => return Err(format!("`{name}` takes 1 value, but has {}", arguments.len())),
        };
        let inner = Formula::parse(source.get(value.span.clone()).unwrap_or_default(), optional)?;
        let mut cast = Self { kind, inner, separator };
        let inner_kind = cast.inner_kind();
        cast.inner.prepare(&inner_kind).map(|()| cast)
    }

    fn inner_kind(&self) -> Type {
        match &self.kind {
            Type::Json => Type::Open,
            _ if self.separator.is_some() => Type::Text,
            kind => kind.clone(),
        }
    }

    pub fn value(&mut self, row: &Json, reader: &CellReader) -> Result<Value, String> {
        let kind = self.inner_kind();
        match (self.inner.typed(row, &kind, reader)?, &self.separator) {
            (Value::Text(text), Some(separator)) => Ok(cell::split(&text, separator)),
            (Value::Text(text), _) if self.kind == Type::Json => {
                let json: Json = read_json(text.as_bytes())
                    .map_err(|error| format!("{} is not JSON: {error}", label(&self.inner.columns)))?;
                Value::from_json(&json, &Type::Json)
            }
            (value, _) => Ok(value.stored_as(&self.kind)),
        }
    }
}
