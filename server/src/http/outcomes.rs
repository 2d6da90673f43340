//! Counts. Each slice takes a turn and a snapshot of its own, and the work ends when the client hangs up.

use axum::Json;
use axum::extract::Path;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream::{self, StreamExt};
use lineage_api::{CountProgress, to_json};
use lineage_explain::outcomes::Outcomes;
use lineage_explain::words::Words;
use lineage_ledger::error::Result;
use lineage_ledger::read::Count;
use utoipa_axum::routes;

use super::Routes;
use super::call::Call;
use super::turns::Load;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(outcomes)).routes(routes!(outcomes_stream))
}

enum Stage {
    Counting(Box<Count>),
    Done(Box<Outcomes>),
}

/// Starts the count if there is none. The caller is checked anew each time.
async fn slice(call: &Call, domain: &str, count: Option<Box<Count>>) -> Result<Stage> {
    let work = call.clone().with_load(Load::Scan).view(domain.into(), move |call, view| {
        let mut count = match count {
            Some(count) => count,
            None => view.start_count(&call.query)?.into(),
        };
        view.count_slice(&mut count)?;
        if !count.is_done() {
            return Ok(Stage::Counting(count));
        }
        Ok(Stage::Done(count.finish(Words::new(&call.language)).into()))
    });
    work.await
}

/// Counts over all the decisions that the reader sees and `where` matches.
#[utoipa::path(get, path = "/api/agent/{domain}/outcomes", responses((status = 200, body = Outcomes)))]
async fn outcomes(call: Call, Path(domain): Path<String>) -> Result<Json<Box<Outcomes>>> {
    let mut count = None;
    loop {
        match slice(&call, &domain, count).await? {
            Stage::Counting(more) => count = Some(more),
            Stage::Done(outcomes) => return Ok(Json(outcomes)),
        }
    }
}

/// The same as server-sent events: `progress` with `{done, size}`, then `outcomes`, or `end` with an error.
#[utoipa::path(get, path = "/api/agent/{domain}/outcomes/stream", responses((status = 200, content_type = "text/event-stream")))]
async fn outcomes_stream(call: Call, Path(domain): Path<String>) -> Result<Response> {
    // The first slice is made before the reply starts, so that a refusal has its status.
    let (first, count) = event(Ok(slice(&call, &domain, None).await?));
    let rest = stream::unfold(count, move |count| {
        let (call, domain) = (call.clone(), domain.clone());
        async move { Some(event(slice(&call, &domain, Some(count?)).await)) }
    });
    let events = stream::iter([first]).chain(rest).map(Ok::<_, std::convert::Infallible>);
    Ok(([("x-accel-buffering", "no")], Sse::new(events)).into_response())
}

/// Also gives the count, if it goes on.
fn event(stage: Result<Stage>) -> (Event, Option<Box<Count>>) {
    let named = |name, data: String| Event::default().event(name).data(data);
    match stage {
        Ok(Stage::Counting(count)) => (named(CountProgress::EVENT, to_json(&count.progress())), Some(count)),
        Ok(Stage::Done(outcomes)) => (named(CountProgress::FINISHED, to_json(&outcomes)), None),
        Err(error) => (named(CountProgress::STOPPED, error.envelope().to_string()), None),
    }
}
