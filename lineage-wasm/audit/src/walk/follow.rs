//! Follows references forward from a World commit. A branch that cannot go on ends with its reason; the rest goes on.

use lineage_proof::log::Digest;
use lineage_proof::value::Set;

use super::shapes::{ObjectRole, Story};
use super::{Walk, WalkLink, WalkSource};
use crate::{CheckError, Transport};

pub(super) const MISMATCH: &str = "The bytes that were served do not match this hash.";
pub(super) const MISSING: &str = "It is not in this log, or you may not read it.";

/// Adds a link for each of `roots` and for all that they lead to, depth first, fetching at most `limit` objects.
pub(super) async fn follow<T: Transport>(
    source: &WalkSource<T>,
    story: &mut Story<'_>,
    walk: &mut Walk,
    roots: Vec<(ObjectRole, Digest)>,
    limit: usize,
) -> Result<(), CheckError> {
    let own: Vec<_> = walk.links.iter().filter(|link| !link.stored).map(|link| link.reference).collect();
    let mut waiting: Vec<_> = roots.into_iter().rev().map(|(role, hash)| (role, hash, 0)).collect();
    let mut seen = Set::default();
    for _ in 0..limit {
        let Some((role, hash, depth)) = waiting.pop() else { return Ok(()) };
        let name = role.name();
        let is_loose = matches!(role, ObjectRole::Mention { .. } | ObjectRole::Evidence);
        // In a call the same bytes may play two parts, and each part has its own checks.
        let link = if !seen.insert(hash) && is_loose {
            WalkLink::noted(name, hash, "It was reached before, so this branch ends here.")
        } else {
            match source.served(hash).await? {
                None if own.contains(&hash) => {
                    WalkLink::noted(name, hash, "It leads back to this entry, a cycle, so this branch ends here.")
                }
                None => {
                    role.excuse().map_or(WalkLink::open(name, hash, MISSING), |why| WalkLink::noted(name, hash, why))
                }
                Some(stored) if Digest::of(&stored.payload) != hash => WalkLink::fails(name, hash, MISMATCH),
                Some(stored) => {
                    let link = match story.read(&role, hash, &stored.payload) {
                        Ok(reading) => {
                            waiting.extend(reading.next.into_iter().rev().map(|(role, hash)| (role, hash, depth + 1)));
                            WalkLink {
                                ok: reading.understood.then_some(true),
                                ..WalkLink::holds(name, hash, reading.detail)
                            }
                        }
                        Err(mismatch) => WalkLink::fails(name, hash, mismatch),
                    };
                    WalkLink { stored: true, ..link }
                }
            }
        };
        walk.links.push(WalkLink { depth, ..link });
    }
    if let Some((_, hash, _)) = waiting.last() {
        let detail = format!("The walk stopped at {limit} objects, with {} references waiting.", waiting.len());
        walk.links.push(WalkLink::open("more", *hash, detail));
        walk.truncated = true;
    }
    Ok(())
}
