//! A client of C2SP's tlog-tiles. A host may drop a partial tile once the full one exists, and prune the oldest tiles.

use crate::tiles::{self, Tile, WIDTH};
use crate::{CheckError, Transport};

/// Where a log's checkpoint and tiles lie.
pub struct TileHost<'a, T> {
    transport: &'a T,
    prefix: &'static str,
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

impl<'a, T: Transport> TileHost<'a, T> {
    /// A Lineage server, or an export.
    pub fn of_server(transport: &'a T) -> Self {
        Self { transport, prefix: "/tlog" }
    }

    /// A host whose address is the log's prefix itself, such as a mirror.
    pub fn at_prefix(transport: &'a T) -> Self {
        Self { transport, prefix: "" }
    }

    /// The signed note, not yet checked.
    pub async fn checkpoint(&self) -> Result<String, CheckError> {
        let note = self.transport.get(&format!("{}/checkpoint", self.prefix)).await?;
        Ok(String::from_utf8_lossy(&note).into())
    }

    async fn file(&self, tile: Tile) -> Result<Vec<u8>, CheckError> {
        self.transport.get(&format!("{}/tile/{tile}", self.prefix)).await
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
