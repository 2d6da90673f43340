//! The Decision page: it loads one decision, and adds what its reader can do to `components::decision_page`.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_audit::{Page, Subject};
use lineage_explain::document::{Cascade, Item, Options, Shown};
use lineage_proof::log::Kind;

use super::context::{App, Loading, reactive};
use super::shell::heading;
use super::{demo, downloads, reviews, views};
use crate::components::{Extras, decision_page, inferred_cascade, with_verdict};
use crate::platform::words::{about, words};

/// How many later decisions are searched for the descendants of a recorded one.
const LATER: usize = 500;

pub fn page(app: App, domain: String, effect_id: String) -> AnyView {
    let loading = app.open(&domain, Subject::Decision(effect_id.as_str().into()));
    let bar = demo::bar(app, domain.clone());
    let title = reactive(move || {
        let known = loading.with(|loading| {
            let page = loading.as_ref()?.as_ref().ok()?;
            Some(
                page.shown
                    .document(Options { recourse: false, ..app.setting(page).options() })
                    .lineage
                    .pop()?
                    .account
                    .title,
            )
        });
        heading(app, &domain, known.unwrap_or_else(|| about("decision", &effect_id)))
    });
    view! { <div class="narrow" lang=words().language()>{bar}{title}{app.checked(loading, move |page| checked(app, loading, page))}</div> }
        .into_any()
}

fn checked(app: App, loading: Loading<Page>, page: Page) -> AnyView {
    let cut_off = app.follow(loading, &page);
    let (prepared, page) = (views::prepare(app, loading, &page), Arc::new(page));
    let held = page.clone();
    let draw = move |shown: &Shown| {
        let setting = app.setting(&held);
        let Some(item) = shown.document(setting.options()).lineage.pop() else { return ().into_any() };
        // Only the reader's own view may act, or ask the server for more.
        let own = if shown.reader == held.shown.reader { actions(app, &held, &item) } else { Extras::default() };
        let copies = downloads::of_decision(&app.access.get_untracked(), &setting, &held.shown.reader, shown, &item);
        let life = app.link_life(setting.words(), item.review.as_ref());
        view! { {decision_page(&setting, &item, Extras { copies: Some(copies), ..own })}{life} }.into_any()
    };
    let body = with_verdict(&app.setting(&page), &page, views::viewed(app, &page, prepared, Arc::new(draw)));
    view! { {cut_off}{body} }.into_any()
}

fn actions(app: App, page: &Page, item: &Item) -> Extras {
    let (access, words) = (app.access.get_untracked(), app.setting(page).words());
    let conversation = reviews::conversation(&access, words, &page.shown, item, app.show_logged());
    let tools = reviews::settling(app, page, item);
    Extras {
        ask: reviews::ask(&access, words, &page.shown, item, app.show_logged()),
        case_end: (conversation.is_some() || tools.is_some()).then(|| view! { {conversation}{tools} }.into_any()),
        shows_sent: reviews::take_just_sent(&item.effect_id),
        descendants: (item.kind == Kind::Recorded && !page.confined).then(|| descendants(app, page, item)),
        copies: None,
    }
}

/// An imported log names parents and no cascade, so the tree is inferred from the decisions that came after.
fn descendants(app: App, page: &Page, item: &Item) -> AnyView {
    let (setting, root) = (app.setting(page), item.effect_id.clone());
    let pairs = vec![("after", item.entry_index.to_string()), ("limit", LATER.to_string())];
    let later = app.read(&page.shown.versions.newest().name, async move |client| client.list(pairs).await);
    reactive(move || match later.get() {
        Some(Ok(later)) => {
            let items = later.shown.document(Options { recourse: false, ..setting.options() }).lineage;
            let family = Cascade::inferred(&root, &items);
            let reach = later.shown.next.filter(|_| !family.is_empty());
            let reach = reach.map(
                |_| view! { <p class="muted">{setting.words().count("descendants-searched", items.len() as u64, &[])}</p> },
            );
            view! { {inferred_cascade(&setting, &family, &items)}{reach} }.into_any()
        }
        Some(Err(error)) => {
            view! { <p class="muted">{setting.words().say("descendants-lacking", &[("a", &error.to_string())])}</p> }
                .into_any()
        }
        None => ().into_any(),
    })
}
