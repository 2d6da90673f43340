//! An expression of the rule language whose names are the columns of a row or the keys of a JSON object.

use std::cell::{Cell, RefCell};
use std::slice;
use std::sync::Arc;

use lineage_proof::value::{Day, Gap, Name, Type, Value};
use lineage_rules::domain::Domain;
use lineage_rules::language::{self, Aggregate, Bound, Edition, Env, Expr, Inputs, Root, Scope};
use serde_json::Value as Json;

use super::Spelling;
use super::cell::{self, CellReader};
use super::column::ColumnPath;
use super::operand::{Operand, Usage, operands};
use super::survey::Survey;
use crate::read_json;

/// Rows whose lists and times differ in type each need their own compilation. Past this many, those are forgotten.
const MAX_COMPILED: usize = 64;

#[derive(Clone, Debug)]
pub struct Formula {
    /// With each operand replaced by its position, so that the checker sees plain parameters.
    source: String,
    operands: Vec<Operand>,
    /// Those within casts too.
    pub columns: Vec<ColumnPath>,
    /// For each type that has been asked of it, the compilation that assumes least about the row.
    prepared: Vec<Arc<Compiled>>,
    for_rows: Vec<Arc<Compiled>>,
}

#[derive(Debug)]
struct Compiled {
    target: Type,
    /// The type of each operand. An open one takes the type that its use needs.
    given: Vec<Type>,
    expr: Expr,
    /// Whether its value is then read as `target`, as a cell would be.
    is_converted: bool,
}

impl std::str::FromStr for Formula {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        Self::parse(typed, false)
    }
}

impl Formula {
    pub(super) fn parse(typed: &str, is_optional: bool) -> Result<Self, String> {
        let expr = language::parse(typed, Edition::Two).map_err(|error| error.to_string())?;
        let mut formula = Self {
            source: String::new(),
            operands: Vec::new(),
            columns: Vec::new(),
            prepared: Vec::new(),
            for_rows: Vec::new(),
        };
        let mut copied = 0;
        for (span, operand) in operands(&expr, typed, Usage::Other, is_optional)? {
            formula.source +=
                &format!("{} c{} ", typed.get(copied..span.start).unwrap_or_default(), formula.operands.len());
            copied = span.end;
            match &operand {
                Operand::Column(column, _) => formula.columns.push(column.clone()),
                Operand::Cast(cast) => formula.columns.extend_from_slice(&cast.inner.columns),
            }
            formula.operands.push(operand);
        }
        formula.source += typed.get(copied..).unwrap_or_default();
        formula.prepare(&Type::Open).map(|()| formula)
    }

    /// Checks that it can give a value of type `kind`.
    pub fn prepare(&mut self, kind: &Type) -> Result<(), String> {
        self.prepared(kind).map(drop)
    }

    /// Its value for one JSON object that stands alone.
    pub fn value(&mut self, row: &Json, kind: &Type, spelling: &Spelling) -> Result<Json, String> {
        let reader = CellReader::new(spelling.clone(), false, Box::new(Survey::default));
        self.typed(row, kind, &reader).map(|value| value.to_json())
    }

    pub(super) fn typed(&mut self, row: &Json, kind: &Type, reader: &CellReader) -> Result<Value, String> {
        let prepared = self.prepared(kind)?;
        let casts: Vec<_> = self
            .operands
            .iter_mut()
            .map(|operand| match operand {
                Operand::Cast(cast) => cast.value(row, reader),
                Operand::Column(..) => Ok(Value::Null),
            })
            .collect();
        let given = self.with_lists(&prepared.given, row, reader);
        let compiled = if given == prepared.given { prepared } else { self.for_lists(kind, given)? };
        self.evaluate(&compiled, row, &casts, reader).or_else(|problem| {
            let as_moments = self.with_moments(&compiled, row, reader).and_then(|given| self.for_row(kind, given).ok());
            as_moments.map_or(Err(problem), |compiled| self.evaluate(&compiled, row, &casts, reader))
        })
    }

    fn prepared(&mut self, kind: &Type) -> Result<Arc<Compiled>, String> {
        if let Some(known) = self.prepared.iter().find(|known| known.target == *kind) {
            return Ok(known.clone());
        }
        let assuming = |searched: &Type, measured: &Type| {
            let given = self.operands.iter().map(|operand| match operand {
                Operand::Cast(cast) => cast.kind.clone(),
                Operand::Column(_, Usage::Searched) => searched.clone(),
                Operand::Column(_, Usage::Measured) => measured.clone(),
                Operand::Column(..) => Type::Open,
            });
            self.compile(kind, given.collect())
        };
        // The checker takes an open operand for a text or a number, which `contains(ids, 5)` and `a - b > 3 days` rule out.
        let mut compiled = assuming(&Type::Open, &Type::Open);
        for searched in [Type::Open, Type::list_of(Type::Json)] {
            for measured in [Type::Open, Type::Time, Type::Date] {
                compiled = compiled.or_else(|problem| assuming(&searched, &measured).map_err(|_| problem));
            }
        }
        compiled.inspect(|compiled| self.prepared.push(compiled.clone()))
    }

    /// A list of numbers does not contain a text, and that is no error.
    fn for_lists(&mut self, kind: &Type, mut given: Vec<Type>) -> Result<Arc<Compiled>, String> {
        self.for_row(kind, given.clone()).or_else(|_| {
            for (operand, kind) in self.operands.iter().zip(&mut given) {
                if matches!(operand, Operand::Column(..)) && kind.item().is_some() {
                    *kind = Type::list_of(Type::Json);
                }
            }
            self.for_row(kind, given)
        })
    }

    fn for_row(&mut self, kind: &Type, given: Vec<Type>) -> Result<Arc<Compiled>, String> {
        if let Some(known) = self.for_rows.iter().find(|known| known.target == *kind && known.given == given) {
            return Ok(known.clone());
        }
        if self.for_rows.len() == MAX_COMPILED {
            self.for_rows.clear();
        }
        self.compile(kind, given).inspect(|compiled| self.for_rows.push(compiled.clone()))
    }

    fn compile(&self, target: &Type, given: Vec<Type>) -> Result<Arc<Compiled>, String> {
        let (schema, aggregates) = (Domain { edition: Edition::Two, ..Domain::default() }, Cell::new(0));
        let params = given.iter().enumerate().map(|(position, kind)| (format!("c{position}").into(), kind.clone()));
        let scope = Scope { params: params.collect(), ..Scope::new(&schema, &aggregates) };
        let (rule, is_converted) = match scope.compile(&self.source, Some(target)) {
            Ok(rule) => (rule, false),
            Err(error) => {
                let untyped = scope.compile(&self.source, None).ok();
                (untyped.filter(|rule| converts(&rule.expr, target)).ok_or_else(|| error.to_string())?, true)
            }
        };
        Ok(Arc::new(Compiled { target: target.clone(), given, expr: rule.expr, is_converted }))
    }

    /// `given`, with the type of each list that this row has where a text could also stand.
    fn with_lists(&self, given: &[Type], row: &Json, reader: &CellReader) -> Vec<Type> {
        let list = |operand: &Operand| {
            let Operand::Column(column, Usage::Searched) = operand else { return None };
            match column.within(row)? {
                Json::Array(items) => Some(cell::searchable(items)),
                Json::String(text) if text.starts_with('[') => {
                    let items = read_json::<Vec<Json>>(text.as_bytes()).ok()?;
                    reader.corrects().then(|| cell::searchable(&items))
                }
                _ => None,
            }
        };
        self.operands.iter().zip(given).map(|(operand, kind)| list(operand).unwrap_or_else(|| kind.clone())).collect()
    }

    /// The operands' types, if cells that were taken for numbers or times look like times or dates.
    fn with_moments(&self, compiled: &Compiled, row: &Json, reader: &CellReader) -> Option<Vec<Type>> {
        let moment = |expr: &Expr| {
            let Root::Param(position) = expr.path()?.root else { return None };
            let Operand::Column(column, _) = self.operands.get(position)? else { return None };
            let kind = reader.moment_kind(column.within(row)?.as_str()?)?;
            matches!(expr.kind, Type::Number | Type::Time).then_some((position, kind))
        };
        let moments: Vec<_> = compiled.expr.all().into_iter().filter_map(moment).collect();
        let kind = if moments.iter().all(|(_, kind)| *kind == Type::Date) { Type::Date } else { Type::Time };
        let mut given = compiled.given.clone();
        for (position, _) in moments {
            given[position] = kind.clone();
        }
        Some(given).filter(|given| *given != compiled.given)
    }

    fn evaluate(
        &self,
        compiled: &Compiled,
        row: &Json,
        casts: &[Result<Value, String>],
        reader: &CellReader,
    ) -> Result<Value, String> {
        let env = RowEnv {
            operands: &self.operands,
            row,
            casts,
            reader,
            inputs: Inputs::default(),
            problem: RefCell::default(),
        };
        let value = language::evaluate(&compiled.expr, &env, &[]).map_err(|gap| {
            env.problem.take().unwrap_or_else(|| {
                let empty = self.columns.iter().find(|column| column.within(row).is_none_or(Json::is_null));
                let only = self.columns.first().filter(|_| self.columns.len() == 1);
                match empty.or(only).filter(|_| gap == Gap::Null) {
                    Some(column) => format!("`{0}` is empty; give it a default, as in coalesce({0}, …)", column.name()),
                    None => gap.to_string(),
                }
            })
        })?;
        if compiled.is_converted { reader.read(&value.to_json(), &compiled.target, &self.columns) } else { Ok(value) }
    }
}

/// A text that is built from cells can be read as any type, and a plain value can be written as text.
fn converts(expr: &Expr, target: &Type) -> bool {
    let is_plain = |kind: &Type| matches!(kind, Type::Number | Type::Bool | Type::Time | Type::Date);
    match (&expr.kind, target) {
        _ if expr.paths().next().is_none() => false,
        (Type::Text, _) => is_plain(target) || *target == Type::List,
        (found, Type::Text | Type::Reference(_)) => is_plain(found),
        (Type::Duration, Type::Number) => true,
        _ => false,
    }
}

struct RowEnv<'a, 'file> {
    operands: &'a [Operand],
    row: &'a Json,
    /// By the operand's position. An error counts only if the value is used.
    casts: &'a [Result<Value, String>],
    reader: &'a CellReader<'file>,
    inputs: Inputs,
    /// Why a cell could not be read. The evaluator's own errors carry no words.
    problem: RefCell<Option<String>>,
}

impl RowEnv<'_, '_> {
    fn cell(&self, column: &ColumnPath, usage: Usage, kind: &Type) -> Result<Value, String> {
        let (cell, source) = (column.within(self.row).unwrap_or(&Json::Null), slice::from_ref(column));
        let is_iso = |text: &str| text.get(..10).is_some_and(|start| start.parse::<Day>().is_ok());
        if usage == Usage::RankedAsText && cell.as_str().is_some_and(|text| !is_iso(text)) {
            let name = column.name();
            self.reader.note(source, "ranked", || {
                format!("it is compared as text, letter by letter; write date({name}) or time({name})")
            });
        }
        let kind = match (usage, kind, cell) {
            (Usage::Sought, Type::Open, Json::Number(_)) => &Type::Number,
            (Usage::Sought, Type::Open, Json::Bool(_)) => &Type::Bool,
            _ => kind,
        };
        self.reader.read(cell, kind, source)
    }
}

impl Env for RowEnv<'_, '_> {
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
        let value = match self.operands.get(position).ok_or(Gap::Unloaded)? {
            Operand::Column(column, usage) => self.cell(column, *usage, kind),
            Operand::Cast(_) => self.casts.get(position).ok_or(Gap::Unloaded)?.clone(),
        };
        value.map_err(|message| {
            self.problem.replace(Some(message));
            Gap::Mismatch
        })
    }
}
