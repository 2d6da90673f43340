//! Nothing newer, on a page: the cells of its records, proved into the newest revision of the index of heads.

use super::{Claim, Fault, Passed, Verified, open_checkpoint};
use crate::heads::{self, Cell, PageProof, Revision};
use crate::log::{Checkpoint, Note, VerifierKey, merkle};
use crate::record::Record;
use crate::record::bundle::CarriedIndex;
use crate::record::bytes::Malformed;
use crate::value::{RowKey, Time};

/// A checkpoint of the index's log.
#[derive(Clone, Debug)]
pub struct IndexCheckpoint {
    pub checkpoint: Verified<Checkpoint>,
    /// The log's own cosignature says that it had no entry beyond the last revision at this time.
    pub dated: Option<Time>,
}

/// The newest revision, tied to a bundle's checkpoint, with the cells that came with it.
#[derive(Clone, Debug)]
pub struct Heads {
    pub index: IndexCheckpoint,
    revision: Revision,
    proof: PageProof,
}

pub(super) fn unreadable(error: Malformed) -> Fault {
    Claim::NothingNewer.fails(None, format!("the index's proof cannot be read: {error}"))
}

impl IndexCheckpoint {
    /// `key` is the main log's.
    pub fn open(note: &str, key: &VerifierKey) -> Result<Self, Fault> {
        let key = key.for_log(heads::LOG);
        let checkpoint =
            open_checkpoint(note, &key).map_err(|error| Claim::NothingNewer.fails(None, error.to_string()))?;
        let seconds = Note::parse(note).and_then(|note| note.cosigned_at(&key)).ok();
        Ok(Self { checkpoint, dated: seconds.and_then(|seconds| Time::new(seconds.try_into().ok()?, 0)) })
    }
}

impl Heads {
    /// `None` if the revision is of a later version.
    pub fn open(
        carried: &CarriedIndex,
        key: &VerifierKey,
        main: &Verified<Checkpoint>,
        domain: &str,
    ) -> Result<Option<Self>, Fault> {
        let index = IndexCheckpoint::open(&carried.checkpoint, key)?;
        let proof = PageProof::from_text(&carried.proof).map_err(unreadable)?;
        let Some(revision) = Revision::from_bytes(&proof.revision.leaf).map_err(unreadable)? else { return Ok(None) };
        let Checkpoint { size, root, .. } = *index.checkpoint;
        let is_last = merkle::verify_inclusion(size.wrapping_sub(1), size, &revision.hash(), &proof.last, &root);
        let is_of_this_log =
            merkle::verify_consistency((revision.size, &revision.root), (main.size, &main.root), &proof.consistency);
        let reason = if !is_last {
            "the revision is stale or false: it is not the last that the index's checkpoint holds"
        } else if !is_of_this_log {
            "the view is split: the revision is of another history than these records"
        } else if revision.size < main.size && index.dated.is_some() {
            "the revision is stale: it is dated as the newest, but the log has gone past it"
        } else if proof.head.climb(domain, &proof.revision.way) != revision.domains {
            "the domain's cells are not those of the revision"
        } else {
            return Ok(Some(Self { index, revision, proof }));
        };
        Err(Claim::NothingNewer.fails(None, reason))
    }

    /// The time up to which the revision is said to cover the log.
    pub fn as_of(&self) -> Time {
        self.index.dated.unwrap_or(self.revision.time)
    }

    /// How many entries the revision covers.
    pub fn size(&self) -> u64 {
        self.revision.size
    }

    /// `newest` is the entry of the newest domain version that was sent.
    pub fn check_rules(&self, newest: u64) -> Result<(), Fault> {
        match self.proof.head.rules {
            rules if rules > newest => Err(Claim::NothingNewer.fails(rules, "these newer rules were left out")),
            _ => Ok(()),
        }
    }

    /// `None` for a record that is newer than the revision, so that nothing in it follows that record.
    fn cell_of(&self, record: &Record) -> Result<Option<&Cell>, Fault> {
        if record.index >= self.revision.size {
            return Ok(None);
        }
        let head = &self.proof.head;
        let proved = self.proof.cells.iter().find(|sent| sent.entry == record.index).filter(|sent| {
            let mut leaf = Vec::new();
            sent.cell.put_leaf(&mut leaf, &record.salts.head, record.index);
            merkle::verify_inclusion(sent.position, head.cells, &merkle::leaf_hash(&leaf), &sent.proof, &head.root)
        });
        let reason =
            "it is shown as the latest, but the index does not prove that: a newer record may have been left out";
        proved.map(|sent| Some(&sent.cell)).ok_or_else(|| Claim::NothingNewer.fails(record.index, reason))
    }

    /// Checks that no record of `row` follows `newest`.
    pub fn check_row(&self, row: &RowKey, newest: &Verified<Record>) -> Result<Passed, Fault> {
        if self.cell_of(newest)?.is_some_and(|cell| cell.is_continued(newest, row)) {
            return Err(Claim::NothingNewer.fails(newest.index, format!("a newer record of {row} was left out")));
        }
        Ok(Passed(Claim::NothingNewer))
    }

    /// Checks that `held`, which repeats no record, has all that followed `decision`.
    pub fn check_decision(&self, decision: &Record, held: &[&Record]) -> Result<Passed, Fault> {
        let given = Cell::given(decision, held, self.revision.size);
        let reason = match self.cell_of(decision)? {
            Some(cell) if cell.is_reversed && !given.is_reversed => "its reversal was left out",
            Some(cell) if cell.followers > given.followers => "an appeal, a review or a message about it was left out",
            Some(cell) if (cell.is_reversed, cell.followers) != (given.is_reversed, given.followers) => {
                "the revision is false: it does not count all that followed this"
            }
            _ => return Ok(Passed(Claim::NothingNewer)),
        };
        Err(Claim::NothingNewer.fails(decision.index, reason))
    }
}
