//! A person looks again: the appeal and the review on a Decision page, and the reviewers' queue.

mod case;
mod form;
mod queue;

pub use case::{card, summary};
use leptos::prelude::*;
use lineage_explain::document::{Item, ReviewState, ReviewView};
use lineage_explain::words::Words;
use lineage_proof::value::Value;
pub use queue::page;

use crate::components::{Icon, Setting, Tone, time, value};

fn words(language: &str) -> Words {
    Words::new(language)
}

/// Whether it is late is told by this device's clock, and only once the day has ended everywhere.
fn state(words: Words, review: &ReviewView) -> AnyView {
    const DAY_AND_A_HALF: i64 = 36 * 3600;
    let day = format!("{}T00:00:00Z", review.due).parse().unwrap_or_default();
    let date = [("date", &*words.date(day))];
    match review.state {
        ReviewState::Settled => Tone::Calm.badge(Icon::Tick, words.text("settled")),
        _ if js_sys::Date::now() / 1000.0 > (day.seconds() + DAY_AND_A_HALF) as f64 => {
            Tone::Bad.badge(Icon::Alert, words.say("overdue", &date))
        }
        _ => Tone::Warn.badge(Icon::Clock, words.say("due", &date)),
    }
}

/// Someone's own words, with their line breaks and their direction. A long text scrolls within its box.
fn quotation(setting: &Setting, said: &Value) -> AnyView {
    const LONG: usize = 400;
    match said.as_text() {
        Some(text) => {
            let is_long = text.len() > LONG || text.lines().count() > 6;
            view! { <blockquote class="said" class:long=is_long dir="auto" tabindex=is_long.then_some("0")>{text.to_string()}</blockquote> }
                .into_any()
        }
        None => view! { <p class="said">{value(setting, said, None)}</p> }.into_any(),
    }
}

/// How it came before a person: the referral, and each appeal.
fn openings(setting: &Setting, review: &ReviewView) -> AnyView {
    let words = words(&setting.language);
    let appeals = review.appeals.iter().map(|appeal| {
        let who = appeal.appellant.id.as_text().map(|user| view! { <bdi>{user.to_string()}</bdi> });
        view! {
            <div class="step">
                <p class="meta"><b>{words.text("appeal")}</b>{who}{time(setting, appeal.at)}</p>
                {quotation(setting, &appeal.statement)}
            </div>
        }
    });
    let referred = review.referred.then(|| view! { <p class="step">{words.text("referred")}</p> });
    view! { {referred}{appeals.collect_view()} }.into_any()
}

/// What confirming would waive, and what it could not.
fn waiving(words: Words, item: &Item, review: &ReviewView) -> AnyView {
    let failed = &item.account.failed;
    let listed = |heading: &str, is_waived: bool| {
        let mut checks = failed.iter().filter(|check| review.waivable.contains(&check.name) == is_waived).peekable();
        checks.peek()?;
        let reasons = checks.map(|check| view! { <li>{check.reason.clone()}</li> }).collect_view();
        Some(
            view! { <div class="step"><p class="part-title">{words.text(heading)}</p><ul class="plain">{reasons}</ul></div> },
        )
    };
    if item.origin == "recorded" || item.conditions.is_empty() && failed.is_empty() {
        return view! { <p class="step muted">{words.text("outcome-only")}</p> }.into_any();
    }
    view! { {listed("waives", true)}{listed("cannot-waive", false)} }.into_any()
}
