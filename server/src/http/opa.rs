//! Where OPA uploads its decision log.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::{FromRequestParts, MatchedPath, Path, Query, Request};
use axum::http::request::Parts;
use futures_util::StreamExt;
use lineage_intake::opa::{self, Bounds, OpaEvent, OpaSettings, Upload};
use lineage_intake::recorder;
use lineage_ledger::error::{Error, Result, bad_request};
use tokio::runtime::Handle;
use utoipa_axum::routes;

use super::call::Call;
use super::turns::Load;
use super::{App, MAX_BODY, Routes};

/// How many times the server's patience a whole upload may take, its storing included.
const PATIENCES: u32 = 5;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(upload))
}

/// Whether a request is an upload too large to hold. OPA would send it for ever if it were refused, so the route reads
/// it as it arrives, once the token has been checked.
pub fn is_streamed(request: &Request) -> bool {
    let is_upload =
        request.extensions().get::<MatchedPath>().is_some_and(|route| route.as_str().ends_with("{domain}/opa"));
    is_upload && request.body().size_hint().lower() > MAX_BODY as u64
}

/// This route's query is its own, so the [`Call`] is made without it. A wrong one is told only to a recorder.
struct Configured(Call, Result<OpaSettings>);

impl FromRequestParts<Arc<App>> for Configured {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let query = Query::<OpaSettings>::try_from_uri(&parts.uri);
        let settings = query.map(|query| query.0).map_err(|refusal| bad_request(refusal.body_text()));
        parts.uri = parts.uri.path().parse().map_err(bad_request)?;
        Ok(Self(Call::from_request_parts(parts, app).await?, settings))
    }
}

/// A body, for a thread that may block.
struct Arriving {
    chunks: BodyDataStream,
    chunk: Bytes,
    runtime: Handle,
    /// How much longer the sender may keep us waiting. Each [`MAX_BODY`] bytes earn it the server's patience again.
    allowance: Duration,
    patience: Duration,
}

impl Read for Arriving {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.is_empty() {
            let (started, allowance, chunks) = (Instant::now(), self.allowance, &mut self.chunks);
            let next = self.runtime.block_on(async { tokio::time::timeout(allowance, chunks.next()).await });
            let Some(chunk) = next.map_err(|_| io::Error::other("it arrived too slowly"))? else { return Ok(0) };
            self.chunk = chunk.map_err(|_| io::Error::other("it was cut off"))?;
            let earned = self.patience.mul_f64(self.chunk.len() as f64 / MAX_BODY as f64);
            self.allowance = (allowance.saturating_sub(started.elapsed()) + earned).min(self.patience);
        }
        let part = self.chunk.split_to(buffer.len().min(self.chunk.len()));
        buffer[..part.len()].copy_from_slice(&part);
        Ok(part.len())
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
    let patience = call.app.settings.limits.patience;
    let chunks = body.into_data_stream();
    let body = Arriving { chunks, chunk: Bytes::new(), runtime: Handle::current(), allowance: patience, patience };
    let call = call.with_load(Load::LongWrite(domain.clone()));
    call.run(move |call| {
        let ledger = &call.app.ledger;
        let reader = ledger.read(|snapshot| recorder(snapshot, &call.caller(snapshot)?, &domain))?;
        let bounds =
            Bounds { bytes: call.app.settings.opa_upload_bytes, deadline: Instant::now() + patience * PATIENCES };
        let upload = settings.and_then(|settings| opa::upload(ledger, reader, domain.clone(), settings, bounds, body));
        // OPA's own log gives only the status.
        if let Err(error) = &upload
            && error.is_refusal()
        {
            let (domain, cause) = (domain.as_str(), error.message.as_str());
            tracing::warn!(
                domain,
                cause,
                "an upload from OPA was refused, and OPA sends nothing else until it is taken"
            );
        }
        upload.map(Json)
    })
    .await
}
