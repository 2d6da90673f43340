//! Intact, Logged and Not rewritten.

use super::{Claim, Fault, Verified};
use crate::log::{Checkpoint, Digest, Entry, Hashes, Leaf, Note, NoteError, VerifierKey, merkle};
use crate::record::bundle::{Item, Run};
use crate::record::{OpenError, Record, Sealed, Tag};

/// An entry that has been proved into a checkpoint.
#[derive(Clone, Debug)]
pub enum Checked {
    /// With the positions of the parts that were served as erased.
    Record(Verified<Record>, Vec<u64>),
    /// Only its leaf was sent.
    Leaf(u64, Leaf),
    /// It holds something that this reader does not know.
    Unknown(u64),
}

/// Checks the signature and the origin.
pub fn open_checkpoint(note: &str, key: &VerifierKey) -> Result<Verified<Checkpoint>, NoteError> {
    Note::parse(note)?.verify(key)?;
    let checkpoint = Checkpoint::parse(note)?;
    if checkpoint.origin != key.name() {
        return Err(NoteError::OtherOrigin { found: checkpoint.origin, expected: key.name().into() });
    }
    Ok(Verified(checkpoint.into()))
}

pub fn check_extends(old: &Verified<Checkpoint>, new: &Verified<Checkpoint>, proof: &[Digest]) -> Result<(), Fault> {
    let reason = if new.size < old.size {
        format!("the log had {} entries when it was last seen, and now has {}", old.size, new.size)
    } else if old.size == 0 || merkle::verify_consistency((old.size, &old.root), (new.size, &new.root), proof) {
        return Ok(());
    } else {
        format!("the log does not extend the {} entries that were seen before: it has forked", old.size)
    };
    Err(Claim::NotRewritten.fails(None, reason))
}

/// A run's entries, none of them proved yet.
#[derive(Default)]
struct Rebuilt {
    entries: Vec<Checked>,
    leaf_hashes: Vec<Digest>,
    /// The hash of the last.
    last: Digest,
}

/// `None` if a record cannot be read by this reader.
fn rebuild(run: &Run) -> Result<Option<Rebuilt>, Fault> {
    // Enough to fill the lanes, and few enough to stay in the processor's cache.
    const TOGETHER: usize = 32;
    let (mut previous, mut entries, mut hashes, mut leaves) =
        (run.previous, Vec::new(), Hashes::default(), Hashes::default());
    for items in run.items.chunks(TOGETHER) {
        let sealed: Vec<_> =
            items.iter().filter_map(|item| if let Item::Record(sealed) = item { Some(sealed) } else { None }).collect();
        sealed.iter().for_each(|sealed| hashes.push(&[&sealed.envelope]));
        let digests = hashes.finish();
        let mut opened = Sealed::open_all(&sealed, &mut hashes).into_iter().zip(digests);
        for (item, index) in items.iter().zip(run.start + entries.len() as u64..) {
            let (leaf, entry) = match item {
                Item::Leaf(leaf) => (leaf.clone(), Checked::Leaf(index, leaf.clone())),
                Item::Record(sealed) => match opened.next() {
                    Some((Ok(draft), digest)) => {
                        if draft.part(Tag::Head).is_hidden() {
                            return Err(
                                Claim::Complete.fails(index, "the verdict is owed to this reader, but was withheld")
                            );
                        }
                        let envelope = &draft.envelope;
                        let entry = Entry::hash_of_record(index, previous, digest, envelope.rules.unwrap_or(digest));
                        let leaf = Leaf::new(envelope.kind, envelope.domain.clone(), digest, entry);
                        (leaf, Checked::Record(Verified(Record { index, digest, draft }.into()), sealed.erased()))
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
    Ok(Some(Rebuilt { entries, leaf_hashes: leaves.finish(), last: previous }))
}

/// The leaf hashes that a run's items give.
pub fn leaf_hashes(run: &Run) -> Vec<Digest> {
    rebuild(run).ok().flatten().unwrap_or_default().leaf_hashes
}

/// Opens each record of a run, rebuilds its entry and leaf, and proves them all into the checkpoint.
pub fn check_run(run: &Run, checkpoint: &Verified<Checkpoint>) -> Result<Vec<Checked>, Fault> {
    prove_run(run, checkpoint).map(|(entries, _)| entries)
}

/// As [`check_run`], and also gives the hash of the last entry if the run could be read.
pub fn prove_run(run: &Run, checkpoint: &Verified<Checkpoint>) -> Result<(Vec<Checked>, Option<Digest>), Fault> {
    let width = 1u64.checked_shl(run.height.into()).filter(|width| run.start.is_multiple_of(*width));
    let expected = width.zip(checkpoint.size.checked_sub(run.start)).map(|(width, left)| width.min(left));
    let Some(width) = width.filter(|_| expected == Some(run.items.len() as u64) && !run.items.is_empty()) else {
        return Err(Claim::Logged.fails(run.start, "the entries sent do not fill their place in the tree"));
    };
    // Without every leaf nothing in the run is proved, so none of it is given out.
    let Some(Rebuilt { entries, leaf_hashes: leaves, last }) = rebuild(run)? else {
        return Ok(((run.start..).take(run.items.len()).map(Checked::Unknown).collect(), None));
    };
    let (position, positions) = (run.start / width, checkpoint.size.div_ceil(width));
    if merkle::verify_inclusion(position, positions, &merkle::root(&leaves), &run.proof, &checkpoint.root) {
        return Ok((entries, Some(last)));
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
