//! The tree, as C2SP tiles.

use axum::Extension;
use axum::extract::Path;
use lineage_ledger::error::{Class, Result, not_found};
use lineage_ledger::{PublicLog, SideLog, Snapshot, read};
use utoipa_axum::routes;

use super::Routes;
use super::call::Call;
use super::replies::Incompressible;

type TileReply = (Extension<Incompressible>, Vec<u8>);

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(checkpoint))
        .routes(routes!(tile))
        .routes(routes!(cosigned))
        .routes(routes!(index_cosigned))
        .routes(routes!(index_checkpoint))
        .routes(routes!(index_tile))
}

/// The newest signed checkpoint, with any cosignatures that it has yet.
#[utoipa::path(get, path = "/tlog/checkpoint", responses((status = 200, body = String)))]
async fn checkpoint(call: Call) -> Result<String> {
    call.run(|call| match call.app.ledger.read(|snapshot| snapshot.with_cosignatures(&snapshot.checkpoint)) {
        // An auditor's report of the damage names the checkpoint.
        Err(error) if matches!(error.class, Class::Damaged(_)) => call.app.ledger.stored_note(),
        note => note,
    })
    .await
}

/// A tile of hashes, or a bundle of leaves.
#[utoipa::path(get, path = "/tlog/tile/{*path}", responses((status = 200, content_type = "application/octet-stream")))]
async fn tile(call: Call, Path(path): Path<String>) -> Result<TileReply> {
    // No cache may keep it: a restored or a new log has other tiles at the same addresses.
    let bytes = call.read(move |_, snapshot| read::tlog::tile(snapshot, &path)).await?;
    Ok((Extension(Incompressible), bytes))
}

/// The newest signed checkpoint of the log `ORIGIN/index`, whose leaves are the revisions of the index of heads.
#[utoipa::path(get, path = "/tlog/index/checkpoint", responses((status = 200, body = String)))]
async fn index_checkpoint(call: Call) -> Result<String> {
    call.read(|_, snapshot| snapshot.with_cosignatures(&snapshot.side_log(SideLog::Index).checkpoint()?)).await
}

/// A tile of that log's hashes, or a bundle of its revisions.
#[utoipa::path(get, path = "/tlog/index/tile/{*path}", responses((status = 200, content_type = "application/octet-stream")))]
async fn index_tile(call: Call, Path(path): Path<String>) -> Result<TileReply> {
    let bytes = call.read(move |_, snapshot| snapshot.side_log(SideLog::Index).tile(&path)).await?;
    Ok((Extension(Incompressible), bytes))
}

fn cosigned_note(snapshot: &Snapshot, log: PublicLog) -> Result<String> {
    let newest = snapshot.cosigned_checkpoint(log)?;
    newest.map(|checkpoint| checkpoint.note).ok_or_else(|| not_found("no quorum of witnesses has cosigned this log"))
}

/// The newest checkpoint that a quorum of the operator's witnesses has cosigned.
#[utoipa::path(get, path = "/tlog/cosigned", responses((status = 200, body = String)))]
async fn cosigned(call: Call) -> Result<String> {
    call.read(|_, snapshot| cosigned_note(snapshot, PublicLog::Main)).await
}

/// The same, of the log `ORIGIN/index`.
#[utoipa::path(get, path = "/tlog/index/cosigned", responses((status = 200, body = String)))]
async fn index_cosigned(call: Call) -> Result<String> {
    call.read(|_, snapshot| cosigned_note(snapshot, PublicLog::Index)).await
}
