//! Rebuilds a World daemon's commits from its read routes, which list neither an entry's world nor its objects.

use lineage_proof::log::{Digest, Entry, World};
use lineage_proof::value::Set;

use super::WalkSource;
use super::entry::capitalised;
use super::references::{as_ref, mentions};
use crate::commit::{Commit, StoredObject};
use crate::{CheckError, Transport};

/// The most objects, and bytes of them, that one entry may newly reach.
const MAX_OBJECTS: usize = 100_000;
const MAX_BYTES: usize = 256 << 20;

/// Where a mirror stands.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// The world after the last entry copied.
    pub previous: Option<Digest>,
    /// The world at the daemon's head.
    pub head: Option<&'a World>,
}

/// The commit of `entry`, with every object that it reaches and that is not yet `held`.
pub async fn next_commit<T: Transport, E: From<CheckError>>(
    source: &WalkSource<T>,
    entry: Entry,
    step: Step<'_>,
    held: impl Fn(Digest) -> Result<bool, E>,
) -> Result<Commit, E> {
    let record = source.object(entry.transition_ref).await?;
    let world = world_of(source, &entry, record.as_ref(), step).await?;
    let mut waiting = vec![entry.header.transition_fn, world.state_root];
    waiting.extend(record.iter().flat_map(|record| mentions(&record.payload)));
    let (mut seen, mut objects, mut bytes) = (Set::from_iter([entry.transition_ref]), Vec::from_iter(record), 0);
    while let Some(hash) = waiting.pop() {
        if !seen.insert(hash) || held(hash)? {
            continue;
        }
        let Some(stored) = source.object(hash).await? else { continue };
        bytes += stored.payload.len();
        if bytes > MAX_BYTES || objects.len() >= MAX_OBJECTS {
            let index = entry.header.entry_index;
            let limit = format!("entry {index} reaches over {MAX_OBJECTS} objects or {MAX_BYTES} bytes, the limit");
            return Err(CheckError::Unusable(limit).into());
        }
        waiting.extend(mentions(&stored.payload));
        objects.push(stored);
    }
    Ok(Commit { invocation_id: None, observed_head: step.previous, objects, world, entry })
}

/// The daemon's world if it is the head or follows a convention. Otherwise its ref cannot be learnt, and the mirror
/// derives one of its own.
async fn world_of<T: Transport>(
    source: &WalkSource<T>,
    entry: &Entry,
    record: Option<&StoredObject>,
    step: Step<'_>,
) -> Result<World, CheckError> {
    let (revision, hash) = (entry.header.entry_index as i64, entry.entry_hash);
    if let Some(head) = step.head.filter(|head| head.log_head == hash) {
        return Ok(head.clone());
    }
    let output = record.and_then(|record| serde_json::from_slice::<serde_json::Value>(&record.payload).ok());
    let output = output.and_then(|record| as_ref(&record["output"]));
    let derived = World::derived(revision, output.unwrap_or(entry.transition_ref), hash);
    let chained = step.previous.map(|previous| Digest::of(format!("{previous}\n{}", entry.transition_ref)));
    for reference in [derived.reference].into_iter().chain(chained.map(|state| capitalised(revision, state, hash))) {
        if let Some(world) = source.world(reference).await?.filter(|world| world.log_head == hash) {
            return Ok(world);
        }
    }
    Ok(derived)
}
