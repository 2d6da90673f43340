//! A connection that is of no more use once a statement has failed.
//!
//! After some failures, a full disk among them, SQLite leaves the transaction and would commit each later statement
//! alone. PostgreSQL answers the `COMMIT` of a failed transaction with success. Neither may reach a caller that went on.

use std::cell::{Cell, OnceCell, RefCell};

use super::pending::Pending;
use super::sql::{self, Cells, Insert, Param, Sql, Transaction};
use super::sqlite::Sqlite;
use super::usage::Counters;
use super::vacant::Vacant;
use crate::error::{Error, Result};

pub(super) struct Guarded {
    inner: Box<dyn Sql>,
    failure: OnceCell<Error>,
    pending: RefCell<Pending>,
    /// It is forgotten whenever anything is stored or undone.
    vacant: RefCell<Option<Vacant>>,
    /// Those of the transaction under way.
    counters: Cell<&'static Counters>,
}

impl Guarded {
    pub fn new(inner: Box<dyn Sql>) -> Self {
        Self {
            inner,
            failure: OnceCell::new(),
            pending: RefCell::default(),
            vacant: RefCell::default(),
            counters: Counters::of(Transaction::Read).into(),
        }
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

    /// Commits, or else rolls back.
    pub fn end(&self, is_kept: bool) -> Result<()> {
        self.pending.take();
        self.vacant.take();
        self.attempt(|sql| sql.run_script(if is_kept { "COMMIT" } else { "ROLLBACK" }))
    }

    pub fn begin_job(&self) {
        self.pending.borrow_mut().begin_job();
    }

    pub fn end_job(&self, is_kept: bool) -> Result<()> {
        self.vacant.borrow_mut().take_if(|_| !is_kept);
        self.attempt(|sql| self.pending.borrow_mut().end_job(sql, is_kept))
    }

    pub fn send_pending(&self) -> Result<()> {
        self.vacant.take();
        self.attempt(|sql| self.pending.borrow_mut().send(sql, false))
    }

    /// Runs `work` after all that is pending, and under the savepoints of the jobs.
    fn change<T>(&self, work: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T> {
        self.vacant.take();
        self.attempt(|sql| {
            self.pending.borrow_mut().send(sql, true)?;
            work(sql)
        })
    }

    pub fn run_script(&self, script: &str) -> Result<()> {
        self.change(|sql| sql.run_script(script))
    }

    pub fn run(&self, statement: &str, params: &[Param]) -> Result<u64> {
        self.counters.get().count_statement(&[]);
        self.change(|sql| sql.run(statement, params))
    }

    pub fn insert(&self, insert: &Insert, rows: &[Vec<Param>]) -> Result<()> {
        if rows.is_empty() {
            return self.check();
        }
        self.counters.get().count_statement(&[]);
        self.change(|sql| sql.insert(insert, rows))
    }

    /// The row is sent before the commit, any other write, and any query that names its table.
    pub fn insert_later(&self, insert: &'static Insert, cells: Vec<sql::Cell>) -> Result<()> {
        self.counters.get().count_statement(&[]);
        self.pending.borrow_mut().add(insert, cells);
        let is_full = self.pending.borrow().is_full();
        if is_full { self.send_pending() } else { self.check() }
    }

    pub fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Cells>> {
        let is_concerned = self.pending.borrow().concerns(statement);
        if is_concerned {
            self.send_pending()?;
        }
        self.attempt(|sql| sql.query(statement, params)).inspect(|rows| self.counters.get().count_statement(rows))
    }

    /// The columns after `key`, in the row of that key. It sends nothing. `statement` finds the first row that is not
    /// before `key` and differs from it only in the last cell. It selects that cell, and then those columns.
    pub fn query_key(&self, insert: &Insert, statement: &str, key: &[Param]) -> Result<Option<Cells>> {
        let key_cells: Vec<_> = key.iter().copied().map(sql::Cell::from).collect();
        if let Some(pending) = self.pending.borrow().find(insert, &key_cells) {
            return self.check().map(|()| Some(Cells(pending[key.len()..].to_vec())));
        }
        if self.vacant.borrow().as_ref().is_some_and(|vacant| vacant.holds(insert.table, &key_cells)) {
            return self.check().map(|()| None);
        }
        let mut rows = self.attempt(|sql| sql.query(statement, key))?;
        self.counters.get().count_statement(&rows);
        let mut cells = rows.pop().into_iter().flat_map(|row| row.0);
        let nearest = cells.next();
        if nearest.as_ref() == key_cells.last() {
            return Ok(Some(Cells(cells.collect())));
        }
        self.vacant.replace(Some(Vacant::new(insert.table, key_cells, nearest)));
        Ok(None)
    }

    /// For the postings' own tables. They are counted apart, since a block holds far more than was asked for.
    pub fn query_index(&self, statement: &str, params: &[Param]) -> Result<Vec<Cells>> {
        self.attempt(|sql| sql.query(statement, params)).inspect(|rows| self.counters.get().count_blocks(rows))
    }

    pub fn count_postings(&self, found: usize) {
        self.counters.get().count_postings(found);
    }

    pub fn sqlite(&self) -> Option<&Sqlite> {
        self.inner.sqlite()
    }

    pub fn has_table(&self, name: &str) -> Result<bool> {
        self.attempt(|sql| sql.has_table(name))
    }

    pub fn define(&self, schema: &str) -> Result<()> {
        self.change(|sql| sql.define(schema))
    }
}
