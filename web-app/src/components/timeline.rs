//! A lineage in time, refusals included.

use leptos::prelude::*;
use lineage_explain::document::{Cascade, Document, Item};
use lineage_proof::log::Kind;
use lineage_proof::record::Status;
use lineage_proof::value::{Name, RowKey, Set};
use lineage_proof::verify::{Claims, Verdict};

use super::{
    Setting, Tone, details, disclosure, icon, inferred_cascade, link, now_badge, section, state, summary, time,
};
use crate::platform::words::{about, text};

/// Where there are no links, as in the widget, a caller who provides this as context is told which decision to draw.
#[derive(Clone, Copy)]
pub struct OpenedDecision(pub RwSignal<Option<Name>>);

/// The current state beside the timeline. A state is shown only if the records that it is folded from check out.
pub fn lineage(setting: &Setting, document: &Document, claims: &Claims) -> AnyView {
    let subject = document.subject.as_ref().filter(|_| claims.verdict() == Verdict::Verified);
    let current = subject.map(|row| {
        let is_staff = setting.versions.newest().role(&document.reader.role).is_some_and(|role| role.is_staff());
        let title = match claims.as_of() {
            Some(_) if !is_staff => text("state-now"),
            _ => about("state", &document.size.saturating_sub(1).to_string()),
        };
        section(title, state(setting, &row.entity, document.current_state.as_ref(), None))
    });
    view! {
        <div class="lineage">
            <div class="current">{current}</div>
            <section><h2>{text("history")}</h2>{timeline(setting, document)}</section>
        </div>
    }
    .into_any()
}

/// Newest first.
pub fn timeline(setting: &Setting, document: &Document) -> AnyView {
    let parents: Set<_> = document.lineage.iter().filter_map(|item| item.parent.as_text()).collect();
    let entries = document.lineage.iter().rev().map(|item| {
        // Only the root of a family draws its tree, so a long chain is drawn once.
        let is_root = item.kind == Kind::Recorded && parents.contains(&item.effect_id) && item.parent.is_null();
        let family = is_root.then(|| Cascade::inferred(&item.effect_id, &document.lineage));
        let family = family.map(|family| inferred_cascade(setting, &family, &document.lineage));
        entry(setting, item, document.subject.as_ref(), &document.lineage, family)
    });
    view! { <ol class="timeline">{entries.collect_view()}</ol> }.into_any()
}

fn entry(setting: &Setting, item: &Item, subject: Option<&RowKey>, all: &[Item], family: Option<AnyView>) -> AnyView {
    let (tone, shape) = Tone::now(item);
    let what_if = setting.links.as_ref().zip(subject).filter(|_| item.kind.is_decision());
    let what_if = what_if.map(|(links, row)| {
        let label = about("if-link", &item.effect_id);
        view! { <a class="what-if" href=links.what_if(row, &item.effect_id) aria-label=label>{text("what-if")}</a> }
    });
    let who = item.proposer.as_ref().and_then(|proposer| {
        let (user, role) = (proposer.id.as_text().and_then(|id| super::user(id)), proposer.role.as_text());
        let role = role.map(|role| if user.is_some() { format!(", {role}") } else { role.to_string() });
        (user.is_some() || role.is_some()).then(|| view! { <span>{user}{role}</span> })
    });
    let rows = item.rows.iter().filter(|_| subject.is_none()).take(3);
    let rows = rows.map(|row| view! { <span>{link(setting.row_href(row), setting.row_label(row))}</span> });
    let is_open =
        subject.is_some() && item.kind.is_decision() && matches!(item.status, Status::Rejected | Status::Referred);
    let onward = (is_open || item.review.is_some()).then(|| onward(setting, item)).flatten();
    let (own_setting, own_item) = (setting.clone(), item.clone());
    view! {
        <li data-effect=item.effect_id.to_string() data-status=item.status.name()>
            <span class="dot" data-tone=tone.name()>{icon(shape)}</span>
            <div class="entry">
                <div class="entry-head">
                    <h3>{link(setting.decision_href(&item.effect_id).filter(|_| item.kind.is_decision()), item.account.title.clone())}</h3>
                    {now_badge(item)}
                </div>
                <p class="meta">
                    {time(setting, item.at)}
                    {who}
                    <bdi>{item.effect_id.to_string()}</bdi>
                    {(item.kind == Kind::Recorded).then(|| view! { <span>{text("only-recorded")}</span> })}
                    {rows.collect_view()}
                    {what_if}
                </p>
                {summary(setting, item, subject, all)}
                {onward}
                {family}
                {disclosure(text("details"), Box::new(move || details(&own_setting, &own_item)))}
            </div>
        </li>
    }
    .into_any()
}

/// The way to a decision's own page, with its case and its appeal.
fn onward(setting: &Setting, item: &Item) -> Option<AnyView> {
    let label = setting.words().text("onward");
    let way = match setting.decision_href(&item.effect_id) {
        Some(href) => link(Some(href), label),
        None => {
            let (OpenedDecision(opened), effect_id) = (use_context::<OpenedDecision>()?, item.effect_id.clone());
            let open = move |_| opened.update(|opened| *opened = Some(effect_id.clone()));
            view! { <button type="button" class="button" on:click=open>{label}</button> }.into_any()
        }
    };
    Some(view! { <p class="onward">{way}</p> }.into_any())
}
