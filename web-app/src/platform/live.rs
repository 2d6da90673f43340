//! Live updates. The stream only says that there is news: the page is then fetched and proved like any other.

use std::cell::Cell;

use gloo_net::http::RequestBuilder;
use js_sys::{Promise, Reflect, Uint8Array};
use leptos::prelude::*;
use lineage_audit::{CheckError, Page, Subject, escape, query};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{AbortController, AbortSignal, Element, ReadableStreamDefaultReader};

use super::Access;

/// Over HTTP/1.1 a browser gives one server six connections for all its tabs, so views take turns with a few.
const MAX_OPEN: u32 = 3;
const TURN_MS: i32 = 1_000;
const RETRY_MS: i32 = 3_000;
/// A busy row is drawn at most this often.
const SETTLE_MS: i32 = 250;

thread_local! {
    static OPEN: Cell<u32> = const { Cell::new(0) };
    static WAITING: Cell<u32> = const { Cell::new(0) };
}

struct Aborts(AbortController);

impl Drop for Aborts {
    fn drop(&mut self) {
        self.0.abort();
    }
}

enum Heard {
    News,
    /// It made way for another view, or its tab was hidden.
    Nothing,
    Silence,
}

async fn sleep(ms: i32) {
    let wake =
        Promise::new(&mut |wake, _| drop(window().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, ms)));
    JsFuture::from(wake).await.ok();
}

/// Replaces `page` in `shown` once its subject has news, unless the calling view has gone by then.
/// Entries that are open under `root` stay open.
pub fn follow(
    access: Access,
    subject: Subject,
    page: Page,
    shown: RwSignal<Option<Result<Page, CheckError>>>,
    root: Option<Element>,
) {
    let Ok(controller) = AbortController::new() else { return };
    let gone = controller.signal();
    StoredValue::new_local(Aborts(controller));
    let domain = page.shown.versions.newest().name.clone();
    let after = vec![("after", page.shown.size.saturating_sub(1).to_string()), ("limit", "1".into())];
    let pairs = query([subject.pairs(), access.reading_as(), after].concat());
    let url = format!("{}/api/document/{}/decisions/stream?{pairs}", access.server, escape(&domain));
    spawn_local(async move {
        while !gone.aborted() {
            match in_turn(&url, &access, &gone).await {
                Heard::News => sleep(SETTLE_MS).await,
                // The server may come back with another log, or refuse the token.
                Heard::Silence => sleep(RETRY_MS).await,
                Heard::Nothing => {
                    sleep(2 * TURN_MS).await;
                    continue;
                }
            }
            if gone.aborted() {
                return;
            }
            match access.read(&domain, async |client| client.reopen(&subject, &page).await).await {
                Err(error) if error.may_pass() => {}
                Ok(now) if now.shown.size == page.shown.size => sleep(TURN_MS).await,
                _ if gone.aborted() => {}
                now => return keeping_open(root, || drop(shown.try_set(Some(now)))).await,
            }
        }
    });
}

async fn in_turn(url: &str, access: &Access, gone: &AbortSignal) -> Heard {
    WAITING.set(WAITING.get() + 1);
    while !gone.aborted() && (OPEN.get() >= MAX_OPEN || document().hidden()) {
        sleep(TURN_MS).await;
    }
    WAITING.set(WAITING.get() - 1);
    OPEN.set(OPEN.get() + 1);
    let heard = listen(url, access, gone).await.unwrap_or(Heard::Silence);
    OPEN.set(OPEN.get() - 1);
    heard
}

/// An `EventSource` cannot send a token in a header. The server speaks every few seconds, if only a comment.
async fn listen(url: &str, access: &Access, gone: &AbortSignal) -> Option<Heard> {
    let request = access.fetch().authorised(RequestBuilder::new(url)).abort_signal(Some(gone));
    let response = request.send().await.ok().filter(|response| response.ok())?;
    let reader: ReadableStreamDefaultReader = response.body()?.get_reader().unchecked_into();
    let heard = loop {
        let chunk = Reflect::get(&JsFuture::from(reader.read()).await.ok()?, &"value".into()).ok()?;
        // Only an event's data holds a brace.
        if chunk.dyn_into::<Uint8Array>().ok()?.to_vec().contains(&b'{') {
            break Heard::News;
        } else if WAITING.get() > 0 || document().hidden() {
            break Heard::Nothing;
        }
    };
    JsFuture::from(reader.cancel()).await.ok();
    Some(heard)
}

/// Each disclosure under `root`, with the decision that it belongs to.
fn disclosures(root: Option<&Element>) -> Vec<(Option<String>, Element)> {
    let Some(all) = root.and_then(|root| root.query_selector_all("details.disclosure").ok()) else { return Vec::new() };
    let effect = |details: &Element| details.closest("[data-effect]").ok()??.get_attribute("data-effect");
    let all = (0..all.length()).filter_map(|at| all.get(at)?.dyn_into::<Element>().ok());
    all.map(|details| (effect(&details), details)).collect()
}

async fn keeping_open(root: Option<Element>, redraw: impl FnOnce()) {
    let open = disclosures(root.as_ref()).into_iter().filter(|(_, details)| details.has_attribute("open"));
    let open: Vec<_> = open.map(|(effect, _)| effect).collect();
    redraw();
    sleep(0).await;
    for (_, details) in disclosures(root.as_ref()).iter().filter(|(effect, _)| open.contains(effect)) {
        details.set_attribute("open", "").ok();
    }
}
