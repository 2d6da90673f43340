//! All SQL. It is written once, over the narrow [`Sql`] interface.

mod cells;
mod entries;
mod erasure;
#[cfg(test)]
pub mod faulty;
mod guard;
mod journal;
#[cfg(test)]
mod leftovers;
mod meta;
mod monitor;
mod objects;
mod packing;
mod pending;
mod postgres;
mod postings;
mod queue;
mod reads;
mod references;
mod rows;
mod schema;
mod side_logs;
mod sql;
mod sqlite;
mod tables;
mod tokens;
mod totals;
mod usage;
mod users;
mod vacant;
mod webhooks;
mod whole;

use std::cell::RefCell;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use entries::StoredEntry;
use guard::Guarded;
use lineage_proof::log::Digest;
use lineage_proof::value::Map;
use meta::KnownMeta;
pub use monitor::MonitorStore;
use packing::Shapes;
use postings::NewPostings;
pub use postings::{Clock, Order, Posting};
pub use queue::Roster;
pub use reads::ReadPosting;
pub use references::Referrer;
pub use schema::{FORMAT, MIGRATIONS, Migration};
use sql::{Sql, Transaction};
pub use tables::{Difference, Table};
pub use totals::TotalKey;
pub use usage::Usage;
pub use whole::Whole;

use crate::error::{Class, Result};

const IDLE_CONNECTIONS: usize = 16;

type Connect = Box<dyn Fn() -> Result<Box<dyn Sql>> + Send + Sync>;

pub struct Store {
    /// For reading and for writing. SQLite empties a connection's cache when another one commits.
    idle: [Mutex<Vec<Db>>; 2],
    connect: Connect,
}

/// One connection, inside a transaction.
pub struct Db {
    sql: Guarded,
    new_postings: RefCell<NewPostings>,
    shapes: Shapes,
    known_meta: RefCell<KnownMeta>,
    /// The terms that this transaction has read. Many writes of one commit come with the same token.
    tokens: RefCell<Map<Digest, String>>,
}

pub fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    Ok(builder.recursive(true).create(folder)?)
}

/// Makes a new name in the folder durable. Windows has no such call.
pub fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) { Ok(std::fs::File::open(folder)?.sync_all()?) } else { Ok(()) }
}

impl Store {
    /// Opens the SQLite store in `folder`, and creates both if need be. It makes no tables, and refuses a newer format.
    pub fn open(folder: &Path) -> Result<Self> {
        let owned = folder.to_owned();
        let opened = create_private_folder(folder).and_then(|()| Self::over(Box::new(move || sqlite::connect(&owned))));
        opened.map_err(|error| Class::Startup.because(error.at(folder.display())))
    }

    /// No error repeats the URL, which may hold a password.
    pub fn open_postgres(url: &str) -> Result<Self> {
        let opened = postgres::Database::new(url).and_then(|database| Self::over(Box::new(move || database.connect())));
        opened.map_err(|error| Class::Startup.because(error.at("the database")))
    }

    fn over(connect: Connect) -> Result<Self> {
        let store = Self { connect, idle: Default::default() };
        store.read(Db::format).map(|_| store)
    }

    /// A SQLite store that takes no more writes. `kept` lives as long as it does.
    pub fn read_only(self, kept: impl Send + Sync + 'static) -> Self {
        let connect = self.connect;
        let restricted = move || {
            let _lives_here = &kept;
            let sql = connect()?;
            sql.run_script("PRAGMA query_only = ON").map(|()| sql)
        };
        Self { connect: Box::new(restricted), idle: Default::default() }
    }

    pub fn exists_in(folder: &Path) -> bool {
        folder.join(sqlite::FILE).is_file()
    }

    /// Runs `work` on one consistent snapshot.
    pub fn read<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.transact(Transaction::Read, work)
    }

    /// Runs `work` under the store's write lock, which other processes respect too. It is durable when this returns.
    pub fn write<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.transact(Transaction::Write, work)
    }

    /// As [`Self::write`], but only if no other process has the store open. None can open it meanwhile.
    pub fn write_exclusively<T>(self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.idle(Transaction::Read).clear();
        self.idle(Transaction::Write).clear();
        let sql = (self.connect)()?;
        if !sql.exclude_others()? {
            return Err(Class::Conflict.because("a server or another command has this log open; stop it first"));
        }
        self.idle(Transaction::Write).push(Db::over(sql));
        self.write(work)
    }

    fn idle(&self, kind: Transaction) -> MutexGuard<'_, Vec<Db>> {
        self.idle[usize::from(kind == Transaction::Write)].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&self, kind: Transaction) -> Result<Db> {
        let pooled = self.idle(kind).pop();
        // The database may have closed an idle connection. Nothing was done on it, so a new one takes over.
        if let Some(db) = pooled.filter(|db| db.sql.begin(kind).is_ok()) {
            return Ok(db);
        }
        let db = Db::over((self.connect)()?);
        db.sql.begin(kind).map(|()| db)
    }

    fn transact<T>(&self, kind: Transaction, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let db = self.begin(kind)?;
        let result =
            work(&db).and_then(|value| db.store_new_postings().and_then(|()| db.sql.send_pending()).map(|()| value));
        // A connection that failed, or whose transaction did not end cleanly, is dropped, which rolls it back.
        db.sql.check()?;
        let ended = db.end(result.is_ok());
        let mut idle = self.idle(kind);
        if ended.is_ok() && idle.len() < if kind == Transaction::Write { 1 } else { IDLE_CONNECTIONS } {
            idle.push(db);
        }
        let value = result?;
        ended.map(|()| value).map_err(|error| {
            if kind == Transaction::Read {
                return error;
            }
            Class::CommitUncertain.because(format!("the write may or may not have been stored: {error}"))
        })
    }
}

impl Db {
    fn over(sql: Box<dyn Sql>) -> Self {
        let sql = Guarded::new(sql);
        Self {
            sql,
            new_postings: RefCell::default(),
            shapes: Shapes::default(),
            known_meta: RefCell::default(),
            tokens: RefCell::default(),
        }
    }

    fn end(&self, is_kept: bool) -> Result<()> {
        self.new_postings.take();
        self.known_meta.borrow_mut().clear();
        self.tokens.borrow_mut().clear();
        if !is_kept {
            self.forget_cached();
        }
        self.sql.end(is_kept)
    }

    /// After writes were undone, or a table was replaced.
    fn forget_cached(&self) {
        self.shapes.forget();
        self.known_meta.borrow_mut().clear();
        self.tokens.borrow_mut().clear();
    }

    /// Runs `work`, and undoes its writes alone if it gives false.
    pub fn tentatively(&self, work: impl FnOnce() -> bool) -> Result<bool> {
        let changes = self.new_postings.borrow().changes();
        self.sql.begin_job();
        let is_kept = work();
        if !is_kept {
            self.new_postings.borrow_mut().go_back_to(changes);
            self.forget_cached();
        }
        self.sql.end_job(is_kept).map(|()| is_kept)
    }

    /// Whether another writer may be waiting for the lock. On PostgreSQL, to ask would cost as much as to give way.
    pub fn may_be_awaited(&self) -> bool {
        self.sql.sqlite().is_none_or(sqlite::Sqlite::is_awaited)
    }
}
