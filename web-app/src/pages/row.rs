//! The Row page: the current state beside the timeline. With `without`, its what-if.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_audit::{Page, Subject};
use lineage_explain::document::{Options, Shown};
use lineage_proof::value::RowKey;
use lineage_proof::verify::Verdict;

use super::context::{App, Loading, reactive};
use super::forms::button;
use super::shell::heading;
use super::{demo, downloads, views, what_if};
use crate::components::{lineage, with_verdict};
use crate::platform::Access;

pub fn page(app: App, domain: String, row: RowKey) -> AnyView {
    let loading = app.open(&domain, Subject::Row(row.clone()));
    let bar = demo::bar(app, domain.clone());
    let title = reactive(move || {
        let known = loading.with(|loading| {
            let page = loading.as_ref()?.as_ref().ok()?;
            Some(app.setting(page).row_label(page.shown.subject.as_ref()?))
        });
        heading(app, &domain, known.unwrap_or_else(|| row.to_string()))
    });
    view! { {bar}{title}{app.checked(loading, move |page| checked(app, loading, page))} }.into_any()
}

fn checked(app: App, loading: Loading<Page>, page: Page) -> AnyView {
    let own = page.shown.document(Options { recourse: false, ..app.setting(&page).options() });
    let setting = app.setting(&page);
    let prepared = views::prepare(app, loading, &page);
    let asks = Memo::new(move |_| app.router.address.with(|address| address.get("without").is_some()));
    let page = Arc::new(page);
    let checked = page.clone();
    let body = reactive(move || match asks.get() && page.claims.verdict() == Verdict::Verified {
        true => untrack(|| what_if::view(app, page.clone(), &own)),
        false => untrack(|| history(app, loading, page.clone(), prepared)),
    });
    with_verdict(&setting, &checked, view! { {body}{app.link_life(setting.words(), None)} }.into_any())
}

fn history(app: App, loading: Loading<Page>, page: Arc<Page>, prepared: Option<Loading<Page>>) -> AnyView {
    let cut_off = app.follow(loading, &page);
    let older = move || load_older(app.access.get_untracked(), loading);
    let older = page.earlier.map(|_| button(app.setting(&page).words().text("load-older"), older));
    let held = page.clone();
    let draw = move |shown: &Shown| {
        let setting = app.setting(&held);
        let copies = downloads::of_row(&app.access.get_untracked(), &setting, &held.shown.reader, shown);
        view! { {lineage(&setting, &shown.document(setting.options()), &held.claims)}{copies} }.into_any()
    };
    view! { {cut_off}{views::viewed(app, &page, prepared, Arc::new(draw))}<div class="more">{older}</div> }.into_any()
}

pub(super) fn load_older(access: Access, loading: Loading<Page>) {
    let Some(Ok(mut page)) = loading.get_untracked() else { return };
    wasm_bindgen_futures::spawn_local(async move {
        let domain = page.shown.versions.newest().name.clone();
        let longer = access.read(&domain, async |client| client.older(&mut page).await).await;
        loading.try_set(Some(longer.map(|_| page)));
    });
}
