//! Witnessed: others have cosigned the log that this reader sees, so that nobody can have been shown another.

use serde::{Deserialize, Serialize};

use super::{Claim, Fault, Passed, Verified};
use crate::log::{Checkpoint, MlDsa, Policy, merkle};
use crate::record::bundle::Cosigned;
use crate::value::Time;

/// What one witness has said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Voucher {
    /// That of its key.
    pub name: String,
    /// How many of the log's first entries it has seen.
    pub size: u64,
    pub at: Time,
}

/// What a finding tells of the witnesses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Vouched {
    /// How many of the log's first entries a quorum has seen.
    pub size: u64,
    pub by: Vec<Voucher>,
    /// The policy is the reader's own. If not, it is the operator's word.
    pub policy_given: bool,
}

/// What a policy's witnesses have said of one log.
#[derive(Clone, Debug, Default)]
pub struct Quorum {
    size: u64,
    by: Vec<Voucher>,
}

impl Quorum {
    /// How many of the log's first entries a quorum has seen.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Each witness that has cosigned, in the order of the policy.
    pub fn by(&self) -> &[Voucher] {
        &self.by
    }

    pub fn covers(&self, entry: u64) -> Option<Passed> {
        (entry < self.size).then_some(Passed(Claim::Witnessed))
    }
}

impl Cosigned {
    /// Whether, of `other`, which is its own checkpoint, and `checkpoint`, the larger is proved to extend the smaller.
    pub fn agrees(&self, other: &Checkpoint, checkpoint: &Checkpoint) -> bool {
        let (old, new) = if other.size <= checkpoint.size { (other, checkpoint) } else { (checkpoint, other) };
        old.size == 0 || merkle::verify_consistency((old.size, &old.root), (new.size, &new.root), &self.proof)
    }
}

/// Checkpoints of other origins, and lines by other keys, are passed over.
///
/// A witness cosigns only what extends all that it has cosigned. So the witnesses need not have cosigned the same
/// checkpoint: each vouches for as much of `checkpoint` as its own is proved to share.
pub fn check_witnesses(
    policy: &Policy,
    ml_dsa: Option<MlDsa>,
    checkpoint: &Verified<Checkpoint>,
    cosigned: &[Cosigned],
) -> Result<Quorum, Fault> {
    let fails = |reason: String| Claim::Witnessed.fails(None, reason);
    let mut said: Vec<Option<Voucher>> = vec![None; policy.witnesses.len()];
    for offered in cosigned {
        let other = Checkpoint::parse(&offered.checkpoint).map_err(|error| fails(error.to_string()))?;
        if other.origin != checkpoint.origin {
            continue;
        }
        for (witness, newest) in policy.witnesses.iter().zip(&mut said) {
            let seconds = witness.key.cosigned_at(&other, ml_dsa).map_err(|error| fails(error.to_string()))?;
            // With the time 0, a cosigner does not say that this was the newest that it had seen.
            let Some(at) = seconds.filter(|seconds| *seconds > 0).and_then(|seconds| Time::new(seconds as i64, 0))
            else {
                continue;
            };
            let name = witness.key.name();
            if !offered.agrees(&other, checkpoint) {
                return Err(fails(format!(
                    "a split view: {name} cosigned {} entries of {} that are not proved to be those shown to you",
                    other.size, other.origin
                )));
            }
            let size = other.size.min(checkpoint.size);
            if newest.as_ref().is_none_or(|held| (held.size, held.at) < (size, at)) {
                *newest = Some(Voucher { name: name.into(), size, at });
            }
        }
    }
    let has_seen = |place: usize, size: u64| said[place].as_ref().is_some_and(|voucher| voucher.size >= size);
    let sizes = said.iter().flatten().map(|voucher| voucher.size);
    let size = sizes.filter(|size| policy.is_met(&|place| has_seen(place, *size))).max().unwrap_or(0);
    Ok(Quorum { size, by: said.into_iter().flatten().collect() })
}
