//! Intact, Logged and Not rewritten.

use super::{Claim, Fault, Verified};
use crate::log::{Checkpoint, Digest, Entry, Leaf, Note, NoteError, VerifierKey, merkle};
use crate::record::bundle::{Item, Run};
use crate::record::{OpenError, Record};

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

/// Each entry of a run with its leaf, none of it proved yet. `None` if one cannot be read by this reader.
fn rebuild(run: &Run) -> Result<Option<Vec<(Leaf, Checked)>>, Fault> {
    let (mut previous, mut entries) = (run.previous, Vec::with_capacity(run.items.len()));
    for (item, index) in run.items.iter().zip(run.start..) {
        let (leaf, entry) = match item {
            Item::Leaf(leaf) => (leaf.clone(), Checked::Leaf(index, leaf.clone())),
            Item::Record(sealed) => match sealed.open() {
                Ok(draft) => {
                    let (digest, envelope) = (sealed.digest(), &draft.envelope);
                    let entry = Entry::of_record(index, previous, digest, envelope.rules.unwrap_or(digest));
                    let leaf = Leaf::new(envelope.kind, envelope.domain.clone(), digest, entry.entry_hash);
                    (leaf, Checked::Record(Verified(Record { index, digest, draft }.into()), sealed.erased()))
                }
                Err(OpenError::Unknown) => return Ok(None),
                Err(error) => return Err(Claim::Intact.fails(index, error.to_string())),
            },
        };
        previous = leaf.entry;
        entries.push((leaf, entry));
    }
    Ok(Some(entries))
}

/// The leaf hashes that a run's items give.
pub fn leaf_hashes(run: &Run) -> Vec<Digest> {
    rebuild(run).ok().flatten().iter().flatten().map(|(leaf, _)| leaf.hash()).collect()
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
    let Some(entries) = rebuild(run)? else {
        return Ok(((run.start..).take(run.items.len()).map(Checked::Unknown).collect(), None));
    };
    let (leaves, last): (Vec<_>, _) =
        (entries.iter().map(|(leaf, _)| leaf.hash()).collect(), entries.last().map(|(leaf, _)| leaf.entry));
    let (position, positions) = (run.start / width, checkpoint.size.div_ceil(width));
    if merkle::verify_inclusion(position, positions, &merkle::root(&leaves), &run.proof, &checkpoint.root) {
        return Ok((entries.into_iter().map(|(_, entry)| entry).collect(), last));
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
