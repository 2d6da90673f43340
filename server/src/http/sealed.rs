//! Sealed records, from which a reader builds and checks every view.

use axum::Json;
use axum::extract::Path;
use lineage_api::{NeedsBody, Session};
use lineage_ledger::error::Result;
use lineage_ledger::{read, users};
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::turns::Load;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(session)).routes(routes!(records)).routes(routes!(range)).routes(routes!(needs))
}

/// Who the caller is, the log's key, and the domains that they can read.
#[utoipa::path(get, path = "/api/session", responses((status = 200, body = Session)))]
async fn session(call: Call) -> Result<Json<Session>> {
    call.read(|call, snapshot| {
        let caller = call.caller(snapshot)?;
        let mut session = read::session(snapshot, &caller);
        for domain in &mut session.domains {
            domain.title = snapshot.book(&domain.name)?.domain().title.get(&call.language).cloned();
        }
        session.sign_in = super::sign_in::address(&call.app.settings);
        if let Some(terms) = caller.terms() {
            session.account = users::account(snapshot, terms)?;
            session.colleagues = users::colleagues(snapshot, terms)?;
        }
        Ok(Json(session))
    })
    .await
}

/// The records that the same query to `decisions` would show, as a bundle.
#[utoipa::path(get, path = "/api/sealed/{domain}", responses((status = 200, content_type = "application/octet-stream")))]
async fn records(call: Call, Path(domain): Path<String>) -> Result<Vec<u8>> {
    call.indexed_view(domain, |call, view| Ok(view.bundle_for(&call.query)?.to_bytes())).await
}

/// For an auditor: the log from entry `from`, in whole subtrees.
#[utoipa::path(get, path = "/api/sealed/{domain}/range", responses((status = 200, content_type = "application/octet-stream")))]
async fn range(call: Call, Path(domain): Path<String>) -> Result<Vec<u8>> {
    call.indexed_view(domain, |call, view| Ok(view.range(&call.query)?.to_bytes())).await
}

/// For an auditor: the records that wrote or read some rows, groups or decisions.
#[utoipa::path(post, path = "/api/sealed/{domain}/needs", request_body = NeedsBody, responses((status = 200, content_type = "application/octet-stream")))]
async fn needs(call: Call, Path(domain): Path<String>, body: Body) -> Result<Vec<u8>> {
    let call = call.with_load(Load::Holding);
    call.view(domain, move |call, view| Ok(view.needs(&body.json()?, &call.query)?.to_bytes())).await
}
