//! The tree, as C2SP tiles.

use axum::extract::Path;
use lineage_ledger::error::Result;
use lineage_ledger::read;
use utoipa_axum::routes;

use super::Routes;
use super::call::Call;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(checkpoint)).routes(routes!(tile))
}

/// The newest signed checkpoint.
#[utoipa::path(get, path = "/tlog/checkpoint", responses((status = 200, body = String)))]
async fn checkpoint(call: Call) -> Result<String> {
    call.read(|_, snapshot| Ok(snapshot.checkpoint.note.clone())).await
}

/// A tile of hashes, or a bundle of leaves.
#[utoipa::path(get, path = "/tlog/tile/{*path}", responses((status = 200, content_type = "application/octet-stream")))]
async fn tile(call: Call, Path(path): Path<String>) -> Result<Vec<u8>> {
    // No cache may keep it: a restored or a new log has other tiles at the same addresses.
    call.read(move |_, snapshot| read::tlog::tile(snapshot, &path)).await
}
