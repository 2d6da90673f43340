//! An agent's tool calls, as `lineage mcp` sends them.

use axum::Json;
use axum::extract::Path;
use lineage_explain::document::Document;
use lineage_intake::mcp::{CallBody, CallHistoryBody, CallNoteBody, CallNoteReply, CallReply, gate};
use lineage_ledger::auth::Caller;
use lineage_ledger::error::Result;
use serde::de::DeserializeOwned;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::turns::Load;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(note_call)).routes(routes!(decide_call)).routes(routes!(call_history))
}

/// The sender, who must be allowed to record, and the body.
async fn admitted<T: DeserializeOwned + Send + 'static>(call: &Call, domain: &str, body: Body) -> Result<(Caller, T)> {
    let domain = domain.to_owned();
    let admitted = call.clone().parse(move |call| {
        let caller = call.sender()?;
        call.app.ledger.read(|snapshot| lineage_intake::recorder(snapshot, &caller, &domain))?;
        Ok((caller, body.json()?))
    });
    admitted.await
}

/// Logs the start or the end of a tool call. It takes a role with `records`.
#[utoipa::path(post, path = "/api/agent/{domain}/calls", request_body = CallNoteBody, responses((status = 200, body = CallNoteReply)))]
async fn note_call(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<CallNoteReply>> {
    let (caller, body) = admitted::<CallNoteBody>(&call, &domain, body).await?;
    let record = call.write(&domain, move |batch, domain| gate::note(batch, &caller, domain, body)).await?;
    call.read(move |_, snapshot| Ok(Json(gate::note_reply(snapshot, &record)))).await
}

/// Decides a tool call and, if it may run, logs its start. It takes a role with `records` that acts for the proposer's.
#[utoipa::path(post, path = "/api/agent/{domain}/calls/decide", request_body = CallBody, responses((status = 200, body = CallReply)))]
async fn decide_call(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<CallReply>> {
    let (caller, body) = admitted::<CallBody>(&call, &domain, body).await?;
    let gated = call.write(&domain, move |batch, domain| gate::decide(batch, &caller, domain, &body)).await?;
    call.read(move |call, snapshot| gated.reply(snapshot, &domain, call.options()).map(Json)).await
}

/// An agent's decisions, as its role sees them. It takes the same rights as deciding a call.
#[utoipa::path(post, path = "/api/agent/{domain}/calls/history", request_body = CallHistoryBody, responses((status = 200, body = Document)))]
async fn call_history(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<Document>> {
    let (_, body) = admitted::<CallHistoryBody>(&call, &domain, body).await?;
    let page = call.with_load(Load::Scan).read(move |call, snapshot| {
        gate::history(snapshot, &call.caller(snapshot)?, &domain, &body, call.options()).map(Json)
    });
    page.await
}
