//! Deciding, recording and reversing.

use axum::Json;
use axum::extract::Path;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use lineage_api::{DecisionReply, MinimalReply, MinimalResult, MinimalResults, Receipt, RecordReply, RecordResult};
use lineage_explain::document::{Options, Shown};
use lineage_explain::words::{Words, isolated};
use lineage_intake::{self, ExecBody, RecordBodies, RecordBody, ReverseBody, read_json, read_object};
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::read::View;
use lineage_ledger::{Appended, Batch, Snapshot, Tried};
use lineage_proof::record::{Record, Status};
use lineage_proof::value::Name;
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use serde_json::value::RawValue;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::limits::SMALL_BODY;
use super::senders::Sender;
use super::turns::Load;

/// The most decisions that one `record` request may hold.
const MAX_RECORDS: usize = 1_000;

pub const PREFER: HeaderName = HeaderName::from_static("prefer");
const MINIMAL_APPLIED: [(&str, &str); 1] = [("preference-applied", "return=minimal")];

type VerdictResponse = (StatusCode, Json<DecisionReply>);

/// How much a sender wants to be told.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Full,
    Minimal,
}

/// A decision in its commit.
struct Decided {
    appended: Appended,
    reader: Reader,
    /// What the reader sees of it, if that was quickly found.
    shown: Option<Shown>,
}

impl Form {
    /// RFC 7240: the first `return` counts, and any other preference is passed over.
    fn preferred(headers: &HeaderMap) -> Self {
        let lists = headers.get_all(PREFER).into_iter().filter_map(|list| list.to_str().ok());
        let preferences =
            lists.flat_map(|list| list.split(',')).filter_map(|item| item.split(';').next()?.split_once('='));
        let mut returns = preferences.filter(|(name, _)| name.trim().eq_ignore_ascii_case("return"));
        match returns.next() {
            Some((_, value)) if value.trim().trim_matches('"').eq_ignore_ascii_case("minimal") => Self::Minimal,
            _ => Self::Full,
        }
    }
}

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

    /// As [`Self::verdict`]. If `target` was reviewed, a refusal names the decision that its sender will have meant.
    fn reversal(
        &self,
        snapshot: &Snapshot,
        reader: &Reader,
        target: &Name,
        record: &Verified<Record>,
    ) -> Result<VerdictResponse> {
        let (status, Json(mut reply)) = self.verdict(snapshot, reader, record)?;
        if reply.item.failed_check.as_deref() == Some("not_standing") {
            let view = View { book: snapshot.book(&record.envelope.domain)?, reader: reader.clone() };
            if let Some(standing) = view.standing_in_place_of(target)? {
                let words = Words::new(self.options().language);
                reply.item.explanation.push(words.say("reversal-instead", &[("id", &isolated(&standing))]));
            }
        }
        Ok((status, Json(reply)))
    }

    /// What the sender of a stored record sees of it.
    fn shown(&self, snapshot: &Snapshot, reader: &Reader, record: &Verified<Record>, form: Form) -> Result<Shown> {
        let view = View { book: snapshot.book(&record.envelope.domain)?, reader: reader.clone() };
        view.shown_to_sender(record, Options { recourse: form == Form::Full, ..self.options() })
    }

    /// It reads nothing.
    fn answer(&self, shown: &Shown, receipt: Option<Receipt>, form: Form) -> Result<Response> {
        if form == Form::Minimal {
            let reply = minimal(shown, receipt)?;
            return Ok((http_status(Some(reply.gist.status)), MINIMAL_APPLIED, Json(reply)).into_response());
        }
        let item = shown.document(self.options()).lineage.pop().ok_or_else(|| internal("a record gave no item"))?;
        Ok((http_status(Some(item.status)), Json(DecisionReply { item, receipt, dry_run: false })).into_response())
    }

    /// A short proposal of a known sender, which needs no thread of its own. Any fault is left to [`Self::proposal`].
    fn light_proposal(&self, body: &Body) -> Option<(Sender, ExecBody)> {
        let sender = self.known_sender().filter(|_| body.0.len() <= SMALL_BODY)?;
        body.json::<ExecBody>().ok().filter(|body| !body.dry_run).map(|body| (sender, body))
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

fn minimal(shown: &Shown, receipt: Option<Receipt>) -> Result<MinimalReply> {
    Ok(MinimalReply { gist: shown.gist().ok_or_else(|| internal("a record gave no item"))?, receipt })
}

fn http_status(verdict: Option<Status>) -> StatusCode {
    match verdict {
        Some(Status::Rejected) => StatusCode::CONFLICT,
        Some(Status::Referred) => StatusCode::ACCEPTED,
        _ => StatusCode::OK,
    }
}

/// Proposes an intent. The body of the reply is the decision, with a receipt.
///
/// With the header `Prefer: return=minimal` it holds only `effectId`, `status`, `failedCheck`, `values` and `receipt`.
#[utoipa::path(post, path = "/api/agent/{domain}/exec/{intent}", request_body = ExecBody, responses(
    (status = 200, description = "Confirmed", body = DecisionReply),
    (status = 202, description = "Referred to a person", body = DecisionReply),
    (status = 409, description = "Rejected", body = DecisionReply),
))]
async fn exec(
    call: Call,
    Path((domain, intent)): Path<(String, String)>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let (sender, body) = match call.light_proposal(&body) {
        Some(proposal) => proposal,
        None => {
            let (caller, body) = call.clone().parse(move |call| call.proposal(&body)).await?;
            if body.dry_run {
                return dry_run(call, caller, domain, intent, body).await;
            }
            (Sender::Checked(caller), body)
        }
    };
    let form = Form::preferred(&headers);
    let written = call.write_signed(&domain, move |batch, domain| decide(batch, sender, domain, &intent, body)).await;
    call.note_sender(written.is_ok());
    let (record, reader) = match written? {
        (Tried::Done(Decided { appended, shown: Some(shown), .. }), checkpoint) => {
            let receipt = Receipt::of(&appended.record, &checkpoint);
            // A refusal's full reply has a recourse, whose search may be long.
            return match form == Form::Minimal || appended.record.stands() {
                true => call.answer(&shown, receipt, form),
                false => call.run(move |call| call.answer(&shown, receipt, form)).await,
            };
        }
        (Tried::Done(Decided { appended, reader, .. }), _) => (appended.record, reader),
        (Tried::PutOff(deferred), _) => {
            let reader = deferred.proposer();
            let long = call.clone().with_load(Load::LongWrite(domain));
            (long.run(move |call| call.app.ledger.finish(*deferred)).await?.record, reader)
        }
    };
    call.read(move |call, snapshot| {
        let shown = call.shown(snapshot, &reader, &record, form)?;
        call.answer(&shown, Receipt::of(&record, &snapshot.checkpoint), form)
    })
    .await
}

fn decide(batch: &mut Batch, sender: Sender, domain: &str, intent: &str, body: ExecBody) -> Result<Tried<Decided>> {
    let caller = sender.caller(batch)?;
    let (appended, reader) =
        match batch.try_briefly(|batch| lineage_intake::exec(batch, &caller, domain, intent, body))? {
            Tried::Done(done) => done,
            Tried::PutOff(deferred) => return Ok(Tried::PutOff(deferred)),
        };
    let view = View { book: batch.book(domain)?, reader };
    let shown = view.shown_at_once(batch, &appended.record)?;
    Ok(Tried::Done(Decided { appended, reader: view.reader, shown }))
}

async fn dry_run(call: Call, caller: Caller, domain: String, intent: String, body: ExecBody) -> Result<Response> {
    call.spend_what_if(&caller)?;
    let tried = call.with_load(Load::Scan).read(move |call, snapshot| {
        lineage_intake::dry_run(snapshot, &caller, &domain, &intent, &body, call.options())
    });
    let item = tried.await?;
    let status = http_status(Some(item.status));
    Ok((status, Json(DecisionReply { item, receipt: None, dry_run: true }.into_dry_run())).into_response())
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
///
/// It heeds `Prefer: return=minimal`, as `exec` does.
#[utoipa::path(post, path = "/api/agent/{domain}/record", request_body = RecordBodies, responses((status = 200, body = RecordReply)))]
async fn record(call: Call, Path(domain): Path<String>, headers: HeaderMap, body: Body) -> Result<Response> {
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
    let form = Form::preferred(&headers);
    call.read(move |call, snapshot| {
        let records = results.into_iter().map(|result| result.map(|appended| appended.record));
        if form == Form::Full {
            let replies = records.map(|record| call.reply(snapshot, &reader, &record?));
            return Ok(Json(full_results(replies, is_array)?).into_response());
        }
        let replies = records.map(|record| {
            let record = record?;
            minimal(&call.shown(snapshot, &reader, &record, form)?, Receipt::of(&record, &snapshot.checkpoint))
        });
        Ok((MINIMAL_APPLIED, minimal_results(replies, is_array)?).into_response())
    })
    .await
}

fn only<T>(mut replies: impl Iterator<Item = Result<T>>) -> Result<T> {
    replies.next().ok_or_else(|| internal("a body gave no result"))?
}

fn full_results(replies: impl Iterator<Item = Result<DecisionReply>>, is_array: bool) -> Result<RecordReply> {
    if !is_array {
        return Ok(RecordReply::One(only(replies)?.into()));
    }
    let results = replies.map(|reply| match reply {
        Ok(reply) => RecordResult::Stored(reply.into()),
        Err(error) => RecordResult::Refused(error.envelope()),
    });
    Ok(RecordReply::Many { results: results.collect() })
}

fn minimal_results(replies: impl Iterator<Item = Result<MinimalReply>>, is_array: bool) -> Result<Response> {
    if !is_array {
        return Ok(Json(only(replies)?).into_response());
    }
    let results = replies.map(|reply| match reply {
        Ok(reply) => MinimalResult::Stored(reply.into()),
        Err(error) => MinimalResult::Refused(error.envelope()),
    });
    Ok(Json(MinimalResults { results: results.collect() }).into_response())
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
            return ledger.read(|snapshot| call.reversal(snapshot, &reader, &undo.target, &appended.record));
        }
        call.spend_what_if(&caller)?;
        let (status, Json(reply)) = ledger.read(|snapshot| {
            call.reversal(snapshot, &reader, &undo.target, &snapshot.book(&domain)?.rehearse(&undo)?)
        })?;
        Ok((status, Json(reply.into_dry_run())))
    })
    .await
}
