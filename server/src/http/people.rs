//! Links, appeals, reviews and erasure.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use lineage_explain::document::Document;
use lineage_intake::links::{self, Link, LinkBody};
use lineage_intake::people::{self, AppealBody, EraseBody, ReviewBody};
use lineage_ledger::Snapshot;
use lineage_ledger::auth::{Caller, no_token};
use lineage_ledger::error::Result;
use lineage_ledger::read::View;
use lineage_proof::record::{Record, Status};
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use lineage_rules::review::Case;
use serde_json::{Value, json};
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};

type Answer = (StatusCode, Json<Value>);

pub fn routes() -> Routes {
    let reading = Routes::new().routes(routes!(reviews)).routes(routes!(sealed_reviews));
    reading.routes(routes!(links)).routes(routes!(appeal)).routes(routes!(review)).routes(routes!(erase))
}

impl Call {
    /// Unlike [`Self::sender`], it may be the demo's visitor, who appeals and reviews as the role in `as`.
    fn known_caller(&self) -> Result<Caller> {
        let caller = self.app.ledger.read(|snapshot| self.caller(snapshot))?;
        if matches!(caller, Caller::Anonymous) { Err(no_token()) } else { Ok(caller) }
    }

    /// An appeal or a review, with where its decision's review now stands.
    fn with_review(
        &self,
        snapshot: &Snapshot,
        reader: Reader,
        record: &Verified<Record>,
        unlogged: &[Verified<Record>],
    ) -> Result<Answer> {
        let mut body = self.answer(snapshot, &reader, record)?;
        let view = View { book: snapshot.book(&record.envelope.domain)?, reader };
        let review = view.review(&Case::moved_by(record).unwrap_or_default(), unlogged, self.options())?;
        let failed = review.iter().flat_map(|review| &review.decision).any(|item| item.status == Status::Rejected);
        body["review"] = json!(review);
        Ok((if failed { StatusCode::CONFLICT } else { StatusCode::OK }, Json(body)))
    }
}

/// Makes a token that expires and can only read and appeal, and a URL that holds it.
#[utoipa::path(post, path = "/api/agent/{domain}/links", request_body = LinkBody, responses((status = 200, body = Link)))]
async fn links(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<Link>> {
    call.run(move |call| {
        let (caller, body, url) = (call.sender()?, body.json()?, &call.app.settings.public_url);
        call.app.ledger.write_alone(|batch| links::link(batch, &caller, &domain, url, body)).map(Json)
    })
    .await
}

/// Asks a person to review a decision. The body of the reply is the appeal, with `review` and a receipt.
#[utoipa::path(post, path = "/api/agent/{domain}/appeal", request_body = AppealBody, responses(
    (status = 200, body = Object),
    (status = 409, description = "It cannot be appealed, or not again", body = Object),
))]
async fn appeal(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<Value>> {
    call.run(move |call| {
        let (ledger, caller, body, acting_as) =
            (&call.app.ledger, call.known_caller()?, body.json()?, call.query.acting_as.clone());
        let (record, reader) = ledger.write(move |batch| people::appeal(batch, &caller, &domain, &acting_as, body))?;
        Ok(ledger.read(|snapshot| call.with_review(snapshot, reader, &record, &[]))?.1)
    })
    .await
}

/// Settles an appeal or a referral. The body of the reply is the review, with `review` and a receipt.
#[utoipa::path(post, path = "/api/agent/{domain}/review", request_body = ReviewBody, responses(
    (status = 200, body = Object),
    (status = 409, description = "The new decision was rejected, or the review is not open", body = Object),
))]
async fn review(call: Call, Path(domain): Path<String>, body: Body) -> Result<Answer> {
    call.run(move |call| {
        let (ledger, caller, body): (_, _, ReviewBody) = (&call.app.ledger, call.known_caller()?, body.json()?);
        let is_dry_run = body.dry_run;
        let (ruling, reader) =
            ledger.read(|snapshot| people::ruling(snapshot, &caller, &domain, &call.query.acting_as, body))?;
        if !is_dry_run {
            let record = ledger.write(move |batch| batch.review(&domain, &ruling))?;
            return ledger.read(|snapshot| call.with_review(snapshot, reader, &record, &[]));
        }
        call.spend_what_if(&caller)?;
        let (status, answer) = ledger.read(|snapshot| {
            let unlogged = snapshot.book(&domain)?.rehearse_review(&ruling)?;
            call.with_review(snapshot, reader, &unlogged[0], &unlogged)
        })?;
        let mut review = answer["review"].clone();
        if let Some(decision) = review["decision"].as_object_mut() {
            decision.extend(["effectId", "entryIndex", "record"].map(|key| (key.to_owned(), Value::Null)));
        }
        Ok((status, Json(json!({"dryRun": true, "review": review}))))
    })
    .await
}

/// The open appeals and referrals that the caller sees, soonest due first. It pages by `after` and `limit`.
#[utoipa::path(get, path = "/api/agent/{domain}/reviews", responses((status = 200, body = Object)))]
async fn reviews(call: Call, Path(domain): Path<String>) -> Result<Json<Document>> {
    call.view(domain, |call, view| view.queue(&call.query, call.options()).map(Json)).await
}

/// The same decisions, with their appeals, as a bundle.
#[utoipa::path(get, path = "/api/sealed/{domain}/reviews", responses((status = 200, content_type = "application/octet-stream")))]
async fn sealed_reviews(call: Call, Path(domain): Path<String>) -> Result<Vec<u8>> {
    call.view(domain, |call, view| Ok(view.bundle(&view.waiting(&call.query)?, &call.query)?.to_bytes())).await
}

/// Destroys the personal values of a user, a row or a decision, and lists what went.
#[utoipa::path(post, path = "/api/agent/{domain}/erase", request_body = EraseBody, responses((status = 200, body = Object)))]
async fn erase(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<Value>> {
    call.run(move |call| {
        let (ledger, caller) = (&call.app.ledger, call.sender()?);
        let (report, record) = people::erase(ledger, &caller, &domain, None, body.json()?)?;
        let mut answer = json!(report);
        if let Some(record) = record {
            answer["receipt"] = ledger.read(|snapshot| {
                let reader = View::open(snapshot, &caller, &domain, &Default::default())?.reader;
                Ok(call.answer(snapshot, &reader, &record)?["receipt"].take())
            })?;
        }
        Ok(Json(answer))
    })
    .await
}
