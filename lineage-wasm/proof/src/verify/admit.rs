//! Checkpoints: their signature, and Not rewritten.

use super::{Claim, Fault, Passed, Verified};
use crate::log::merkle::{self, Frontier};
use crate::log::{Checkpoint, Digest, Note, NoteError, VerifierKey};

/// Checks the signature and the origin.
pub fn open_checkpoint(note: &str, key: &VerifierKey) -> Result<Verified<Checkpoint>, NoteError> {
    Note::parse(note)?.verify(key)?;
    let checkpoint = Checkpoint::parse(note)?;
    if checkpoint.origin != key.name() {
        return Err(NoteError::OtherOrigin { found: checkpoint.origin, expected: key.name().into() });
    }
    Ok(Verified(checkpoint.into()))
}

/// Checks a consistency proof (RFC 9162, section 2.1.4).
pub fn check_extends(
    old: &Verified<Checkpoint>,
    new: &Verified<Checkpoint>,
    proof: &[Digest],
) -> Result<Passed, Fault> {
    let reason = if new.size < old.size {
        format!("the log had {} entries when it was last seen, and now has {}", old.size, new.size)
    } else if old.size == 0 || merkle::verify_consistency((old.size, &old.root), (new.size, &new.root), proof) {
        return Ok(Passed(Claim::NotRewritten));
    } else {
        format!("the log does not extend the {} entries that were seen before: it has forked", old.size)
    };
    Err(Claim::NotRewritten.fails(None, reason))
}

/// Logged, for a reader who has hashed every leaf.
pub fn check_leaves(checkpoint: &Verified<Checkpoint>, leaves: &Frontier) -> Result<Passed, Fault> {
    match is_tree_of(checkpoint, leaves) {
        true => Ok(Passed(Claim::Logged)),
        false => Err(Claim::Logged.fails(None, "the leaves do not give the signed root")),
    }
}

/// Not rewritten, for the same reader, at the moment when they have hashed as many leaves as `earlier` had.
pub fn check_first_leaves(earlier: &Verified<Checkpoint>, leaves: &Frontier) -> Option<Passed> {
    is_tree_of(earlier, leaves).then_some(Passed(Claim::NotRewritten))
}

fn is_tree_of(checkpoint: &Checkpoint, leaves: &Frontier) -> bool {
    leaves.size() == checkpoint.size && leaves.root() == checkpoint.root
}

/// Not rewritten, on a witness's word: it cosigns only a checkpoint that extends all that it has seen.
pub fn check_cosigned(checkpoint: &Checkpoint, witness: &VerifierKey) -> Option<Passed> {
    let is_signed = witness.cosigns() && Note::parse(&checkpoint.note).is_ok_and(|note| note.verify(witness).is_ok());
    is_signed.then_some(Passed(Claim::NotRewritten))
}
