//! Keeping one domain's cells and their tree. The server does so in its store, and an auditor in memory.
//!
//! The tree is RFC 6962's, kept in pages of 16: blocks of cells at level 0, and above them the roots of the pages
//! beneath. So a change costs one page at each level, and changes that are made together share pages.

use std::collections::BTreeMap;

use super::{Cell, CellProof, Effects, IdHash};
use crate::log::merkle::{self, inclusion_path};
use crate::log::{Digest, Hashes};
use crate::record::Salt;
use crate::record::bytes::{Cursor, Malformed, put_number};
use crate::value::{Name, RowKey};

pub const WIDTH: u64 = 16;

/// Where the pages are kept. An update reads each page before it writes it, and never after.
pub trait Pages {
    type Error;

    /// The last block whose first cell is not after `entry`.
    fn block_at(&mut self, entry: u64) -> Result<Option<Block>, Self::Error>;

    /// Empty if the page has not begun. `level` is at least 1.
    fn hashes(&mut self, level: u32, number: u64) -> Result<Vec<Digest>, Self::Error>;

    /// Every entry whose record has this effect id, and perhaps others.
    fn entries_with(&mut self, effect_id: &Name) -> Result<Vec<u64>, Self::Error>;

    fn put_block(&mut self, block: &Block);

    fn put_hashes(&mut self, level: u32, number: u64, hashes: Vec<Digest>);

    /// The error for pages that lack what they must hold.
    fn damaged(&self) -> Self::Error;
}

/// Up to 16 neighbouring cells.
#[derive(Clone, Debug)]
pub struct Block {
    pub number: u64,
    cells: Vec<KeptCell>,
}

/// A cell, with what it takes to change it without its record.
#[derive(Clone, Debug)]
struct KeptCell {
    entry: u64,
    salt: Salt,
    id: IdHash,
    cell: Cell,
    /// The links that no record had continued when the block was read, sorted. A reversal may have many thousands.
    open: Vec<OpenLink>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct OpenLink {
    row: RowHash,
    position: usize,
    is_continued: bool,
}

/// Tells apart the rows of one record. It is salted, so nobody can choose two ids that share one.
type RowHash = [u8; 8];

/// The level of the page that covers all of `count` cells.
pub fn top_level(count: u64) -> u32 {
    count.saturating_sub(1).checked_ilog(WIDTH).unwrap_or(0)
}

impl KeptCell {
    fn new(effects: &Effects) -> Self {
        let cell = Cell { links: effects.links.iter().map(|link| link.salt_bit).collect(), ..Cell::default() };
        let mut kept = Self { entry: effects.entry, salt: effects.salt, id: effects.id, cell, open: Vec::new() };
        let rows = effects.links.iter().enumerate().filter_map(|(position, link)| Some((position, link.row.as_ref()?)));
        kept.open =
            rows.map(|(position, row)| OpenLink { row: kept.hash_of(row), position, is_continued: false }).collect();
        kept.open.sort_unstable();
        kept
    }

    fn hash_of(&self, row: &RowKey) -> RowHash {
        if self.cell.links.len() == 1 {
            return RowHash::default();
        }
        let hash = Digest::of_all(&[&self.salt, row.entity.as_bytes(), &[0], row.id.as_bytes()]);
        hash.0.first_chunk().copied().unwrap_or_default()
    }

    /// Two slots may hold the row.
    fn continue_row(&mut self, row: &RowKey) {
        let row = self.hash_of(row);
        let first = self.open.partition_point(|link| link.row < row);
        for link in self.open[first..].iter_mut().take_while(|link| link.row == row).filter(|link| !link.is_continued) {
            link.is_continued = true;
            self.cell.links.get_mut(link.position).into_iter().for_each(|bit| *bit ^= 1);
        }
    }
}

impl Block {
    pub fn first_entry(&self) -> u64 {
        self.cells.first().map_or(0, |cell| cell.entry)
    }

    /// Each entry, with the hash of its effect id.
    pub fn ids(&self) -> impl Iterator<Item = (u64, &IdHash)> {
        self.cells.iter().map(|cell| (cell.entry, &cell.id))
    }

    fn leaves(&self) -> Vec<Digest> {
        let (mut hashes, mut leaf) = (Hashes::default(), Vec::new());
        for kept in &self.cells {
            leaf.clear();
            kept.cell.put_leaf(&mut leaf, &kept.salt, kept.entry);
            hashes.push(&[&[0], &leaf]);
        }
        hashes.finish()
    }

    pub fn root(&self) -> Digest {
        merkle::root(&self.leaves())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(1024);
        put_number(&mut out, self.number);
        for kept in &self.cells {
            kept.cell.put_leaf(&mut out, &kept.salt, kept.entry);
            out.extend(kept.id);
            let open = || kept.open.iter().filter(|link| !link.is_continued);
            put_number(&mut out, open().count() as u64);
            for link in open() {
                put_number(&mut out, link.position as u64);
                out.extend(link.row);
            }
        }
        out
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut cursor = Cursor(bytes);
        let mut block = Self { number: cursor.number()?, cells: Vec::with_capacity(WIDTH as usize) };
        while !cursor.is_empty() {
            let mut kept = KeptCell {
                salt: cursor.array()?,
                entry: cursor.number()?,
                cell: Cell::read(&mut cursor)?,
                id: cursor.array()?,
                open: Vec::new(),
            };
            for _ in 0..cursor.number::<u32>()? {
                kept.open.push(OpenLink { position: cursor.number()?, row: cursor.array()?, is_continued: false });
            }
            block.cells.push(kept);
        }
        Ok(block)
    }
}

/// The blocks that an update has changed so far, by their first entry.
struct Update<'a, P> {
    pages: &'a mut P,
    blocks: BTreeMap<u64, Block>,
}

impl<P: Pages> Update<'_, P> {
    fn cell(&mut self, entry: u64) -> Result<Option<&mut KeptCell>, P::Error> {
        let nearest = self.blocks.range(..=entry).next_back();
        let is_held = nearest.is_some_and(|(_, block)| block.cells.last().is_some_and(|last| entry <= last.entry));
        if !is_held && let Some(block) = self.pages.block_at(entry)? {
            self.blocks.entry(block.first_entry()).or_insert(block);
        }
        let block = self.blocks.range_mut(..=entry).next_back();
        Ok(block.and_then(|(_, block)| block.cells.iter_mut().find(|cell| cell.entry == entry)))
    }

    /// Changes the cell of each record before entry `before` that has this effect id.
    fn mark(&mut self, effect_id: &Name, before: u64, change: impl Fn(&mut Cell)) -> Result<(), P::Error> {
        let id = Effects::hash_of(effect_id);
        for entry in self.pages.entries_with(effect_id)?.into_iter().filter(|entry| *entry < before) {
            if let Some(kept) = self.cell(entry)?.filter(|kept| kept.id == id) {
                change(&mut kept.cell);
            }
        }
        Ok(())
    }

    fn take(&mut self, effects: &Effects, position: u64) -> Result<(), P::Error> {
        for (row, previous) in effects.links.iter().filter_map(|link| link.row.as_ref().zip(link.previous)) {
            match self.cell(previous)? {
                Some(kept) => kept.continue_row(row),
                None => return Err(self.pages.damaged()),
            }
        }
        for effect_id in &effects.reverses {
            self.mark(effect_id, effects.entry, |cell| cell.is_reversed = true)?;
        }
        if let Some(effect_id) = &effects.follows {
            self.mark(effect_id, effects.entry, |cell| cell.followers += 1)?;
        }
        if position.is_multiple_of(WIDTH) {
            self.blocks.insert(effects.entry, Block { number: position / WIDTH, cells: Vec::new() });
        }
        match self.blocks.values_mut().next_back() {
            Some(last) if last.number * WIDTH + last.cells.len() as u64 == position => {
                last.cells.push(KeptCell::new(effects))
            }
            _ => return Err(self.pages.damaged()),
        }
        Ok(())
    }
}

/// Takes the domain's next records, of which there is at least one, after its first `count`. Gives the new root.
pub fn update<P: Pages>(pages: &mut P, count: u64, records: &[Effects]) -> Result<Digest, P::Error> {
    let unfilled = if count.is_multiple_of(WIDTH) { None } else { pages.block_at(u64::MAX)? };
    let blocks = unfilled.into_iter().map(|block| (block.first_entry(), block)).collect();
    let mut update = Update { pages, blocks };
    for (effects, position) in records.iter().zip(count..) {
        update.take(effects, position)?;
    }
    let Update { pages, blocks } = update;
    blocks.values().for_each(|block| pages.put_block(block));
    let mut changed: Vec<(u64, Digest)> = blocks.values().map(|block| (block.number, block.root())).collect();
    // The root too goes into a page, where it is found once the tree has grown a level.
    for level in 1..=top_level(count + records.len() as u64) + 1 {
        let mut above = Vec::new();
        for siblings in changed.chunk_by(|(left, _), (right, _)| left / WIDTH == right / WIDTH) {
            let number = siblings[0].0 / WIDTH;
            let mut hashes = pages.hashes(level, number)?;
            for (below, hash) in siblings {
                let slot = (below % WIDTH) as usize;
                hashes.resize(hashes.len().max(slot + 1), Digest::default());
                hashes[slot] = *hash;
            }
            above.push((number, merkle::root(&hashes)));
            pages.put_hashes(level, number, hashes);
        }
        changed = above;
    }
    changed.pop().map(|(_, root)| root).ok_or_else(|| pages.damaged())
}

/// The cell of a record, proved into the tree of all `count`.
pub fn prove<P: Pages>(pages: &mut P, count: u64, entry: u64) -> Result<CellProof, P::Error> {
    let block = pages.block_at(entry)?.ok_or_else(|| pages.damaged())?;
    let slot = block.cells.iter().position(|kept| kept.entry == entry).ok_or_else(|| pages.damaged())?;
    let position = block.number * WIDTH + slot as u64;
    let mut proof = Vec::new();
    for level in 0..=top_level(count) {
        let node = position / WIDTH.pow(level);
        let page = if level == 0 { block.leaves() } else { pages.hashes(level, node / WIDTH)? };
        let path = inclusion_path(node % WIDTH..node % WIDTH + 1, page.len() as u64);
        proof.extend(path.into_iter().map(|span| merkle::root(&page[span.start as usize..span.end as usize])));
    }
    Ok(CellProof { entry, position, cell: block.cells[slot].cell.clone(), proof })
}
