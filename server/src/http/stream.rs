//! Decisions as server-sent events. Each stream keeps its own place in the log, so a slow reader holds up nobody.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::extract::Path;
use axum::http::HeaderMap;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream::{self, StreamExt};
use lineage_ledger::error::{Result, bad_request, internal};
use lineage_ledger::read::{self, News};
use tokio::sync::{Semaphore, watch};
use utoipa_axum::routes;

use super::call::Call;
use super::{App, Routes};

/// The store is asked, and not told, so that another process's writes are seen.
const POLL: Duration = Duration::from_millis(100);
/// How often a quiet stream checks its token and shows that it is alive.
const QUIET: Duration = Duration::from_secs(3);
/// How many streams read the store at once. Each read takes a thread and a connection.
const READERS: usize = 4;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(document_stream)).routes(routes!(agent_stream))
}

/// What all streams share.
pub struct Streams {
    size: OnceLock<watch::Sender<u64>>,
    turns: Semaphore,
}

impl Default for Streams {
    fn default() -> Self {
        Self { size: OnceLock::new(), turns: Semaphore::new(READERS) }
    }
}

async fn watch_size(app: Arc<App>, size: watch::Sender<u64>) {
    loop {
        tokio::time::sleep(POLL).await;
        if size.is_closed() {
            continue;
        }
        let app = app.clone();
        let read = move || app.ledger.read(|snapshot| Ok(snapshot.checkpoint.size));
        // Each stream meets a failing store itself, at its next check.
        if let Ok(Ok(now)) = tokio::task::spawn_blocking(read).await {
            size.send_if_modified(|known| std::mem::replace(known, now) != now);
        }
    }
}

/// Where a reader who reconnects before the first item resumes. Some clients drop an id that has no data. The name keeps
/// it from `onmessage`, and `null` from a reader that takes whatever has data for an item.
fn start_event(reached: u64) -> Event {
    Event::default().event("start").id(reached.to_string()).data("null")
}

struct Subscription {
    call: Call,
    domain: String,
    size: watch::Receiver<u64>,
    after: Option<u64>,
    has_more: bool,
}

impl Subscription {
    /// The token is checked in the snapshot that the items come from.
    async fn read(&mut self) -> Result<Vec<Event>> {
        let _turn = self.call.app.streams.turns.acquire().await.map_err(internal)?;
        let (domain, after) = (self.domain.clone(), self.after);
        let news = self.call.clone().read(move |call, snapshot| {
            read::news(snapshot, &call.caller(snapshot)?, &domain, &call.query, after, call.options())
        });
        let News { items, reached, has_more, has_erased } = news.await?;
        (self.after, self.has_more) = (Some(reached), has_more);
        let events = items.iter().map(|item| Event::default().id(item.entry_index.to_string()).json_data(item));
        let mut events = events.collect::<Result<Vec<_>, _>>().map_err(internal)?;
        if has_erased {
            events.push(Event::default().comment("erased"));
        }
        if events.is_empty() {
            events.push(if after.is_none() {
                start_event(reached)
            } else {
                Event::default().comment(format!("reached {reached}"))
            });
        }
        Ok(events)
    }

    /// The next events, and the follower unless they are its last.
    async fn next(mut self) -> (Vec<Event>, Option<Self>) {
        if !self.has_more {
            tokio::time::timeout(QUIET, self.size.changed()).await.ok();
        }
        match self.read().await {
            Ok(events) => (events, Some(self)),
            Err(error) => (vec![Event::default().event("end").data(error.envelope().to_string())], None),
        }
    }
}

/// The items of `decisions` as they are logged, each with its entry as its id.
///
/// `Last-Event-ID` or `after` resumes after that entry. With neither, the event `start` first gives the id of the log's end.
/// The event `end` holds the error that ends a stream.
#[utoipa::path(get, path = "/api/document/{domain}/decisions/stream", responses((status = 200, content_type = "text/event-stream")))]
async fn document_stream(call: Call, Path(domain): Path<String>, headers: HeaderMap) -> Result<Response> {
    let resumed = headers.get("last-event-id").filter(|id| !id.is_empty()).map(|id| {
        let entry = id.to_str().ok().and_then(|id| id.parse().ok());
        entry.ok_or_else(|| bad_request("`Last-Event-ID` must be the id of an event, which is a whole number"))
    });
    let size = call.app.streams.size.get_or_init(|| {
        let size = watch::Sender::new(0);
        tokio::spawn(watch_size(call.app.clone(), size.clone()));
        size
    });
    let (size, after) = (size.subscribe(), resumed.transpose()?.or(call.query.after));
    let mut follower = Subscription { call, domain, size, after, has_more: false };
    let first = follower.read().await?;
    let later = stream::unfold(Some(follower), |follower| async { Some(follower?.next().await) });
    let events = stream::iter([first]).chain(later).flat_map(stream::iter).map(Ok::<_, Infallible>);
    // nginx would otherwise hold events back until its buffer fills.
    Ok(([("x-accel-buffering", "no")], Sse::new(events)).into_response())
}

/// The same as under `/api/document`.
#[utoipa::path(get, path = "/api/agent/{domain}/decisions/stream", responses((status = 200, content_type = "text/event-stream")))]
async fn agent_stream(call: Call, domain: Path<String>, headers: HeaderMap) -> Result<Response> {
    document_stream(call, domain, headers).await
}
