//! A decision's review on its own page: asking for one, where it stands, and settling it.

use leptos::html::Section;
use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::{Page, escape};
use lineage_explain::document::{Item, ReviewState, ReviewView};
use lineage_proof::record::Status;
use lineage_rules::review::Case;

use super::super::context::{App, reactive};
use super::form::{CaseForms, take_just_sent};
use super::{openings, state, waiving, words};
use crate::components::{Setting, account, hash, link, paragraphs, section, time};

/// The server decides who may act. This only spares a reader a form that it would refuse.
pub fn card(app: App, page: &Page, item: &Item) -> AnyView {
    let (shown, setting) = (&page.shown, app.setting(page));
    let (words, domain, user) = (words(&setting.language), shown.versions.newest(), &shown.reader.user);
    let (Some(record), Some(role)) = (shown.items.last(), domain.role(&shown.reader.role)) else {
        return ().into_any();
    };
    let case = Case::new(record, shown.related.iter().map(|record| &**record));
    let target = CaseForms { app, words, domain: domain.name.to_string(), effect_id: item.effect_id.to_string() };
    let is_own = record.proposer().is(user);
    let has_appealed = case.appeals().any(|appeal| appeal.proposer().is(user));
    let is_adverse = item.origin == "recorded" || !matches!(item.status, Status::Confirmed | Status::Noted);
    let may_appeal = is_adverse && (is_own || !(role.audits || role.reviews)) && !has_appealed;
    let appeal = (may_appeal && case.admits_appeal().is_ok()).then(|| asking(target.clone(), case.is_open()));
    let Some(review) = &item.review else { return appeal.into_any() };
    let settling = (role.reviews && case.is_open()).then(|| match case.is_own(user) {
        true => view! { <p class="step muted">{words.text("own-proposal")}</p> }.into_any(),
        false => view! { {waiving(words, item, review)}{target.review()} }.into_any(),
    });
    let queue = (role.reviews && !page.confined && !case.is_open()).then(|| {
        let role = app.address().get("as").map(|role| format!("&as={}", escape(&role))).unwrap_or_default();
        view! { <p class="step">{link(Some(format!("{}?domain={}{role}", PagePath::Reviews, domain.name)), words.text("back"))}</p> }
    });
    let own = review.appeals.iter().filter(|appeal| appeal.appellant.id.as_text() == Some(user));
    let receipts = own.map(|appeal| {
        view! { <p class="step muted">{words.count("receipt", appeal.entry_index, &[])}" "{hash(appeal.record)}</p> }
    });
    let (section, is_answer) = (NodeRef::<Section>::new(), take_just_sent());
    section.on_load(move |section| _ = is_answer.then(|| section.focus()));
    let name = if review.state == ReviewState::Open { "open" } else { "settled" };
    view! {
        <section class="card review" data-review=name tabindex="-1" aria-label=words.text("review") node_ref=section>
            <div class="entry-head"><h2>{words.text("review")}</h2>{state(words, review)}</div>
            {outcome(&setting, review)}
            {openings(&setting, review)}
            {receipts.collect_view()}
            {settling}
            {appeal}
            {queue}
        </section>
        {review.outcome.map(|_| view! { <h2>{words.text("original")}</h2> })}
    }
    .into_any()
}

/// For an auditor's view as another reader, in which nothing can be done.
pub fn summary(setting: &Setting, item: &Item) -> Option<AnyView> {
    item.review.as_ref().map(|_| section(words(&setting.language).text("review"), paragraphs(&item.account.review)))
}

/// One button, which opens the form.
fn asking(target: CaseForms, is_waiting: bool) -> AnyView {
    let (opened, label) = (RwSignal::new(false), target.words.text(if is_waiting { "give-view" } else { "ask" }));
    reactive(move || {
        match opened.get() {
        true => view! { <div class="card asking">{untrack(|| target.clone().appeal())}</div> }.into_any(),
        false => view! {
            <p class="asking"><button type="button" class="button primary" on:click=move |_| opened.set(true)>{label.clone()}</button></p>
        }
        .into_any(),
    }
    })
}

/// The reviewer's answer, and the decision that followed from it.
fn outcome(setting: &Setting, review: &ReviewView) -> AnyView {
    let words = words(&setting.language);
    let Some((outcome, at)) = review.outcome.zip(review.reviewed_at) else { return ().into_any() };
    let who = review.reviewer.iter().find_map(|reviewer| reviewer.id.as_text());
    let decision = review.decision.as_ref().map(|decision| {
        view! {
            <div class="step">
                <p class="meta"><b>{words.text("new-decision")}</b>{link(setting.decision_href(&decision.effect_id), words.text("open-it"))}</p>
                {account(setting, decision, &[])}
            </div>
        }
    });
    view! {
        <div class="step">
            <p class="meta">
                <b>{words.text(&format!("found-{}", outcome.name()))}</b>
                {who.map(|user| view! { <bdi>{user.to_string()}</bdi> })}
                {time(setting, at)}
            </p>
            {super::quotation(setting, &review.reason)}
        </div>
        {decision}
    }
    .into_any()
}
