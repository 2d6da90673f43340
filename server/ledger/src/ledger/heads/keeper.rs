//! Revisions that no reader asks for, so that witnesses and monitors see each entry covered within a minute.

use std::time::Duration;

use crate::ledger::{Background, Ledger};

const TICK: Duration = Duration::from_secs(30);

impl Ledger {
    /// Starts a thread that makes a revision whenever there is news, and a last one when it is stopped.
    pub fn keep_index(&self) -> Background {
        let ledger = self.for_another_thread();
        let revise = move || {
            if let Err(error) = ledger.revise() {
                tracing::warn!(%error, "no revision was made");
            }
        };
        // This one may have a whole log to index, which is better done before requests wait for the lock.
        revise();
        Background::spawn(move |stop| {
            while !stop.comes_within(TICK) {
                revise();
            }
            revise();
        })
    }
}
