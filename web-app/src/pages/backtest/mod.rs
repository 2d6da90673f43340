//! The back-test: history decided again under an edited or dropped domain file. Nothing is written.

mod file;

use leptos::prelude::*;
use lineage_audit::Page;

use super::context::{App, reactive};
use super::forms::button;
use super::shell::heading;
use super::{demo, work};
use crate::components::{Setting, Tone, counted, notice, section};
use crate::jobs::{BacktestAnswer, Job, Source};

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
    let text = RwSignal::new(file::as_yaml(&logged.definition));
    // The file that was last run, or why it could not be read.
    let tested = RwSignal::new(None::<Result<String, String>>);
    let take = move |files: Option<web_sys::FileList>| {
        let Some(chosen) = files.and_then(|files| files.get(0)) else { return };
        wasm_bindgen_futures::spawn_local(async move {
            let read = file::read(&chosen).await;
            read.iter().for_each(|read| drop(text.try_set(read.clone())));
            tested.try_set(Some(read));
        });
    };
    let answer = reactive(move || {
        match tested.get() {
        None => view! { <p class="muted">"Change a rule, then run the back-test. It runs in this browser and writes nothing."</p> }.into_any(),
        Some(Err(problem)) => refused(&problem),
        Some(Ok(file)) => {
            let (source, setting) = (Source::new(app.access.get_untracked(), &logged.name, &setting.language), setting.clone());
            work::run(Job::Backtest { source, file }, move |answer: Result<BacktestAnswer, String>| {
                answer.map_or_else(|problem| refused(&problem), |answer| report(&setting, &answer))
            })
        }
    }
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
                <div class="toolbar">
                    {button("Run the back-test", move || tested.set(Some(Ok(text.get_untracked()))))}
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

fn report(setting: &Setting, answer: &BacktestAnswer) -> AnyView {
    let rows = answer.by_rule.iter().map(|tally| {
        view! { <tr><th scope="row">{tally.rule.clone()}</th><td>{tally.now_failing}</td><td>{tally.now_passing}</td></tr> }
    });
    let by_rule = view! {
        <table>
            <thead><tr><th scope="col">"Rule"</th><th scope="col">"Would now stop"</th><th scope="col">"Would now pass"</th></tr></thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    };
    let (flips, decided) = (&answer.flips, counted(answer.decisions, "decision"));
    view! {
        <div data-answer="backtest">
            <p class="outcome" role="status">{format!("{} of {decided} would come out differently.", flips.count)}</p>
            {(flips.count > 0).then(|| section("By rule", by_rule.into_any()))}
            {(flips.count > 0 || !flips.undecided.is_empty()).then(|| section("Verdicts that flip", work::flips(setting, flips)))}
        </div>
    }
    .into_any()
}
