//! A count that the server makes. It streams its progress, and ends when the view that asked for it does.

use leptos::prelude::*;
use lineage_api::parameter::{LANG, WHERE};
use lineage_api::{CountProgress, escape, query};
use lineage_audit::{CheckError, Reply};
use lineage_explain::outcomes::Outcomes;

use crate::pages::context::{App, Loading, load, reactive};
use crate::pages::requests::unreadable;
use crate::pages::work::unanswered;
use crate::platform::Access;

/// A slice of the count may wait for its turn.
const SILENCE_MS: u32 = 120_000;

#[derive(Clone, Copy)]
pub struct ServerCount {
    progress: RwSignal<CountProgress>,
    outcomes: Loading<Outcomes>,
}

impl ServerCount {
    pub fn start(app: App, domain: &str, filter: Option<String>) -> Self {
        let access = app.access.get_untracked();
        let pairs = filter.map(|filter| WHERE.is(filter)).into_iter().chain([LANG.is(app.language.get_untracked())]);
        let path = format!("/api/agent/{}/outcomes/stream?{}", escape(domain), query(pairs.chain(access.reading_as())));
        let progress = RwSignal::default();
        Self { progress, outcomes: load(async move { listen(&access, &path, progress).await }) }
    }

    /// Its progress, and then `draw` or the error.
    pub fn view(self, draw: impl Fn(&Outcomes) -> AnyView + Send + Sync + 'static) -> AnyView {
        reactive(move || match self.outcomes.get() {
            None => counting(self.progress),
            Some(Ok(outcomes)) => untrack(|| draw(&outcomes)),
            Some(Err(error)) => unanswered(&error),
        })
    }
}

fn counting(progress: RwSignal<CountProgress>) -> AnyView {
    let percent = move || progress.with(|at| (at.done * 100).checked_div(at.size).unwrap_or(0));
    view! {
        <div class="working">
            <progress aria-label="Counting" max="100" value=percent></progress>
            <p>"Counting… "{percent}"%"</p>
        </div>
    }
    .into_any()
}

async fn listen(access: &Access, path: &str, progress: RwSignal<CountProgress>) -> Result<Outcomes, CheckError> {
    let mut incoming = access.fetch().open(path, None, SILENCE_MS).await.map_err(CheckError::Unreachable)?;
    let mut unread = Vec::new();
    while incoming.read_into(&mut unread).await.map_err(CheckError::Unreachable)? && !progress.is_disposed() {
        while let Some(end) = unread.windows(2).position(|pair| pair == b"\n\n").filter(|_| incoming.status == 200) {
            let event: Vec<u8> = unread.drain(..end + 2).collect();
            let event = String::from_utf8_lossy(&event);
            let field = |name| event.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().trim();
            match field("event:") {
                CountProgress::EVENT => _ = progress.try_set(serde_json::from_str(field("data:")).map_err(unreadable)?),
                CountProgress::FINISHED => return serde_json::from_str(field("data:")).map_err(unreadable),
                CountProgress::STOPPED => {
                    let reply: lineage_api::ErrorReply = serde_json::from_str(field("data:")).map_err(unreadable)?;
                    return Err(CheckError::Unusable(reply.error.message));
                }
                _ => {}
            }
        }
    }
    Reply { status: incoming.status, body: unread }.success()?;
    Err(CheckError::Unreachable("the count was cut off".into()))
}
