//! What an operator watches: health, readiness, metrics and the request log.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lineage_ledger::auth::no_token;
use lineage_ledger::error::{Class, Result, forbidden, internal};
use lineage_ledger::store::Usage;
use lineage_ledger::{Ahead, Journal, PublicLog};
use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use utoipa_axum::routes;

use super::call::Call;
use super::{App, Routes};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    entries: Gauge,
    witnessed: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let buckets: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 8));
        let (requests, durations, entries) =
            (Family::default(), Family::new_with_constructor(buckets), Gauge::default());
        let mut registry = Registry::with_prefix("lineage");
        registry.register("http_requests", "Requests answered", requests.clone());
        registry.register("http_request_duration_seconds", "Time until a reply began", durations.clone());
        registry.register("log_entries", "Entries under the newest checkpoint", entries.clone());
        let witnessed = Gauge::default();
        registry.register("log_witnessed_entries", "Entries that a quorum has cosigned", witnessed.clone());
        Self { registry, requests, durations, entries, witnessed }
    }
}

/// The store's work so far, and the state of its journal.
fn store_metrics(journal: Option<Journal>, ahead: Option<Ahead>) -> Registry {
    let mut registry = Registry::with_prefix("lineage");
    let mut count = |name: &str, help: &str, figure: fn(Usage) -> u64| {
        let family = Family::<Labels<1>, Counter>::default();
        family.get_or_create(&[("in", "read".into())]).inc_by(figure(Usage::reading()));
        family.get_or_create(&[("in", "write".into())]).inc_by(figure(Usage::writing()));
        registry.register(name, help, family);
    };
    count("store_transactions", "Snapshots read, and times that the write lock was taken", |usage| usage.transactions);
    count("store_statements", "SQL statements run", |usage| usage.statements);
    count("store_read_bytes", "Bytes of the records, rows and postings that those gave", |usage| usage.bytes_read);
    count("store_index_bytes", "Bytes of the index that were read to find or add postings", |usage| {
        usage.index_bytes_read
    });
    let mut gauge = |name: &str, help: &str, figure: u64| {
        let gauge = Gauge::<i64>::default();
        gauge.set(figure as i64);
        registry.register(name, help, gauge);
    };
    let seconds = ahead.map_or(0, |ahead| ahead.seconds().unsigned_abs());
    gauge("log_clock_ahead_seconds", "How far the log's time is ahead of this machine's", seconds);
    if let Some(journal) = journal {
        gauge("journal_bytes", "The size of SQLite's journal", journal.bytes);
        gauge("journal_clean", "0 while the journal may hold erased values", journal.is_clean.into());
    }
    registry
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(alive)).routes(routes!(ready)).routes(routes!(metrics))
}

/// Whether the process answers. It does not touch the store.
#[utoipa::path(get, path = "/healthz", responses((status = 200, body = String)))]
async fn alive() -> &'static str {
    "ok\n"
}

/// Whether the store can be read.
#[utoipa::path(get, path = "/readyz", responses((status = 200, body = String)))]
async fn ready(call: Call) -> Result<&'static str> {
    call.read(|_, _| Ok("ok\n")).await.map_err(|error| {
        tracing::error!(%error, "the store cannot be read");
        Class::Unavailable.because("the store cannot be read")
    })
}

/// This process's metrics, for Prometheus. Takes an admin token.
#[utoipa::path(get, path = "/metrics", responses((status = 200, body = String, content_type = "application/openmetrics-text")))]
async fn metrics(call: Call) -> Result<impl IntoResponse> {
    call.read(|call, snapshot| {
        if !call.caller(snapshot)?.terms().ok_or_else(no_token)?.admin {
            return Err(forbidden("metrics take an admin token"));
        }
        let (metrics, mut text) = (&call.app.metrics, String::new());
        metrics.entries.set(snapshot.checkpoint.size as i64);
        let cosigned = snapshot.cosigned_checkpoint(PublicLog::Main)?;
        metrics.witnessed.set(cosigned.map_or(0, |cosigned| cosigned.size as i64));
        encode_registry(&mut text, &store_metrics(snapshot.journal()?, snapshot.ahead()?)).map_err(internal)?;
        encode(&mut text, &metrics.registry).map_err(internal)?;
        Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
    })
    .await
}

/// Notes a request by its route's pattern alone: a path or a query may hold an id or a token.
pub async fn observe(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let known = [Method::GET, Method::HEAD, Method::POST, Method::OPTIONS];
    let method = known.iter().find(|method| *method == request.method()).map_or("other", Method::as_str);
    let started = Instant::now();
    let response = next.run(request).await;
    let (status, took) = (response.status().as_u16(), started.elapsed());
    if app.settings.logs_requests {
        tracing::info!(method, route, status, micros = took.as_micros() as u64, "request");
    }
    app.metrics.durations.get_or_create(&[("route", route.clone())]).observe(took.as_secs_f64());
    let labels = [("method", method.to_owned()), ("route", route), ("status", status.to_string())];
    app.metrics.requests.get_or_create(&labels).inc();
    response
}
