//! The full audit's pass over a log: every entry in order, and every record of one domain, whole and linked.

mod saved;

use super::heads::unreadable;
use super::proofs::Rebuilt;
use super::revisions::RevisionAudit;
use super::timeline::Timeline;
use super::{Checked, Claim, Derived, Erasures, Fault, IndexCheckpoint, Passed, ProvedRun, Verified, check_whole};
use crate::log::{Checkpoint, Digest, genesis};
use crate::record::bundle::{Bundle, Cover};
use crate::record::{ClockReset, Record};
use crate::value::{Name, RowKey};

/// Keeps the state as the records arrive, and decides them again.
pub trait Follower {
    /// The index of heads names the rules in force, so it is derived only for a follower that knows them.
    const KNOWS_RULES: bool = true;

    /// The entry of the newest record that joined a row.
    fn last_of(&self, row: &RowKey) -> Option<u64>;

    /// The entry of the domain version that was in force when the last record was logged, or 0.
    fn rules(&self) -> u64;

    /// False if this reader cannot read the record, such as the rules of a later release.
    fn follow(&mut self, record: &Verified<Record>) -> Result<bool, Fault>;

    /// Whether it needs no more records. The sweep then cannot end whole.
    fn has_stopped(&self) -> bool {
        false
    }
}

pub struct Sweep {
    domain: Name,
    checkpoint: Verified<Checkpoint>,
    /// How many entries have been taken.
    taken: u64,
    /// The hash of the last, unless it could not be read.
    previous: Option<Digest>,
    records: u64,
    erasures: Erasures,
    timeline: Timeline,
    /// Only if the log has an index of heads, since it takes memory for each record.
    revisions: Option<RevisionAudit>,
    /// The first entry that this reader cannot read. Nothing after it is followed.
    unknown: Option<u64>,
}

/// How a sweep that met no fault ended.
pub enum Swept {
    Whole {
        intact: Passed,
        logged: Passed,
        no_gaps: Passed,
        complete: Passed,
        index: Option<Derived>,
    },
    /// This entry, or one after it, is of a kind or version that this reader does not know.
    Unknown(u64),
    /// The log holds no record of the domain.
    Empty,
}

impl Sweep {
    pub fn new(domain: Name, checkpoint: Verified<Checkpoint>) -> Self {
        let erasures = Erasures::default();
        let timeline = Timeline::default();
        Self {
            domain,
            checkpoint,
            taken: 0,
            previous: Some(genesis()),
            records: 0,
            erasures,
            timeline,
            revisions: None,
            unknown: None,
        }
    }

    /// Before the first bundle: derives the index of heads too, and checks each revision that `index` holds.
    pub fn derive_index(&mut self, index: Option<IndexCheckpoint>) {
        self.revisions.get_or_insert_default().index = index;
    }

    /// Before the first bundle: the index must extend one that was seen before.
    pub fn hold_index_to(&mut self, earlier: IndexCheckpoint) {
        self.revisions.get_or_insert_default().earlier = Some(earlier.checkpoint).filter(|earlier| earlier.size > 0);
    }

    pub fn checkpoint(&self) -> &Verified<Checkpoint> {
        &self.checkpoint
    }

    pub fn taken(&self) -> u64 {
        self.taken
    }

    /// Those met so far.
    pub fn clock_resets(&self) -> &[ClockReset] {
        &self.timeline.resets
    }

    /// Takes the next runs of the log. They are proved into the sweep's own checkpoint, whatever the bundle's is.
    pub fn take<F: Follower>(&mut self, bundle: &Bundle, follower: &mut F) -> Result<(), Fault> {
        self.begin_bundle::<F>(&bundle.cover)?;
        for run in &bundle.runs {
            self.take_run(&ProvedRun::new(run, &self.checkpoint), &bundle.cover, follower)?;
        }
        Ok(())
    }

    /// The first step of [`Self::take`].
    pub fn begin_bundle<F: Follower>(&mut self, cover: &Cover) -> Result<(), Fault> {
        match self.revisions.as_mut().filter(|_| F::KNOWS_RULES && self.unknown.is_none()) {
            Some(revisions) => revisions.begin_bundle(cover, &self.domain),
            None => Ok(()),
        }
    }

    /// The step of [`Self::take`] for each run, which may have been proved ahead of it.
    pub fn take_run<F: Follower>(&mut self, run: &ProvedRun, cover: &Cover, follower: &mut F) -> Result<(), Fault> {
        if run.start != self.taken {
            return Err(Claim::NoGaps.fails(self.taken, format!("entry {} was sent in its place", run.start)));
        }
        if (run.checkpoint.size, run.checkpoint.root) != (self.checkpoint.size, self.checkpoint.root) {
            return Err(Claim::Logged.fails(run.start, "it was proved into another checkpoint"));
        }
        let Rebuilt { entries, leaf_hashes, last } = run.outcome.as_ref().map_err(Fault::clone)?;
        if last.and(self.previous).is_some_and(|previous| previous != run.previous) {
            return Err(Claim::NoGaps.fails(run.start, "it does not name the entry before it"));
        }
        self.taken += entries.len() as u64;
        self.previous = *last;
        for (position, entry) in entries.iter().enumerate() {
            self.take_entry(entry, follower)?;
            // A run that cannot be read may hold a clock reset, or change a cell.
            if self.unknown.is_some() {
                continue;
            }
            self.timeline.take(entry, cover)?;
            if let Some((revisions, leaf)) =
                self.revisions.as_mut().filter(|_| F::KNOWS_RULES).zip(leaf_hashes.get(position))
            {
                revisions.take_leaf(*leaf, &self.domain)?;
            }
        }
        Ok(())
    }

    fn take_entry(&mut self, entry: &Checked, follower: &mut impl Follower) -> Result<(), Fault> {
        match entry {
            Checked::Record(record) if record.envelope.domain == self.domain => self.take_record(record, follower)?,
            Checked::Leaf(index, leaf) if leaf.domain == self.domain && leaf.known_kind().is_some() => {
                return Err(Claim::NoGaps.fails(*index, "its leaf names this domain, but its record was not sent"));
            }
            Checked::Leaf(index, leaf) if leaf.domain == self.domain => _ = self.unknown.get_or_insert(*index),
            Checked::Unknown(index) => _ = self.unknown.get_or_insert(*index),
            Checked::Record(_) | Checked::Leaf(..) => {}
        }
        Ok(())
    }

    fn take_record<F: Follower>(&mut self, record: &Verified<Record>, follower: &mut F) -> Result<(), Fault> {
        check_whole(record)?;
        if self.unknown.is_some() {
            return Ok(());
        }
        self.records += 1;
        self.erasures.check_sealed(record, |_, _| true, true)?;
        self.erasures.note(record);
        if let Some(link) = record.links().find(|link| link.previous != follower.last_of(&link.row)) {
            let reason = format!("its link to the previous record of {} is false", link.row);
            return Err(Claim::NoGaps.fails(record.index, reason));
        }
        if record.hidden_links() > 0 {
            return Err(Claim::NoGaps.fails(record.index, "it has a link that names no row"));
        }
        if !follower.follow(record)? {
            self.unknown = Some(record.index);
        }
        if let Some(revisions) = self.revisions.as_mut().filter(|_| F::KNOWS_RULES) {
            revisions.cells.take(record, follower.rules()).map_err(unreadable)?;
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<Swept, Fault> {
        if self.taken < self.checkpoint.size {
            return Err(Claim::NoGaps.fails(self.taken, "the checkpoint covers it, but it was not sent"));
        }
        if let Some(entry) = self.unknown {
            return Ok(Swept::Unknown(entry));
        }
        self.erasures.check_named()?;
        let index = self.revisions.as_ref().map(RevisionAudit::finish).transpose()?.flatten();
        let [intact, logged, no_gaps, complete] =
            [Claim::Intact, Claim::Logged, Claim::NoGaps, Claim::Complete].map(Passed);
        Ok(if self.records == 0 { Swept::Empty } else { Swept::Whole { intact, logged, no_gaps, complete, index } })
    }
}
