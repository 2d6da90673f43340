//! The pass over a log's public tiles: hashes every leaf, and compares each tile of hashes with what the leaves give.
//!
//! It needs no key, so [`Transport::passed_over`] may run it on another core. Its reader takes the result to the checkpoint.

use futures_util::{StreamExt, future, stream};
use lineage_proof::log::merkle::{self, Frontier};
use lineage_proof::log::{Digest, Hashes, Kind, Leaf};
use lineage_proof::value::{Map, Name};
use lineage_proof::verify::Claim;
use serde::{Deserialize, Serialize};

use crate::tiles::{self, HEIGHT, Tile};
use crate::{CheckError, TileHost, Transport};

/// Bundles under way at once, each with its tile of hashes. A browser opens six connections to a server.
const AHEAD: usize = 4;
/// A page draws each report of progress, which costs more than a tile does. So one is made for this many tiles.
const REPORTED: u64 = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TilePass {
    /// Where the host keeps the log.
    pub(crate) prefix: String,
    /// The first entry that it serves.
    pub(crate) first: u64,
    pub(crate) size: u64,
    /// Of a checkpoint that was seen before.
    pub(crate) earlier_size: Option<u64>,
}

/// What a pass found. None of it is proved until `whole` gives the signed root.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Leaves {
    pub(crate) whole: Frontier,
    /// The tree as it stood at the earlier size, if it reached that.
    pub(crate) earlier: Option<Frontier>,
    /// The domains that the leaves name, in order of appearance.
    pub(crate) domains: Vec<Name>,
    /// The entry and the digest of each record that changes the log's key or origin.
    pub(crate) key_records: Vec<(u64, Digest)>,
}

/// The hashes of each level's last tile, as far as the leaves so far give them.
type OpenTiles = Map<u32, Vec<Digest>>;

/// The tree as it stood before entry `start`, the first of a tile. The tiles above that entry are not pruned with the leaves.
async fn resume(
    host: &TileHost<'_, impl Transport>,
    start: u64,
    size: u64,
) -> Result<(Frontier, OpenTiles), CheckError> {
    let (mut peaks, mut open) = (Vec::new(), OpenTiles::default());
    for level in (1..u64::BITS / HEIGHT).rev() {
        let position = start >> (level * HEIGHT);
        let count = position % tiles::WIDTH;
        let Some(tile) = Tile::in_tree(Some(level), position / tiles::WIDTH, size).filter(|_| count > 0) else {
            continue;
        };
        let hashes = tiles::hashes(&host.tile(tile).await?).filter(|hashes| hashes.len() as u64 == tile.width);
        let mut hashes = hashes.ok_or_else(|| Claim::Logged.fails(None, format!("the tile {tile} cannot be read")))?;
        hashes.truncate(count as usize);
        peaks.extend(
            Frontier::peaks_of(0..count).map(|peak| merkle::root(&hashes[peak.start as usize..peak.end as usize])),
        );
        open.insert(level, hashes);
    }
    Ok((Frontier::resume(start, peaks), open))
}

impl TilePass {
    /// Whether it reads more than one bundle, and so may be worth another core.
    pub fn is_long(&self) -> bool {
        self.size.saturating_sub(self.first) > tiles::WIDTH
    }

    /// Runs on the caller's thread. `progress` is told how many entries are done.
    pub async fn run<T: Transport>(self, transport: &T, mut progress: impl FnMut(u64)) -> Result<Leaves, CheckError> {
        let host = TileHost { transport, prefix: &self.prefix };
        let (whole, mut open) = resume(&host, self.first, self.size).await?;
        let mut leaves = Leaves { whole, ..Leaves::default() };
        leaves.keep_at(self.earlier_size);
        let fetch = async |tile: Tile| host.tile(tile).await;
        let bundles = (self.first / tiles::WIDTH..).map_while(|number| Tile::in_tree(None, number, self.size));
        let with_hashes =
            async |tile: Tile| (tile, future::join(fetch(tile), fetch(Tile { level: Some(0), ..tile })).await);
        let mut fetched = stream::iter(bundles).map(with_hashes).buffered(AHEAD);
        while let Some((bundle, (bytes, lowest))) = fetched.next().await {
            let (bytes, mut lowest) = (bytes?, lowest?);
            self.take_bundle(bundle, &bytes, &mut leaves, &mut open)?;
            for (level, hashes) in &mut open {
                let number = (leaves.whole.size() >> (level * HEIGHT)).saturating_sub(1) / tiles::WIDTH;
                let tile = Tile::in_tree(Some(*level), number, self.size);
                let Some(tile) = tile.filter(|tile| tile.width == hashes.len() as u64) else { continue };
                let public = if *level == 0 { std::mem::take(&mut lowest) } else { fetch(tile).await? };
                if tiles::hashes(&public) != Some(std::mem::take(hashes)) {
                    return Err(Claim::Logged.fails(None, format!("the tile {tile} does not match the leaves")).into());
                }
            }
            if bundle.number.is_multiple_of(REPORTED) {
                progress(leaves.whole.size());
            }
        }
        Ok(leaves)
    }

    fn take_bundle(
        &self,
        tile: Tile,
        bytes: &[u8],
        leaves: &mut Leaves,
        open: &mut OpenTiles,
    ) -> Result<(), CheckError> {
        let unreadable = || Claim::Logged.fails(leaves.whole.size(), format!("the bundle {tile} cannot be read"));
        let entries = tiles::read_bundle(bytes).filter(|entries| entries.len() as u64 == tile.width);
        let entries = entries.ok_or_else(unreadable)?;
        let mut hashes = Hashes::default();
        entries.iter().for_each(|entry| hashes.push(&[&[0], entry]));
        for (entry, hash) in entries.into_iter().zip(hashes.finish()) {
            leaves.note(entry);
            for (level, hash) in (0..).zip(leaves.whole.push(hash).into_iter().step_by(HEIGHT as usize)) {
                open.entry(level).or_default().push(hash);
            }
            leaves.keep_at(self.earlier_size);
        }
        Ok(())
    }
}

impl Leaves {
    /// Takes what the next leaf names.
    fn note(&mut self, leaf: &[u8]) {
        let Some(leaf) = Leaf::from_bytes(leaf) else { return };
        if leaf.domain.is_empty() {
            if matches!(leaf.known_kind(), Some(Kind::Key | Kind::Origin)) {
                self.key_records.push((self.whole.size(), leaf.record));
            }
        } else if !self.domains.contains(&leaf.domain) {
            self.domains.push(leaf.domain);
        }
    }

    fn keep_at(&mut self, earlier_size: Option<u64>) {
        if earlier_size == Some(self.whole.size()) {
            self.earlier = Some(self.whole.clone());
        }
    }
}
