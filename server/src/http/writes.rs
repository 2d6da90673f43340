//! Deciding, recording and reversing.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use lineage_api::{DecisionReply, Receipt, RecordReply, RecordResult};
use lineage_intake::{self, ExecBody, RecordBodies, RecordBody, ReverseBody, read_json, read_object};
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::read::View;
use lineage_ledger::{Snapshot, Tried};
use lineage_proof::record::{Record, Status};
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use serde_json::value::RawValue;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::turns::Load;

/// The most decisions that one `record` request may hold.
const MAX_RECORDS: usize = 1_000;

type VerdictResponse = (StatusCode, Json<DecisionReply>);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(exec)).routes(routes!(record)).routes(routes!(reverse))
}

impl Call {
    /// A record as its sender sees it. One that is stored comes with its receipt.
    pub fn reply(&self, snapshot: &Snapshot, reader: &Reader, record: &Verified<Record>) -> Result<DecisionReply> {
        let view = View { book: snapshot.book(&record.envelope.domain)?, reader: reader.clone() };
        let item = view.item(record, self.options())?.ok_or_else(|| internal("a record gave no item"))?;
        Ok(DecisionReply { item, receipt: Receipt::of(record, &snapshot.checkpoint), dry_run: false })
    }

    /// The reply, under the HTTP status that its verdict gives.
    fn verdict(&self, snapshot: &Snapshot, reader: &Reader, record: &Verified<Record>) -> Result<VerdictResponse> {
        Ok((http_status(record.envelope.status), Json(self.reply(snapshot, reader, record)?)))
    }

    /// Who proposes, and what. The demo's visitors have no token, and may only make dry runs.
    fn proposal(&self, body: &Body) -> Result<(Caller, ExecBody)> {
        let refusal = match self.sender() {
            Ok(caller) => return Ok((caller, body.json()?)),
            Err(refusal) => refusal,
        };
        let visitor @ Caller::Visitor(_) = self.app.ledger.read(|snapshot| self.caller(snapshot))? else {
            return Err(refusal);
        };
        body.json::<ExecBody>().ok().filter(|body| body.dry_run).map(|body| (visitor, body)).ok_or(refusal)
    }
}

fn http_status(verdict: Option<Status>) -> StatusCode {
    match verdict {
        Some(Status::Rejected) => StatusCode::CONFLICT,
        Some(Status::Referred) => StatusCode::ACCEPTED,
        _ => StatusCode::OK,
    }
}

/// Proposes an intent. The body of the reply is the decision, with a receipt.
#[utoipa::path(post, path = "/api/agent/{domain}/exec/{intent}", request_body = ExecBody, responses(
    (status = 200, description = "Confirmed", body = DecisionReply),
    (status = 202, description = "Referred to a person", body = DecisionReply),
    (status = 409, description = "Rejected", body = DecisionReply),
))]
async fn exec(call: Call, Path((domain, intent)): Path<(String, String)>, body: Body) -> Result<VerdictResponse> {
    let (caller, body) = call.clone().parse(move |call| call.proposal(&body)).await?;
    if body.dry_run {
        call.spend_what_if(&caller)?;
        let tried = call.with_load(Load::Scan).read(move |call, snapshot| {
            lineage_intake::dry_run(snapshot, &caller, &domain, &intent, &body, call.options())
        });
        let item = tried.await?;
        let status = http_status(Some(item.status));
        return Ok((status, Json(DecisionReply { item, receipt: None, dry_run: true }.into_dry_run())));
    }
    let tried = call.write(&domain, move |batch, domain| {
        batch.try_briefly(|batch| lineage_intake::exec(batch, &caller, domain, &intent, body))
    });
    let (appended, reader) = match tried.await? {
        Tried::Done(done) => done,
        Tried::PutOff(deferred) => {
            let reader = deferred.proposer();
            let long = call.clone().with_load(Load::LongWrite(domain));
            (long.run(move |call| call.app.ledger.finish(*deferred)).await?, reader)
        }
    };
    call.read(move |call, snapshot| call.verdict(snapshot, &reader, &appended.record)).await
}

/// Each decision of a `record` request, or why it cannot be read.
fn record_bodies(body: &Body, is_array: bool) -> Result<Vec<Result<RecordBody>>> {
    let items: Vec<Box<RawValue>> = if is_array { read_json(&body.0)? } else { vec![body.json()?] };
    if items.len() > MAX_RECORDS {
        return Err(Class::PayloadTooLarge.because(format!("one request holds at most {MAX_RECORDS} decisions")));
    }
    Ok(items.iter().map(|item| read_object(item.get().as_bytes())).collect())
}

/// Keeps a decision that another system made. Takes an array too, and then answers `{results}`.
#[utoipa::path(post, path = "/api/agent/{domain}/record", request_body = RecordBodies, responses((status = 200, body = RecordReply)))]
async fn record(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<RecordReply>> {
    let is_array = body.0.trim_ascii_start().starts_with(b"[");
    let name = domain.clone();
    let admitted = call.clone().parse(move |call| {
        let caller = call.sender()?;
        let reader = call.app.ledger.read(|snapshot| lineage_intake::recorder(snapshot, &caller, &name))?;
        Ok((reader, record_bodies(&body, is_array)?))
    });
    let (reader, bodies) = admitted.await?;
    let recorder = reader.clone();
    let results =
        call.write(&domain, move |batch, domain| lineage_intake::record_all(batch, &recorder, domain, bodies)).await?;
    call.read(move |call, snapshot| {
        let mut replies =
            results.into_iter().map(|result| call.reply(snapshot, &reader, &result?.record).map(Box::new));
        if !is_array {
            let only = replies.next().ok_or_else(|| internal("a body gave no result"))?;
            return Ok(Json(RecordReply::One(only?)));
        }
        let results = replies.map(|reply| match reply {
            Ok(reply) => RecordResult::Stored(reply),
            Err(error) => RecordResult::Refused(error.envelope()),
        });
        Ok(Json(RecordReply::Many { results: results.collect() }))
    })
    .await
}

/// Reverses a standing decision, and with it those that then fail.
#[utoipa::path(post, path = "/api/agent/{domain}/reverse", request_body = ReverseBody, responses(
    (status = 200, description = "Confirmed, with its cascade", body = DecisionReply),
    (status = 409, description = "Rejected", body = DecisionReply),
))]
async fn reverse(call: Call, Path(domain): Path<String>, body: Body) -> Result<VerdictResponse> {
    let (caller, body) = call.clone().run(move |call| Ok((call.sender()?, body.json::<ReverseBody>()?))).await?;
    let is_dry_run = body.dry_run;
    let call = call.with_load(Load::of_long_write(&domain, is_dry_run));
    call.run(move |call| {
        let ledger = &call.app.ledger;
        let (undo, reader) = ledger.read(|snapshot| lineage_intake::undo(snapshot, &caller, &domain, body))?;
        if !is_dry_run {
            let appended = ledger.reverse(&domain, &undo)?;
            return ledger.read(|snapshot| call.verdict(snapshot, &reader, &appended.record));
        }
        call.spend_what_if(&caller)?;
        let (status, Json(reply)) =
            ledger.read(|snapshot| call.verdict(snapshot, &reader, &snapshot.book(&domain)?.rehearse(&undo)?))?;
        Ok((status, Json(reply.into_dry_run())))
    })
    .await
}
