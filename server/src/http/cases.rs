//! The work on an open case: messages and their files, assignments and corrections.

use axum::Json;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use lineage_api::{
    AssignBody, CorrectBody, ErrorReply, MessageBody, ReviewConflict, ReviewReply, ReviewedRecord, escape,
};
use lineage_intake::cases;
use lineage_ledger::error::{Result, not_found};
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::people::review_status;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(message)).routes(routes!(attachment)).routes(routes!(assign)).routes(routes!(correct))
}

/// Writes in an open case: a reviewer to those whose case it is, or one of them to the reviewers.
#[utoipa::path(post, path = "/api/agent/{domain}/message", request_body = MessageBody, responses(
    (status = 200, body = ReviewedRecord),
    (status = 409, description = "The case is not open, or the sender has sent all that they may", body = ErrorReply),
))]
async fn message(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<ReviewedRecord>> {
    let read = call.clone().parse(move |call| Ok((call.known_caller()?, cases::read_message(body.json()?)?)));
    let (caller, message) = read.await?;
    let acting_as = call.query.acting_as.clone();
    let (record, reader) =
        call.write(&domain, move |batch, domain| cases::message(batch, &caller, domain, &acting_as, message)).await?;
    call.read(move |call, snapshot| call.with_review(snapshot, reader, &record, &[])).await.map(Json)
}

/// A file that came with a message, counted from 0. Whatever it holds, it is sent as bytes to be saved.
#[utoipa::path(get, path = "/api/agent/{domain}/attachments/{message}/{position}", responses(
    (status = 200, content_type = "application/octet-stream"),
))]
async fn attachment(call: Call, Path((domain, message, position)): Path<(String, String, String)>) -> Result<Response> {
    let found = call.view(domain, move |_, view| {
        view.attachment(&message.into(), position.parse().map_err(|_| not_found("attachment not found"))?)
    });
    let (name, bytes) = found.await?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        // RFC 8187.
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{}", escape(&name))),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox".to_owned()),
    ];
    Ok((headers, bytes).into_response())
}

/// Claims an open case, hands it to another reviewer, or gives it back. Only reviewers and auditors learn of it.
#[utoipa::path(post, path = "/api/agent/{domain}/assign", request_body = AssignBody, responses(
    (status = 200, body = ReviewedRecord),
    (status = 409, description = "The case is not open, someone else has it, or that user could not settle it", body = ErrorReply),
))]
async fn assign(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<ReviewedRecord>> {
    let (caller, body) = call.clone().run(move |call| Ok((call.known_caller()?, body.json()?))).await?;
    let acting_as = call.query.acting_as.clone();
    let (record, reader) =
        call.write(&domain, move |batch, domain| cases::assign(batch, &caller, domain, &acting_as, body)).await?;
    call.read(move |call, snapshot| call.with_review(snapshot, reader, &record, &[])).await.map(Json)
}

/// Corrects parameters of a refused or referred decision, and has the rules decide again. Under `secondReviewer` they
/// do so once another reviewer confirms it. The body of the reply is the correction, with `review` and a receipt.
#[utoipa::path(post, path = "/api/agent/{domain}/correct", request_body = CorrectBody, responses(
    (status = 200, body = ReviewReply),
    (status = 409, description = "The new decision was rejected, or it cannot be corrected", body = ReviewConflict),
))]
async fn correct(call: Call, Path(domain): Path<String>, body: Body) -> Result<(StatusCode, Json<ReviewReply>)> {
    let (caller, body) = call.clone().run(move |call| Ok((call.known_caller()?, body.json::<CorrectBody>()?))).await?;
    if body.dry_run {
        let rehearsed = call.read(move |call, snapshot| {
            let (correcting, reader) = cases::correcting(snapshot, &caller, &domain, &call.query.acting_as, body)?;
            call.spend_what_if(&caller)?;
            let unlogged = snapshot.book(&domain)?.rehearse_correction(&correcting)?;
            call.with_review(snapshot, reader, &unlogged[0], &unlogged)
        });
        let rehearsed = rehearsed.await?;
        return Ok((review_status(&rehearsed), Json(ReviewReply::dry_run(rehearsed.review))));
    }
    let acting_as = call.query.acting_as.clone();
    let written = call.write(&domain, move |batch, domain| {
        let (correcting, reader) = cases::correcting(batch, &caller, domain, &acting_as, body)?;
        Ok((batch.correct(domain, &correcting)?, reader))
    });
    let (record, reader) = written.await?;
    let logged = call.read(move |call, snapshot| call.with_review(snapshot, reader, &record, &[])).await?;
    Ok((review_status(&logged), Json(ReviewReply::Logged(logged.into()))))
}
