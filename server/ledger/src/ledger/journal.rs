//! Keeping SQLite's journal small, and free of erased values.
//!
//! The journal can only be emptied at a moment when no reader needs it. Nothing here makes a writer wait for that moment.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Background, Batch, Ledger, Snapshot};
use crate::error::Result;

/// The name in `meta` that says that the journal may hold erased values. It holds the log's size after that erasure.
const HOLDS_ERASED: &str = "journal holds erased";
/// Past this many bytes the journal is emptied.
const LIMIT: u64 = 32 << 20;
const TICK: Duration = Duration::from_millis(100);
/// After another process's read has kept the journal from being emptied.
const RETRY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Journal {
    pub bytes: u64,
    /// No erased value is left in it.
    pub is_clean: bool,
}

impl Snapshot<'_> {
    /// `None` on PostgreSQL, which keeps its journal itself.
    pub fn journal(&self) -> Result<Option<Journal>> {
        let Some(bytes) = self.db.journal_bytes() else { return Ok(None) };
        Ok(Some(Journal { bytes, is_clean: self.db.meta(HOLDS_ERASED)?.is_none() }))
    }
}

impl Batch<'_> {
    /// The note is committed with the erasure, so that a server finishes the job whichever process stops when.
    /// False if the engine has no journal of ours.
    pub(crate) fn note_erased_in_journal(&self) -> Result<bool> {
        if self.db.journal_bytes().is_none() {
            return Ok(false);
        }
        self.db.set_meta(HOLDS_ERASED, &self.size().to_string()).map(|()| true)
    }
}

impl Ledger {
    /// False if a reader still needs the journal, or if the store failed. Either way it can be tried again.
    pub(crate) fn empty_journal(&self) -> bool {
        let attempt = || {
            let noted = self.store.read(|db| db.meta(HOLDS_ERASED))?;
            if !self.store.empty_journal()? {
                return Ok(false);
            }
            if noted.is_some() {
                // A later erasure has another note, and its values may have come into the journal since.
                let clear = |db: &crate::store::Db| match db.meta(HOLDS_ERASED)? == noted {
                    true => db.remove_meta(HOLDS_ERASED),
                    false => Ok(()),
                };
                self.store.write(clear)?;
            }
            Ok(true)
        };
        attempt().unwrap_or_else(|error: crate::error::Error| {
            tracing::warn!(%error, "the journal could not be emptied");
            false
        })
    }

    /// Takes the journal's upkeep off the writer, for a process that runs for long.
    /// A thread empties it whenever that is due.
    ///
    /// Reads that overlap leave no moment to empty it. `pause` makes one: it waits for the process's long reads to end,
    /// and starts no more until its result is dropped.
    pub fn keep_journal<Paused>(&self, pause: impl Fn() -> Paused + Send + 'static) -> Background {
        self.has_journal_keeper.store(true, Ordering::Relaxed);
        let ledger = self.for_another_thread();
        Background::spawn(move |stop| {
            let mut wait = Duration::ZERO;
            while !stop.comes_within(wait) {
                let journal = match ledger.read(|snapshot| snapshot.journal()) {
                    Ok(None) => return,
                    Ok(journal) => journal,
                    // Requests report a store that fails.
                    Err(_) => None,
                };
                let is_due = journal.is_some_and(|journal| !journal.is_clean || journal.bytes > LIMIT);
                let is_done = !is_due || ledger.empty_journal() || {
                    let _paused = pause();
                    ledger.empty_journal()
                };
                wait = if is_done { TICK } else { RETRY };
            }
        })
    }
}
