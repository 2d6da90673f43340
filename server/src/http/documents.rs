//! Sends a document. A long one streams, and holds no snapshot while the client reads.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use lineage_documents::{Export, POLICY};
use lineage_ledger::Snapshot;
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Error, Result};

use super::call::Call;

/// The caller is checked anew for each piece.
async fn piece(call: Call, mut export: Export) -> Result<(Vec<u8>, Export)> {
    call.read(move |call, snapshot| {
        let caller = call.caller(snapshot)?;
        if export.asks_what_if() {
            call.spend_what_if(&caller)?;
        }
        Ok((export.piece(snapshot, &caller)?, export))
    })
    .await
}

/// The first piece is made before the reply starts, so that a refusal has its status. A later one breaks the reply off.
pub async fn send(call: Call, export: Export) -> Result<Response> {
    if export.is_evidence() {
        let is_due = |call: &Call, snapshot: &Snapshot| {
            Ok(!matches!(call.caller(snapshot)?, Caller::Anonymous) && snapshot.is_revision_due().unwrap_or(false))
        };
        if call.clone().read(is_due).await? {
            call.revise().await;
        }
    }
    let (mut first, mut export) = piece(call.clone(), export).await?;
    while first.is_empty() && !export.is_done() {
        (first, export) = piece(call.clone(), export).await?;
    }
    let headers = [
        (header::CONTENT_TYPE, export.media_type().to_owned()),
        (header::CONTENT_DISPOSITION, format!("inline; filename=\"{}\"", export.file_name())),
    ];
    // A browser's PDF viewer does not run under the policy.
    let policy = export.is_text().then_some([(header::CONTENT_SECURITY_POLICY, POLICY)]);
    if export.is_done() {
        return Ok((headers, policy, first).into_response());
    }
    let rest = stream::try_unfold(export, move |export| {
        let call = call.clone();
        async move { if export.is_done() { Ok(None) } else { piece(call, export).await.map(Some) } }
    });
    Ok((headers, policy, Body::from_stream(stream::iter([Ok::<_, Error>(first)]).chain(rest))).into_response())
}
