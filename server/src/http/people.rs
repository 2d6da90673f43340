//! Links, appeals, reviews and erasure.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use lineage_api::{AppealBody, ErrorReply, Receipt, ReviewBody, ReviewConflict, ReviewReply, ReviewedRecord};
use lineage_explain::document::Document;
use lineage_intake::links::{self, LinkBody, LinkReply};
use lineage_intake::people::{self, EraseBody};
use lineage_ledger::Snapshot;
use lineage_ledger::auth::{Caller, no_token};
use lineage_ledger::error::Result;
use lineage_ledger::read::{ErasureReport, View};
use lineage_proof::record::{Record, Status};
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use lineage_rules::review::Case;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::turns::Load;

/// What an erasure took, or in a dry run would take.
#[derive(Serialize, ToSchema)]
struct EraseReply {
    #[serde(flatten)]
    report: ErasureReport,
    /// Of the erasure's own record, if one was logged.
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<Receipt>,
}

pub fn routes() -> Routes {
    let reading = Routes::new().routes(routes!(reviews)).routes(routes!(sealed_reviews));
    reading.routes(routes!(links)).routes(routes!(appeal)).routes(routes!(review)).routes(routes!(erase))
}

impl Call {
    /// Unlike [`Self::sender`], it may be the demo's visitor, who appeals and reviews as the role in `as`.
    pub(super) fn known_caller(&self) -> Result<Caller> {
        let caller = self.app.ledger.read(|snapshot| self.caller(snapshot))?;
        if matches!(caller, Caller::Anonymous) { Err(no_token()) } else { Ok(caller) }
    }

    /// A step in a case, with where its decision's review now stands.
    pub(super) fn with_review(
        &self,
        snapshot: &Snapshot,
        reader: Reader,
        record: &Verified<Record>,
        unlogged: &[Verified<Record>],
    ) -> Result<ReviewedRecord> {
        let reply = self.reply(snapshot, &reader, record)?;
        let view = View { book: snapshot.book(&record.envelope.domain)?, reader };
        let review = view.review(&Case::moved_by(record).unwrap_or_default(), unlogged, self.options())?;
        Ok(ReviewedRecord { record: reply, review })
    }
}

pub(super) fn review_status(reviewed: &ReviewedRecord) -> StatusCode {
    let decision = reviewed.review.as_ref().and_then(|review| review.decision.as_ref());
    if decision.is_some_and(|item| item.status == Status::Rejected) { StatusCode::CONFLICT } else { StatusCode::OK }
}

/// Makes a token that expires and can only read, appeal and write in its own case, and a URL that holds it.
#[utoipa::path(post, path = "/api/agent/{domain}/links", request_body = LinkBody, responses((status = 200, body = LinkReply)))]
async fn links(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<LinkReply>> {
    let (caller, body) = call.clone().run(move |call| Ok((call.sender()?, body.json()?))).await?;
    let url = call.app.settings.public_url.whole.clone();
    call.app.ledger.queue(None, move |batch| links::link(batch, &caller, &domain, &url, body)).await.map(Json)
}

/// Asks a person to review a decision. The body of the reply is the appeal, with `review` and a receipt.
#[utoipa::path(post, path = "/api/agent/{domain}/appeal", request_body = AppealBody, responses(
    (status = 200, body = ReviewedRecord),
    (status = 409, description = "It cannot be appealed, or not again", body = ErrorReply),
))]
async fn appeal(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<ReviewedRecord>> {
    let (caller, body) = call.clone().run(move |call| Ok((call.known_caller()?, body.json()?))).await?;
    let acting_as = call.query.acting_as.clone();
    let (record, reader) =
        call.write(&domain, move |batch, domain| people::appeal(batch, &caller, domain, &acting_as, body)).await?;
    call.read(move |call, snapshot| call.with_review(snapshot, reader, &record, &[])).await.map(Json)
}

/// Settles an appeal or a referral. The body of the reply is the review, with `review` and a receipt.
#[utoipa::path(post, path = "/api/agent/{domain}/review", request_body = ReviewBody, responses(
    (status = 200, body = ReviewReply),
    (status = 409, description = "The new decision was rejected, or the review is not open", body = ReviewConflict),
))]
async fn review(call: Call, Path(domain): Path<String>, body: Body) -> Result<(StatusCode, Json<ReviewReply>)> {
    let (caller, body) = call.clone().run(move |call| Ok((call.known_caller()?, body.json::<ReviewBody>()?))).await?;
    if body.dry_run {
        let rehearsed = call.read(move |call, snapshot| {
            let (ruling, reader) = people::ruling(snapshot, &caller, &domain, &call.query.acting_as, body)?;
            call.spend_what_if(&caller)?;
            let unlogged = snapshot.book(&domain)?.rehearse_review(&ruling)?;
            call.with_review(snapshot, reader, &unlogged[0], &unlogged)
        });
        let rehearsed = rehearsed.await?;
        return Ok((review_status(&rehearsed), Json(ReviewReply::dry_run(rehearsed.review))));
    }
    let acting_as = call.query.acting_as.clone();
    let written = call.write(&domain, move |batch, domain| {
        let (ruling, reader) = people::ruling(batch, &caller, domain, &acting_as, body)?;
        Ok((batch.review(domain, &ruling)?, reader))
    });
    let (record, reader) = written.await?;
    let logged = call.read(move |call, snapshot| call.with_review(snapshot, reader, &record, &[])).await?;
    Ok((review_status(&logged), Json(ReviewReply::Logged(logged.into()))))
}

/// The open appeals and referrals that the caller sees, soonest due first. It pages by `after` and `limit`.
#[utoipa::path(get, path = "/api/agent/{domain}/reviews", responses((status = 200, body = Document)))]
async fn reviews(call: Call, Path(domain): Path<String>) -> Result<Json<Document>> {
    call.view(domain, |call, view| view.queue(&call.query, call.options()).map(Json)).await
}

/// The same decisions, with their appeals, as a bundle.
#[utoipa::path(get, path = "/api/sealed/{domain}/reviews", responses((status = 200, content_type = "application/octet-stream")))]
async fn sealed_reviews(call: Call, Path(domain): Path<String>) -> Result<Vec<u8>> {
    call.view(domain, |call, view| Ok(view.bundle(&view.waiting(&call.query)?, &call.query)?.to_bytes())).await
}

/// Destroys the personal values of a user, a row or a decision, and lists what went.
#[utoipa::path(post, path = "/api/agent/{domain}/erase", request_body = EraseBody, responses((status = 200, body = EraseReply)))]
async fn erase(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<EraseReply>> {
    let (caller, body) = call.clone().run(move |call| Ok((call.sender()?, body.json::<EraseBody>()?))).await?;
    let call = call.with_load(Load::of_long_write(&domain, body.dry_run));
    call.run(move |call| {
        let ledger = &call.app.ledger;
        let (report, record) = people::erase(ledger, &caller, &domain, None, body)?;
        let receipt =
            record.map(|record| ledger.read(|snapshot| Ok(Receipt::of(&record, &snapshot.checkpoint)))).transpose()?;
        Ok(Json(EraseReply { report, receipt: receipt.flatten() }))
    })
    .await
}
