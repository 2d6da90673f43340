//! Live updates. The stream only says that there is news: the page is then fetched and proved like any other.

use std::time::Duration;

use js_sys::Promise;
use leptos::prelude::*;
use lineage_audit::{CheckError, Page, Subject, escape, query};
use lineage_proof::log::Digest;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::Element;

use super::Access;
use super::lease::Lease;
use super::words::text;

/// How often a view asks for news while another holds the stream.
const ASK_MS: i32 = 2_000;
const RETRY_MS: i32 = 3_000;
const SLOWEST_RETRY_MS: i32 = 24_000;
/// A busy row is drawn at most this often.
const SETTLE_MS: i32 = 250;
/// The server speaks every 3 seconds, if only a comment.
pub(super) const SILENCE_MS: u32 = 10_000;
/// How long a server whose stream has stopped gets to answer before the reader is told.
const GRACE: Duration = Duration::from_secs(3);
/// How many times an update waits [`SETTLE_MS`] for an input method to finish a word.
const COMPOSING_WAITS: u32 = 40;

/// `None` while it is on its way.
type Answer = RwSignal<Option<Result<Page, CheckError>>>;

enum Heard {
    News,
    /// There was none, and the view does not hold the stream.
    Nothing,
    Silence,
}

async fn sleep(ms: i32) {
    let wake =
        Promise::new(&mut |wake, _| drop(window().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, ms)));
    JsFuture::from(wake).await.ok();
}

/// Something between the reader and the server, such as a hotel's sign-in page, may give an answer that is of no use.
fn is_outage(error: &CheckError) -> bool {
    error.may_pass() || matches!(error, CheckError::Unusable(_))
}

/// Fetches a page. For as long as the calling view is drawn, it asks again after an outage, or if there is no such page yet.
pub fn open(
    access: Access,
    domain: String,
    subject: Result<Subject, CheckError>,
    receipt: Result<Option<Digest>, CheckError>,
) -> Answer {
    let shown: Answer = RwSignal::new(None);
    spawn_local(async move {
        let mut wait = RETRY_MS;
        while let Some(error) = shown.try_with_untracked(|shown| Some(shown.as_ref()?.as_ref().err().cloned())) {
            let is_due = match &error {
                None => true,
                Some(Some(error)) => (is_outage(error) || error.is_not_found()) && !document().hidden(),
                Some(None) => false,
            };
            if is_due {
                let now = access.read(&domain, async |client| client.open(&subject.clone()?, receipt.clone()?).await);
                match now.await {
                    Err(same) if error.flatten().as_ref() == Some(&same) => wait = SLOWEST_RETRY_MS.min(2 * wait),
                    now => drop(shown.try_set(Some(now))),
                }
            } else {
                wait = RETRY_MS;
            }
            sleep(wait).await;
        }
    });
    shown
}

/// Replaces `page` in `shown` once its subject has news, unless the calling view has gone by then.
/// Gives a notice, which shows while the server cannot be reached.
pub fn follow(access: Access, subject: Subject, page: Page, shown: Answer, root: Option<Element>) -> AnyView {
    let is_cut_off = RwSignal::new(false);
    let words = text("cut-off");
    let after = page.size.saturating_sub(1);
    let watch = Watch { lease: Lease::new(&access.server), access, subject, page, after, is_cut_off };
    spawn_local(async move {
        let Some(now) = watch.until_changed().await else { return };
        // `public/place.js` sets this mark.
        let is_composing = || root.as_ref().and_then(|root| root.query_selector("[data-composing]").ok()?).is_some();
        for _ in (0..COMPOSING_WAITS).take_while(|_| is_composing()) {
            sleep(SETTLE_MS).await;
        }
        if !is_cut_off.is_disposed() {
            shown.try_set(Some(now));
        }
    });
    view! { <p class="cut-off" data-tone="warn" role="status">{move || is_cut_off.get().then(|| words.clone())}</p> }
        .into_any()
}

struct Watch {
    access: Access,
    subject: Subject,
    page: Page,
    /// The entry up to which there is known to be no news.
    after: u64,
    lease: Lease,
    /// It is disposed of with the view.
    is_cut_off: RwSignal<bool>,
}

impl Watch {
    fn domain(&self) -> &str {
        &self.page.shown.versions.newest().name
    }

    /// `None` if the view has gone.
    async fn until_changed(mut self) -> Option<Result<Page, CheckError>> {
        while !self.is_cut_off.is_disposed() {
            let heard =
                if document().hidden() { Heard::Nothing } else { self.listen().await.unwrap_or(Heard::Silence) };
            self.lease.release();
            match heard {
                Heard::News => sleep(SETTLE_MS).await,
                Heard::Nothing => {
                    sleep(ASK_MS).await;
                    continue;
                }
                // The server may come back with another log, or refuse the token.
                Heard::Silence => {}
            }
            let is_cut_off = self.is_cut_off;
            if is_cut_off.is_disposed() {
                break;
            }
            let telling = set_timeout_with_handle(move || _ = is_cut_off.try_set(true), GRACE);
            let now = self.access.read(self.domain(), async |client| client.reopen(&self.subject, &self.page).await);
            let now = now.await;
            telling.iter().for_each(|timer| timer.clear());
            is_cut_off.try_set(now.as_ref().is_err_and(is_outage));
            match now {
                Err(error) if is_outage(&error) => {}
                Ok(now) if now.size == self.page.size => {}
                now => return Some(now),
            }
            sleep(RETRY_MS).await;
        }
        None
    }

    /// An `EventSource` cannot send a token in a header. `None` if the stream ends, or goes silent.
    async fn listen(&mut self) -> Option<Heard> {
        let place = vec![("after", self.after.to_string()), ("limit", "1".into())];
        let pairs = query([lineage_audit::subject_pairs(&self.subject), self.access.reading_as(), place].concat());
        let path = format!("/api/document/{}/decisions/stream?{pairs}", escape(self.domain()));
        let mut stream = self.access.fetch().open(&path, None, SILENCE_MS).await.ok().filter(|it| it.status == 200)?;
        let mut unread = Vec::new();
        while stream.read_into(&mut unread).await.ok()? {
            let Some(end) = unread.iter().rposition(|byte| *byte == b'\n') else { continue };
            for line in String::from_utf8_lossy(&unread[..end]).lines() {
                if line.starts_with("data:") || line == ": erased" {
                    return Some(Heard::News);
                }
                self.after = line.strip_prefix(": reached ").and_then(|entry| entry.parse().ok()).unwrap_or(self.after);
            }
            unread.drain(..=end);
            // The server may have come back with another log, which only a check can tell.
            if self.is_cut_off.try_get_untracked()? {
                return Some(Heard::News);
            }
            if document().hidden() || !self.lease.renew() {
                return Some(Heard::Nothing);
            }
        }
        None
    }
}
