//! Intact and Logged: from the bytes of a record to the signed root.

use super::{Claim, Fault, Passed, Verified};
use crate::log::{Checkpoint, Digest, Entry, Hashes, Leaf, merkle};
use crate::record::bundle::{Bundle, Run, RunItem};
use crate::record::{Envelope, OpenError, Record, Sealed, Tag, in_log_order};

/// An entry that has been proved into a checkpoint.
#[derive(Clone, Debug)]
pub enum Checked {
    Record(Verified<Record>),
    /// Only its leaf was sent.
    Leaf(u64, Leaf),
    /// It holds something that this reader does not know.
    Unknown(u64),
}

/// The records of a bundle, each intact and logged.
pub struct OpenedBundle {
    /// In log order.
    pub records: Vec<Verified<Record>>,
    /// The entries of a kind or version that this reader does not know.
    pub unknown: Vec<u64>,
    pub intact: Passed,
    pub logged: Passed,
}

pub fn open_bundle(bundle: &Bundle, checkpoint: &Verified<Checkpoint>) -> Result<OpenedBundle, Fault> {
    let mut records = Vec::new();
    let mut unknown = Vec::new();
    for run in &bundle.runs {
        for checked in check_run(run, checkpoint)? {
            match checked {
                Checked::Record(record) => records.push(record),
                Checked::Unknown(index) => unknown.push(index),
                Checked::Leaf(..) => {}
            }
        }
    }
    in_log_order(&mut records);
    Ok(OpenedBundle { records, unknown, intact: Passed(Claim::Intact), logged: Passed(Claim::Logged) })
}

/// A run's entries. They leave this module only once they are proved.
#[derive(Default)]
pub(super) struct Rebuilt {
    pub entries: Vec<Checked>,
    pub leaf_hashes: Vec<Digest>,
    /// The hash of the last, unless the run could not be read.
    pub last: Option<Digest>,
}

/// So many records are hashed together: enough to fill the lanes, and few enough to stay in the processor's cache.
pub(super) const TOGETHER: usize = 32;

/// The records among `items`, and the digest of each.
pub(super) fn with_digests<'a>(items: &'a [RunItem], hashes: &mut Hashes) -> (Vec<&'a Sealed>, Vec<Digest>) {
    let sealed: Vec<_> =
        items.iter().filter_map(|item| if let RunItem::Record(sealed) = item { Some(sealed) } else { None }).collect();
    sealed.iter().for_each(|sealed| hashes.push(&[&sealed.envelope]));
    (sealed, hashes.finish())
}

/// `previous` is the hash of the entry before it.
pub(super) fn leaf_of(envelope: &Envelope, digest: Digest, index: u64, previous: Digest) -> Leaf {
    let entry = Entry::hash_of_record(index, previous, digest, envelope.rules.unwrap_or(digest));
    Leaf::new(envelope.kind, envelope.domain.clone(), digest, entry)
}

/// `None` if a record cannot be read by this reader.
fn rebuild(run: &Run) -> Result<Option<Rebuilt>, Fault> {
    let (mut previous, mut entries, mut hashes, mut leaves) =
        (run.previous, Vec::new(), Hashes::default(), Hashes::default());
    for items in run.items.chunks(TOGETHER) {
        let (sealed, digests) = with_digests(items, &mut hashes);
        let mut opened = Sealed::open_all(&sealed, &mut hashes).into_iter().zip(digests);
        for (item, index) in items.iter().zip(run.start + entries.len() as u64..) {
            let (leaf, entry) = match item {
                RunItem::Leaf(leaf) => (leaf.clone(), Checked::Leaf(index, leaf.clone())),
                RunItem::Record(_) => match opened.next() {
                    Some((Ok(draft), digest)) => {
                        if draft.part(Tag::Head).is_hidden() {
                            return Err(
                                Claim::Complete.fails(index, "the verdict is owed to this reader, but was withheld")
                            );
                        }
                        let leaf = leaf_of(&draft.envelope, digest, index, previous);
                        (leaf, Checked::Record(Verified(Record { index, digest, draft }.into())))
                    }
                    Some((Err(OpenError::Unknown), _)) | None => return Ok(None),
                    Some((Err(error), _)) => return Err(Claim::Intact.fails(index, error.to_string())),
                },
            };
            previous = leaf.entry;
            leaves.push(&[&[0], &leaf.to_bytes()]);
            entries.push(entry);
        }
    }
    Ok(Some(Rebuilt { entries, leaf_hashes: leaves.finish(), last: Some(previous) }))
}

/// The leaf hashes that a run's items give.
pub fn leaf_hashes(run: &Run) -> Vec<Digest> {
    rebuild(run).ok().flatten().unwrap_or_default().leaf_hashes
}

/// Opens each record of a run, rebuilds its entry and leaf, and proves them all into the checkpoint.
pub fn check_run(run: &Run, checkpoint: &Verified<Checkpoint>) -> Result<Vec<Checked>, Fault> {
    prove_run(run, checkpoint, rebuild).map(|proved| proved.entries)
}

/// As [`check_run`], and also gives their hashes if the run could be read.
fn prove_run(
    run: &Run,
    checkpoint: &Verified<Checkpoint>,
    rebuild: impl FnOnce(&Run) -> Result<Option<Rebuilt>, Fault>,
) -> Result<Rebuilt, Fault> {
    let width = 1u64.checked_shl(run.height.into()).filter(|width| run.start.is_multiple_of(*width));
    let expected = width.zip(checkpoint.size.checked_sub(run.start)).map(|(width, left)| width.min(left));
    let Some(width) = width.filter(|_| expected == Some(run.items.len() as u64) && !run.items.is_empty()) else {
        return Err(Claim::Logged.fails(run.start, "the entries sent do not fill their place in the tree"));
    };
    // Without every leaf nothing in the run is proved, so none of it is given out.
    let Some(rebuilt) = rebuild(run)? else {
        let entries = (run.start..).take(run.items.len()).map(Checked::Unknown).collect();
        return Ok(Rebuilt { entries, ..Rebuilt::default() });
    };
    let leaves = &rebuilt.leaf_hashes;
    let (position, positions) = (run.start / width, checkpoint.size.div_ceil(width));
    if merkle::verify_inclusion(position, positions, &merkle::root(leaves), &run.proof, &checkpoint.root) {
        return Ok(rebuilt);
    }
    let reason = match leaves.len() as u64 {
        1 => "its proof does not lead to the signed checkpoint".into(),
        count => format!(
            "the proof of entries {} to {} does not lead to the signed checkpoint",
            run.start,
            run.start + count - 1
        ),
    };
    Err(Claim::Logged.fails(run.start, reason))
}

/// What came of proving one run, which needs no state and so can be done on another thread than the sweep.
/// A fault waits in it until the sweep reaches that place, so an earlier one is still reported first.
pub struct ProvedRun {
    pub(super) start: u64,
    pub(super) previous: Digest,
    pub(super) checkpoint: Verified<Checkpoint>,
    pub(super) outcome: Result<Rebuilt, Fault>,
    refused: Option<Box<Run>>,
}

impl ProvedRun {
    pub fn new(run: &Run, checkpoint: &Verified<Checkpoint>) -> Self {
        Self::rebuilt_by(run, checkpoint, |_| None)
    }

    /// Where `shortcut` gives nothing, the run is rebuilt from its bytes.
    pub(super) fn rebuilt_by(
        run: &Run,
        checkpoint: &Verified<Checkpoint>,
        shortcut: impl FnOnce(&Run) -> Option<Rebuilt>,
    ) -> Self {
        let outcome = prove_run(run, checkpoint, |run| shortcut(run).map_or_else(|| rebuild(run), |it| Ok(Some(it))));
        let refused = outcome.is_err().then(|| Box::new(run.clone()));
        Self { start: run.start, previous: run.previous, checkpoint: checkpoint.clone(), outcome, refused }
    }

    /// None if it failed.
    pub fn entries(&self) -> &[Checked] {
        self.outcome.as_ref().map(|rebuilt| rebuilt.entries.as_slice()).unwrap_or_default()
    }

    /// The run as it was sent, if it failed.
    pub fn refused(&self) -> Option<&Run> {
        self.refused.as_deref()
    }
}
