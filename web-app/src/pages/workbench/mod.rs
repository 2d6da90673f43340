//! The Workbench: a provenance walk, run and checked in this browser.

mod chain;
mod graph;
mod outside;
mod payload;
mod recent;

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::CheckError;
use lineage_audit::walk::{DEFAULT_LIMIT, ShortHash, Target, Walk, WalkLink, WalkSource, Walker};
use lineage_proof::log::Digest;
use lineage_proof::verify::Verdict;

use super::context::{App, Loading, load, reactive};
use super::forms::ask;
use crate::components::{Icon, Tone, checking, icon, notice, paragraphs};
use crate::platform::{Address, Wire, browser, keep_typed, trust, typed};

/// A longer paste is walked without going into the address bar, which servers limit.
const MAX_IN_ADDRESS: usize = 1_500;
/// Such a paste is kept under this name, with the address at which it is shown.
const PASTE: &str = "workbench/paste";
/// The hashes of the last walk are kept under this name, so that their short forms are found however old its entry is.
const PRINTED: &str = "workbench/printed";

fn source(app: App) -> WalkSource<Wire> {
    let access = app.access.get_untracked();
    WalkSource { transport: access.wire(), reading_as: access.reading_as() }
}

/// The workbench's address for the same reader, with no target.
fn blank(app: App) -> Address {
    let mut address = app.address();
    address.query.retain(|(name, _)| ["as", "viewer", "lang"].contains(&name.as_str()));
    address
}

fn href(app: App, target: impl ToString) -> String {
    blank(app).with("q", [target.to_string()]).href()
}

pub fn page(app: App) -> AnyView {
    browser::set_title("Workbench");
    let asked = Memo::new(move |_| app.router.address.with(|address| address.without(&["focus"])));
    let pasted: RwSignal<Option<(String, String)>> =
        RwSignal::new(typed(PASTE).and_then(|kept| serde_json::from_str(&kept).ok()));
    let submit = move |text: String| {
        let paste = (text.len() > MAX_IN_ADDRESS).then(|| (asked.get_untracked().href(), text.clone()));
        keep_typed(PASTE, paste.as_ref().map(lineage_api::to_json));
        if paste.is_none() {
            app.router.go(&href(app, printed_as(&text).unwrap_or(text)));
        }
        pasted.set(paste);
    };
    let body = reactive(move || {
        let address = asked.get();
        let paste = pasted.get().filter(|(at, _)| *at == address.href());
        untrack(|| {
            match paste.map_or_else(|| Target::from_query(&address.query), |(_, text)| Target::parse(&text).map(Some)) {
                Ok(None) => recent::recent(app),
                Ok(Some(target)) => walk(app, target),
                Err(problem) => {
                    let words = view! { <p role="alert">{format!("That cannot be walked: {problem}.")}</p> };
                    view! { <h1>"Workbench"</h1>{notice(Tone::Warn, words.into_any())} }.into_any()
                }
            }
        })
    });
    let hint = "A tool's result, a receipt, a hash, a name, an effect id or an entry's number";
    view! { <div class="workbench"><div role="search">{ask("Walk from", hint, "search", "Walk", Box::new(submit))}</div>{body}</div> }
        .into_any()
}

/// The target that the last walk printed as the short hash `text`.
fn printed_as(text: &str) -> Option<String> {
    let short = ShortHash::parse(text)?;
    let printed: Vec<(Digest, String)> = serde_json::from_str(&typed(PRINTED)?).ok()?;
    printed.into_iter().find(|(hash, _)| short.matches(*hash)).map(|(_, target)| target)
}

fn keep_printed(walk: &Walk) {
    // No entry refers to these two, so they stand for the walk's own.
    let target = |link: &WalkLink| match link.name.as_str() {
        "parts" | "checkpoint" => walk.entry.to_string(),
        _ => link.reference.to_string(),
    };
    let printed: Vec<_> = walk.links.iter().map(|link| (link.reference, target(link))).collect();
    keep_typed(PRINTED, Some(lineage_api::to_json(&printed)));
}

/// Fetches the confirmations of the walk that is shown again.
async fn refresh(app: App, loading: Loading<Walk>) -> Result<(), CheckError> {
    let Some(Some(Ok(mut walk))) = loading.try_get_untracked() else { return Ok(()) };
    let access = app.access.get_untracked();
    let mut walker = Walker { source: source(app), trust: access.trust()?, limit: DEFAULT_LIMIT };
    match walker.refresh(&mut walk).await {
        Err(error) if error.may_pass() => return Err(error),
        refreshed => loading.try_set(Some(refreshed.map(|()| walk))),
    };
    trust::remember(&access.server, &walker.trust);
    Ok(())
}

fn walk(app: App, target: Target) -> AnyView {
    let (access, source) = (app.access.get_untracked(), source(app));
    let limit = app.address().get("limit").and_then(|limit| limit.parse().ok()).unwrap_or(DEFAULT_LIMIT);
    let loading = load(async move {
        let mut walker = Walker { source, trust: access.trust()?, limit };
        let walk = walker.walk(&target).await;
        trust::remember(&access.server, &walker.trust);
        walk
    });
    let logged = RwSignal::new(String::new());
    reactive(move || match loading.get() {
        None => view! { <h1>"Workbench"</h1>{checking()} }.into_any(),
        Some(Ok(walk)) => untrack(|| walked(app, &walk, limit, outside::outside(app, &walk, loading, logged))),
        Some(Err(error)) => view! { <h1>"Workbench"</h1>{app.stopped(&error)} }.into_any(),
    })
}

fn verdict(walk: &Walk) -> AnyView {
    let (shape, role, note) = match walk.verdict {
        Verdict::Verified => (Icon::Tick, "status", walk.note.clone()),
        Verdict::Unchecked => (Icon::Dash, "status", walk.note.clone()),
        Verdict::Failed => (Icon::Alert, "alert", format!("This record does not check out. {}", walk.note)),
    };
    let (lead, rest) = note.split_once(". ").unwrap_or_default();
    view! {
        <div class="verdict" data-verdict=walk.verdict.name() role=role>
            <p>{icon(shape)}<span><strong>{format!("{lead}. ")}</strong>{rest.to_owned()}</span></p>
        </div>
    }
    .into_any()
}

fn walked(app: App, walk: &Walk, limit: usize, outside: AnyView) -> AnyView {
    keep_printed(walk);
    let title = walk.answer.as_ref().map_or(format!("Entry {}", walk.entry), |answer| answer.headline.clone());
    browser::set_title(&title);
    let decision = walk.decision.as_ref().map(|(domain, effect_id)| {
        let path = PagePath::Decision { domain, effect_id }.to_string();
        view! { <p><a href=Address { path, ..blank(app) }.href()>"Open the decision, with its checks and changes"</a></p> }
    });
    let concerned = walk.concerns.map(|hash| view! { <p><a href=href(app, hash)>"Open what was checked"</a></p> });
    let answer = walk.answer.as_ref().map(|answer| {
        view! { <div class="answer">{paragraphs(&answer.lines)}{decision}{concerned}</div> }
    });
    let more = walk.truncated.then(|| {
        let further = app.address().with("limit", [limit.saturating_add(DEFAULT_LIMIT).to_string()]);
        view! { <p><a href=further.href()>"Follow more references"</a></p> }
    });
    let also = walk.also.iter().map(|other| {
        view! { <a href=href(app, other.entry)>{format!("entry {} ({})", other.entry, other.via.words())}</a> }
    });
    let also =
        (!walk.also.is_empty()).then(|| view! { <p class="meta">"Other entries that match:"{also.collect_view()}</p> });
    view! {
        <h1>{title}</h1>
        {verdict(walk)}
        {answer}
        {outside}
        <section class="card"><h2>"The chain"</h2>{chain::chain(app, walk)}{more}{also}</section>
        {graph::graph(app, walk)}
    }
    .into_any()
}

/// A part of the page that is fetched on its own.
fn fetched<T: Clone + Send + Sync + 'static>(
    answer: impl Future<Output = Result<T, CheckError>> + 'static,
    draw: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let loading = load(answer);
    reactive(move || match loading.get() {
        None => view! { <p class="muted" role="status">"Loading…"</p> }.into_any(),
        Some(Ok(answer)) => untrack(|| draw(answer)),
        Some(Err(error)) => {
            let tone = if matches!(error, CheckError::Fault(_)) { Tone::Bad } else { Tone::Calm };
            notice(tone, format!("This is not shown: {error}.").into_any())
        }
    })
}
