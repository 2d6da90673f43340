//! The embedded engine.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ToSql, params_from_iter};

use super::sql::{CLOSING_TIME, Cell, Cells, Param, Sql, Transaction};
use crate::error::{Error, Result, internal};

pub const FILE: &str = "lineage.sqlite";

/// `synchronous = FULL` makes each commit durable. `secure_delete` zeroes what an erasure frees.
/// On macOS only `fullfsync` reaches the disk itself.
/// The heap limit is for the caches of all connections together.
const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
    PRAGMA cache_size = -12000; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 8000;
    PRAGMA soft_heap_limit = 40000000; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;";

pub fn connect(folder: &Path) -> Result<Box<dyn Sql>> {
    let connection = Connection::open(folder.join(FILE))?;
    connection.busy_timeout(Duration::from_secs(60))?;
    connection.set_prepared_statement_cache_capacity(64);
    // Or else a statement is compiled again each time its LIMIT is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.execute_batch(SETTINGS)?;
    Ok(Box::new(connection))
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

impl Sql for Connection {
    fn begin(&self, kind: Transaction) -> Result<()> {
        self.run_script(if kind == Transaction::Write { "BEGIN IMMEDIATE" } else { "BEGIN" })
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

    fn has_table(&self, name: &str) -> Result<bool> {
        Ok(self.table_exists(None, name)?)
    }

    fn empty_journal(&self) -> Result<bool> {
        Ok(!self.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))?)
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
