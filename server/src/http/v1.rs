//! AILANG World's routes, with its messages and its JSON.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use lineage_api::parameter::{ACCESS_TOKEN, AS, VIEWER};
use lineage_api::world::{
    CommitBody, CommitReceipt, CommitReply, EntryPage, HeadConflictReply, Health, ObjectPage, ObjectWithPayload,
};
use lineage_api::{ErrorReply, query};
use lineage_audit::commit::Commit;
use lineage_ledger::HeadConflict;
use lineage_ledger::auth::no_token;
use lineage_ledger::error::{Error, Result, bad_request, forbidden, not_found};
use lineage_ledger::read::{MAX_LIMIT, entries};
use lineage_proof::log::{Digest, Entry, Kind, World, go_json};
use serde::Serialize;
use utoipa_axum::routes;

use super::call::{Body, Call};
use super::{App, Routes};

pub fn routes() -> Routes {
    let empty = |message: &'static str| get(async move || reply::<()>(Err(bad_request(message))));
    Routes::new()
        .routes(routes!(health))
        .routes(routes!(head))
        .routes(routes!(world))
        .routes(routes!(log))
        .routes(routes!(entry))
        .routes(routes!(object))
        .routes(routes!(named))
        .routes(routes!(receipt))
        .routes(routes!(registry))
        .routes(routes!(commit))
        .route("/v1/objects/by-semantic-id/", empty("semantic id is empty"))
        .route("/v1/registry/", empty("registry name is empty"))
}

/// A call whose query is read by World's rules: what it does not know is ignored.
pub struct Lenient(pub Call);

impl FromRequestParts<Arc<App>> for Lenient {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let pairs: Vec<_> =
            form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
        let ours = pairs.iter().filter(|(name, _)| [AS.name, VIEWER.name, ACCESS_TOKEN.name].contains(&name.as_str()));
        let ours = query(ours.map(|(name, value)| (name.as_str(), value.clone())));
        parts.uri = format!("{}?{ours}", parts.uri.path()).parse().map_err(bad_request)?;
        let mut call = Call::from_request_parts(parts, app).await?;
        call.query.pairs = pairs;
        Ok(Self(call))
    }
}

fn written(status: StatusCode, body: &impl Serialize) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], go_json(body) + "\n").into_response()
}

fn reply<T: Serialize>(result: Result<T>) -> Response {
    match result {
        Ok(body) => written(StatusCode::OK, &body),
        Err(error) => written(error.clone().into_response().status(), &error.envelope()),
    }
}

pub fn reference(field: &str, text: &str) -> Result<Digest> {
    text.parse().map_err(|reason| bad_request(reason).at(field))
}

pub fn index(field: &str, text: &str) -> Result<u64> {
    let index = text.parse::<i64>().ok().and_then(|index| index.try_into().ok());
    index.ok_or_else(|| bad_request(format!("{field} must be a non-negative integer")))
}

pub fn limit(call: &Call) -> Result<u64> {
    let limit = call
        .query
        .get("limit")
        .map_or(Ok(0), str::parse::<i64>)
        .map_err(|_| bad_request("limit must be an integer"))?;
    Ok(if limit > 0 { limit.unsigned_abs().min(MAX_LIMIT as u64) } else { 100 })
}

/// Whether the store answers.
#[utoipa::path(get, path = "/v1/health", responses((status = 200, body = Health)))]
async fn health(Lenient(call): Lenient) -> Response {
    let interpreter = Entry::of_record(0, Digest::default(), Digest::default(), Digest::default()).header.interpreter;
    let health = call.read(move |_, snapshot| {
        Ok(Health {
            status: "ok",
            daemon_version: env!("CARGO_PKG_VERSION"),
            db_path: snapshot.checkpoint.origin.clone(),
            interpreter_ref: interpreter,
            interpreter_version: "lineage/rules/v1",
        })
    });
    reply(health.await)
}

/// The ref of the newest world, with no newline.
#[utoipa::path(get, path = "/v1/head", responses((status = 200, body = String)))]
async fn head(Lenient(call): Lenient) -> Response {
    let head = call.read(|_, snapshot| entries::head(snapshot)).await;
    head.map_or_else(|error| reply::<()>(Err(error)), |head| head.to_string().into_response())
}

/// A world.
#[utoipa::path(get, path = "/v1/worlds/{ref}", params(("ref" = String, Path)), responses((status = 200, body = World)))]
async fn world(Lenient(call): Lenient, Path(text): Path<String>) -> Response {
    reply(call.read(move |_, snapshot| entries::world(snapshot, reference("world ref", &text)?)).await)
}

/// A page of entries, ascending.
#[utoipa::path(get, path = "/v1/log", params(("from" = Option<u64>, Query), ("limit" = Option<i64>, Query)), responses((status = 200, body = EntryPage)))]
async fn log(Lenient(call): Lenient) -> Response {
    let page = call.read(|call, snapshot| {
        let from = index("from", call.query.get("from").unwrap_or("0"))?;
        Ok(EntryPage { items: entries::range(snapshot, from, limit(call)?)? })
    });
    reply(page.await)
}

/// One entry.
#[utoipa::path(get, path = "/v1/log/{index}", params(("index" = u64, Path)), responses((status = 200, body = Entry)))]
async fn entry(Lenient(call): Lenient, Path(text): Path<String>) -> Response {
    reply(call.read(move |_, snapshot| entries::entry(snapshot, index("log index", &text)?)).await)
}

/// A World object, or a sealed record's envelope.
#[utoipa::path(get, path = "/v1/objects/{ref}", params(("ref" = String, Path), ("payload" = Option<bool>, Query)), responses((status = 200, body = ObjectWithPayload)))]
async fn object(Lenient(call): Lenient, Path(text): Path<String>) -> Response {
    let found = call.log_view(move |call, log| {
        let hash = reference("object ref", &text)?;
        if call.query.get("payload") != Some("true") {
            return Ok(ObjectWithPayload { object: log.object(hash)?, payload: None });
        }
        let stored = log.object_with_payload(hash)?;
        Ok(ObjectWithPayload { object: stored.object, payload: Some(BASE64.encode(stored.payload)) })
    });
    reply(found.await)
}

/// A page of the objects with one semantic ID, ascending by hash.
#[utoipa::path(get, path = "/v1/objects/by-semantic-id/{*name}", params(("after" = Option<String>, Query), ("limit" = Option<i64>, Query)), responses((status = 200, body = ObjectPage)))]
async fn named(Lenient(call): Lenient, Path(name): Path<String>) -> Response {
    let page = call.log_view(move |call, log| {
        let after = call.query.get("after").map(|after| reference("after", after)).transpose()?;
        Ok(ObjectPage { items: log.named(&name, after, limit(call)?)? })
    });
    reply(page.await)
}

/// Whether the commit with this `rest:` id was stored.
#[utoipa::path(get, path = "/v1/receipts/{id}", responses((status = 200, body = CommitReceipt)))]
async fn receipt(Lenient(call): Lenient, Path(id): Path<String>) -> Response {
    reply(call.read(move |_, snapshot| entries::receipt(snapshot, &id)).await)
}

/// No commit can set a registry's head, here as in World, so there is none.
#[utoipa::path(get, path = "/v1/registry/{*name}", responses((status = 404, body = ErrorReply)))]
async fn registry() -> Response {
    reply::<()>(Err(not_found("registry head not found")))
}

/// Appends a World commit. It takes an admin token.
#[utoipa::path(post, path = "/v1/commit", request_body = CommitBody, responses(
    (status = 200, description = "Stored", body = CommitReply),
    (status = 409, description = "The head has moved", body = HeadConflictReply),
))]
async fn commit(Lenient(call): Lenient, body: Result<Body>) -> Response {
    let admitted = call.clone().run(move |call| {
        if !call.app.ledger.read(|snapshot| call.caller(snapshot))?.terms().ok_or_else(no_token)?.admin {
            return Err(forbidden("a commit takes an admin token, from `lineage token new --admin`"));
        }
        let body = body?.0;
        lineage_intake::check_values(&body)?;
        Commit::parse(&body).map_err(bad_request)
    });
    let outcome = async {
        let commit = admitted.await?;
        call.app.ledger.queue(None, move |batch| Ok((commit.observed_head, batch.commit(&commit, Kind::World)?))).await
    };
    match outcome.await {
        Ok((_, Ok(head))) => reply(Ok(CommitReply { selected_head: head })),
        Ok((observed, Err(HeadConflict(selected)))) => {
            written(StatusCode::CONFLICT, &HeadConflictReply::new(observed, selected))
        }
        Err(error) => reply::<()>(Err(error)),
    }
}
