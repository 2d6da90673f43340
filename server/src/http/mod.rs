//! The routes. They are thin: each checks its input, calls one function beneath it, and words the reply.

mod access;
mod assets;
mod brand;
mod call;
mod calls;
mod cases;
mod cookies;
mod decisions;
mod documents;
mod holds;
mod limits;
mod listen;
mod opa;
mod openapi;
mod operations;
mod outcomes;
mod parameters;
mod people;
mod person;
mod public_url;
mod reads;
mod replies;
mod revisions;
mod rules;
mod sealed;
mod senders;
mod sign_in;
mod stream;
mod tlog;
mod turns;
mod v1;
mod walks;
mod webhooks;
mod workbench;
mod writes;

use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, Method, header};
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::get;
use governor::{DefaultKeyedRateLimiter, Quota};
pub use limits::Limits;
use lineage_ledger::{Background, Ledger};
use lineage_proof::log::Digest;
use lineage_proof::value::Name;
pub use listen::listen;
pub use public_url::PublicUrl;
use tower_http::cors::CorsLayer;
use utoipa_axum::router::OpenApiRouter;

pub const MAX_BODY: usize = 8 << 20;

type Routes = OpenApiRouter<Arc<App>>;

pub struct Settings {
    pub limits: Limits,
    pub logs_requests: bool,
    /// Where links point.
    pub public_url: PublicUrl,
    pub allowed_origins: Vec<HeaderValue>,
    /// Anyone may read World objects and envelopes.
    pub open_reads: bool,
    /// For each token; `None` for no limit.
    pub what_ifs_per_minute: Option<NonZeroU32>,
    /// Under `demo`, the users as whom a request with no token reads.
    pub demo_users: Option<Arc<[[Name; 3]]>>,
    pub sign_in: Option<Arc<crate::sign_in::SignIn>>,
    /// Whether a webhook may go to this machine or its private network.
    pub private_webhooks: bool,
    /// How much of one upload from OPA is read, once it is unpacked.
    pub opa_upload_bytes: u64,
}

pub struct App {
    gate: limits::Gate,
    known_senders: senders::KnownSenders,
    metrics: operations::Metrics,
    pub ledger: Ledger,
    pub settings: Settings,
    revisions: revisions::Revisions,
    streams: stream::Streams,
    unstored_reads: reads::Unstored,
    turns: turns::Turns,
    what_ifs: Option<DefaultKeyedRateLimiter<Digest>>,
    _journal_keeper: Background,
}

pub fn router(ledger: Ledger, settings: Settings) -> axum::Router {
    let routes =
        Routes::new().merge(tlog::routes()).merge(sealed::routes()).merge(decisions::routes()).merge(writes::routes());
    let routes = routes.merge(opa::routes()).merge(v1::routes()).merge(walks::routes()).merge(workbench::routes());
    let routes =
        routes.merge(people::routes()).merge(rules::routes()).merge(stream::routes()).merge(operations::routes());
    let routes =
        routes.merge(access::routes()).merge(reads::routes()).merge(sign_in::routes()).merge(webhooks::routes());
    let routes = routes.merge(cases::routes()).merge(holds::routes());
    let routes = routes.merge(brand::routes()).merge(calls::routes());
    let routes = routes.merge(outcomes::routes()).merge(person::routes());
    let (router, description) = routes.split_for_parts();
    let cors = CorsLayer::new()
        .allow_origin(settings.allowed_origins.clone())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            header::HeaderName::from_static("last-event-id"),
            writes::PREFER,
        ])
        .expose_headers([decisions::NEXT, header::RETRY_AFTER])
        .max_age(std::time::Duration::from_secs(3600));
    let what_ifs = settings.what_ifs_per_minute.map(|rate| DefaultKeyedRateLimiter::keyed(Quota::per_minute(rate)));
    let (gate, metrics) = (limits::Gate::new(settings.limits), operations::Metrics::default());
    let turns = turns::Turns::new(settings.limits.patience);
    let _journal_keeper = ledger.keep_journal(turns.pause());
    let revisions = revisions::Revisions::new(&ledger);
    let streams = Default::default();
    let unstored_reads = Default::default();
    let app = Arc::new(App {
        unstored_reads,
        known_senders: Default::default(),
        gate,
        metrics,
        ledger,
        settings,
        revisions,
        streams,
        turns,
        what_ifs,
        _journal_keeper,
    });
    holds::keep_retention(Arc::downgrade(&app));
    let public_url = app.settings.public_url.clone();
    let description = openapi::complete(&description, &public_url.path);
    let router = router
        .route(openapi::PATH, get(axum::Json(description.clone())))
        .fallback(assets::serve)
        .layer(DefaultBodyLimit::max(MAX_BODY))
        .layer(from_fn_with_state(app.clone(), limits::admit))
        .layer(map_response(replies::finish))
        .layer(from_fn_with_state(app.clone(), operations::observe))
        .layer(replies::compression())
        .layer(cors)
        .with_state(app);
    public_url.mount(router, &description)
}
