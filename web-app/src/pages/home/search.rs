//! One box for a person, a row, an effect id, a hash or a pasted receipt.

use leptos::prelude::*;
use lineage_api::parameter::LANG;
use lineage_api::{PagePath, SearchBody, SearchHit, SearchReply, escape, to_json};
use lineage_audit::CheckError;

use crate::components::{link, section};
use crate::pages::context::{App, reactive};
use crate::pages::forms::ask;
use crate::pages::requests::{as_reader, call};
use crate::platform::{Address, base, keep_typed, typed};

/// A name must not stay in the browser's history, so it is kept with the tab, for Back, and not in the address.
const KEPT: &str = "search";

#[derive(Clone)]
enum Stage {
    Searching,
    Found(String, SearchReply),
    Stopped(CheckError),
}

/// It searches every domain of the reader. An id in `domain`, the one shown, opens at once.
pub fn search(app: App, domain: Memo<Option<String>>) -> AnyView {
    let stage = RwSignal::new(None);
    let latest = StoredValue::new(0u32);
    let find = move |text: String, may_leave: bool| {
        if text.starts_with(['{', '"']) || text.starts_with("sha256:") {
            return app.router.go(&workbench(&text));
        }
        let access = app.access.get_untracked();
        let path = as_reader(&access, "/api/search", vec![LANG.is(app.language.get_untracked())]);
        let turn = latest.get_value() + 1;
        latest.set_value(turn);
        stage.set(Some(Stage::Searching));
        wasm_bindgen_futures::spawn_local(async move {
            let found = call::<SearchReply>(access, path, Some(to_json(&SearchBody { text: text.clone() }))).await;
            // The reader has moved on, or asked again.
            if latest.try_get_value() != Some(turn) {
                return;
            }
            let href = found.as_ref().ok().filter(|_| may_leave);
            let href = href.and_then(|reply| destination(app, reply, &text, domain.get_untracked()));
            keep_typed(KEPT, Some(text.clone()).filter(|_| href.is_none()));
            stage.set(href.is_none().then(|| found.map_or_else(Stage::Stopped, |reply| Stage::Found(text, reply))));
            href.iter().for_each(|href| app.router.go(href));
        });
    };
    typed(KEPT).into_iter().for_each(|text| find(text, false));
    let answer = reactive(move || match stage.get() {
        None => ().into_any(),
        Some(Stage::Searching) => view! { <p class="muted">"Searching…"</p> }.into_any(),
        Some(Stage::Stopped(error)) => {
            view! { <p class="muted">{format!("The search stopped: {error}.")}</p> }.into_any()
        }
        Some(Stage::Found(text, reply)) => untrack(|| results(app, &text, &reply, move || stage.set(None))),
    });
    let hint = "A name, a user’s id, a row such as Deal 42, an effect id, a hash or a receipt";
    view! {
        <div role="search">
            {ask("Find", hint, "search", "Search", Box::new(move |text| find(text, true)))}
            <div aria-live="polite">{answer}</div>
        </div>
    }
    .into_any()
}

fn workbench(text: &str) -> String {
    format!("{}?q={}", base::href(PagePath::Workbench), escape(text))
}

/// Where to go with no list in between.
fn destination(app: App, reply: &SearchReply, text: &str, domain: Option<String>) -> Option<String> {
    if reply.hits.is_empty() {
        let is_hash = text.len() >= 8 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        // A telephone number or a date of birth must not end up in an address.
        let has_letters = text.contains(char::is_alphabetic);
        return (has_letters && (is_hash || text.contains('/'))).then(|| workbench(text));
    }
    let here: Vec<_> = reply.hits.iter().filter(|hit| Some(&hit.domain) == domain.as_ref()).collect();
    let near = if here.is_empty() { reply.hits.iter().collect() } else { here };
    // A decision often gives its id to the row that it adds.
    let is_one =
        |first: &SearchHit| near.len() == 1 || (first.effect_id.is_some() && near.iter().all(|hit| hit.user.is_none()));
    let first = near.first().filter(|first| is_one(first) && reply.hits.iter().all(|hit| hit.matched.is_none()))?;
    places(app, first).into_iter().next().map(|(href, _)| href)
}

/// Each link that a hit offers, with its words.
fn places(app: App, SearchHit { domain, user, row, effect_id, .. }: &SearchHit) -> Vec<(String, String)> {
    let mut query = app.address().query;
    query.retain(|(name, _)| ["as", "viewer", "lang"].contains(&name.as_str()));
    let to = |page: PagePath, words: String| (Address { path: page.to_string(), query: query.clone() }.href(), words);
    let places = [
        user.as_ref().map(|user| to(PagePath::Person { user }, format!("Person {user}"))),
        row.as_ref().map(|row| to(PagePath::Row { domain, entity: &row.entity, id: &row.id }, row.to_string())),
        effect_id
            .as_ref()
            .map(|effect_id| to(PagePath::Decision { domain, effect_id }, format!("Decision {effect_id}"))),
    ];
    places.into_iter().flatten().collect()
}

fn results(app: App, text: &str, reply: &SearchReply, hide: impl Fn() + 'static) -> AnyView {
    if reply.hits.is_empty() {
        let words = format!("Nothing that you may see is called “{text}”. Give a whole word, or a whole value.");
        return view! { <p class="muted">{words}</p> }.into_any();
    }
    let hits = reply.hits.iter().map(|hit| {
        let links = places(app, hit).into_iter().map(|(href, words)| view! { <bdi>{link(Some(href), words)}</bdi> });
        let matched = hit.matched.as_ref().map(|it| view! { <p>{it.label.clone()}": "<b><bdi>{it.value.clone()}</bdi></b></p> });
        view! { <li data-hit=hit.user.clone()>{matched}<p class="meta">{links.collect_view()}<span>{hit.domain.clone()}</span></p></li> }
    });
    let close = move || {
        keep_typed(KEPT, None);
        hide();
    };
    let body = view! {
        <ul class="hits">{hits.collect_view()}</ul>
        {reply.more.then(|| view! { <p class="muted remark">"More may match. Give the whole value."</p> })}
        {crate::pages::forms::button("Close", close)}
    };
    section(format!("Found for “{text}”"), body.into_any())
}
