//! Erasing a person in every domain. A dry run says what would go, and then it asks once.

use leptos::prelude::*;
use lineage_api::{ErasePersonBody, ErasedSummary, ErasureSummary, to_json};

use super::Changes;
use crate::components::{Tone, counted, notice, section};
use crate::pages::context::{App, reactive};
use crate::pages::forms::{ask, button};
use crate::pages::requests::call;

#[derive(Clone)]
enum Stage {
    Idle,
    Working(&'static str),
    /// With the reason.
    Asking(String, ErasedSummary),
    Stopped(String),
}

pub fn form(app: App, user: String, changes: Changes) -> AnyView {
    let stage = RwSignal::new(Stage::Idle);
    let path = StoredValue::new(super::route(&user, "/erase"));
    let send = move |reason: String, dry_run: bool| {
        let body = to_json(&ErasePersonBody { reason: reason.clone(), dry_run });
        let reply = call::<ErasedSummary>(app.access.get_untracked(), path.get_value(), Some(body));
        stage.set(Stage::Working(if dry_run { "Looking for what would go…" } else { "Erasing…" }));
        wasm_bindgen_futures::spawn_local(async move {
            match reply.await {
                Ok(summary) if dry_run => drop(stage.try_set(Stage::Asking(reason, summary))),
                Ok(summary) => drop(changes.try_set(Some(summary))),
                Err(error) => {
                    drop(stage.try_set(Stage::Stopped(format!("It stopped: {error}. It is safe to try again."))))
                }
            }
        });
    };
    let next = reactive(move || match stage.get() {
        Stage::Idle => ().into_any(),
        Stage::Working(words) => view! { <p class="muted">{words}</p> }.into_any(),
        Stage::Stopped(words) => notice(Tone::Warn, words.into_any()),
        Stage::Asking(reason, summary) => {
            let values: usize = summary.domains.iter().map(|it| it.erasure.part_count).sum();
            let waits = summary.domains.iter().any(|it| !it.erasure.waits.is_empty());
            let action = match (values, waits) {
                (0, false) => None,
                (0, true) => Some("Erase the rest when it is free".into()),
                _ => Some(format!("Erase {} for good", counted(values, "value"))),
            };
            view! {
                {untrack(|| told(app, &summary, "would go"))}
                <div class="choices">
                    {action.map(|action| button(action, move || send(reason.clone(), false)))}
                    {button("Cancel", move || stage.set(Stage::Idle))}
                </div>
            }
            .into_any()
        }
    });
    let body = view! {
        <p>"Destroys their personal values in every domain. The decisions and their proofs stay. It cannot be undone."</p>
        {ask("Reason, which is kept", "A case number, no name", "text", "Preview", Box::new(move |reason| send(reason, true)))}
        <div aria-live="polite">{next}</div>
    };
    section("Erase them", body.into_any())
}

pub fn done(app: App, summary: &ErasedSummary) -> AnyView {
    view! { <div class="notice" data-tone="calm" data-erased role="status">{told(app, summary, "erased")}</div> }
        .into_any()
}

fn told(app: App, summary: &ErasedSummary, verb: &str) -> AnyView {
    let mut sentences = Vec::new();
    for held in &summary.domains {
        let ErasureSummary { part_count, record_count, failing_rules, waits, warnings } = &held.erasure;
        let title = super::title_of(app, &held.domain);
        sentences.push(match part_count {
            0 if waits.is_empty() => format!("{title}: nothing {verb}."),
            0 => format!("{title}: nothing {verb} yet."),
            _ => format!("{title}: {} in {} {verb}.", counted(*part_count, "value"), counted(*record_count, "record")),
        });
        sentences.extend(waits.iter().map(|wait| wait.sentence.clone()).chain(warnings.iter().cloned()));
        sentences.extend(failing_rules.iter().map(|rule| {
            format!(
                "The check “{}” of “{}” needs one of these values, and refuses other people without it.",
                rule.check, rule.intent_id
            )
        }));
    }
    if summary.other_domains > 0 {
        sentences.push(format!(
            "You may not erase in {}, where nothing was looked for.",
            counted(summary.other_domains, "other domain")
        ));
    }
    crate::components::paragraphs(&sentences).into_any()
}
