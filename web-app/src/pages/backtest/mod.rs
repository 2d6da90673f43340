//! The back-test: history decided again under an edited or dropped domain file. Nothing is written.

mod file;
mod report;

use leptos::prelude::*;
use lineage_audit::Page;
use lineage_rules::whatif::Period;

use super::context::{App, reactive};
use super::forms::{button, input};
use super::shell::heading;
use super::{demo, work};
use crate::components::{Tone, notice};
use crate::jobs::{BacktestAnswer, Job, JobReader};
use crate::platform::{keep_typed, typed, zone};

const INVITATION: &str = "Change a rule, then run the back-test. It runs in this browser and writes nothing.";

pub fn page(app: App, domain: String) -> AnyView {
    let loading = app.read(&domain, async |client| client.list(vec![("limit", "1".into())]).await);
    view! {
        {demo::bar(app, domain.clone())}
        {heading(app, &domain, "What if the rules were different?".into())}
        {app.checked(loading, move |page| editor(app, &page))}
    }
    .into_any()
}

fn editor(app: App, page: &Page) -> AnyView {
    if !page.audits() {
        return notice(Tone::Calm, "A back-test reads every record, so only an auditor can run one.".into_any());
    }
    let (setting, logged) = (app.setting(page), page.shown.versions.newest().clone());
    let in_force = StoredValue::new(file::as_yaml(&logged.definition));
    let [typed_name, tested_name] = ["typed", "tested"].map(|what| format!("backtest/{}/{what}", logged.name));
    let text = RwSignal::new(typed(&typed_name).unwrap_or_else(|| in_force.get_value()));
    let is_edited = Memo::new(move |_| text.get() != in_force.get_value());
    // The file that was last run, or why it could not be read. Coming back to the page runs it again.
    let tested = RwSignal::new(typed(&tested_name).map(Ok::<String, String>));
    Effect::new(move || keep_typed(&typed_name, Some(text.get()).filter(|_| is_edited.get())));
    Effect::new(move || keep_typed(&tested_name, tested.get().and_then(Result::ok)));
    let run = move |file: Result<String, String>| {
        tested.try_set(Some(file));
        let first_page = app.address().without(&report::PAGES);
        if first_page != app.address() {
            app.router.go(&first_page.href());
        }
    };
    let take = move |files: Option<web_sys::FileList>| {
        let Some(chosen) = files.and_then(|files| files.get(0)) else { return };
        wasm_bindgen_futures::spawn_local(async move {
            let read = file::read(&chosen).await;
            read.iter().for_each(|read| drop(text.try_set(read.clone())));
            run(read);
        });
    };
    let (from, before) = (app.router.param("from"), app.router.param("before"));
    let zone = format!("Days are those of {}. Decisions outside them stand as logged.", logged.timezone);
    let answer = reactive(move || {
        let file = match tested.get() {
            None => return view! { <p class="muted">{INVITATION}</p> }.into_any(),
            Some(Err(problem)) => return refused(&problem),
            Some(Ok(file)) => file,
        };
        let period = match period(from.get(), before.get(), &logged.timezone) {
            Ok(period) => period,
            Err(problem) => return view! { <p class="notice" data-tone="warn" role="alert">{problem}</p> }.into_any(),
        };
        let source = JobReader::new(app.access.get_untracked(), &logged.name, &setting.language);
        let setting = setting.clone();
        work::run(Job::Backtest { source, file, period }, move |answer: Result<BacktestAnswer, String>| {
            answer.map_or_else(|problem| refused(&problem), |answer| report::report(app, &setting, answer))
        })
    });
    let set_day = move |name: &'static str| -> Box<dyn Fn(String)> {
        Box::new(move |day| app.router.go(&app.address().without(&report::PAGES).with(name, [day]).href()))
    };
    let discard = reactive(move || {
        let discard = move || {
            text.set(in_force.get_value());
            tested.set(None);
        };
        is_edited.get().then(|| button("Discard the edits", discard)).into_any()
    });
    let on_drop = move |event: web_sys::DragEvent| {
        let files = event.data_transfer().and_then(|data| data.files()).filter(|files| files.length() > 0);
        if files.is_some() {
            event.prevent_default();
        }
        take(files);
    };
    let on_choice = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        take(input.files());
        // So that choosing the same file again, once mended, is a change.
        input.set_value("");
    };
    view! {
        <div class="worlds editor" on:dragover=|event| event.prevent_default() on:drop=on_drop>
            <div>
                <label class="field">
                    <span>"The domain file: edit it, or drop another here"</span>
                    <textarea rows="24" spellcheck="false" wrap="off" prop:value=text on:input=move |event| text.set(event_target_value(&event)) />
                </label>
                <div class="toolbar filters">
                    {input("From", "date", from, set_day("from"))}
                    {input("Before", "date", before, set_day("before"))}
                    <p class="muted hint">{zone}</p>
                </div>
                <div class="toolbar">
                    {button("Run the back-test", move || run(Ok(text.get_untracked())))}
                    {discard}
                    <input type="file" aria-label="Choose a domain file" accept=".yaml,.yml,.json" on:change=on_choice />
                </div>
            </div>
            <div>{answer}</div>
        </div>
    }
    .into_any()
}

fn refused(problem: &str) -> AnyView {
    view! { <p class="notice" data-tone="warn" role="alert">{format!("This file cannot be used: {problem}")}</p> }
        .into_any()
}

fn period(from: Option<String>, before: Option<String>, zone: &str) -> Result<Period, String> {
    let start =
        |day: String| zone::instant(&day, zone).ok_or_else(|| format!("“{day}” cannot be read as a day in {zone}."));
    let period = Period { from: from.map(start).transpose()?, before: before.map(start).transpose()? };
    if period.is_empty() { Err("“From” must be earlier than “Before”.".into()) } else { Ok(period) }
}
