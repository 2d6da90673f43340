//! Asking a person to review a decision. It needs no router, so the page and the widget share it.

use std::cell::RefCell;
use std::sync::Arc;

use leptos::html::Textarea;
use leptos::prelude::*;
use lineage_api::{AppealBody, Id, ReviewSummary, escape, query, to_json};
use lineage_audit::{CheckError, Transport};
use lineage_explain::document::{Item, NowState, Shown};
use lineage_explain::words::Words;
use lineage_proof::value::Name;
use lineage_rules::review::MAX_STATEMENT;

use super::super::context::reactive;
use super::unsent::unsent;
use crate::platform::{Access, Draft};

/// Draws the page again, pinned to the record that it is given, so that it fails if the server leaves that out.
pub type ShowLogged = Arc<dyn Fn(Option<String>) + Send + Sync>;

thread_local! {
    /// The decision whose case the reader has just added to, until the page that shows that is drawn.
    static JUST_SENT: RefCell<Option<Name>> = const { RefCell::new(None) };
}

pub fn note_sent(effect_id: &str) {
    JUST_SENT.set(Some(effect_id.into()));
}

pub fn take_just_sent(effect_id: &Name) -> bool {
    JUST_SENT.with_borrow_mut(|sent| sent.take_if(|sent| sent == effect_id).is_some())
}

#[derive(Clone)]
struct Appeal {
    access: Access,
    words: Words,
    domain: Name,
    effect_id: Name,
    draft: Draft,
    show: ShowLogged,
}

/// One button, which opens the form. `None` if this reader is offered no appeal, and had begun none.
pub fn ask(access: &Access, words: Words, shown: &Shown, item: &Item, show: ShowLogged) -> Option<AnyView> {
    let draft = Draft::new(access, shown, &format!("appeal/{}", item.effect_id));
    if !item.now.may_appeal {
        return unsent(words, draft, item);
    }
    let label = words.text(if item.now.state == NowState::UnderReview { "give-view" } else { "ask" });
    let (domain, effect_id) = (shown.versions.newest().name.clone(), item.effect_id.clone());
    let appeal = Appeal { access: access.clone(), words, domain, effect_id, draft, show };
    // Only a click moves the keyboard. A form that a redraw opens again leaves it where it is.
    let clicks = RwSignal::new(0_u32);
    Some(reactive(move || {
        let takes_focus = clicks.get() > 0;
        let clicked = move || clicks.update(|clicks| *clicks += 1);
        untrack(|| match appeal.draft.text() {
            Some(typed) => appeal.clone().form(typed, takes_focus, Box::new(clicked)),
            None => appeal.opener(label.clone(), takes_focus, Box::new(clicked)),
        })
    }))
}

impl Appeal {
    fn opener(&self, label: String, takes_focus: bool, redraw: Box<dyn Fn()>) -> AnyView {
        let (draft, button) = (self.draft.clone(), NodeRef::<leptos::html::Button>::new());
        button.on_load(move |button| _ = takes_focus.then(|| button.focus()));
        let open = move |_| {
            draft.keep("");
            redraw();
        };
        view! { <p class="asking"><button type="button" class="button primary" node_ref=button on:click=open>{label}</button></p> }
            .into_any()
    }

    fn form(self, typed: String, takes_focus: bool, redraw: Box<dyn Fn()>) -> AnyView {
        let (words, area) = (self.words, NodeRef::<Textarea>::new());
        let (busy, problem) = (RwSignal::new(false), RwSignal::new(String::new()));
        area.on_load(move |area| _ = takes_focus.then(|| area.focus()));
        let (kept, dropped) = (self.draft.clone(), self.draft.clone());
        let keep = move |event| {
            kept.keep_words(&event_target_value(&event));
            problem.set(String::new());
        };
        let cancel = move |_| {
            dropped.forget();
            redraw();
        };
        let send = move |_| {
            let Some(area) = area.get_untracked().filter(|_| !busy.get_untracked()) else { return };
            let (appeal, statement) = (self.clone(), area.value());
            if statement.trim().is_empty() || statement.chars().count() > MAX_STATEMENT {
                problem.set(words.count("length", MAX_STATEMENT as u64, &[]));
                area.focus().ok();
                return;
            }
            busy.set(true);
            problem.set(String::new());
            wasm_bindgen_futures::spawn_local(async move {
                if let Err(error) = appeal.send(statement).await {
                    problem.try_set(failure(words, &error));
                    busy.try_set(false);
                }
            });
        };
        view! {
            <div class="card asking words-form">
                <label class="field">
                    <b>{words.text("statement")}</b>
                    <span>{words.text("appeal-hint")}</span>
                    <textarea rows="5" dir="auto" aria-required="true" prop:value=typed node_ref=area on:input=keep></textarea>
                </label>
                <p class="problem" role="alert">{problem}</p>
                <div class="choices">
                    <button type="button" class="button primary" aria-disabled=move || busy.get().to_string() on:click=send>
                        {words.text("send")}
                    </button>
                    <button type="button" class="button" on:click=cancel>{words.text("appeal-cancel")}</button>
                </div>
            </div>
        }
        .into_any()
    }

    async fn send(self, statement: String) -> Result<(), CheckError> {
        let path = format!("/api/agent/{}/appeal?{}", escape(&self.domain), query(self.access.reading_as()));
        let body = to_json(&AppealBody { effect_id: Id(self.effect_id.clone()), statement, lodged_for: None });
        let answer = self.access.wire().request(&path, Some(body)).await?;
        // A hotel's sign-in page also answers 200.
        let answer: ReviewSummary =
            serde_json::from_slice(&answer).map_err(|error| CheckError::Unreachable(error.to_string()))?;
        self.draft.forget();
        note_sent(&self.effect_id);
        (self.show)(answer.receipt.map(|receipt| receipt.record.to_string()));
        Ok(())
    }
}

pub(super) fn failure(words: Words, error: &CheckError) -> String {
    match error {
        CheckError::Refused { status: 401, .. } => words.text("appeal-link-dead"),
        CheckError::Refused { status: 409, .. } => words.text("appeal-too-late"),
        _ if error.may_pass() => words.text("not-sent"),
        _ => words.text("appeal-not-taken"),
    }
}
