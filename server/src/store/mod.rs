//! All SQL. It is written once, over the narrow [`Sql`] interface.

mod entries;
mod erasure;
mod objects;
mod postings;
mod queue;
mod references;
mod rows;
mod schema;
mod sql;
mod sqlite;
mod tokens;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub use entries::StoredEntry;
pub use postings::{Order, Posting};
pub use references::Place;
use sql::{Sql, Transaction};

use crate::error::{Class, Result};

const IDLE_CONNECTIONS: usize = 8;

pub struct Store {
    folder: PathBuf,
    idle: Mutex<Vec<Db>>,
}

/// One connection, inside a transaction.
pub struct Db {
    sql: Box<dyn Sql>,
}

impl Store {
    /// Opens the store in `folder`, and creates both if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        let store = Self { folder: folder.to_owned(), idle: Mutex::default() };
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let opened = builder.recursive(true).create(folder).map_err(Into::into).and_then(|()| schema::prepare(&store));
        opened.map(|()| store).map_err(|error| Class::Startup.because(error.at(folder.display())))
    }

    pub fn exists_in(folder: &Path) -> bool {
        folder.join(sqlite::FILE).exists()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs `work` on one consistent snapshot.
    pub fn read<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.transact(Transaction::Read, work)
    }

    /// Runs `work` under the store's write lock, which other processes respect too. It is durable when this returns.
    pub fn write<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.transact(Transaction::Write, work)
    }

    fn transact<T>(&self, kind: Transaction, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let pooled = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let db = pooled.map_or_else(|| sqlite::connect(&self.folder).map(|sql| Db { sql }), Ok)?;
        db.sql.begin(kind)?;
        let result = work(&db);
        let ended = db.sql.run_script(if result.is_ok() { "COMMIT" } else { "ROLLBACK" });
        // A connection whose transaction did not end cleanly is dropped, which rolls it back.
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        if ended.is_ok() && idle.len() < IDLE_CONNECTIONS {
            idle.push(db);
        }
        let uncertain =
            |error| Class::CommitUncertain.because(format!("the write may or may not have been stored: {error}"));
        let value = result?;
        ended.map(|()| value).map_err(|error| if kind == Transaction::Write { uncertain(error) } else { error })
    }
}

impl Db {
    /// Runs `work`, and undoes its writes alone if it gives false.
    pub fn tentatively(&self, work: impl FnOnce() -> bool) -> Result<bool> {
        self.sql.run_script("SAVEPOINT job")?;
        let kept = work();
        self.sql.run_script(if kept { "RELEASE job" } else { "ROLLBACK TO job; RELEASE job" }).map(|()| kept)
    }

    pub fn meta(&self, name: &str) -> Result<Option<String>> {
        self.sql
            .query("SELECT value FROM meta WHERE name = $1", &[name.into()])?
            .pop()
            .map(|row| row.text(0))
            .transpose()
    }

    pub fn set_meta(&self, name: &str, value: &str) -> Result<()> {
        let statement = "INSERT INTO meta VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.sql.run(statement, &[name.into(), value.into()]).map(drop)
    }
}
