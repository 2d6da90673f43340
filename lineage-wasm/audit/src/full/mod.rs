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
use lineage_proof::log::Checkpoint;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::value::Name;
use lineage_proof::verify::{Claim, Extension, Fault, IndexCheckpoint, KeySource, Sweep, Verified};
pub use monitor::{Change, FaultProof, Monitor, Round};
pub use report::{Counts, Report, Skipped};

use super::{CheckError, Trust};

/// An erasure made during an audit takes parts of records that have yet to be fetched, and is itself logged after the
/// audit's checkpoint. So the audit goes on to a newer checkpoint, this many times at most.
pub(crate) const EXTENSIONS: usize = 5;

pub struct Audit {
    domain: Name,
    extends: Option<Extension>,
    key: KeySource,
    sweep: Sweep,
    history: History,
}

pub(crate) fn index_of(first: &Bundle, trust: &Trust) -> Result<Option<IndexCheckpoint>, Fault> {
    let carried = first.cover.index.as_ref().zip(trust.key.as_ref());
    carried.map(|(carried, key)| IndexCheckpoint::open(&carried.checkpoint, key)).transpose()
}

impl Audit {
    /// Takes what [`super::Trust::admit`] gave.
    pub fn new(domain: &str, (checkpoint, extends): (Verified<Checkpoint>, Option<Extension>), key: KeySource) -> Self {
        let sweep = Sweep::new(domain.into(), checkpoint);
        Self { domain: domain.into(), extends, key, sweep, history: History::default() }
    }

    /// Checks the index of heads too, if the first bundle comes with it. `trust` has admitted that bundle.
    pub fn with_index(mut self, first: &Bundle, trust: &Trust) -> Result<Self, Fault> {
        let Some((index, key)) = index_of(first, trust)?.zip(trust.key.as_ref()) else { return Ok(self) };
        self.sweep.derive_index(Some(index));
        if let Some(note) = &trust.index_checkpoint {
            let earlier = key.all().find_map(|key| IndexCheckpoint::open(note, key).ok());
            let other = || Claim::NothingNewer.fails(None, "the index that was seen before is not this log's");
            self.sweep.hold_index_to(earlier.ok_or_else(other)?);
        }
        Ok(self)
    }

    /// How many entries have been checked, and how many there are.
    pub fn progress(&self) -> (u64, u64) {
        (self.sweep.taken(), self.sweep.checkpoint().size)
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
