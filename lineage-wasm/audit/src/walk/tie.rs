//! Proves leaves into a signed checkpoint, from nothing but the public tiles.

use std::ops::Range;

use lineage_proof::log::{Checkpoint, Digest, Leaf, LogKey, merkle};
use lineage_proof::value::Map;
use lineage_proof::verify::{Claim, Verified, check_extends};

use crate::tiles::{self, Tile, Tree, WIDTH};
use crate::{CheckError, TileHost, Transport, Trust, open_earlier};

pub(super) struct Log<'a, T> {
    transport: &'a T,
    key: LogKey,
    pub checkpoint: Verified<Checkpoint>,
    tiles: Map<Tile, Vec<u8>>,
}

async fn note(transport: &impl Transport) -> Result<String, CheckError> {
    TileHost::of_server(transport).checkpoint().await
}

/// How many entries the server says that its log has.
pub(super) async fn stated_size(transport: &impl Transport) -> Result<u64, CheckError> {
    Ok(Checkpoint::parse(&note(transport).await?).map_err(|error| CheckError::Unusable(error.to_string()))?.size)
}

impl<'a, T: Transport> Log<'a, T> {
    /// Checks the newest checkpoint against what the reader knows, and remembers it. `offered` is the server's key.
    pub async fn open(transport: &'a T, trust: &mut Trust, offered: &str) -> Result<Self, CheckError> {
        let signed = trust.open(&note(transport).await?, offered)?;
        let (key, checkpoint) = (signed.key.clone(), signed.checkpoint.clone());
        let mut log = Self { transport, key, checkpoint, tiles: Map::default() };
        if let Some(earlier) = &signed.earlier {
            log.extends(&earlier.note).await?;
        }
        trust.adopt(&signed);
        Ok(log)
    }

    pub fn size(&self) -> u64 {
        self.checkpoint.size
    }

    /// Checks that the log has only grown since the checkpoint `earlier`.
    pub async fn extends(&mut self, earlier: &str) -> Result<(), CheckError> {
        let earlier = open_earlier(earlier, &self.key).map_err(|error| {
            Claim::NotRewritten.fails(None, format!("this is not the log that was seen before: {error}"))
        })?;
        let grew = (1..self.size()).contains(&earlier.size);
        let path = if grew { merkle::consistency_path(earlier.size, self.size()) } else { Vec::new() };
        let proof = self.roots(path).await?;
        check_extends(&earlier, &self.checkpoint, &proof)?;
        Ok(())
    }

    async fn fetch(&mut self, level: Option<u32>, number: u64) -> Result<&[u8], CheckError> {
        let tile = Tile::in_tree(level, number, self.size());
        let tile = tile.ok_or_else(|| CheckError::Unusable("a tile lies outside the tree".into()))?;
        if !self.tiles.contains_key(&tile) {
            let bytes = TileHost::of_server(self.transport).tile(tile).await?;
            if level.is_some() && bytes.len() as u64 != tile.width * 32 {
                return Err(CheckError::Unusable(format!("the tile {tile} has the wrong length")));
            }
            self.tiles.insert(tile, bytes);
        }
        Ok(&self.tiles[&tile])
    }

    async fn roots(&mut self, ranges: Vec<Range<u64>>) -> Result<Vec<Digest>, CheckError> {
        loop {
            let read = |level, positions: Range<u64>| {
                let (number, start) = (positions.start / WIDTH, (positions.start % WIDTH) as usize);
                let bytes = Tile::in_tree(Some(level), number, self.size()).and_then(|tile| self.tiles.get(&tile));
                let hashes = bytes.and_then(|bytes| tiles::hashes(bytes)).ok_or((level, number))?;
                Ok(hashes.into_iter().skip(start).take(positions.count()).collect())
            };
            let roots = Tree::new(read).roots(ranges.clone());
            match roots {
                Ok(roots) => return Ok(roots),
                Err((level, number)) => self.fetch(Some(level), number).await?,
            };
        }
    }

    /// The leaf of an entry, proved into the checkpoint.
    pub async fn leaf(&mut self, index: u64) -> Result<Leaf, CheckError> {
        let (size, fails) = (self.size(), |reason: &str| CheckError::from(Claim::Logged.fails(index, reason)));
        if index >= size {
            return Err(fails(&format!("the signed checkpoint covers only {size} entries")));
        }
        let bundle = tiles::read_bundle(self.fetch(None, index / WIDTH).await?);
        let bytes = bundle.and_then(|bundle| Some(bundle.get((index % WIDTH) as usize)?.to_vec()));
        let bytes = bytes.ok_or_else(|| CheckError::Unusable(format!("the tile of entry {index} is cut off")))?;
        let proof = self.roots(merkle::inclusion_path(index..index + 1, size)).await?;
        if !merkle::verify_inclusion(index, size, &merkle::leaf_hash(&bytes), &proof, &self.checkpoint.root) {
            return Err(fails("its proof does not lead to the signed checkpoint"));
        }
        Leaf::from_bytes(&bytes)
            .ok_or_else(|| CheckError::Unusable(format!("the leaf of entry {index} is of no known form")))
    }
}
