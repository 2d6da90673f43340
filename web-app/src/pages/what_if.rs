//! The What-if page: what happened to a row, beside what would have.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::Page;
use lineage_explain::document::Document;
use lineage_proof::value::{Gap, Name, Value};
use lineage_rules::whatif::{Mode, Question};

use super::context::{App, reactive};
use super::forms::select;
use super::work;
use crate::components::{Setting, Tone, branches, link, notice, section, state, status};
use crate::jobs::{Job, JobReader, WhatIfAnswer, refold};
use crate::platform::words::text;

pub fn view(app: App, page: Arc<Page>, document: &Document) -> AnyView {
    let (setting, domain, mode) = (app.setting(&page), document.domain.clone(), app.router.param("mode"));
    let without = Memo::new(move |_| app.router.address.with(|address| address.all("without")));
    let titles: Vec<_> =
        document.lineage.iter().map(|item| (item.effect_id.clone(), item.account.title.clone())).collect();
    let words = setting.words();
    let title = move || {
        let named = without.get().into_iter().map(|id| match titles.iter().find(|(known, _)| *known == id) {
            Some((_, title)) => format!("{} ({id})", words.quoted(title)),
            None => id,
        });
        words.say("if-question", &[("a", &words.all_of(&named.collect::<Vec<_>>()))])
    };
    let modes = vec![(String::new(), text("if-replay")), ("refold".into(), text("if-refold"))];
    let back = link(Some(app.address().without(&["without", "mode"]).href()), text("back-to-history"));
    let backtest = page.audits().then(|| {
        link(
            Some(crate::platform::base::href(PagePath::Backtest { domain: &domain })),
            "What if the rules were different?",
        )
    });
    let own = (page.audits() && app.address().get("view").is_some())
        .then(|| notice(Tone::Calm, "A what-if shows all that you see, and not the view that you chose.".into_any()));
    let choices = choices(app, &setting, document, without);
    let answer = reactive(move || {
        let mode = if mode.get().as_deref() == Some("refold") { Mode::Refold } else { Mode::Replay };
        let question = Question {
            subject: page.shown.subject.clone(),
            without: without.get().iter().map(Name::new).collect(),
            mode,
        };
        untrack(|| ask(app, &page, question))
    });
    view! {
        <h2 class="question">{title}</h2>
        {own}
        <div class="toolbar">{select(&text("if-method"), modes, mode, move |mode| app.router.set("mode", mode))}{back}{backtest}</div>
        <div class="lineage">
            <div class="current">{choices}</div>
            <div>{answer}</div>
        </div>
    }
    .into_any()
}

/// The row's decisions, any of which may be left out.
fn choices(app: App, setting: &Setting, document: &Document, without: Memo<Vec<String>>) -> AnyView {
    let choices = document.lineage.iter().filter(|item| item.kind.is_decision()).map(|item| {
        let (id, own) = (item.effect_id.to_string(), item.effect_id.to_string());
        let toggle = move |event| {
            let others = without.get_untracked().into_iter().filter(|other| *other != id);
            let chosen = others.chain(event_target_checked(&event).then(|| id.clone()));
            app.router.go(&app.address().with("without", chosen).href());
        };
        view! {
            <label class="choice">
                <input type="checkbox" prop:checked=move || without.get().contains(&own) on:change=toggle />
                <span>{format!("{} ({})", item.account.title, item.effect_id)}</span>
                {status(setting, item.status)}
            </label>
        }
    });
    view! { <fieldset class="card"><legend>{text("if-leave-out")}</legend>{choices.collect_view()}</fieldset> }
        .into_any()
}

fn ask(app: App, page: &Page, question: Question) -> AnyView {
    let (setting, domain, mode) = (app.setting(page), page.shown.versions.newest().name.clone(), question.mode);
    let (entity, language) =
        (question.subject.as_ref().map(|row| row.entity.clone()).unwrap_or_default(), setting.language.clone());
    let draw = move |answer| worlds(&setting, &entity, mode, &answer);
    if mode == Mode::Replay {
        return work::run(
            Job::WhatIf { source: JobReader::new(app.access.get_untracked(), &domain, &language), question },
            draw,
        );
    }
    let mut page = page.clone();
    let answer = app.read(&domain, async move |client| refold(client, &mut page, &question).await);
    reactive(move || match answer.get() {
        None => view! { <p class="muted">{text("if-folding")}</p> }.into_any(),
        Some(Ok(answer)) => draw(answer),
        Some(Err(error)) => work::unanswered(&error),
    })
}

fn worlds(setting: &Setting, entity: &str, mode: Mode, answer: &WhatIfAnswer) -> AnyView {
    let (actual, other) = (answer.actual.as_ref(), answer.other.as_ref());
    let holds = |gap: Gap| {
        let mut fields = other.and_then(|state| state.as_object()).into_iter().flatten();
        fields.any(|(_, held)| *held == Value::Gap(gap).to_json())
    };
    let is_same = match actual == other {
        _ if holds(Gap::Unloaded) || !answer.flips.undecided.is_empty() => "if-in-part",
        true if holds(Gap::Withheld) => "if-seen-same",
        true => "if-same",
        false => "if-differs",
    };
    let flips = match (mode, answer.flips.count) {
        (Mode::Refold, _) => text("if-none-decided"),
        (_, 0) if answer.flips.undecided.is_empty() => text("if-none-seen"),
        (_, 0) => text("if-none-known"),
        (_, count) => setting.words().count("if-flips", count as u64, &[]),
    };
    let masked = answer.masked.then(|| {
        let words = text("if-masked");
        view! { <div data-masked="true">{notice(Tone::Warn, words.into_any())}</div> }
    });
    let fallen = (!answer.fallen.is_empty()).then(|| branches(setting, text("if-fallen"), &answer.fallen));
    let has_flips = answer.flips.count > 0 || !answer.flips.undecided.is_empty();
    view! {
        <div data-answer=if mode == Mode::Replay { "replay" } else { "refold" }>
            <p class="outcome" role="status">{format!("{} {flips}", text(is_same))}</p>
            {masked}
            <div class="worlds">
                <div data-world="actual">{section(text("if-actual"), state(setting, entity, actual, other))}</div>
                <div data-world="other">{section(text("if-other"), state(setting, entity, other, actual))}</div>
            </div>
            {has_flips.then(|| section(text("if-flipped"), view! { {work::flips(setting, &answer.flips)}{fallen} }.into_any()))}
        </div>
    }
    .into_any()
}
