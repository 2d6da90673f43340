//! Where OPA uploads its decision log.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use lineage_intake::opa::{self, OpaEvent, OpaSettings, Upload};
use lineage_intake::recorder;
use lineage_ledger::error::{Error, Result, bad_request};
use utoipa_axum::routes;

use super::call::{Body, Call};
use super::turns::Load;
use super::{App, Routes};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(upload))
}

/// This route's query is its own, so the [`Call`] is made without it.
struct Configured(Call, OpaSettings);

impl FromRequestParts<Arc<App>> for Configured {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Query(settings) = Query::try_from_uri(&parts.uri).map_err(|refusal| bad_request(refusal.body_text()))?;
        parts.uri = parts.uri.path().parse().map_err(bad_request)?;
        Ok(Self(Call::from_request_parts(parts, app).await?, settings))
    }
}

/// Records an array of OPA's decision events, gzipped or not. Each `decision_id` is stored once.
#[utoipa::path(post, path = "/api/agent/{domain}/opa", params(("domain" = String, Path), OpaSettings),
    request_body = Vec<OpaEvent>, responses((status = 200, description = "Each event with an id is stored", body = Upload)))]
async fn upload(
    Configured(call, settings): Configured,
    Path(domain): Path<String>,
    body: Body,
) -> Result<Json<Upload>> {
    let call = call.with_load(Load::LongWrite(domain.clone()));
    call.run(move |call| {
        let ledger = &call.app.ledger;
        let reader = ledger.read(|snapshot| recorder(snapshot, &call.caller(snapshot)?, &domain))?;
        opa::upload(ledger, reader, domain, settings, &body.0).map(Json)
    })
    .await
}
