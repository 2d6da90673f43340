//! Adding a version of a domain's rules.

use axum::Json;
use axum::extract::Path;
use lineage_api::{RulesBody, RulesReply};
use lineage_ledger::error::Result;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(add_rules))
}

/// Logs a domain file as a new version, as `lineage domain add` does. It takes a role with `addsRules`.
#[utoipa::path(post, path = "/api/agent/{domain}/rules", request_body = RulesBody, responses((status = 200, body = RulesReply)))]
async fn add_rules(call: Call, Path(domain): Path<String>, body: Body) -> Result<Json<RulesReply>> {
    call.run(move |call| lineage_intake::rules::add(&call.app.ledger, call.sender()?, &domain, &body.json()?).map(Json))
        .await
}
