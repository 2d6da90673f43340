//! The full audit: every record of a domain, proved, linked and decided again on the auditor's own state.
//!
//! It streams, and keeps the state but not the log.

mod compare;
mod earlier;
mod history;
mod report;
mod run;

use history::History;
use lineage_proof::log::{Checkpoint, Digest, Kind, genesis};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::value::{Name, Set};
use lineage_proof::verify::{Checked, Claim, Fault, Verified, check_whole, prove_run};
use lineage_rules::domain::Version;
pub use report::{Counts, Report, Skipped};

use super::CheckError;

pub struct Audit {
    domain: Name,
    checkpoint: Verified<Checkpoint>,
    /// The size of the earlier checkpoint that this one was proved to extend.
    extends: Option<u64>,
    key_given: bool,
    /// How many entries have been taken, and the hash of the last.
    taken: (u64, Option<Digest>),
    /// Entry and position of each missing part that no erasure has named yet.
    unexplained: Set<(u64, u64)>,
    /// The first entry that this reader cannot read. Nothing after it is folded.
    unknown: Option<u64>,
    history: History,
}

impl Audit {
    /// Takes what [`super::Trust::admit`] gave.
    pub fn new(domain: &str, (checkpoint, extends): (Verified<Checkpoint>, Option<u64>), key_given: bool) -> Self {
        let (taken, (unexplained, unknown, history)) = ((0, Some(genesis())), Default::default());
        Self { domain: domain.into(), checkpoint, extends, key_given, taken, unexplained, unknown, history }
    }

    /// How many entries have been checked, and how many there are.
    pub fn progress(&self) -> (u64, u64) {
        (self.taken.0, self.checkpoint.size)
    }

    /// Takes the next runs of the log. They are proved into the audit's own checkpoint, whatever the bundle's is.
    pub fn take(&mut self, bundle: &Bundle) -> Result<(), Fault> {
        for run in &bundle.runs {
            if run.start != self.taken.0 {
                return Err(Claim::NoGaps.fails(self.taken.0, format!("entry {} was sent in its place", run.start)));
            }
            let (entries, last) = prove_run(run, &self.checkpoint)?;
            if last.and(self.taken.1).is_some_and(|previous| previous != run.previous) {
                return Err(Claim::NoGaps.fails(run.start, "it does not name the entry before it"));
            }
            self.taken = (run.start + entries.len() as u64, last);
            entries.into_iter().try_for_each(|entry| self.take_entry(entry))?;
        }
        Ok(())
    }

    fn take_entry(&mut self, entry: Checked) -> Result<(), Fault> {
        match entry {
            Checked::Record(record, erased) if record.envelope.domain == self.domain => {
                check_whole(&record)?;
                self.unexplained.extend(erased.iter().map(|position| (record.index, *position)));
                for part in record.erases() {
                    self.unexplained.remove(&part);
                }
                match record.kind() {
                    _ if self.unknown.is_some() => {}
                    // Rules that cannot be read may be those of a later release.
                    Kind::Domain => match Version::of(&record) {
                        Ok(version) => self.history.add_version(version),
                        Err(_) => self.unknown = Some(record.index),
                    },
                    _ => self.history.take(&record, &erased)?,
                }
            }
            Checked::Leaf(index, leaf) if leaf.domain == self.domain => match leaf.known_kind() {
                Some(_) => {
                    return Err(Claim::NoGaps.fails(index, "its leaf names this domain, but its record was not sent"));
                }
                None => _ = self.unknown.get_or_insert(index),
            },
            Checked::Unknown(index) => _ = self.unknown.get_or_insert(index),
            Checked::Record(..) | Checked::Leaf(..) => {}
        }
        Ok(())
    }

    /// What can be said once the runs have ended. `stopped` is what ended them early, if anything did.
    pub fn finish(self, stopped: Option<CheckError>) -> Report {
        let ended = stopped.map_or(Ok(()), Err).and_then(|()| Ok(self.check_end()?));
        Report::of(self, ended)
    }

    fn check_end(&self) -> Result<(), Fault> {
        if self.taken.0 < self.checkpoint.size {
            return Err(Claim::NoGaps.fails(self.taken.0, "the checkpoint covers it, but it was not sent"));
        }
        match self.unexplained.iter().min().filter(|_| self.unknown.is_none()) {
            Some((entry, _)) => Err(Claim::Complete.fails(*entry, "a part is missing, and no logged erasure names it")),
            None => Ok(()),
        }
    }
}
