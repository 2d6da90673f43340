//! What the store needs of a database. Every column is a 64-bit integer or bytes, so no text is ever reinterpreted.

use std::time::Duration;

use super::sqlite::Sqlite;
use crate::error::{Result, internal};

/// How long the connections of a process that has just ended may take to close.
pub const CLOSING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transaction {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug)]
pub enum Param<'a> {
    Int(i64),
    Bytes(&'a [u8]),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    Int(i64),
    Bytes(Vec<u8>),
    Null,
}

#[derive(PartialEq, Eq)]
pub struct Cells(pub Vec<Cell>);

/// How rows are added to one table.
pub struct Insert {
    pub table: &'static str,
    /// How many of the first columns are its primary key.
    pub key_columns: usize,
    /// An `ON CONFLICT` clause, or nothing.
    pub conflict: &'static str,
}

/// Statements number their parameters `$1`, `$2`, …
pub trait Sql: Send {
    fn begin(&self, kind: Transaction) -> Result<()>;

    /// Statements with no parameters.
    fn run_script(&self, script: &str) -> Result<()>;

    /// Gives the number of rows changed.
    fn run(&self, statement: &str, params: &[Param]) -> Result<u64>;

    fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Cells>>;

    /// There is at least one row, and no two have the same key.
    fn insert(&self, insert: &Insert, rows: &[Vec<Param>]) -> Result<()>;

    fn has_table(&self, name: &str) -> Result<bool>;

    /// For what only SQLite leaves to us: its journal, and the line for its write lock.
    fn sqlite(&self) -> Option<&Sqlite> {
        None
    }

    /// Outside a transaction: makes this the store's only connection for as long as it lasts.
    /// False if another stays open for [`CLOSING_TIME`].
    fn exclude_others(&self) -> Result<bool>;

    /// Runs a schema written for SQLite, in this engine's own words.
    fn define(&self, schema: &str) -> Result<()>;
}

impl From<i64> for Param<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<u64> for Param<'_> {
    fn from(number: u64) -> Self {
        Self::Int(number.try_into().unwrap_or(i64::MAX))
    }
}

impl<'a> From<&'a [u8]> for Param<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Bytes(bytes)
    }
}

impl<'a> From<&'a str> for Param<'a> {
    fn from(text: &'a str) -> Self {
        Self::Bytes(text.as_bytes())
    }
}

impl From<Param<'_>> for Cell {
    fn from(param: Param) -> Self {
        match param {
            Param::Int(number) => Self::Int(number),
            Param::Bytes(bytes) => Self::Bytes(bytes.into()),
        }
    }
}

impl Cell {
    pub fn size(&self) -> usize {
        if let Self::Bytes(bytes) = self { bytes.len() } else { 8 }
    }

    /// `None` for null, which is never stored.
    pub fn param(&self) -> Option<Param<'_>> {
        match self {
            Self::Int(number) => Some(Param::Int(*number)),
            Self::Bytes(bytes) => Some(Param::Bytes(bytes)),
            Self::Null => None,
        }
    }
}

impl Cells {
    pub fn int(&self, column: usize) -> Result<i64> {
        if let Some(Cell::Int(number)) = self.0.get(column) {
            Ok(*number)
        } else {
            Err(internal("a stored number is not one"))
        }
    }

    pub fn index(&self, column: usize) -> Result<u64> {
        self.int(column)?.try_into().map_err(internal)
    }

    pub fn bytes(&self, column: usize) -> Result<&[u8]> {
        if let Some(Cell::Bytes(bytes)) = self.0.get(column) {
            Ok(bytes)
        } else {
            Err(internal("stored bytes are missing"))
        }
    }

    pub fn text(&self, column: usize) -> Result<String> {
        str::from_utf8(self.bytes(column)?).map(str::to_owned).map_err(internal)
    }
}
