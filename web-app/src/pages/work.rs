//! Work in the worker, as a page shows it: progress with a way to cancel, and the flips that it found.

use leptos::prelude::*;
use lineage_audit::CheckError;
use lineage_explain::words::capitalised;
use lineage_proof::record::Status;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use super::context::reactive;
use super::forms::button;
use crate::components::{Setting, Tone, link, notice, paragraphs, status};
use crate::jobs::{Flips, Job, Told};
use crate::platform::task::{Stage, Task};
use crate::platform::words::{about, text, words};
use crate::platform::worker::Progress;

/// Starts `job`, and draws its answer when it comes.
pub fn run<A: Clone + DeserializeOwned + Send + Sync + 'static>(
    job: Job,
    draw: impl Fn(A) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let (attempts, draw) = (RwSignal::new(()), std::sync::Arc::new(draw));
    reactive(move || {
        attempts.track();
        let (task, draw) = (Task::<A>::start(&job, JsValue::UNDEFINED), draw.clone());
        let progress =
            Memo::new(move |_| task.stage.with(|stage| if let Stage::Running(at) = stage { Some(*at) } else { None }));
        let is_running = Memo::new(move |_| progress.get().is_some());
        let again = move || button(text("work-again"), move || attempts.set(()));
        reactive(move || match (is_running.get(), task.stage.get_untracked()) {
            (_, Stage::Running(_)) => running(progress, button(text("work-cancel"), move || task.cancel())),
            (_, Stage::Cancelled) => notice(Tone::Calm, view! { <p>{text("work-cancelled")}</p>{again()} }.into_any()),
            (_, Stage::Done(Err(error))) => view! { {unanswered(&error)}{again()} }.into_any(),
            (_, Stage::Done(Ok(answer))) => untrack(|| draw(answer)),
        })
    })
}

fn running(progress: Memo<Option<Progress>>, cancel: AnyView) -> AnyView {
    let words = words();
    let said = move || match progress.get().unwrap_or_default() {
        Progress { done: 0, .. } => words.text("work-starting"),
        Progress { done, total: Some(total), .. } => {
            words.say("work-checked", &[("a", &done.to_string()), ("b", &total.to_string())])
        }
        Progress { done, .. } => words.count("work-fetched", done, &[]),
    };
    view! { <div class="working"><progress aria-label=text("work-progress")></progress><p role="status">{said}</p>{cancel}</div> }
        .into_any()
}

/// Why there is no answer. Only a fault in the records is loud.
pub fn unanswered(error: &CheckError) -> AnyView {
    let (tone, words) = match error {
        CheckError::Fault(fault) => (Tone::Bad, about("work-fault", &fault.to_string())),
        _ if error.is_not_found() => (Tone::Calm, text("work-not-found")),
        _ => (Tone::Calm, about("work-unanswered", &error.to_string())),
    };
    view! { <p class="notice" data-tone=tone.name() role="alert">{words}</p> }.into_any()
}

pub fn flips(setting: &Setting, flips: &Flips) -> AnyView {
    let cut = (flips.count > flips.told.len()).then(|| {
        words().say("if-first-listed", &[("a", &flips.told.len().to_string()), ("b", &flips.count.to_string())])
    });
    view! {
        <ul class="flips">{flips.told.iter().map(|told| flip(setting, told)).collect_view()}</ul>
        {cut.map(|cut| view! { <p class="muted">{cut}</p> })}
        {undecided(setting, &flips.undecided)}
    }
    .into_any()
}

/// Effect ids, each with the checks that could not be run again.
pub fn undecided(setting: &Setting, left: &[(String, String)]) -> AnyView {
    let undecided = left.iter().take(100).map(|(effect_id, checks)| {
        view! { <li>{link(setting.decision_href(effect_id), effect_id)}{format!(": {checks}")}</li> }
    });
    let told = (!left.is_empty()).then(|| {
        let words = words().count("if-undecided", left.len() as u64, &[]);
        notice(Tone::Calm, view! { <p>{words}</p><ul class="undecided">{undecided.collect_view()}</ul> }.into_any())
    });
    told.into_any()
}

pub fn flip(setting: &Setting, told: &Told) -> AnyView {
    let id = if told.to == Status::Confirmed { "if-passes" } else { "if-lifted" };
    let passes =
        told.lifted.as_ref().map(|check| about(id, &capitalised(&words().check(setting.versions.newest(), check))));
    let sentences: Vec<_> = passes.into_iter().chain(told.sentences.iter().cloned()).collect();
    view! {
        <li data-flip=told.effect_id.clone() data-from=told.from.name() data-to=told.to.name() data-check=told.failed_check.clone()>
            <p class="entry-head">
                <strong>{link(setting.decision_href(&told.effect_id), format!("{} ({})", told.title, told.effect_id))}</strong>
                <span class="turn">{text("if-was")}" "{status(setting, told.from)}" "{text("if-would-be")}" "{status(setting, told.to)}</span>
            </p>
            <div class="sentences">{paragraphs(&sentences)}</div>
        </li>
    }
    .into_any()
}
