//! A monitor's folder: one SQLite file of keys and values for each domain that it follows.

use std::path::Path;

use lineage_audit::Change;
use rusqlite::Connection;

use super::create_private_folder;
use crate::error::{Class, Result, bad_request};

const FILE: &str = "monitor.sqlite";

/// The lock is held until the process ends. With no write-ahead log, a commit leaves no second copy of anything.
const SETTINGS: &str = "PRAGMA busy_timeout = 2000; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = TRUNCATE;
    PRAGMA journal_size_limit = 0; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS items (domain TEXT, key BLOB, value BLOB NOT NULL, PRIMARY KEY (domain, key)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS uncleaned (yes INTEGER PRIMARY KEY);
    COMMIT;";

pub struct MonitorStore(Connection);

impl MonitorStore {
    /// Creates the folder if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        create_private_folder(folder)?;
        let connection = Connection::open(folder.join(FILE)).map_err(bad_request)?;
        connection.execute_batch(SETTINGS).map_err(|error| match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DatabaseBusy) => Class::Conflict.because("another monitor is using it"),
            _ => bad_request(error),
        })?;
        let store = Self(connection);
        store.clean().map(|()| store)
    }

    /// Shows `take` each item of a domain, in the order of their keys.
    pub fn load(&self, domain: &str, mut take: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        let mut statement = self.0.prepare("SELECT key, value FROM items WHERE domain = ?1 ORDER BY key")?;
        let items = statement.query_map([domain], |row| Ok((row.get::<_, Vec<u8>>(0)?, row.get::<_, Vec<u8>>(1)?)))?;
        items.into_iter().try_for_each(|item| {
            let (key, value) = item?;
            take(&key, &value)
        })
    }

    /// In one transaction. `has_erased` says that no trace of the values replaced may stay in the file.
    pub fn save(&mut self, domain: &str, changes: &[Change], has_erased: bool) -> Result<()> {
        let transaction = self.0.transaction()?;
        for (key, value) in changes {
            match value {
                Some(value) => transaction
                    .prepare_cached("REPLACE INTO items VALUES (?1, ?2, ?3)")?
                    .execute((domain, key, value))?,
                None => transaction.execute("DELETE FROM items WHERE domain = ?1 AND key = ?2", (domain, key))?,
            };
        }
        if has_erased {
            transaction.execute_batch("REPLACE INTO uncleaned VALUES (1)")?;
        }
        transaction.commit()?;
        self.clean()
    }

    /// SQLite may leave a copy of a row behind when it moves rows between pages, so the file is written anew. The note
    /// that this is due is saved with the erasure, so a kill only puts it off until the next start.
    fn clean(&self) -> Result<()> {
        if self.0.prepare("SELECT yes FROM uncleaned")?.exists(())? {
            self.0.execute_batch("VACUUM; DELETE FROM uncleaned")?;
        }
        Ok(())
    }
}
