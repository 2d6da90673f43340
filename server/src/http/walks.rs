//! What a walk needs beyond World's routes: finding, referrers and outside confirmations.

use axum::Json;
use axum::extract::Path;
use lineage_api::world::ConfirmationReply;
use lineage_audit::walk::OutsideCheck;
use lineage_audit::walk::wire::{EntryContent, Found, Items, MAX_REFS, Match, SealedCheck};
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::LogView;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::v1::{Lenient, index, limit, reference};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(find))
        .routes(routes!(entry_content))
        .routes(routes!(referrers))
        .routes(routes!(confirmations))
        .routes(routes!(confirm))
}

impl Call {
    /// Reads across domains as the caller.
    pub async fn log_view<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self, &LogView) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read(|call, snapshot| {
            let (acting_as, open_reads) = (&call.query.acting_as, call.app.settings.open_reads);
            work(call, &LogView { snapshot, caller: call.caller(snapshot)?, acting_as, open_reads })
        })
        .await
    }
}

/// The entries that an index, `head`, a ref, a semantic ID, an invocation id or an effect id names.
#[utoipa::path(get, path = "/api/walk/find", params(("q" = String, Query)), responses((status = 200, body = Found)))]
async fn find(Lenient(call): Lenient) -> Result<Json<Found>> {
    call.log_view(|call, log| log.search(call.query.get("q").ok_or_else(|| bad_request("`q` must name what to find"))?))
        .await
        .map(Json)
}

/// A World commit's manifest, or a decision's effect id, if the caller may read it.
#[utoipa::path(get, path = "/api/walk/entries/{index}", params(("index" = u64, Path)), responses((status = 200, body = EntryContent)))]
async fn entry_content(Lenient(call): Lenient, Path(text): Path<String>) -> Result<Json<EntryContent>> {
    call.log_view(move |_, log| log.entry_content(index("log index", &text)?)).await.map(Json)
}

/// A page of the entries and objects that refer to a ref.
#[utoipa::path(get, path = "/api/walk/referrers/{ref}", params(("ref" = String, Path), ("after" = Option<String>, Query), ("limit" = Option<i64>, Query)), responses((status = 200, body = Items<Match>)))]
async fn referrers(Lenient(call): Lenient, Path(text): Path<String>) -> Result<Json<Items<Match>>> {
    call.log_view(move |call, log| {
        log.referrers(reference("ref", &text)?, call.query.get("after"), limit(call)? as usize)
    })
    .await
    .map(Json)
}

/// The sealed confirmations of some refs, which are separated by commas.
#[utoipa::path(get, path = "/api/walk/confirmations", params(("refs" = String, Query), ("from" = Option<u64>, Query)), responses((status = 200, body = Items<SealedCheck>)))]
async fn confirmations(Lenient(call): Lenient) -> Result<Json<Items<SealedCheck>>> {
    let page = call.log_view(|call, log| {
        let refs = call.query.get("refs").unwrap_or_default().split(',').map(|text| reference("refs", text));
        let refs = Some(refs.collect::<Result<Vec<_>>>()?).filter(|refs| refs.len() <= MAX_REFS);
        let refs = refs.ok_or_else(|| bad_request(format!("`refs` may hold at most {MAX_REFS}")))?;
        log.confirmations(&refs, index("from", call.query.get("from").unwrap_or("0"))?)
    });
    page.await.map(Json)
}

/// Logs a check made outside the log.
#[utoipa::path(post, path = "/v1/confirmations", request_body = OutsideCheck, responses((status = 200, body = ConfirmationReply)))]
async fn confirm(call: Call, body: Body) -> Result<Json<ConfirmationReply>> {
    let (caller, finding) = call.clone().run(move |call| Ok((call.sender()?, body.json::<OutsideCheck>()?))).await?;
    let record = call.app.ledger.queue(None, move |batch| lineage_intake::confirm(batch, &caller, &finding)).await?;
    Ok(Json(ConfirmationReply { entry_index: record.index, record: record.digest }))
}
