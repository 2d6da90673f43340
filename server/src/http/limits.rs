//! What a request must pass before a route sees it: the rate limits, and the size and pace of its body.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use lineage_ledger::error::{Class, Error, Result, bad_request, internal};
use lineage_proof::log::Digest;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::turns::Load;
use super::{App, MAX_BODY, Settings};

/// One address may speak for many tokens: an office, or a proxy.
const TOKENS_PER_ADDRESS: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// A body up to this size needs no share of [`BODY_BUDGET`], so that large ones cannot crowd it out.
pub(super) const SMALL_BODY: usize = 16 << 10;
/// The bytes of all larger bodies that are held at once.
const BODY_BUDGET: usize = 4 * MAX_BODY;
/// Parsing multiplies a body's size, so those past this one take turns.
pub(super) const HEAVY_BODY: usize = 64 << 10;
const SWEEP_EVERY: u32 = 4096;

#[derive(Clone, Copy)]
pub struct Limits {
    /// For each token; `None` for no limit.
    pub requests_per_minute: Option<NonZeroU32>,
    pub connections: NonZeroU32,
    /// How long a client may take over its headers, over its body, or to read on.
    pub patience: Duration,
}

impl Limits {
    /// For the MCP proxy and the witness, which have no flags to set them.
    pub const FIXED: Self = Self {
        requests_per_minute: None,
        connections: NonZeroU32::MIN.saturating_add(499),
        patience: Duration::from_secs(30),
    };
}

/// A body that waits for its turn. One growing buffer would leave the allocator holding every size that it passed through.
#[derive(Default)]
struct Blocks(Vec<Vec<u8>>);

impl Blocks {
    fn push(&mut self, chunk: &[u8]) {
        match self.0.last_mut().filter(|block| block.len() < SMALL_BODY) {
            Some(block) => block.extend_from_slice(chunk),
            None => self.0.push(chunk.into()),
        }
    }

    fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    fn join(self) -> Vec<u8> {
        self.0.concat()
    }
}

pub struct Gate {
    rates: Option<(DefaultKeyedRateLimiter<IpAddr>, DefaultKeyedRateLimiter<Digest>)>,
    requests: AtomicU32,
    budget: Semaphore,
}

/// Counts one of `what` against a key.
pub fn spend<K: Clone + Eq + std::hash::Hash>(limiter: &DefaultKeyedRateLimiter<K>, key: &K, what: &str) -> Result<()> {
    limiter.check_key(key).map_err(|until| {
        let seconds = until.wait_time_from(limiter.clock().now()).as_secs() + 1;
        Class::RateLimited(seconds).because(format!("too many {what}; try again in {seconds} s"))
    })
}

fn too_large() -> Error {
    Class::PayloadTooLarge.because(format!("the body is over the limit of {MAX_BODY} bytes"))
}

impl Gate {
    pub fn new(limits: Limits) -> Self {
        let rates = limits.requests_per_minute.map(|rate| {
            let by_address = DefaultKeyedRateLimiter::keyed(Quota::per_minute(rate.saturating_mul(TOKENS_PER_ADDRESS)));
            (by_address, DefaultKeyedRateLimiter::keyed(Quota::per_minute(rate)))
        });
        Self { rates, requests: AtomicU32::new(1), budget: Semaphore::new(BODY_BUDGET) }
    }

    fn count(&self, request: &Request, settings: &Settings) -> Result<()> {
        let Some((by_address, by_token)) = &self.rates else { return Ok(()) };
        if self.requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            by_address.retain_recent();
            by_token.retain_recent();
        }
        if let Some((token, _)) = super::call::token_of(settings, request.method(), request.uri(), request.headers()) {
            spend(by_token, &Digest::of(token.to_ascii_lowercase()), "requests with this token")?;
        }
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
        peer.map_or(Ok(()), |peer| spend(by_address, &peer.ip(), "requests from this address"))
    }

    /// The body, and its share of the budget. A refused body is still read to its end, within reason, since a sender
    /// that is cut off never sees the reply.
    async fn read(&self, body: Body) -> Result<(Blocks, SemaphorePermit<'_>)> {
        if body.size_hint().lower() > 2 * MAX_BODY as u64 {
            return Err(too_large());
        }
        let may_fit = body.size_hint().lower() <= MAX_BODY as u64;
        let (mut chunks, mut length) = (body.into_data_stream(), 0);
        let mut held = self.budget.try_acquire_many(0).ok().filter(|_| may_fit).map(|share| (Blocks::default(), share));
        while let Some(chunk) = chunks.next().await.filter(|_| length <= 2 * MAX_BODY) {
            let chunk = chunk.map_err(|_| bad_request("the body was cut off"))?;
            length += chunk.len();
            held = held.filter(|_| length <= MAX_BODY).and_then(|(mut bytes, mut share)| {
                if length > SMALL_BODY {
                    share.merge(self.budget.try_acquire_many(chunk.len() as u32).ok()?);
                }
                bytes.push(&chunk);
                Some((bytes, share))
            });
        }
        match held {
            Some(held) => Ok(held),
            None if length > MAX_BODY => Err(too_large()),
            None => Err(Class::RateLimited(1).because("too many large bodies are under way; try again in 1 s")),
        }
    }
}

pub async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response> {
    // A busy server is not a dead one.
    let counted = if ["/healthz", "/readyz"].contains(&request.uri().path()) {
        Ok(())
    } else {
        app.gate.count(&request, &app.settings)
    };
    if request.body().is_end_stream() || super::opa::is_streamed(&request) {
        counted?;
        return Ok(next.run(request).await);
    }
    // In a task of its own, so that the permits last as long as the work, even if the client hangs up.
    let work = async move {
        let ((parts, body), patience) = (request.into_parts(), app.settings.limits.patience);
        let too_slow =
            |_| Class::RequestTimeout.because(format!("the body took over {} s to arrive", patience.as_secs()));
        let (bytes, _share) = tokio::time::timeout(patience, app.gate.read(body)).await.map_err(too_slow)??;
        counted?;
        // Every route with a domain has it here: /api/KIND/DOMAIN.
        let domain = parts.uri.path().split('/').nth(3).unwrap_or_default();
        let load = if bytes.len() > HEAVY_BODY { Load::LargeBody(domain.into()) } else { Load::Light };
        let _turn = app.turns.take(&load).await?;
        Ok(next.run(Request::from_parts(parts, bytes.join().into())).await)
    };
    tokio::spawn(work).await.map_err(internal)?
}
