//! Legal holds, and the thread that carries out the erasures which fall due.

use std::sync::Weak;
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use lineage_api::parameter::HELD_USER;
use lineage_api::{HoldBody, HoldView, Holds, ReleaseBody, ReleaseReply};
use lineage_intake::holds;
use lineage_ledger::RetentionKeeper;
use lineage_ledger::error::Result;
use lineage_proof::value::Name;
use utoipa_axum::routes;

use super::call::{Body, Call};
use super::turns::Load;
use super::{App, Routes};

const TICK: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(60);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list, add)).routes(routes!(release))
}

/// Runs until the server ends. Each erasure is one commit, so it can be stopped anywhere.
pub fn keep_retention(app: Weak<App>) {
    std::thread::spawn(move || {
        let mut keeper = RetentionKeeper::default();
        while let Some(result) = app.upgrade().map(|app| keeper.run(&app.ledger)) {
            if let Err(error) = &result {
                tracing::warn!(%error, "the erasures that are due could not be made; trying again in a minute");
            }
            std::thread::sleep(if result.is_ok() { TICK } else { RETRY });
        }
    });
}

/// The holds in force and the erasures that wait, for a role that erases or audits.
#[utoipa::path(get, path = "/api/agent/{domain}/holds", responses((status = 200, body = Holds)))]
async fn list(call: Call, Path(domain): Path<String>) -> Result<Json<Holds>> {
    let user = call.query.get(HELD_USER).map(Name::new);
    call.with_load(Load::Scan).view(domain, move |_, view| view.holds(user.as_ref()).map(Json)).await
}

/// Places a legal hold on a user or a row. No erasure takes what it covers until it is released.
#[utoipa::path(post, path = "/api/agent/{domain}/holds", request_body = HoldBody, responses((status = 200, body = HoldView)))]
async fn add(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<HoldView>> {
    call.run(move |call| holds::add(&call.app.ledger, &call.sender()?, &domain, None, body.json()?).map(Json)).await
}

/// Releases a hold. The erasures that waited for it go on at once.
#[utoipa::path(post, path = "/api/agent/{domain}/holds/release", request_body = ReleaseBody, responses((status = 200, body = ReleaseReply)))]
async fn release(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<ReleaseReply>> {
    let (caller, body) = call.clone().run(move |call| Ok((call.sender()?, body.json()?))).await?;
    let call = call.with_load(Load::LongWrite(domain.clone()));
    call.run(move |call| holds::release(&call.app.ledger, &caller, &domain, None, body).map(Json)).await
}
