//! Revisions that no reader asks for, so that witnesses and monitors see each entry covered within a minute.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::ledger::Ledger;

const TICK: Duration = Duration::from_secs(30);

/// A thread that makes a revision whenever there is news. It makes a last one when this is dropped.
pub struct IndexKeeper {
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Ledger {
    pub fn keep_index(&self) -> IndexKeeper {
        let ledger = self.for_another_thread();
        let revise = move || {
            if let Err(error) = ledger.revise() {
                tracing::warn!(%error, "no revision was made");
            }
        };
        // This one may have a whole log to index, which is better done before requests wait for the lock.
        revise();
        let (stop, stopped) = mpsc::channel();
        let keep = move || {
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                revise();
            }
            revise();
        };
        IndexKeeper { running: Some((stop, std::thread::spawn(keep))) }
    }
}

impl Drop for IndexKeeper {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            drop(thread.join());
        }
    }
}
