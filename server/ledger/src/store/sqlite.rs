//! The embedded engine.

use std::cell::OnceCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ToSql, params_from_iter};

use super::sql::{CLOSING_TIME, Cell, Cells, Insert, Param, Sql, Transaction};
use super::tables::placeholders;
use crate::error::{Error, Result, internal};

pub const FILE: &str = "lineage.sqlite";
const JOURNAL: &str = "lineage.sqlite-wal";
/// An empty file, locked by whoever is next in line for the write lock. SQLite itself has no line, so a process that
/// writes without a pause would keep the lock.
const TURN: &str = "lineage.sqlite-turn";

/// How many times to poll for a lock: about a minute.
pub const PATIENCE: i32 = 60_000;

/// `synchronous = FULL` makes each commit durable. `secure_delete` zeroes what an erasure frees.
/// On macOS only `fullfsync` reaches the disk itself.
/// The heap limit is for the caches of all connections together.
const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
    PRAGMA cache_size = -12000; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 8000;
    PRAGMA journal_size_limit = 33554432;
    PRAGMA soft_heap_limit = 40000000; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;";

pub struct Sqlite {
    connection: Connection,
    folder: PathBuf,
    /// Opened at the first write. One who may not open it writes out of turn, which is safe.
    turn: OnceCell<Option<File>>,
}

impl std::ops::Deref for Sqlite {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// Sleeps for a millisecond, unless that was done `limit` times already. SQLite's own sleeps grow to 100 ms.
pub fn poll(done: i32, limit: i32) -> bool {
    if done < limit {
        std::thread::sleep(Duration::from_millis(1));
    }
    done < limit
}

pub fn connect(folder: &Path) -> Result<Box<dyn Sql>> {
    let mut connection = Connection::open(folder.join(FILE))?;
    connection.busy_handler(Some(|polls| poll(polls, PATIENCE)))?;
    connection.set_prepared_statement_cache_capacity(64);
    // Or else a statement is compiled again each time its LIMIT is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.execute_batch(SETTINGS)?;
    Ok(Box::new(Sqlite { connection, folder: folder.into(), turn: OnceCell::new() }))
}

impl Sqlite {
    pub fn journal_path(&self) -> PathBuf {
        self.folder.join(JOURNAL)
    }

    fn turn(&self) -> Option<&File> {
        let path = || self.folder.join(TURN);
        self.turn.get_or_init(|| File::open(path()).or_else(|_| File::create(path())).ok()).as_ref()
    }

    /// Runs `work` at the head of the line, so that no other writer begins before it.
    pub fn in_turn<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(turn) = self.turn() else { return work() };
        let mut polls = 0;
        while matches!(turn.try_lock(), Err(std::fs::TryLockError::WouldBlock)) && poll(polls, PATIENCE) {
            polls += 1;
        }
        let answer = work();
        drop(turn.unlock());
        answer
    }

    /// Whether another connection is in line for the write lock.
    pub fn is_awaited(&self) -> bool {
        self.turn().is_none_or(|turn| turn.try_lock().is_err() || turn.unlock().is_err())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        internal(error)
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Int(number) => assign.assign_int(*number),
            Self::Bytes(bytes) => assign.assign_transient_blob(bytes),
        }
    }
}

impl Sql for Sqlite {
    fn begin(&self, kind: Transaction) -> Result<()> {
        match kind {
            Transaction::Read => self.run_script("BEGIN"),
            Transaction::Write => self.in_turn(|| self.run_script("BEGIN IMMEDIATE")),
        }
    }

    fn run_script(&self, script: &str) -> Result<()> {
        Ok(self.execute_batch(script)?)
    }

    fn run(&self, statement: &str, params: &[Param]) -> Result<u64> {
        Ok(self.prepare_cached(&statement.replace('$', "?"))?.execute(params_from_iter(params))? as u64)
    }

    fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Cells>> {
        let mut prepared = self.prepare_cached(&statement.replace('$', "?"))?;
        let columns = prepared.column_count();
        let rows = prepared.query_map(params_from_iter(params), |row| {
            let cells = (0..columns).map(|column| {
                row.get_ref(column).map(|value| match value {
                    ValueRef::Integer(number) => Cell::Int(number),
                    ValueRef::Blob(bytes) | ValueRef::Text(bytes) => Cell::Bytes(bytes.to_vec()),
                    ValueRef::Null | ValueRef::Real(_) => Cell::Null,
                })
            });
            cells.collect::<rusqlite::Result<_>>().map(Cells)
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn insert(&self, insert: &Insert, rows: &[Vec<Param>]) -> Result<()> {
        let values = placeholders(0..rows.first().map_or(0, Vec::len)).replace('$', "?");
        let mut prepared =
            self.prepare_cached(&format!("INSERT INTO {} VALUES {values} {}", insert.table, insert.conflict))?;
        for row in rows {
            prepared.execute(params_from_iter(row))?;
        }
        Ok(())
    }

    fn has_table(&self, name: &str) -> Result<bool> {
        Ok(self.table_exists(None, name)?)
    }

    fn sqlite(&self) -> Option<&Sqlite> {
        Some(self)
    }

    /// Every open connection to a store in WAL mode holds a shared lock on its file.
    fn exclude_others(&self) -> Result<bool> {
        self.busy_timeout(CLOSING_TIME)?;
        match self.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE; COMMIT") {
            Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) => Ok(false),
            locked => Ok(locked.map(|()| true)?),
        }
    }

    fn define(&self, schema: &str) -> Result<()> {
        self.run_script(schema)
    }
}
