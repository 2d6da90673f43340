//! What anyone can check, with no token: that the public leaves and tiles give the signed root.

use futures_util::{StreamExt, future, stream};
use lineage_proof::log::merkle::{self, Frontier};
use lineage_proof::log::{Checkpoint, Digest, Kind, Leaf};
use lineage_proof::value::{Map, Name};
use lineage_proof::verify::{Claim, Claims, Extension, Verified, check_first_leaves, check_leaves};

use super::{CheckError, Signed, TileHost, Transport, Trust};
use crate::tiles::{self, HEIGHT, Tile};

/// Bundles under way at once, each with its tile of hashes. A browser opens six connections to a server.
const AHEAD: usize = 4;

pub struct TreeReport {
    pub checkpoint: Verified<Checkpoint>,
    /// Logged and Not rewritten. The rest need the records.
    pub claims: Claims,
    /// The domains that the leaves name, in order of appearance.
    pub domains: Vec<Name>,
    /// The entry and the digest of each record that changes the log's key or origin.
    pub key_records: Vec<(u64, Digest)>,
    /// The first entry whose leaf was read.
    pub first: u64,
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

/// Checks the tree of the checkpoint `note`. `trust` must hold a key. `progress` is told how many entries of how many are done.
pub async fn check_tree(
    host: &TileHost<'_, impl Transport>,
    note: &str,
    trust: &Trust,
    mut progress: impl FnMut(u64, u64),
) -> Result<TreeReport, CheckError> {
    let Signed { checkpoint, earlier, .. } = trust.open(note, "")?;
    let size = checkpoint.size;
    let pruned = host.first_served(size).await?;
    if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.size < pruned) {
        return Err(CheckError::Unusable(format!(
            "the host has pruned its first {pruned} entries, so it cannot show that it extends the {} seen before",
            earlier.size
        )));
    }
    let (mut frontier, mut open) = resume(host, pruned, size).await?;
    let mut domains = Vec::new();
    let mut key_records = Vec::new();
    let mut extended = earlier.as_ref().and_then(|earlier| check_first_leaves(earlier, &frontier));
    let fetch = async |tile: Tile| host.tile(tile).await;
    let bundles = (pruned / tiles::WIDTH..).map_while(|number| Tile::in_tree(None, number, size));
    let with_hashes =
        async |tile: Tile| (tile, future::join(fetch(tile), fetch(Tile { level: Some(0), ..tile })).await);
    let mut fetched = stream::iter(bundles).map(with_hashes).buffered(AHEAD);
    while let Some((tile, (bytes, lowest))) = fetched.next().await {
        let (bytes, mut lowest) = (bytes?, lowest?);
        let leaves = tiles::read_bundle(&bytes).filter(|leaves| leaves.len() as u64 == tile.width);
        for leaf in
            leaves.ok_or_else(|| Claim::Logged.fails(frontier.size(), format!("the bundle {tile} cannot be read")))?
        {
            match Leaf::from_bytes(leaf) {
                Some(leaf) if matches!(leaf.known_kind(), Some(Kind::Key | Kind::Origin)) && leaf.domain.is_empty() => {
                    key_records.push((frontier.size(), leaf.record));
                }
                Some(leaf) if !leaf.domain.is_empty() && !domains.contains(&leaf.domain) => domains.push(leaf.domain),
                _ => {}
            }
            for (level, hash) in (0..).zip(frontier.push(merkle::leaf_hash(leaf)).into_iter().step_by(HEIGHT as usize))
            {
                open.entry(level).or_default().push(hash);
            }
            extended = extended.or_else(|| check_first_leaves(earlier.as_ref()?, &frontier));
        }
        for (level, hashes) in &mut open {
            let number = (frontier.size() >> (level * HEIGHT)).saturating_sub(1) / tiles::WIDTH;
            let tile =
                Tile::in_tree(Some(*level), number, checkpoint.size).filter(|tile| tile.width == hashes.len() as u64);
            let Some(tile) = tile else { continue };
            let public = if *level == 0 { std::mem::take(&mut lowest) } else { fetch(tile).await? };
            if tiles::hashes(&public) != Some(std::mem::take(hashes)) {
                return Err(Claim::Logged.fails(None, format!("the tile {tile} does not match the leaves")).into());
            }
        }
        progress(frontier.size(), size);
    }
    let logged = check_leaves(&checkpoint, &frontier)?;
    let extends = match (earlier.map(|earlier| earlier.size), extended) {
        (None, _) => None,
        (Some(size), Some(passed)) => Some(Extension { passed, size }),
        (Some(size), None) => {
            let reason = format!("the log does not extend the {size} entries that were seen before");
            return Err(Claim::NotRewritten.fails(None, reason).into());
        }
    };
    let mut claims = Claims::of_checkpoint(logged, checkpoint.size, trust.key_source(), extends);
    if pruned > 0 {
        let proved = &claims.get(Claim::Logged).reason;
        claims.hold(logged, format!("{proved} The host has pruned the first {pruned}, whose leaves were not read."));
    }
    for claim in [Claim::Intact, Claim::NoGaps, Claim::Complete, Claim::Replayed] {
        claims.leave(claim, "This needs a domain's records: a token, or an export that names a role.");
    }
    Ok(TreeReport { checkpoint, claims, domains, key_records, first: pruned })
}
