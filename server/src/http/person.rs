//! Search, and one person across domains.

use axum::Json;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use lineage_api::{ErasePersonBody, PersonReply, SearchBody, SearchReply};
use lineage_documents::{CopyFormat, POLICY};
use lineage_explain::words::Words;
use lineage_intake::person::{self, PersonErased};
use lineage_ledger::error::Result;
use lineage_ledger::read;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::turns::Load;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(search)).routes(routes!(summary)).routes(routes!(copy)).routes(routes!(erase))
}

/// Finds users, rows and decisions in each of the caller's domains, by an id or a personal value that the caller sees.
#[utoipa::path(post, path = "/api/search", request_body = SearchBody, responses((status = 200, body = SearchReply)))]
async fn search(call: Call, body: Body) -> Result<Json<SearchReply>> {
    let found = call.with_load(Load::Scan).read(move |call, snapshot| {
        let caller = call.caller(snapshot)?;
        let SearchBody { text } = body.json()?;
        read::search(snapshot, &caller, &call.query.acting_as, &text, Words::new(&call.language))
    });
    found.await.map(Json)
}

/// What each of the caller's domains holds of a user. `decisions?person=` lists the records.
#[utoipa::path(get, path = "/api/people/{user}", responses((status = 200, body = PersonReply)))]
async fn summary(call: Call, Path(user): Path<String>) -> Result<Json<PersonReply>> {
    let found = call.with_load(Load::Scan).read(move |call, snapshot| {
        read::person(snapshot, &call.caller(snapshot)?, &call.query.acting_as, &user.into())
    });
    found.await.map(Json)
}

/// The user's copy of what concerns them, as they themselves are shown it: a document, and the evidence for it.
#[utoipa::path(get, path = "/api/people/{user}/copy", responses(
    (status = 200, content(("application/zip"), ("text/html"), ("application/pdf"))),
))]
async fn copy(call: Call, Path(user): Path<String>) -> Result<Response> {
    let format = CopyFormat::of(&call.query)?;
    let made = call.with_load(Load::Holding).read(move |call, snapshot| {
        let words = Words::new(&call.language);
        lineage_documents::copy(snapshot, &call.caller(snapshot)?, &call.query.acting_as, &user.into(), format, words)
    });
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", format.file_name())),
        (header::CONTENT_SECURITY_POLICY, POLICY.to_owned()),
    ];
    Ok((headers, made.await?).into_response())
}

/// Erases a user in each domain in which the caller may erase.
#[utoipa::path(post, path = "/api/people/{user}/erase", request_body = ErasePersonBody, responses((status = 200, body = PersonErased)))]
async fn erase(call: Call, Path(user): Path<String>, body: Body) -> Result<Json<PersonErased>> {
    let (caller, body) = call.clone().run(move |call| Ok((call.sender()?, body.json::<ErasePersonBody>()?))).await?;
    let call = call.with_load(Load::of_long_write("global", body.dry_run));
    call.run(move |call| person::erase(&call.app.ledger, &caller, &user.into(), None, body).map(Json)).await
}
