//! A store that fails at a chosen statement.

use std::sync::{Arc, Mutex};

use super::sql::{Cells, Insert, Param, Sql, Transaction};
use super::{Db, Store};
use crate::error::{Result, internal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InjectedFault {
    /// The statement did not run.
    Lost,
    /// It ran, and its reply did not come back.
    Landed,
    /// It ended the transaction and left the connection open, as SQLite may on a full disk.
    Aborted,
    /// It ran, and the process was killed.
    Killed,
}

/// The fault to come, after this many statements.
pub type Fuse = Arc<Mutex<Option<(usize, InjectedFault)>>>;

struct Faulty {
    inner: Box<dyn Sql>,
    fuse: Fuse,
}

impl Store {
    pub fn with_fuse(self, fuse: Fuse) -> Self {
        let connect = self.connect;
        let wrapped = move || Ok(Box::new(Faulty { inner: connect()?, fuse: fuse.clone() }) as Box<dyn Sql>);
        Self { connect: Box::new(wrapped), idle: Default::default() }
    }

    /// Runs a statement outside any transaction.
    pub fn run_script(&self, script: &str) {
        (self.connect)().unwrap().run_script(script).unwrap();
    }
}

impl Db {
    pub fn run_script(&self, script: &str) -> Result<()> {
        self.sql.run_script(script)
    }
}

impl Faulty {
    fn step<T>(&self, work: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T> {
        let mut fuse = self.fuse.lock().unwrap();
        match fuse.take() {
            Some((0, InjectedFault::Lost)) => {}
            Some((0, InjectedFault::Landed)) => drop(work(&*self.inner)),
            Some((0, InjectedFault::Aborted)) => drop(self.inner.run_script("ROLLBACK")),
            Some((0, InjectedFault::Killed)) => {
                drop(work(&*self.inner));
                std::process::Command::new("sh").args(["-c", "kill -KILL $PPID"]).status().unwrap();
            }
            later => {
                *fuse = later.map(|(steps, fault)| (steps - 1, fault));
                return work(&*self.inner);
            }
        }
        Err(internal("an injected fault"))
    }
}

impl Sql for Faulty {
    fn begin(&self, kind: Transaction) -> Result<()> {
        self.step(|sql| sql.begin(kind))
    }

    fn run_script(&self, script: &str) -> Result<()> {
        self.step(|sql| sql.run_script(script))
    }

    fn run(&self, statement: &str, params: &[Param]) -> Result<u64> {
        self.step(|sql| sql.run(statement, params))
    }

    fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Cells>> {
        self.step(|sql| sql.query(statement, params))
    }

    fn insert(&self, insert: &Insert, rows: &[Vec<Param>]) -> Result<()> {
        self.step(|sql| sql.insert(insert, rows))
    }

    fn has_table(&self, name: &str) -> Result<bool> {
        self.inner.has_table(name)
    }

    fn define(&self, schema: &str) -> Result<()> {
        self.step(|sql| sql.define(schema))
    }

    fn exclude_others(&self) -> Result<bool> {
        self.inner.exclude_others()
    }
}
