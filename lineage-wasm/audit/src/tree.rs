//! What anyone can check, with no token: that the public leaves and tiles give the signed root.

use lineage_proof::log::{Checkpoint, Digest};
use lineage_proof::value::Name;
use lineage_proof::verify::{Claim, Claims, Extension, Verified, check_first_leaves, check_leaves};

use super::{CheckError, Leaves, Signed, TileHost, TilePass, Transport, Trust};

pub struct TreeReport {
    pub checkpoint: Verified<Checkpoint>,
    /// Logged and Not rewritten. The rest need the records.
    pub claims: Claims,
    /// The domains that the leaves name, in order of appearance.
    pub domains: Vec<Name>,
    /// The entry and the digest of each record that changes the log's key or origin.
    pub key_records: Vec<(u64, Digest)>,
    /// The first entry whose leaf was read.
    pub first: u64,
}

/// Checks the tree of the checkpoint `note`. `trust` must hold a key. `progress` is told how many entries of how many are done.
pub async fn check_tree(
    host: &TileHost<'_, impl Transport>,
    note: &str,
    trust: &Trust,
    mut progress: impl FnMut(u64, u64),
) -> Result<TreeReport, CheckError> {
    let Signed { checkpoint, earlier, .. } = trust.open(note, "")?;
    let size = checkpoint.size;
    let pruned = host.first_served(size).await?;
    if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.size < pruned) {
        return Err(CheckError::Unusable(format!(
            "the host has pruned its first {pruned} entries, so it cannot show that it extends the {} seen before",
            earlier.size
        )));
    }
    let earlier_size = earlier.as_ref().map(|earlier| earlier.size);
    let pass = TilePass { prefix: host.prefix.into(), first: pruned, size, earlier_size };
    let leaves = host.transport.passed_over(pass, |done| progress(done, size)).await?;
    let Leaves { whole, earlier: first_leaves, domains, key_records } = leaves;
    let logged = check_leaves(&checkpoint, &whole)?;
    let extended = earlier.zip(first_leaves).and_then(|(earlier, leaves)| check_first_leaves(&earlier, &leaves));
    let extends = match (earlier_size, extended) {
        (None, _) => None,
        (Some(size), Some(passed)) => Some(Extension { passed, size }),
        (Some(size), None) => {
            let reason = format!("the log does not extend the {size} entries that were seen before");
            return Err(Claim::NotRewritten.fails(None, reason).into());
        }
    };
    let mut claims = Claims::of_checkpoint(logged, checkpoint.size, trust.key_source(), extends);
    if pruned > 0 {
        let proved = &claims.get(Claim::Logged).reason;
        claims.hold(logged, format!("{proved} The host has pruned the first {pruned}, whose leaves were not read."));
    }
    for claim in [Claim::Intact, Claim::NoGaps, Claim::Complete, Claim::Replayed] {
        claims.leave(claim, "This needs a domain's records: a token, or an export that names a role.");
    }
    Ok(TreeReport { checkpoint, claims, domains, key_records, first: pruned })
}
