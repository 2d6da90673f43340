//! A decision's case: each appeal, review, new decision and reversal, in order.

use leptos::html::Section;
use leptos::prelude::*;
use lineage_explain::document::{CaseEvent, EventKind, Item, ReviewState, ReviewView};
use lineage_explain::words::Words;
use lineage_proof::record::Status;
use lineage_proof::value::{Day, Value};

use super::{Icon, Setting, Tone, hash, icon, link, paragraphs, time};

/// `end` stands beneath the last event, and `takes_focus` moves the keyboard here. Nothing if there is nothing to tell.
pub fn case(setting: &Setting, item: &Item, end: Option<AnyView>, takes_focus: bool) -> Option<AnyView> {
    let is_bare = item.case.is_empty() && end.is_none();
    if is_bare && item.review.is_none() {
        return None;
    }
    let words = setting.words();
    let title = words.text(if item.case.is_empty() { "review" } else { "case" });
    let state = item.review.as_ref().map(|review| if review.state == ReviewState::Open { "open" } else { "settled" });
    let due = item.review.as_ref().and_then(|review| due(words, review));
    let section = NodeRef::<Section>::new();
    section.on_load(move |section| _ = takes_focus.then(|| section.focus()));
    let card = view! {
        <section class="card review" data-review=state tabindex="-1" aria-label=title.clone() node_ref=section>
            <div class="entry-head"><h2>{title.clone()}</h2>{due}</div>
            {is_bare.then(|| view! { <p class="step">{words.text("referred")}</p> })}
            {events(setting, &item.case)}
            {end}
        </section>
    };
    Some(card.into_any())
}

/// Of an open review. Whether it is late is told by this device's clock, and only once the day has ended everywhere.
pub fn due(words: Words, review: &ReviewView) -> Option<AnyView> {
    const DAY_MS: f64 = 86_400_000.0;
    let day: Day = review.due.parse().ok().filter(|_| review.state == ReviewState::Open)?;
    let date = [("date", &*words.day(day))];
    Some(match js_sys::Date::now() / DAY_MS > day.number() as f64 + 1.5 {
        true => Tone::Bad.badge(Icon::Alert, words.say("overdue", &date)),
        false => Tone::Warn.badge(Icon::Clock, words.say("due", &date)),
    })
}

pub fn events(setting: &Setting, events: &[CaseEvent]) -> Option<AnyView> {
    let listed = events.iter().map(|happened| event(setting, happened));
    (!events.is_empty()).then(|| view! { <ol class="case">{listed.collect_view()}</ol> }.into_any())
}

fn event(setting: &Setting, event: &CaseEvent) -> AnyView {
    let words = setting.words();
    let (tone, shape) = match event.status {
        Some(status) => Tone::of(status),
        None if event.kind == EventKind::Reversed => Tone::of(Status::Reversed),
        None => (Tone::Calm, Icon::Person),
    };
    let who = event.by.as_ref().filter(|_| !event.own).and_then(|by| by.id.as_text());
    let is_own_appeal = event.own && event.kind == EventKind::Appealed;
    let receipt = is_own_appeal.then(|| view! { <span>{words.text("case-receipt")}" "{hash(event.record)}</span> });
    let href = setting.decision_href(&event.effect_id).filter(|_| event.kind == EventKind::DecidedAgain);
    view! {
        <li data-place=event.entry_index.to_string()>
            <span class="dot" data-tone=tone.name()>{icon(shape)}</span>
            <div class="entry">
                <p><b>{event.title.clone()}</b></p>
                <p class="meta">
                    {time(setting, event.at)}
                    {who.and_then(|id| super::user(id))}
                    {receipt}
                    {href.map(|href| link(Some(href), words.text("case-see-decision")))}
                </p>
                {quotation(words, &event.said)}
                {paragraphs(&event.notes)}
            </div>
        </li>
    }
    .into_any()
}

/// Someone's own words, with their line breaks and their direction. A long text scrolls within its box.
fn quotation(words: Words, said: &Value) -> Option<AnyView> {
    const LONG: usize = 400;
    let Some(text) = said.as_text() else {
        let lacking = words.say("case-words-lacking", &[("gap", if *said == Value::ERASED { "erased" } else { "" })]);
        return said.is_hidden().then(|| view! { <p class="said muted">{lacking}</p> }.into_any());
    };
    let is_long = text.len() > LONG || text.lines().count() > 6;
    let quoted = view! {
        <blockquote class="said" class:long=is_long dir="auto" tabindex=is_long.then_some("0")>{text.to_string()}</blockquote>
    };
    Some(quoted.into_any())
}
