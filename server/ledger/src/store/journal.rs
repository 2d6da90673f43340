//! SQLite's journal: the write-ahead log, which holds every page that was written since it was last emptied.

use std::time::Duration;

use rusqlite::Connection;

use super::sqlite::{PATIENCE, Sqlite, poll};
use super::{Db, Store};
use crate::error::{Result, internal};

/// How long to give the short reads under way: so many polls while others write, and then a moment while they wait.
const POLLS_BEFORE_LOCK: i32 = 100;
const WAIT_UNDER_LOCK: Duration = Duration::from_millis(40);

/// What one `wal_checkpoint` found.
struct JournalProgress {
    is_busy: bool,
    /// How many pages the journal holds, and how many of those are in the database now.
    pages: i64,
    copied: i64,
}

impl Db {
    /// `None` if the engine has no journal of ours.
    pub fn journal_bytes(&self) -> Option<u64> {
        self.sql.sqlite().map(|sqlite| std::fs::metadata(sqlite.journal_path()).map_or(0, |file| file.len()))
    }

    /// From now on this connection keeps more changed pages in memory, so that a large commit writes each one once.
    pub fn prepare_for_bulk(&self) -> Result<()> {
        let settings = "PRAGMA cache_size = -72000; PRAGMA soft_heap_limit = 100000000";
        self.sql.sqlite().map_or(Ok(()), |sqlite| Ok(sqlite.execute_batch(settings)?))
    }

    /// From now on this connection's commits no longer copy a long journal into the database.
    pub fn leave_journal_to_others(&self) -> Result<()> {
        self.sql.sqlite().map_or(Ok(()), |sqlite| Ok(sqlite.execute_batch("PRAGMA wal_autocheckpoint = 0")?))
    }
}

impl Store {
    /// Drops the older copies of changed data that the journal holds. False if a reader still needs them.
    pub fn empty_journal(&self) -> Result<bool> {
        (self.connect)()?.sqlite().map_or(Ok(true), empty)
    }
}

/// The bulk is copied while others write. Only what they add meanwhile is copied under the write lock.
fn empty(sqlite: &Sqlite) -> Result<bool> {
    let mut progress = checkpoint(sqlite, "PASSIVE")?;
    let goal = progress.pages;
    let mut polls = 0;
    // With fewer pages than before, it has begun again, which it does only once all are copied.
    while progress.copied < goal && progress.pages >= goal {
        if !poll(polls, POLLS_BEFORE_LOCK) {
            return Ok(false);
        }
        polls += 1;
        progress = checkpoint(sqlite, "PASSIVE")?;
    }
    checkpoint(sqlite, "PASSIVE")?;
    sqlite.in_turn(|| {
        // This waits for the present writer, so that the short wait below is for readers alone.
        sqlite.execute_batch("BEGIN IMMEDIATE; COMMIT")?;
        sqlite.busy_timeout(WAIT_UNDER_LOCK)?;
        Ok(!checkpoint(sqlite, "TRUNCATE")?.is_busy)
    })
}

/// Waits its turn if another connection is at it, which SQLite does not.
fn checkpoint(connection: &Connection, mode: &str) -> Result<JournalProgress> {
    let read =
        |row: &rusqlite::Row| Ok(JournalProgress { is_busy: row.get(0)?, pages: row.get(1)?, copied: row.get(2)? });
    let mut polls = 0;
    loop {
        let progress = connection.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], read)?;
        if !progress.is_busy || progress.pages >= 0 {
            return Ok(progress);
        }
        if !poll(polls, PATIENCE) {
            return Err(internal("another process has been copying the journal for a minute"));
        }
        polls += 1;
    }
}
