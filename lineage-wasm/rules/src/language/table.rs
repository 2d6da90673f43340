//! Decision tables: which rows apply to some inputs, and what they give.

use std::cmp::Ordering;
use std::sync::Arc;

use lineage_proof::value::{Gap, Name, Type, Value, sort_by_key};

use super::eval::order;
use super::{Cell, Fold, Hit};
use crate::domain::Text;

#[derive(Debug)]
pub struct Table {
    pub name: Name,
    pub label: Text,
    pub hit: Hit,
    pub inputs: Vec<Column>,
    /// At least one.
    pub outputs: Vec<Column>,
    /// `None` for a secret table that this reader was not given.
    pub rows: Option<Vec<TableRow>>,
    /// What it gives when no row matches: null, unless the file says otherwise.
    pub default: Value,
    pub secret: bool,
    /// The most comparisons that one call can take.
    pub size: usize,
}

#[derive(Debug)]
pub struct Column {
    pub name: Name,
    pub kind: Type,
    pub label: Text,
    pub unit: Option<Name>,
    /// An output's possible values, the highest priority first. Empty if it lists none.
    pub values: Vec<Value>,
}

#[derive(Debug)]
pub struct TableRow {
    /// One for each input.
    pub cells: Vec<Cell>,
    /// The one output, or a record of them all.
    pub result: Value,
    /// The position of each output among its column's `values`. The least comes first.
    pub rank: Vec<usize>,
}

/// One call of a table.
#[derive(Clone, Debug)]
pub struct Applied {
    pub table: Arc<Table>,
    /// The rows that gave its result, counted from 0. Empty if none matched.
    pub rows: Vec<usize>,
}

impl Hit {
    pub fn gives_list(self) -> bool {
        matches!(self, Self::RuleOrder | Self::OutputOrder | Self::Collect)
    }
}

impl Table {
    /// The type of one row's result.
    pub fn row_kind(&self) -> Type {
        match &self.outputs[..] {
            [only] => only.kind.clone(),
            several => Type::Record(several.iter().map(|column| (column.name.clone(), column.kind.clone())).collect()),
        }
    }

    /// The type of a call.
    pub fn kind(&self) -> Type {
        match self.hit {
            Hit::Count => Type::Number,
            hit if hit.gives_list() => Type::list_of(self.row_kind()),
            _ => self.row_kind(),
        }
    }

    /// The rows that apply under its hit policy, counted from 0, in the order of the result.
    pub fn matching(&self, inputs: &[Value]) -> Result<Vec<usize>, Gap> {
        let rows = self.rows.as_ref().ok_or(Gap::Withheld)?;
        let matches = |at: &usize| rows[*at].cells.iter().zip(inputs).all(|(cell, input)| cell.matches(input));
        let found = (0..rows.len()).filter(matches);
        let mut found: Vec<_> = if self.hit == Hit::First { found.take(1).collect() } else { found.collect() };
        match self.hit {
            Hit::Unique if found.len() > 1 => return Err(Gap::Overlap),
            Hit::Any if found.windows(2).any(|pair| rows[pair[0]].result != rows[pair[1]].result) => {
                return Err(Gap::Overlap);
            }
            Hit::Priority => return Ok(found.into_iter().min_by_key(|at| &rows[*at].rank).into_iter().collect()),
            Hit::OutputOrder => sort_by_key(&mut found, |at| &rows[*at].rank),
            Hit::Min | Hit::Max => {
                let better = if self.hit == Hit::Min { Ordering::Less } else { Ordering::Greater };
                let Some(mut best) = found.first().copied() else { return Ok(found) };
                for at in found {
                    if order(&rows[at].result, &rows[best].result)? == better {
                        best = at;
                    }
                }
                return Ok(vec![best]);
            }
            _ => {}
        }
        Ok(found)
    }

    /// What the rows that [`Self::matching`] gave come to.
    pub fn result(&self, applied: &[usize]) -> Result<Value, Gap> {
        let rows = self.rows.as_ref().ok_or(Gap::Withheld)?;
        let mut results = applied.iter().filter_map(|at| rows.get(*at)).map(|row| &row.result);
        match self.hit {
            _ if applied.is_empty() => Ok(self.default.clone()),
            Hit::Count => Ok((applied.len() as u64).into()),
            Hit::Sum => Fold::Sum.over(&results.collect::<Vec<_>>()),
            hit if hit.gives_list() => Ok(Value::List(results.cloned().collect())),
            _ => results.next().cloned().ok_or(Gap::Mismatch),
        }
    }
}
