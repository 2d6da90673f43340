//! C2SP tiles: their paths, and reading the tree out of them.

use std::fmt;
use std::ops::Range;

use lineage_proof::log::Digest;
use lineage_proof::log::merkle::{self, Frontier};
use lineage_proof::value::Map;

pub const HEIGHT: u32 = 8;
pub const WIDTH: u64 = 1 << HEIGHT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    /// `None` for a bundle of entries.
    pub level: Option<u32>,
    pub number: u64,
    pub width: u64,
}

impl Tile {
    /// The tile as it stands in a tree of `size`, if it has begun.
    pub fn in_tree(level: Option<u32>, number: u64, size: u64) -> Option<Self> {
        let hashes = size.checked_shr(level.unwrap_or(0).checked_mul(HEIGHT)?)?;
        let width = hashes.checked_sub(number.checked_mul(WIDTH)?)?.min(WIDTH);
        (width > 0).then_some(Self { level, number, width })
    }

    /// Whether a tree of `size` has all of its hashes.
    pub fn is_within(&self, size: u64) -> bool {
        Self::in_tree(self.level, self.number, size).is_some_and(|held| held.width >= self.width)
    }

    /// Reads what follows `tile/`. Only the one spelling of each tile is accepted.
    pub fn parse(path: &str) -> Option<Self> {
        let (level, rest) = path.split_once('/')?;
        let level = if level == "entries" { None } else { Some(level.parse().ok().filter(|level| *level < 64)?) };
        let (number, width) = match rest.split_once(".p/") {
            Some((number, width)) => (number, width.parse().ok().filter(|width| (1..WIDTH).contains(width))?),
            None => (rest, WIDTH),
        };
        let tile = Self { level, number: number.replace(['x', '/'], "").parse().ok()?, width };
        (tile.to_string() == path).then_some(tile)
    }

    /// The positions that it covers at its level.
    pub fn positions(&self) -> Range<u64> {
        let start = self.number.saturating_mul(WIDTH);
        start..start.saturating_add(self.width)
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            Some(level) => write!(out, "{level}/")?,
            None => out.write_str("entries/")?,
        }
        for group in (1..=self.number.checked_ilog(1000).unwrap_or(0)).rev() {
            write!(out, "x{:03}/", self.number / 1000u64.pow(group) % 1000)?;
        }
        write!(out, "{:03}", self.number % 1000)?;
        if self.width < WIDTH { write!(out, ".p/{}", self.width) } else { Ok(()) }
    }
}

/// The hashes in a tile's bytes.
pub fn hashes(bytes: &[u8]) -> Option<Vec<Digest>> {
    let (hashes, rest) = bytes.as_chunks();
    rest.is_empty().then(|| hashes.iter().copied().map(Digest).collect())
}

pub fn write_bundle<'a>(entries: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    entries.into_iter().flat_map(|entry| [&(entry.len() as u16).to_be_bytes(), entry].concat()).collect()
}

pub fn read_bundle(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = bytes.split_first_chunk()?;
        let (entry, rest) = rest.split_at_checked(u16::from_be_bytes(*length).into())?;
        entries.push(entry);
        bytes = rest;
    }
    Some(entries)
}

/// A tree whose nodes are computed from runs of tile hashes, each node once.
pub struct Tree<F> {
    read: F,
    nodes: Map<Range<u64>, Digest>,
}

impl<E, F: FnMut(u32, Range<u64>) -> Result<Vec<Digest>, E>> Tree<F> {
    /// `read(level, positions)` gives those hashes, which always lie in one tile.
    pub fn new(read: F) -> Self {
        Self { read, nodes: Map::default() }
    }

    /// The root over a range of leaves that is a node of some tree.
    pub fn root(&mut self, leaves: Range<u64>) -> Result<Digest, E> {
        if let Some(known) = self.nodes.get(&leaves) {
            return Ok(*known);
        }
        let count = leaves.end - leaves.start;
        let root = if count.is_power_of_two() {
            let level = count.ilog2() / HEIGHT;
            merkle::root(&(self.read)(level, leaves.start >> (level * HEIGHT)..leaves.end >> (level * HEIGHT))?)
        } else {
            Frontier::resume(count, self.roots(Frontier::peaks_of(leaves.clone()))?).root()
        };
        self.nodes.insert(leaves, root);
        Ok(root)
    }

    pub fn roots(&mut self, ranges: impl IntoIterator<Item = Range<u64>>) -> Result<Vec<Digest>, E> {
        ranges.into_iter().map(|range| self.root(range)).collect()
    }

    pub fn frontier(&mut self, size: u64) -> Result<Frontier, E> {
        Ok(Frontier::resume(size, self.roots(Frontier::peaks_of(0..size))?))
    }
}
