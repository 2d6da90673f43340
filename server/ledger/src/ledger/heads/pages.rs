//! One domain's cells in the store. Each page that is read is checked against the domain's root, so that damage to these
//! tables stops the next revision, and is not signed into it.

use lineage_audit::tiles;
use lineage_proof::heads::DomainHead;
use lineage_proof::heads::tree::{Block, Pages, WIDTH, top_level};
use lineage_proof::log::{Digest, merkle};
use lineage_proof::value::{Map, Name};
use lineage_rules::engine::{Key, Side};

use crate::error::{Error, Result};
use crate::store::{Db, Posting};

pub(super) struct StoredPages<'a> {
    db: &'a Db,
    domain: &'a Name,
    head: DomainHead,
    /// As they were before any change.
    read: Map<(u32, u64), Vec<Digest>>,
    changed_blocks: Vec<(u64, Vec<u8>)>,
    changed_hashes: Vec<(u32, u64, Vec<u8>)>,
}

impl<'a> StoredPages<'a> {
    pub fn new(db: &'a Db, domain: &'a Name, head: DomainHead) -> Self {
        Self { db, domain, head, read: Map::default(), changed_blocks: Vec::new(), changed_hashes: Vec::new() }
    }

    pub fn save(self) -> Result<()> {
        self.db.put_cell_blocks(self.domain, &self.changed_blocks)?;
        self.db.put_cell_hashes(self.domain, &self.changed_hashes)
    }

    fn check(&mut self, level: u32, number: u64, root: Digest) -> Result<()> {
        let above = self.hashes(level + 1, number / WIDTH)?;
        if above.get((number % WIDTH) as usize) == Some(&root) { Ok(()) } else { Err(self.damaged()) }
    }
}

impl Pages for StoredPages<'_> {
    type Error = Error;

    fn block_at(&mut self, entry: u64) -> Result<Option<Block>> {
        let Some(bytes) = self.db.cell_block(self.domain, entry)? else { return Ok(None) };
        let block = Block::from_bytes(&bytes).map_err(|_| self.damaged())?;
        self.check(0, block.number, block.root()).map(|()| Some(block))
    }

    fn hashes(&mut self, level: u32, number: u64) -> Result<Vec<Digest>> {
        let above_top = top_level(self.head.cells) + 1;
        let first_cell = number.saturating_mul(WIDTH.saturating_pow(level + 1));
        if level > above_top || first_cell >= self.head.cells {
            return Ok(Vec::new());
        }
        if level == above_top {
            return Ok(vec![self.head.root]);
        }
        if let Some(known) = self.read.get(&(level, number)) {
            return Ok(known.clone());
        }
        let hashes = tiles::hashes(&self.db.cell_hashes(self.domain, level, number)?).unwrap_or_default();
        self.check(level, number, merkle::root(&hashes))?;
        self.read.insert((level, number), hashes.clone());
        Ok(hashes)
    }

    fn entries_with(&mut self, effect_id: &Name) -> Result<Vec<u64>> {
        self.db.posted(Posting::Need(self.domain, Side::Writers, &Key::Effect(effect_id.clone())))
    }

    fn put_block(&mut self, block: &Block) {
        self.changed_blocks.push((block.first_entry(), block.to_bytes()));
    }

    fn put_hashes(&mut self, level: u32, number: u64, hashes: Vec<Digest>) {
        self.changed_hashes.push((level, number, hashes.iter().flat_map(|hash| hash.0).collect()));
    }

    fn damaged(&self) -> Error {
        super::damaged(format!("the cells of {} do not give its root. `lineage rebuild` mends them", self.domain))
    }
}
