//! The Decision page: the outcome, the reason in the reader's own numbers, and what would have passed.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_audit::{Page, Subject};
use lineage_explain::document::{Cascade, Fact, Item, Options, Shown};
use lineage_explain::words::capitalised;
use lineage_proof::log::Kind;
use lineage_proof::record::Status;

use super::context::{App, Loading, reactive};
use super::shell::heading;
use super::{demo, downloads, reviews, views};
use crate::components::{
    Setting, account, details, disclosure, facts, inferred_cascade, link, paragraphs, section, status, time, verdict,
};
use crate::platform::words::{about, text, words};

/// How many later decisions are searched for the descendants of a recorded one.
const LATER: usize = 500;

pub fn page(app: App, domain: String, effect_id: String) -> AnyView {
    let (asked, receipt) = (Subject::Decision(effect_id.as_str().into()), app.receipt());
    let loading = app.read(&domain, async move |client| client.open(&asked, receipt?).await);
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
    app.follow(loading, &page);
    let line = verdict(&page.claims, &page.shown.document(Options { recourse: false, ..Options::default() }));
    let (prepared, page) = (views::prepare(app, loading, &page), Arc::new(page));
    let held = page.clone();
    let draw = move |shown: &Shown| {
        let setting = app.setting(&held);
        let Some(item) = shown.document(setting.options()).lineage.pop() else { return ().into_any() };
        // Only the reader's own view may act, or ask the server for more.
        let own = (shown.reader == held.shown.reader).then(|| actions(app, &held, &item));
        let copies = downloads::of_decision(app, &held.shown.reader, shown, &item);
        view! { {decision(&setting, item, own, held.confined)}{copies} }.into_any()
    };
    view! { {line}{views::viewed(app, &page, prepared, Arc::new(draw))} }.into_any()
}

/// What stands beneath the account for the reader whose page this is.
fn actions(app: App, page: &Page, item: &Item) -> AnyView {
    let family = (item.kind == Kind::Recorded && !page.confined).then(|| descendants(app, page, item));
    view! { {reviews::card(app, page, item)}{family} }.into_any()
}

pub(super) fn decision(setting: &Setting, item: Item, actions: Option<AnyView>, confined: bool) -> AnyView {
    let told = &item.account;
    // A confined link may not reach the decision's rows.
    let href = |row| setting.row_href(row).filter(|_| !confined);
    let rows = item.rows.iter().map(|row| view! { <span>{link(href(row), setting.row_label(row))}</span> });
    let what_if =
        setting.links.as_ref().zip(item.rows.first()).filter(|_| item.status == Status::Confirmed && !confined);
    let what_if = what_if.map(|(links, row)| link(Some(links.what_if(row, &item.effect_id)), text("what-if")));
    let listed = |title, listed: &[Fact]| {
        (!listed.is_empty()).then(|| section(text(title), facts(listed.iter().map(fact).collect())))
    };
    let computed = (!told.computed.is_empty()).then(|| {
        let values = facts(told.computed.iter().map(fact).collect());
        let tables = told.tables.iter().map(|sentence| view! { <p class="muted">{sentence.clone()}</p> });
        section(text("computed"), view! { {values}{tables.collect_view()} }.into_any())
    });
    let answers: Vec<_> = told.involvement.iter().chain(&told.controller).cloned().collect();
    let actions = actions.or_else(|| reviews::summary(setting, &item));
    // A review's answer is newer than the decision, so it comes first.
    let is_settled = item.review.as_ref().is_some_and(|review| review.outcome.is_some());
    let (news, actions) = if is_settled { (actions, None) } else { (None, actions) };
    let (own_setting, own_item) = (setting.clone(), item.clone());
    view! {
        {news}
        <p class="meta lead">{status(setting, item.status)}{time(setting, item.at)}{rows.collect_view()}{what_if}</p>
        {account(setting, &item, &[])}
        {actions}
        {listed("used", &told.used)}
        {computed}
        {listed("changed", &told.changed)}
        {(!told.withheld.is_empty()).then(|| section(text("withheld"), paragraphs(&told.withheld)))}
        {(!answers.is_empty()).then(|| section(text("answers"), paragraphs(&answers)))}
        <div class="card">{disclosure(text("details"), Box::new(move || details(&own_setting, &own_item)))}</div>
    }
    .into_any()
}

fn fact(fact: &Fact) -> (String, AnyView) {
    let note = fact.note.as_ref().map(|note| view! { <span class="muted">{format!(" ({note})")}</span> });
    (
        capitalised(&fact.label),
        view! { <span class:absent=fact.hidden.is_some()>{fact.value.clone()}</span>{note} }.into_any(),
    )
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
                |_| view! { <p class="muted">{format!("Only the next {} decisions were searched.", items.len())}</p> },
            );
            view! { {inferred_cascade(&setting, &family, &items)}{reach} }.into_any()
        }
        Some(Err(error)) => {
            view! { <p class="muted">{format!("What followed from it is not shown: {error}.")}</p> }.into_any()
        }
        None => ().into_any(),
    })
}
