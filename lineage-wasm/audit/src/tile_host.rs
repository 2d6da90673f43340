//! A client of C2SP's tlog-tiles. A host may drop a partial tile once the full one exists, and prune the oldest tiles.

use std::ops::Range;

use lineage_proof::log::Digest;
use lineage_proof::value::Map;

use crate::tiles::{self, Tile, Tree, WIDTH};
use crate::{CheckError, Transport};

/// Where a log's checkpoint and tiles lie.
pub struct TileHost<'a, T> {
    pub(crate) transport: &'a T,
    pub(crate) prefix: &'a str,
}

/// Object stores answer 403 for a name that they do not hold.
pub(crate) fn is_gone(error: &CheckError) -> bool {
    matches!(error, CheckError::Refused { status: 403 | 404 | 410, .. })
}

/// The part of a full tile that `tile` is. Bytes that are no full tile are left for the caller to refuse.
fn cut_to(tile: Tile, mut full: Vec<u8>) -> Vec<u8> {
    let width = tile.width as usize;
    if tile.level.is_none() {
        let entries = tiles::read_bundle(&full).filter(|entries| entries.len() as u64 == WIDTH);
        return entries.map(|entries| tiles::write_bundle(entries.into_iter().take(width))).unwrap_or(full);
    }
    if full.len() as u64 == WIDTH * 32 {
        full.truncate(width * 32);
    }
    full
}

/// What stops early says nothing against the log.
fn cut_short(what: &str) -> CheckError {
    CheckError::Unusable(format!("{what} is cut short"))
}

fn is_cut_short(tile: Tile, bytes: &[u8]) -> bool {
    match tile.level {
        Some(_) => (bytes.len() as u64) < tile.width * 32,
        None => tiles::read_bundle(bytes).is_none_or(|entries| (entries.len() as u64) < tile.width),
    }
}

impl<'a, T: Transport> TileHost<'a, T> {
    /// A Lineage server, or an export.
    pub fn of_server(transport: &'a T) -> Self {
        Self { transport, prefix: "/tlog" }
    }

    /// The log of a server's index of heads.
    pub fn of_index(transport: &'a T) -> Self {
        Self { transport, prefix: "/tlog/index" }
    }

    /// A host whose address is the log's prefix itself, such as a mirror.
    pub fn at_prefix(transport: &'a T) -> Self {
        Self { transport, prefix: "" }
    }

    /// The signed note, not yet checked.
    pub async fn checkpoint(&self) -> Result<String, CheckError> {
        let note = self.transport.get(&format!("{}/checkpoint", self.prefix)).await?;
        let note = String::from_utf8_lossy(&note).into_owned();
        let ends_in_signature = note.ends_with('\n') && note.contains("\n— ");
        if ends_in_signature { Ok(note) } else { Err(cut_short("the checkpoint")) }
    }

    async fn file(&self, tile: Tile) -> Result<Vec<u8>, CheckError> {
        let bytes = self.transport.get(&format!("{}/tile/{tile}", self.prefix)).await?;
        if is_cut_short(tile, &bytes) { Err(cut_short(&format!("the tile {tile}"))) } else { Ok(bytes) }
    }

    /// Its bytes, not yet checked.
    pub async fn tile(&self, tile: Tile) -> Result<Vec<u8>, CheckError> {
        match self.file(tile).await {
            Err(gone) if tile.width < WIDTH && is_gone(&gone) => match self.file(Tile { width: WIDTH, ..tile }).await {
                Err(error) if is_gone(&error) => Err(gone),
                full => Ok(cut_to(tile, full?)),
            },
            found => found,
        }
    }

    /// The roots over some spans of the tree of `size`. A false tile only gives a proof that fails.
    pub async fn roots(&self, size: u64, spans: Vec<Range<u64>>) -> Result<Vec<Digest>, CheckError> {
        let mut held: Map<(u32, u64), Vec<Digest>> = Map::default();
        loop {
            let read = |level, positions: Range<u64>| {
                let place = (level, positions.start / WIDTH);
                let hashes = held.get(&place).ok_or(place)?.iter().skip((positions.start % WIDTH) as usize);
                Ok(hashes.take((positions.end - positions.start) as usize).copied().collect())
            };
            let (level, number) = match Tree::new(read).roots(spans.clone()) {
                Ok(roots) => return Ok(roots),
                Err(place) => place,
            };
            let tile = Tile::in_tree(Some(level), number, size);
            let tile = tile.ok_or_else(|| CheckError::Unusable("a tile lies outside the tree".into()))?;
            held.insert((level, number), tiles::hashes(&self.tile(tile).await?).unwrap_or_default());
        }
    }

    /// The first entry that has not been pruned, in a tree of `size`. Only whole tiles are pruned, from the start.
    pub async fn first_served(&self, size: u64) -> Result<u64, CheckError> {
        let mut unknown = 0..size / WIDTH;
        // Nearly every host prunes nothing, so the search by halves starts at the first tile.
        let mut number = 0;
        while !unknown.is_empty() {
            unknown = if self.serves(number).await? { unknown.start..number } else { number + 1..unknown.end };
            number = unknown.start.midpoint(unknown.end);
        }
        Ok(unknown.start * WIDTH)
    }

    /// Whether it has a full bundle and its tile of hashes.
    async fn serves(&self, number: u64) -> Result<bool, CheckError> {
        for level in [Some(0), None] {
            match self.file(Tile { level, number, width: WIDTH }).await {
                Err(error) if is_gone(&error) => return Ok(false),
                found => drop(found?),
            }
        }
        Ok(true)
    }
}
