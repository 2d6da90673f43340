//! An expression of the rule language whose names are the columns of a row or the keys of a JSON object.

use std::cell::{Cell, RefCell};

use lineage_proof::value::{Gap, Name, Type, Value};
use lineage_rules::domain::Domain;
use lineage_rules::language::{self, Aggregate, Bound, Edition, Env, Function, Inputs, Node, Rule, Scope};
use serde_json::Value as Json;

use super::Spelling;

/// A column, or a way into an object.
#[derive(Clone, Debug)]
pub struct ColumnPath {
    pub path: Vec<Name>,
    /// Whether it stands in a `coalesce`, which says that it may be absent.
    pub optional: bool,
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// With each column's name replaced by its position, so that the checker sees plain parameters.
    source: String,
    pub columns: Vec<ColumnPath>,
    /// One for each type that has been asked of it.
    compiled: Vec<(Type, Rule)>,
}

/// A name without its case, spaces and punctuation: `Order ID` is `order_id`.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn member<'a>(json: &'a Json, name: &str) -> Option<&'a Json> {
    match json {
        Json::Array(items) => items.get(name.parse::<usize>().ok()?),
        _ => json.get(name).or_else(|| {
            let name = Some(plain(name)).filter(|name| !name.is_empty())?;
            let mut alike = json.as_object()?.iter().filter(|(key, _)| plain(key) == name);
            alike.next().filter(|_| alike.next().is_none()).map(|(_, value)| value)
        }),
    }
}

impl ColumnPath {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    pub fn within<'a>(&self, row: &'a Json) -> Option<&'a Json> {
        row.get(self.name()).or_else(|| self.path.iter().try_fold(row, |json, name| member(json, name)))
    }
}

impl std::str::FromStr for Formula {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let expr = language::parse(typed, Edition::Two).map_err(|error| error.to_string())?;
        let nodes = expr.all();
        let is_fallback = |node: &&&language::Expr| matches!(node.node, Node::Call(Function::Coalesce, _));
        let (mut source, mut columns, mut copied) = (String::new(), Vec::new(), 0);
        for node in &nodes {
            let Node::Name { parts: path, .. } = &node.node else { continue };
            source += &format!("{} c{} ", typed.get(copied..node.span.start).unwrap_or_default(), columns.len());
            copied = node.span.end;
            let optional = nodes.iter().filter(is_fallback).any(|call| call.span.contains(&node.span.start));
            columns.push(ColumnPath { path: path.clone(), optional });
        }
        source += typed.get(copied..).unwrap_or_default();
        let mut formula = Self { source, columns, compiled: Vec::new() };
        formula.prepare(&Type::Open)?;
        Ok(formula)
    }
}

impl Formula {
    /// Checks that it can give a value of type `kind`.
    pub fn prepare(&mut self, kind: &Type) -> Result<usize, String> {
        if let Some(position) = self.compiled.iter().position(|(known, _)| known == kind) {
            return Ok(position);
        }
        let (schema, aggregates) = (Domain { edition: Edition::Two, ..Domain::default() }, Cell::new(0));
        let params = (0..self.columns.len()).map(|position| (format!("c{position}").into(), Type::Open)).collect();
        let rule = Scope { params, ..Scope::new(&schema, &aggregates) }.compile(&self.source, Some(kind));
        self.compiled.push((kind.clone(), rule.map_err(|error| error.to_string())?));
        Ok(self.compiled.len() - 1)
    }

    pub fn value(&mut self, row: &Json, kind: &Type, spelling: &Spelling) -> Result<Json, String> {
        let position = self.prepare(kind)?;
        let cells =
            RowEnv { columns: &self.columns, row, spelling, inputs: Inputs::default(), problem: RefCell::default() };
        match language::evaluate(&self.compiled[position].1.expr, &cells, &[]) {
            Ok(value) => Ok(value.to_json()),
            Err(gap) => Err(cells.problem.take().unwrap_or_else(|| {
                let empty = self.columns.iter().find(|column| column.within(row).is_none_or(Json::is_null));
                match empty.filter(|_| gap == Gap::Null) {
                    Some(column) => format!("`{0}` is empty; give it a default, as in coalesce({0}, …)", column.name()),
                    None => gap.to_string(),
                }
            })),
        }
    }
}

struct RowEnv<'a> {
    columns: &'a [ColumnPath],
    row: &'a Json,
    spelling: &'a Spelling,
    inputs: Inputs,
    /// Why a cell could not be read. The evaluator's own errors carry no words.
    problem: RefCell<Option<String>>,
}

impl Env for RowEnv<'_> {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn field(&self, _: &Name, _: &Name, _: &Name) -> Result<Value, Gap> {
        Err(Gap::MissingRow)
    }

    fn total(&self, _: &Aggregate, _: &[Bound]) -> Result<Value, Gap> {
        Err(Gap::MissingRow)
    }

    fn param(&self, position: usize, kind: &Type) -> Result<Value, Gap> {
        let column = self.columns.get(position).ok_or(Gap::Unloaded)?;
        self.spelling.read(column.within(self.row).unwrap_or(&Json::Null), kind).map_err(|message| {
            self.problem.replace(Some(format!("`{}`: {message}", column.name())));
            Gap::Mismatch
        })
    }
}
