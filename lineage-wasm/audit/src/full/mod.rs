//! The full audit: every record of a domain, proved, linked and decided again on the auditor's own state.
//!
//! It streams, and keeps the state but not the log.

mod cases;
mod earlier;
mod history;
mod monitor;
mod report;
mod retention;
mod run;

use history::History;
use lineage_proof::log::{Checkpoint, VerifierKey};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::value::Name;
use lineage_proof::verify::{Extension, Fault, IndexCheckpoint, KeySource, Sweep, Verified};
pub use monitor::{Change, FaultProof, Monitor, Round};
pub use report::{Counts, Report, Skipped};

use super::CheckError;

pub struct Audit {
    domain: Name,
    checkpoint: Verified<Checkpoint>,
    extends: Option<Extension>,
    key: KeySource,
    sweep: Sweep,
    history: History,
}

impl Audit {
    /// Takes what [`super::Trust::admit`] gave.
    pub fn new(domain: &str, (checkpoint, extends): (Verified<Checkpoint>, Option<Extension>), key: KeySource) -> Self {
        let sweep = Sweep::new(domain.into(), checkpoint.clone());
        Self { domain: domain.into(), checkpoint, extends, key, sweep, history: History::default() }
    }

    /// Checks the index of heads too, if the first bundle comes with it. `key` is the log's.
    pub fn with_index(mut self, first: &Bundle, key: Option<&VerifierKey>) -> Result<Self, Fault> {
        if let Some((carried, key)) = first.cover.index.as_ref().zip(key) {
            self.sweep.derive_index(Some(IndexCheckpoint::open(&carried.checkpoint, key)?));
        }
        Ok(self)
    }

    /// How many entries have been checked, and how many there are.
    pub fn progress(&self) -> (u64, u64) {
        (self.sweep.taken(), self.checkpoint.size)
    }

    /// Takes the next runs of the log.
    pub fn take(&mut self, bundle: &Bundle) -> Result<(), Fault> {
        self.sweep.take(bundle, &mut self.history)
    }

    /// What can be said once the runs have ended. `stopped` is what ended them early, if anything did.
    pub fn finish(mut self, stopped: Option<CheckError>) -> Report {
        let ended = stopped.map_or_else(|| Ok(self.sweep.finish()?), Err);
        Report::of(&mut self, ended)
    }
}
