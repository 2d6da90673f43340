//! The Merkle tree of RFC 6962: roots, and making and checking proofs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Digest, Hashes};

pub fn leaf_hash(entry: &[u8]) -> Digest {
    Digest::of_all(&[&[0], entry])
}

pub fn node_hash(left: &Digest, right: &Digest) -> Digest {
    Digest::of_all(&[&[1], &left.0, &right.0])
}

/// The largest power of two below `size`, which is at least 2.
fn split(size: u64) -> u64 {
    1 << (size - 1).ilog2()
}

/// The root over hashes of one height.
pub fn root(hashes: &[Digest]) -> Digest {
    let (mut level, mut batch) = (hashes.to_vec(), Hashes::default());
    // Joining neighbours and carrying an odd last hash up gives the same tree as splitting at a power of two.
    while level.len() > 1 {
        let (pairs, odd) = level.as_chunks();
        pairs.iter().for_each(|[left, right]| batch.push(&[&[1], &left.0, &right.0]));
        level = [&batch.finish(), odd].concat();
    }
    level.pop().unwrap_or_else(|| Digest::of([]))
}

/// The ranges of leaves whose roots prove `target`, a subtree, into a tree of `size`. Nearest first.
pub fn inclusion_path(target: Range<u64>, size: u64) -> Vec<Range<u64>> {
    let (mut within, mut path) = (0..size, Vec::new());
    while within.end - within.start > (target.end - target.start).max(1) {
        let middle = within.start + split(within.end - within.start);
        if target.start < middle {
            path.push(middle..within.end);
            within.end = middle;
        } else {
            path.push(within.start..middle);
            within.start = middle;
        }
    }
    path.reverse();
    path
}

/// The ranges of leaves whose roots prove that a tree of `size` extends one of `old`.
pub fn consistency_path(old: u64, size: u64) -> Vec<Range<u64>> {
    let (mut within, mut path) = (0..size, Vec::new());
    while within.start < old && old < within.end {
        let middle = within.start + split(within.end - within.start);
        if old <= middle {
            path.push(middle..within.end);
            within.end = middle;
        } else {
            path.push(within.start..middle);
            within.start = middle;
        }
    }
    if within.start > 0 {
        path.push(within);
    }
    path.reverse();
    path
}

/// Climbs from `position` in a row whose last position is `last`, handing each proof hash to `join` with whether it
/// stands on the left. False unless the proof has exactly the right length (RFC 9162, 2.1.3.2).
fn climb(mut position: u64, mut last: u64, proof: &[Digest], mut join: impl FnMut(&Digest, bool)) -> bool {
    for hash in proof {
        if last == 0 {
            return false;
        }
        let on_left = position & 1 == 1 || position == last;
        join(hash, on_left);
        while on_left && position & 1 == 0 && position != 0 {
            (position, last) = (position >> 1, last >> 1);
        }
        (position, last) = (position >> 1, last >> 1);
    }
    last == 0
}

pub fn verify_inclusion(index: u64, size: u64, leaf: &Digest, proof: &[Digest], root: &Digest) -> bool {
    let mut reached = *leaf;
    let join = |hash: &Digest, on_left| {
        reached = if on_left { node_hash(hash, &reached) } else { node_hash(&reached, hash) };
    };
    index < size && climb(index, size - 1, proof, join) && reached == *root
}

/// RFC 9162, 2.1.4.2. No proof starts at size 0.
pub fn verify_consistency(old: (u64, &Digest), new: (u64, &Digest), proof: &[Digest]) -> bool {
    let ((old_size, old_root), (size, root)) = (old, new);
    if old_size == 0 || old_size >= size {
        return old_size != 0 && old_size == size && proof.is_empty() && old_root == root;
    }
    let (first, rest) = match proof.split_first() {
        None => return false,
        Some(_) if old_size.is_power_of_two() => (old_root, proof),
        Some(pair) => pair,
    };
    let shared = (old_size - 1).trailing_ones();
    let (mut before, mut after) = (*first, *first);
    let join = |hash: &Digest, on_left| {
        if on_left {
            (before, after) = (node_hash(hash, &before), node_hash(hash, &after));
        } else {
            after = node_hash(&after, hash);
        }
    };
    climb((old_size - 1) >> shared, (size - 1) >> shared, rest, join) && before == *old_root && after == *root
}

/// The right edge of a tree: enough to append to it and to give its root.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frontier {
    size: u64,
    peaks: Vec<Digest>,
}

impl Frontier {
    /// The whole subtrees that make up `range`, largest first. Its start is aligned to the first of them.
    pub fn peaks_of(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let mut start = range.start;
        std::iter::from_fn(move || {
            let width = 1 << (range.end - start).checked_ilog2()?;
            start += width;
            Some(start - width..start)
        })
    }

    /// `peaks` are the roots of [`Self::peaks_of`] `0..size`.
    pub fn resume(size: u64, peaks: Vec<Digest>) -> Self {
        Self { size, peaks }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn peaks(&self) -> &[Digest] {
        &self.peaks
    }

    /// Appends a leaf. Gives the root of each subtree that it completes, from height 0 up.
    pub fn push(&mut self, leaf: Digest) -> Vec<Digest> {
        let (mut top, mut completed) = (leaf, vec![leaf]);
        for left in self.peaks.drain(self.peaks.len().saturating_sub(self.size.trailing_ones() as usize)..).rev() {
            top = node_hash(&left, &top);
            completed.push(top);
        }
        self.peaks.push(top);
        self.size += 1;
        completed
    }

    pub fn root(&self) -> Digest {
        self.peaks.iter().rev().copied().reduce(|right, left| node_hash(&left, &right)).unwrap_or_else(|| root(&[]))
    }
}
