//! The tree over a log's domains.
//!
//! The hash of a domain's name fixes its way from the root. So a root holds at most one head for a name, and an auditor
//! of one domain need not see the others to know that a page is not given a second.

use std::collections::BTreeMap;

use crate::log::{Digest, merkle};
use crate::record::bytes::{Cursor, Malformed, put_number};
use crate::value::Name;

/// One domain in one revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DomainHead {
    /// How many records it has, and so cells.
    pub cells: u64,
    pub root: Digest,
    /// The entry of the version that was in force when its last record was logged.
    pub rules: u64,
}

/// One node on the way from a domain to the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The first bit in which the names beneath it differ.
    pub bit: u8,
    /// The hash of its other side.
    pub other: Digest,
}

fn is_set(key: &Digest, bit: u8) -> bool {
    key.0[usize::from(bit / 8)] & (0x80 >> (bit % 8)) != 0
}

fn join(bit: u8, left: &Digest, right: &Digest) -> Digest {
    Digest::of_all(&[&[1, bit], &left.0, &right.0])
}

impl DomainHead {
    pub fn put(&self, out: &mut Vec<u8>) {
        put_number(out, self.cells);
        out.extend(self.root.0);
        put_number(out, self.rules);
    }

    pub fn read(cursor: &mut Cursor) -> Result<Self, Malformed> {
        Ok(Self { cells: cursor.number()?, root: Digest(cursor.array()?), rules: cursor.number()? })
    }

    /// The root that `way`, nearest branch first, leads to from this head of `domain`.
    pub fn climb(&self, domain: &str, way: &[Branch]) -> Digest {
        let mut leaf = Vec::new();
        self.put(&mut leaf);
        leaf.extend(domain.as_bytes());
        let key = Digest::of(domain);
        way.iter().fold(merkle::leaf_hash(&leaf), |below, Branch { bit, other }| match is_set(&key, *bit) {
            true => join(*bit, other, &below),
            false => join(*bit, &below, other),
        })
    }
}

/// The root over `heads`, and the way to it from `wanted`.
pub fn root_of_domains(heads: &BTreeMap<Name, DomainHead>, wanted: &str) -> (Digest, Vec<Branch>) {
    let by_key: BTreeMap<_, _> = heads.iter().map(|(name, head)| (Digest::of(name), head.climb(name, &[]))).collect();
    let mut way = Vec::new();
    (subtree(&Vec::from_iter(by_key), &Digest::of(wanted), &mut way), way)
}

/// `leaves` are keys with their hashes, sorted.
fn subtree(leaves: &[(Digest, Digest)], wanted: &Digest, way: &mut Vec<Branch>) -> Digest {
    let (Some((first, only)), Some((last, _))) = (leaves.first(), leaves.last()) else { return merkle::root(&[]) };
    let Some(bit) = (0..=u8::MAX).find(|bit| is_set(first, *bit) != is_set(last, *bit)) else { return *only };
    let (left, right) = leaves.split_at(leaves.partition_point(|(key, _)| !is_set(key, bit)));
    let (left, right) = (subtree(left, wanted, way), subtree(right, wanted, way));
    if leaves.iter().any(|(key, _)| key == wanted) {
        way.push(Branch { bit, other: if is_set(wanted, bit) { left } else { right } });
    }
    join(bit, &left, &right)
}
