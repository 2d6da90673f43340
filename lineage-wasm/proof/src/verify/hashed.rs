//! Proving a bundle in two workers, which share no memory: one hashes its records, and the other decodes them.
//!
//! A bundle and its hashes travel as one message, and nothing here takes them apart, so the bytes that are decoded are
//! the bytes that were hashed. The message holds no verdict. Its receiver takes the leaves to its own checkpoint, and
//! proves from the bytes alone any run that either side could not read, so each fault is the one that one pass finds.

use super::proofs::{Rebuilt, TOGETHER, leaf_of, with_digests};
use super::{Checked, ProvedRun, Verified};
use crate::log::{Checkpoint, Digest, Hashes};
use crate::record::bundle::{Bundle, Cover, Run, RunItem};
use crate::record::bytes::{Cursor, put_bytes};
use crate::record::{Record, Salts, Sealed, Tag};

/// The message for [`read_hashed`]: the bundle, each run's hashes, and the length of the bundle.
pub fn hash_bundle(bundle: &Bundle) -> Vec<u8> {
    let mut message = bundle.to_bytes();
    let length = message.len() as u64;
    bundle.runs.iter().for_each(|run| put_bytes(&mut message, hash_run(run).unwrap_or_default()));
    message.extend(length.to_be_bytes());
    message
}

/// A bundle's cover, and its runs, each decoded when it is asked for. `None` if the message is not whole.
///
/// The hashes are believed. So `message` must be what the reader's own worker got from [`hash_bundle`], and never come
/// from a server or a file.
pub fn read_hashed(
    message: &[u8],
    checkpoint: Verified<Checkpoint>,
) -> Option<(Cover, impl Iterator<Item = ProvedRun> + use<>)> {
    let (rest, length) = message.split_last_chunk()?;
    let mut rest = Cursor(rest);
    let Bundle { cover, runs, .. } =
        Bundle::from_bytes(rest.take(u64::from_be_bytes(*length).try_into().ok()?).ok()?).ok()?;
    let hashes: Vec<Vec<u8>> = runs.iter().map(|_| rest.bytes().ok().map(Vec::from)).collect::<Option<_>>()?;
    let prove = move |(run, hashes): (Run, Vec<u8>)| {
        ProvedRun::rebuilt_by(&run, &checkpoint, |run| decode_run(run, Cursor(&hashes)))
    };
    rest.is_empty().then(|| (cover, runs.into_iter().zip(hashes).map(prove)))
}

/// Each record's digest and salts, each leaf's hash, and the last entry's. `None` unless every record is intact.
fn hash_run(run: &Run) -> Option<Vec<u8>> {
    let (mut out, mut hashes, mut leaves) = (Vec::new(), Hashes::default(), Hashes::default());
    let (mut previous, mut indexes) = (run.previous, run.start..u64::MAX);
    for items in run.items.chunks(TOGETHER) {
        let (sealed, digests) = with_digests(items, &mut hashes);
        let mut hashed = Sealed::hash_all(&sealed, &mut hashes).into_iter().zip(digests);
        for item in items {
            let index = indexes.next()?;
            let leaf = match item {
                RunItem::Leaf(leaf) => leaf.clone(),
                RunItem::Record(_) => {
                    let (matched, digest) = hashed.next()?;
                    let (envelope, salts) = matched.ok()?;
                    out.extend(digest.0);
                    out.extend(salts.head);
                    put_bytes(&mut out, salts.link_bits);
                    leaf_of(&envelope, digest, index, previous)
                }
            };
            previous = leaf.entry;
            leaves.push(&[&[0], &leaf.to_bytes()]);
        }
    }
    out.extend(leaves.finish().into_iter().chain([previous]).flat_map(|hash| hash.0));
    Some(out)
}

/// `None` if the run was not hashed, or if a record cannot be decoded or lacks its verdict.
fn decode_run(run: &Run, mut hashes: Cursor) -> Option<Rebuilt> {
    let mut entries = Vec::with_capacity(run.items.len());
    for (item, index) in run.items.iter().zip(run.start..) {
        entries.push(match item {
            RunItem::Leaf(leaf) => Checked::Leaf(index, leaf.clone()),
            RunItem::Record(sealed) => {
                let digest = Digest(hashes.array().ok()?);
                let salts = Salts { head: hashes.array().ok()?, link_bits: hashes.bytes().ok()?.into() };
                let draft = sealed.decode(salts).ok().filter(|draft| !draft.part(Tag::Head).is_hidden())?;
                Checked::Record(Verified(Record { index, digest, draft }.into()))
            }
        });
    }
    let mut next_hash = || hashes.array().ok().map(Digest);
    let leaf_hashes = run.items.iter().map(|_| next_hash()).collect::<Option<_>>()?;
    Some(Rebuilt { entries, leaf_hashes, last: Some(next_hash()?) })
}
