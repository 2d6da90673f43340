//! A domain's cells as an auditor keeps them: packed, in about 70 bytes a record.

use std::collections::BTreeSet;

use super::tree::{self, Block, Pages};
use super::{CellProof, DomainHead, Effects, IdHash};
use crate::log::Digest;
use crate::record::Record;
use crate::record::bytes::Malformed;
use crate::value::{Map, Name};

/// So many records wait at most, so that they share the hashing of their pages.
const WAITING: usize = 4096;
const DAMAGED: Malformed = Malformed("the cells lack one that a record links to");

/// A level, and a number within it.
pub type PageId = (u32, u64);

#[derive(Default)]
pub struct MemoryCells {
    head: DomainHead,
    waiting: Vec<Effects>,
    pages: MemoryPages,
}

#[derive(Default)]
struct MemoryPages {
    /// Each with its first entry.
    blocks: Vec<(u64, Box<[u8]>)>,
    hashes: Map<PageId, Vec<Digest>>,
    ids: Ids,
    unsaved: BTreeSet<PageId>,
}

/// Finds entries by the hash of their effect id. Every record is added and few are sought, so a list is only appended to.
///
/// Twelve bits of the hash choose the list. Each item has 24 more, and in its low bits the entry.
#[derive(Default)]
struct Ids(Map<u16, Vec<u64>>);

/// Room for a million million entries, each of which the auditor would have had to take.
const ENTRY_BITS: u64 = (1 << 40) - 1;

impl Ids {
    fn list_and_mark([a, b, c, d, e, ..]: &IdHash) -> (u16, u64) {
        (u16::from_be_bytes([*a, *b]) >> 4, u64::from_be_bytes([*c, *d, *e, 0, 0, 0, 0, 0]))
    }

    fn add(&mut self, id: &IdHash, entry: u64) {
        let (list, mark) = Self::list_and_mark(id);
        self.0.entry(list).or_default().push(mark | (entry & ENTRY_BITS));
    }

    /// Every entry with that id, and rarely another.
    fn entries_with(&self, id: &IdHash) -> Vec<u64> {
        let (list, mark) = Self::list_and_mark(id);
        let items = self.0.get(&list).into_iter().flatten();
        items.filter(|item| *item & !ENTRY_BITS == mark).map(|item| item & ENTRY_BITS).collect()
    }
}

impl MemoryCells {
    /// Takes the domain's next record. `rules` is the entry of the version in force when it was logged.
    pub fn take(&mut self, record: &Record, rules: u64) -> Result<(), Malformed> {
        let effects = Effects::of(record);
        self.pages.ids.add(&effects.id, effects.entry);
        self.waiting.push(effects);
        self.head.rules = rules;
        if self.waiting.len() == WAITING { self.head().map(drop) } else { Ok(()) }
    }

    /// After all the records taken so far.
    pub fn head(&mut self) -> Result<DomainHead, Malformed> {
        if !self.waiting.is_empty() {
            self.head.root = tree::update(&mut self.pages, self.head.cells, &self.waiting)?;
            self.head.cells += self.waiting.len() as u64;
            self.waiting.clear();
        }
        Ok(self.head)
    }

    pub fn prove(&mut self, entry: u64) -> Result<CellProof, Malformed> {
        let count = self.head()?.cells;
        tree::prove(&mut self.pages, count, entry)
    }

    /// The pages that have changed since this was last called. Call [`Self::head`] first.
    pub fn unsaved(&mut self) -> impl Iterator<Item = (PageId, Vec<u8>)> {
        std::mem::take(&mut self.pages.unsaved).into_iter().map(|page| match page {
            (0, number) => (page, self.pages.blocks[number as usize].1.to_vec()),
            _ => (page, self.pages.hashes[&page].iter().flat_map(|hash| hash.0).collect()),
        })
    }

    pub fn restore_head(&mut self, head: DomainHead) {
        self.head = head;
    }

    /// Blocks come in order.
    pub fn restore_page(&mut self, page: PageId, bytes: &[u8]) -> Result<(), Malformed> {
        if page.0 > 0 {
            self.pages.hashes.insert(page, bytes.as_chunks().0.iter().copied().map(Digest).collect());
            return Ok(());
        }
        let block = Block::from_bytes(bytes)?;
        if block.number != self.pages.blocks.len() as u64 {
            return Err(Malformed("a block of cells is missing"));
        }
        block.ids().for_each(|(entry, id)| self.pages.ids.add(id, entry));
        self.pages.blocks.push((block.first_entry(), bytes.into()));
        Ok(())
    }
}

impl Pages for MemoryPages {
    type Error = Malformed;

    fn block_at(&mut self, entry: u64) -> Result<Option<Block>, Malformed> {
        let number = self.blocks.partition_point(|(first, _)| *first <= entry).checked_sub(1);
        number.map(|number| Block::from_bytes(&self.blocks[number].1)).transpose()
    }

    fn hashes(&mut self, level: u32, number: u64) -> Result<Vec<Digest>, Malformed> {
        Ok(self.hashes.get(&(level, number)).cloned().unwrap_or_default())
    }

    fn entries_with(&mut self, effect_id: &Name) -> Result<Vec<u64>, Malformed> {
        Ok(self.ids.entries_with(&Effects::hash_of(effect_id)))
    }

    fn put_block(&mut self, block: &Block) {
        let packed = (block.first_entry(), block.to_bytes()[..].into());
        match self.blocks.get_mut(block.number as usize) {
            Some(held) => *held = packed,
            None => self.blocks.push(packed),
        }
        self.unsaved.insert((0, block.number));
    }

    fn put_hashes(&mut self, level: u32, number: u64, hashes: Vec<Digest>) {
        self.hashes.insert((level, number), hashes);
        self.unsaved.insert((level, number));
    }

    fn damaged(&self) -> Malformed {
        DAMAGED
    }
}
