//! The decisions of a file or an export that has checked out, a page at a time.

use leptos::prelude::*;
use lineage_audit::{CheckError, Excerpt, Section, Trust};
use lineage_explain::document::Options;
use lineage_proof::record::bundle::Bundle;

use super::answer::AuditRun;
use crate::components::{Setting, timeline};
use crate::jobs::{ExcerptOrder, Job};
use crate::pages::context::reactive;
use crate::pages::forms::{button, select};
use crate::pages::work::unanswered;
use crate::platform::task::{Stage, Task};

/// `trust` holds the checkpoint that `sections` were proved into.
pub fn decisions(run: AuditRun, trust: Trust, sections: &[Section]) -> AnyView {
    let files: Vec<_> = sections.iter().filter_map(|one| one.detail.domain.clone().zip(one.detail.file)).collect();
    let Some((first, _)) = files.first() else { return ().into_any() };
    let domain = RwSignal::new(first.clone());
    let excerpt = RwSignal::new(Excerpt::default());
    let switch = (files.len() > 1).then(|| {
        let names = files.iter().map(|(name, _)| (name.clone(), name.clone())).collect();
        select("Domain", names, Memo::new(move |_| Some(domain.get())), move |name| {
            excerpt.update(|excerpt| excerpt.before = None);
            domain.set(name);
        })
    });
    let list = reactive(move || {
        let chosen = domain.get();
        let Some((domain, file)) = files.iter().find(|(name, _)| *name == chosen).cloned() else {
            return ().into_any();
        };
        let order =
            ExcerptOrder { access: run.access.clone(), trust: (&trust).into(), domain, file, excerpt: excerpt.get() };
        untrack(|| page(&run, order, excerpt))
    });
    let typed = RwSignal::new(String::new());
    let search = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        excerpt.set(Excerpt { search: typed.get_untracked(), before: None });
    };
    view! {
        <section class="reading">
            <h2>"The decisions that were checked"</h2>
            <form class="ask" role="search" on:submit=search>
                {switch}
                <label class="field">
                    <span>"An effect id, a row, a user, an intent or a status"</span>
                    <input type="search" autocomplete="off" on:input=move |event| typed.set(event_target_value(&event)) />
                </label>
                <button class="button">"Find"</button>
            </form>
            {list}
        </section>
    }
    .into_any()
}

fn page(run: &AuditRun, order: ExcerptOrder, excerpt: RwSignal<Excerpt>) -> AnyView {
    let (domain, trust, language) = (order.domain.clone(), Trust::from(order.trust.clone()), run.language.clone());
    let task = Task::<Vec<u8>>::start(&Job::Excerpt(order), run.file.get_value().into());
    reactive(move || match task.stage.get() {
        Stage::Running(at) => {
            let share = at.total.filter(|total| *total > 1).map(|total| format!(" {}%", at.done * 100 / total));
            view! { <p class="muted">"Reading the file…"{share}</p> }.into_any()
        }
        Stage::Cancelled => ().into_any(),
        Stage::Done(bundle) => {
            let listed =
                bundle.and_then(|bundle| untrack(|| listed(&bundle, &domain, trust.clone(), &language, excerpt)));
            listed.unwrap_or_else(|error| unanswered(&error))
        }
    })
}

fn listed(
    bundle: &[u8],
    domain: &str,
    trust: Trust,
    language: &str,
    excerpt: RwSignal<Excerpt>,
) -> Result<AnyView, CheckError> {
    let page = Excerpt::open(&Bundle::from_bytes(bundle)?, domain, trust)?;
    let setting = Setting { language: language.into(), versions: page.shown.versions.clone(), links: None };
    let document = page.shown.document(Options { recourse: false, ..setting.options() });
    if document.lineage.is_empty() {
        return Ok(view! { <p class="muted" role="status">"No decision of this file matches."</p> }.into_any());
    }
    let turn_to = move |before| move || excerpt.update(|excerpt| excerpt.before = before);
    let older = document.next.map(|next| button("Older decisions", turn_to(Some(next))));
    let newest = excerpt.get_untracked().before.map(|_| button("Back to the newest", turn_to(None)));
    Ok(view! { {timeline(&setting, &document)}<p class="toolbar">{older}{newest}</p> }.into_any())
}
