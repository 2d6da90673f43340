//! What anyone may read: tiles and entry bundles.

use lineage_audit::tiles::{Tile, write_bundle};

use crate::error::{Result, not_found};
use crate::ledger::Snapshot;

/// `path` follows `tile/`. A partial tile stays available after it has filled.
pub fn tile(snapshot: &Snapshot, path: &str) -> Result<Vec<u8>> {
    let exists = |tile: &Tile| tile.is_within(snapshot.checkpoint.size);
    let tile = Tile::parse(path).filter(exists).ok_or_else(|| not_found("tile not found"))?;
    let Some(level) = tile.level else {
        let leaves: Vec<_> = snapshot.db.leaves(tile.positions())?.iter().map(|leaf| leaf.to_bytes()).collect();
        return Ok(write_bundle(leaves.iter().map(Vec::as_slice)));
    };
    let mut hashes = snapshot.db.tile(level, tile.number)?;
    hashes.truncate(tile.width as usize * 32);
    Ok(hashes)
}
