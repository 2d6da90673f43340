//! Setting webhooks, which only an admin may.

use axum::Json;
use axum::extract::Path;
use lineage_api::webhooks::{WebhookBody, WebhookChange, WebhookList, WebhookView};
use lineage_ledger::error::Result;
use lineage_ledger::webhooks::Webhook;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use crate::webhooks::check_address;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list, add)).routes(routes!(change)).routes(routes!(remove))
}

/// The webhooks, and how far each has come.
#[utoipa::path(get, path = "/api/webhooks", responses((status = 200, body = WebhookList)))]
async fn list(call: Call) -> Result<Json<WebhookList>> {
    call.read(|call, snapshot| {
        call.admin(snapshot)?;
        Ok(Json(WebhookList { webhooks: Webhook::all(snapshot)?.iter().map(Webhook::view).collect() }))
    })
    .await
}

/// Adds a webhook for what a domain logs from now on. The reply holds its secret, which is not shown again.
#[utoipa::path(post, path = "/api/webhooks", request_body = WebhookBody, responses((status = 200, body = WebhookView)))]
async fn add(call: Call, body: Body) -> Result<Json<WebhookView>> {
    let checked = call.clone().read(move |call, snapshot| {
        call.admin(snapshot)?;
        let body: WebhookBody = body.json()?;
        check_address(&body.url, call.app.settings.private_webhooks).map(|()| body)
    });
    let body = checked.await?;
    call.app.ledger.queue(None, move |batch| Webhook::add(batch, body)).await.map(Json)
}

/// Changes a webhook's address or secret, and ends its back-off. It keeps its place in the log.
#[utoipa::path(post, path = "/api/webhooks/{id}", request_body = WebhookChange, responses((status = 200, body = WebhookView)))]
async fn change(call: Call, Path(id): Path<String>, body: Body) -> Result<Json<WebhookView>> {
    let checked = call.clone().read(move |call, snapshot| {
        call.admin(snapshot)?;
        let change: WebhookChange = body.json()?;
        change.url.iter().try_for_each(|url| check_address(url, call.app.settings.private_webhooks))?;
        Ok(change)
    });
    let change = checked.await?;
    call.app.ledger.queue(None, move |batch| Webhook::change(batch, &id, change)).await.map(Json)
}

/// Removes a webhook. What it had not delivered is not sent.
#[utoipa::path(post, path = "/api/webhooks/{id}/remove", responses((status = 200, body = WebhookView)))]
async fn remove(call: Call, Path(id): Path<String>) -> Result<Json<WebhookView>> {
    call.clone().read(|call, snapshot| call.admin(snapshot)).await?;
    call.app.ledger.queue(None, move |batch| Webhook::remove(batch, &id)).await.map(Json)
}
