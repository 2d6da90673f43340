//! A connection that is of no more use once a statement has failed.
//!
//! After some failures, a full disk among them, SQLite leaves the transaction and would commit each later statement
//! alone. PostgreSQL answers the `COMMIT` of a failed transaction with success. Neither may reach a caller that went on.

use std::cell::{Cell, OnceCell};

use super::sql::{Cells, Param, Sql, Transaction};
use super::sqlite::Sqlite;
use super::usage::Counters;
use crate::error::{Error, Result};

pub(super) struct Guarded {
    inner: Box<dyn Sql>,
    failure: OnceCell<Error>,
    /// Those of the transaction under way.
    counters: Cell<&'static Counters>,
}

impl Guarded {
    pub fn new(inner: Box<dyn Sql>) -> Self {
        Self { inner, failure: OnceCell::new(), counters: Counters::of(Transaction::Read).into() }
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn attempt<T>(&self, work: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T> {
        self.check()?;
        work(&*self.inner).map_err(|error| self.failure.get_or_init(|| error).clone())
    }

    pub fn begin(&self, kind: Transaction) -> Result<()> {
        self.counters.set(Counters::of(kind));
        self.counters.get().count_transaction();
        self.attempt(|sql| sql.begin(kind))
    }

    pub fn run_script(&self, script: &str) -> Result<()> {
        self.attempt(|sql| sql.run_script(script))
    }

    pub fn run(&self, statement: &str, params: &[Param]) -> Result<u64> {
        self.counters.get().count_statement(&[]);
        self.attempt(|sql| sql.run(statement, params))
    }

    pub fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Cells>> {
        self.attempt(|sql| sql.query(statement, params)).inspect(|rows| self.counters.get().count_statement(rows))
    }

    pub fn sqlite(&self) -> Option<&Sqlite> {
        self.inner.sqlite()
    }

    pub fn has_table(&self, name: &str) -> Result<bool> {
        self.attempt(|sql| sql.has_table(name))
    }

    pub fn define(&self, schema: &str) -> Result<()> {
        self.attempt(|sql| sql.define(schema))
    }
}
