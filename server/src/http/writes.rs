//! Deciding, recording and reversing.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use lineage_explain::document::Item;
use lineage_intake::{self, ExecBody, RecordBody, ReverseBody, read_json, read_object};
use lineage_ledger::Snapshot;
use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::read::View;
use lineage_proof::record::{Record, Status};
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};

/// The most decisions that one `record` request may hold.
const MAX_RECORDS: usize = 1_000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(exec)).routes(routes!(record)).routes(routes!(reverse))
}

/// A record as its sender sees it. One that is stored comes with its receipt.
#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    item: Option<Item>,
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<Value>,
}

impl Call {
    fn answer_to(&self, snapshot: &Snapshot, reader: &Reader, record: &Verified<Record>) -> Result<Answer> {
        let view = View { book: snapshot.book(&record.envelope.domain)?, reader: reader.clone() };
        Ok(Answer { item: view.item(record, self.options())?, receipt: snapshot.receipt(record) })
    }

    /// An [`Answer`] that can be added to.
    pub fn answer(&self, snapshot: &Snapshot, reader: &Reader, record: &Verified<Record>) -> Result<Value> {
        serde_json::to_value(self.answer_to(snapshot, reader, record)?).map_err(internal)
    }

    fn verdict(
        &self,
        snapshot: &Snapshot,
        reader: &Reader,
        record: &Verified<Record>,
    ) -> Result<(StatusCode, Json<Answer>)> {
        let status = match record.envelope.status {
            Some(Status::Rejected) => StatusCode::CONFLICT,
            Some(Status::Referred) => StatusCode::ACCEPTED,
            _ => StatusCode::OK,
        };
        Ok((status, Json(self.answer_to(snapshot, reader, record)?)))
    }
}

/// Proposes an intent. The body of the reply is the decision, with a receipt.
#[utoipa::path(post, path = "/api/agent/{domain}/exec/{intent}", request_body = ExecBody, responses(
    (status = 200, description = "Confirmed", body = Object),
    (status = 202, description = "Referred to a person", body = Object),
    (status = 409, description = "Rejected", body = Object),
))]
async fn exec(
    call: Call,
    Path((domain, intent)): Path<(String, String)>,
    body: Body,
) -> Result<(StatusCode, Json<Answer>)> {
    call.run(move |call| {
        let (ledger, caller) = (&call.app.ledger, call.sender()?);
        let body: ExecBody = body.json()?;
        let (appended, reader) =
            ledger.write(move |batch| lineage_intake::exec(batch, &caller, &domain, &intent, body))?;
        ledger.read(|snapshot| call.verdict(snapshot, &reader, &appended.record))
    })
    .await
}

/// Keeps a decision that another system made. Takes an array too, and then answers `{results}`.
#[utoipa::path(post, path = "/api/agent/{domain}/record", request_body = RecordBody, responses((status = 200, body = Object)))]
async fn record(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<Value>> {
    call.run(move |call| {
        let (ledger, caller) = (&call.app.ledger, call.sender()?);
        let reader = ledger.read(|snapshot| lineage_intake::recorder(snapshot, &caller, &domain))?;
        let is_array = body.0.trim_ascii_start().starts_with(b"[");
        let items: Vec<Box<RawValue>> = if is_array { read_json(&body.0)? } else { vec![body.json()?] };
        if items.len() > MAX_RECORDS {
            return Err(Class::PayloadTooLarge.because(format!("one request holds at most {MAX_RECORDS} decisions")));
        }
        let (bodies, recorder): (Vec<Result<RecordBody>>, _) = (items.iter().map(|item| read_object(item.get().as_bytes())).collect(), reader.clone());
        let results = ledger.write(move |batch| lineage_intake::record_all(batch, &recorder, &domain, bodies))?;
        ledger.read(|snapshot| {
            let mut answers = results.into_iter().map(|result| call.answer(snapshot, &reader, &result?.record));
            if is_array {
                return Ok(Json(json!({"results": answers.map(|answer| answer.unwrap_or_else(|error| error.envelope())).collect::<Vec<_>>()})));
            }
            answers.next().unwrap_or(Ok(Value::Null)).map(Json)
        })
    })
    .await
}

/// Reverses a standing decision, and with it those that then fail.
#[utoipa::path(post, path = "/api/agent/{domain}/reverse", request_body = ReverseBody, responses(
    (status = 200, description = "Confirmed, with its cascade", body = Object),
    (status = 409, description = "Rejected", body = Object),
))]
async fn reverse(call: Call, Path(domain): Path<String>, body: Body) -> Result<Response> {
    call.run(move |call| {
        let (ledger, caller) = (&call.app.ledger, call.sender()?);
        let body: ReverseBody = body.json()?;
        let is_dry_run = body.dry_run;
        let (undo, reader) = ledger.read(|snapshot| lineage_intake::undo(snapshot, &caller, &domain, body))?;
        if !is_dry_run {
            let appended = ledger.reverse(&domain, &undo)?;
            return Ok(ledger.read(|snapshot| call.verdict(snapshot, &reader, &appended.record))?.into_response());
        }
        call.spend_what_if(&caller)?;
        let (status, answer) =
            ledger.read(|snapshot| call.verdict(snapshot, &reader, &snapshot.book(&domain)?.rehearse(&undo)?))?;
        let mut body = serde_json::to_value(answer.0).map_err(internal)?;
        (body["dryRun"], body["effectId"], body["entryIndex"], body["record"]) =
            (true.into(), Value::Null, Value::Null, Value::Null);
        Ok((status, Json(body)).into_response())
    })
    .await
}
