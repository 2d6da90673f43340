//! A person looks again: all that is done about a case on a Decision page, and the reviewers' queue.

mod appeal;
mod asking;
mod assign;
mod conversation;
mod correct;
mod queue;
mod reverse;
mod settle;
mod unsent;

pub use appeal::{ShowLogged, ask, take_just_sent};
pub use conversation::{conversation, files};
use leptos::prelude::*;
use lineage_explain::document::{Item, ReviewView};
use lineage_explain::words::Words;
pub use queue::page;
pub use settle::settling;

fn words(language: &str) -> Words {
    Words::new(language)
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
