//! A whole log's witnesses, and what it has logged of its key.

use lineage_proof::log::{Checkpoint, Digest, KeyStatement, LogKey, Succession, merkle};
use lineage_proof::record::bundle::{Cosigned, Witnessing};
use lineage_proof::verify::{Claim, Claims, Fault, check_cosigned};

use super::Inspection;
use crate::{Backing, CheckError, Signed, TileHost, Transport, Trust};

/// A server keeps one for each witness, and one more.
const MAX_COSIGNED: usize = 130;

/// From the tiles, which need no trust for this: a false one only gives a proof that fails.
async fn proof_between(host: &TileHost<'_, impl Transport>, one: u64, other: u64) -> Result<Vec<Digest>, CheckError> {
    let (old, size) = (one.min(other), one.max(other));
    let path = if old == 0 || old == size { Vec::new() } else { merkle::consistency_path(old, size) };
    host.roots(size, path).await
}

/// The log's key records, from entry `first` on, must be just those of the statements that its checkpoint carries.
pub(crate) fn check_key_records(
    statements: &[KeyStatement],
    logged: &[(u64, Digest)],
    first: u64,
) -> Result<(), Fault> {
    let statements = statements.iter().filter(|statement| statement.entry >= first);
    let stated: Vec<_> = statements.map(|statement| (statement.entry, statement.record_digest())).collect();
    let unstated = logged.iter().find(|record| !stated.contains(record));
    let unlogged = stated.iter().find(|record| !logged.contains(record));
    let (entry, reason) = match (unstated, unlogged) {
        (Some((entry, _)), _) => (*entry, "it changes the log's key or origin, but the checkpoint does not say so"),
        (None, Some((entry, _))) => {
            (*entry, "the checkpoint states a change of key or origin that is not logged there")
        }
        (None, None) => return Ok(()),
    };
    Err(Claim::Logged.fails(entry, format!("a forged succession: {reason}")))
}

/// Whether the commitment behind a succession was seen before it: among the first `given` entries, or by the reader's
/// own witnesses. That counts only once the log is known to hold no other commitment.
pub(super) fn has_seen_commitment(signed: &Signed, given: u64, backing: Option<&Backing>) -> bool {
    let Succession::Unconfirmed(entry) = signed.key.succession() else { return false };
    entry < given.max(backing.map_or(0, Backing::size_by_given_policy))
}

impl Inspection {
    /// The reader's trust. Witnesses that were named alone make a policy that needs them all, in place of the operator's.
    pub(super) fn trust_in_witnesses(&self) -> Result<Trust, CheckError> {
        if self.witnesses.is_empty() || self.trust.policy.is_some() {
            return Ok(self.trust.clone());
        }
        let (mut lines, mut names) = (String::new(), String::new());
        for (place, key) in self.witnesses.iter().enumerate() {
            if self.witnesses.iter().take(place).all(|other| other.public() != key.public()) {
                lines += &format!("witness w{place} {key}\n");
                names += &format!(" w{place}");
            }
        }
        let trust = Trust { excuses_no_quorum: true, ..self.trust.clone() };
        trust.with_policy(&format!("{lines}group named all{names}\nquorum named\n"))
    }

    /// What the server `offered`, and the earlier checkpoint, each with a proof to or from the log's newest.
    pub(super) async fn tie_cosigned(
        &self,
        host: &TileHost<'_, impl Transport>,
        signed: &Signed,
        offered: &Witnessing,
    ) -> Result<Witnessing, CheckError> {
        let wants_witnesses = self.trust.policy.is_some() || !self.witnesses.is_empty() || !offered.is_empty();
        let earlier = signed.earlier.iter().filter(|earlier| wants_witnesses && earlier.size <= signed.checkpoint.size);
        let notes = offered.cosigned.iter().take(MAX_COSIGNED).map(|cosigned| &cosigned.checkpoint);
        let mut cosigned = Vec::new();
        for note in notes.chain(earlier.map(|earlier| &earlier.note)) {
            let size = Checkpoint::parse(note).map_or(0, |other| other.size);
            let proof = proof_between(host, size, signed.checkpoint.size).await?;
            cosigned.push(Cosigned { checkpoint: note.clone(), proof });
        }
        Ok(Witnessing { policy: offered.policy.clone(), cosigned })
    }

    /// The size of the earlier checkpoint that the reader gave, or 0. One that has an unconfirmed succession behind it
    /// counts for nothing, or the report of one check would confirm that succession to the next.
    pub(super) fn size_vouched_for(&self, signed: &Signed) -> u64 {
        let Some(earlier) = signed.earlier.as_ref().filter(|_| !self.trust.is_remembered) else { return 0 };
        let Some(mut key) = self.trust.key.clone() else { return 0 };
        let is_sound = key.follow(&earlier.note).is_ok() && !matches!(key.succession(), Succession::Unconfirmed(_));
        if is_sound { earlier.size } else { 0 }
    }

    /// A log cosigns its own checkpoints, so its key, given by mistake, would otherwise pass for a witness's.
    pub(super) fn check_witness_keys(&self, log: &LogKey) -> Result<(), CheckError> {
        match self.witnesses.iter().find(|key| log.all().any(|own| own.public() == key.public())) {
            Some(key) => {
                Err(CheckError::Unusable(format!("the key of {} is a log's key, not a witness's", key.name())))
            }
            None => Ok(()),
        }
    }

    /// Adds each witness that was named alone to claims that have tied `checkpoint` to the earlier one.
    pub(super) fn witness(&self, checkpoint: &Checkpoint, cosigned: &[Cosigned], claims: &mut Claims) {
        let tied = cosigned.iter().filter_map(|offered| {
            let other = Checkpoint::parse(&offered.checkpoint).ok()?;
            (other.origin == checkpoint.origin && offered.agrees(&other, checkpoint)).then_some(other)
        });
        let earlier = self.trust.checkpoint.as_ref().and_then(|note| Checkpoint::parse(note).ok());
        let earlier = earlier.filter(|_| claims.holds(Claim::NotRewritten));
        // The server chooses which older cosignatures to show, and a fork can show those from before it.
        let given = earlier.as_ref().filter(|_| !self.trust.is_remembered);
        let needed = given.map_or(checkpoint.size, |given| given.size);
        let seen: Vec<_> = [checkpoint.clone()].into_iter().chain(tied).chain(earlier).collect();
        let mut is_behind = false;
        for key in &self.witnesses {
            let vouched = |seen: &Checkpoint| Some((check_cosigned(seen, &key.as_cosigner())?, seen.size));
            let Some((passed, size)) = seen.iter().filter_map(vouched).max_by_key(|(_, size)| *size) else {
                let reason = format!("no checkpoint bears a valid cosignature by {}", key.name());
                claims.fail(Claim::NotRewritten.fails(None, reason));
                continue;
            };
            if !claims.holds(Claim::Logged) {
                continue;
            }
            let (before, size) = (&claims.get(Claim::NotRewritten).reason, size.min(checkpoint.size));
            let mut reason = format!("{before} {} cosigned the first {size} entries.", key.name());
            if size < needed {
                is_behind = true;
                reason += &format!(" It may have been shown others in place of the last {}.", checkpoint.size - size);
            }
            match is_behind {
                true => claims.leave(Claim::NotRewritten, reason),
                false => claims.hold(passed, reason),
            }
        }
    }
}
