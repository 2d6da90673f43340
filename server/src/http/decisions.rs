//! Documents that the server builds: decisions, and the state.

use axum::Json;
use axum::extract::Path;
use axum::http::HeaderName;
use axum::response::{IntoResponse, Response};
use lineage_api::parameter::{AFTER_ROW, ENTITY};
use lineage_api::{StateReply, query};
use lineage_documents::Export;
use lineage_explain::document::Document;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::{self, View, WorldPage};
use utoipa_axum::routes;

use super::Routes;
use super::call::Call;

pub const NEXT: HeaderName = HeaderName::from_static("lineage-next");

pub fn routes() -> Routes {
    Routes::new().routes(routes!(document_decisions)).routes(routes!(agent_decisions)).routes(routes!(world))
}

/// A row's lineage, one decision, or all that the reader sees.
#[utoipa::path(get, path = "/api/document/{domain}/decisions", responses((status = 200, body = Document)))]
async fn document_decisions(call: Call, Path(domain): Path<String>) -> Result<Response> {
    if let Some(export) = Export::of(&domain, &call.query, &call.language)? {
        return super::documents::send(call, export).await;
    }
    call.read(move |call, snapshot| {
        let caller = call.caller(snapshot)?;
        if !call.query.without.is_empty() {
            call.spend_what_if(&caller)?;
        }
        Ok(Json(read::decisions(snapshot, &caller, &domain, &call.query, call.options())?).into_response())
    })
    .await
}

/// The same as under `/api/document`.
#[utoipa::path(get, path = "/api/agent/{domain}/decisions", responses((status = 200, body = Document)))]
async fn agent_decisions(call: Call, domain: Path<String>) -> Result<Response> {
    document_decisions(call, domain).await
}

/// The state that the reader sees, as `{Entity: {id: row}}`: up to `limit` rows of each entity.
///
/// The header `Lineage-Next` holds the query for the next page of each entity that has one.
#[utoipa::path(get, path = "/api/agent/{domain}/world", responses((status = 200, body = StateReply)))]
async fn world(call: Call, Path(domain): Path<String>) -> Result<Response> {
    call.view(domain, |call, view: &View| {
        let after = call.query.get(AFTER_ROW);
        let mut state = StateReply::default();
        let mut more = Vec::new();
        let entities = match call.query.get(ENTITY) {
            Some(entity) => vec![view.named_entity(entity)?],
            None if after.is_some() => return Err(bad_request("`after` needs `entity`")),
            None => view.entities()?,
        };
        for entity in entities {
            let WorldPage { rows, next } = view.rows(&entity, after.unwrap_or_default(), call.query.limit)?;
            more.extend(next.map(|after| query([ENTITY.is(&entity), AFTER_ROW.is(after)])));
            state.0.insert(entity.into(), rows.into());
        }
        let next = (!more.is_empty()).then(|| [(NEXT, more.join(", "))]);
        Ok((next, Json(state)).into_response())
    })
    .await
}
