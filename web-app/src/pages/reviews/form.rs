//! The reviewer's form. What was typed stays in its box until the server has logged it.

use leptos::html::Textarea;
use leptos::prelude::*;
use lineage_api::parameter::LANG;
use lineage_api::{Id, ReviewBody, ReviewSummary, escape, query, to_json};
use lineage_audit::{CheckError, Reply, Transport};
use lineage_explain::words::Words;
use lineage_proof::record::Status;
use lineage_rules::review::{MAX_STATEMENT, Outcome};

use super::super::context::{App, load, reactive};
use crate::components::{Tone, notice};

#[derive(Clone, Copy)]
enum Action {
    Review(Outcome),
    /// A dry run of confirming.
    Forecast,
}

/// The forms about one decision.
#[derive(Clone)]
pub struct CaseForms {
    pub app: App,
    pub words: Words,
    pub domain: String,
    pub effect_id: String,
}

impl CaseForms {
    /// A 409 that holds a review was logged, or would be, and so counts as an answer.
    async fn post(self, action: Action, words: String) -> Result<ReviewSummary, CheckError> {
        let effect_id = Id(self.effect_id.as_str().into());
        let review = |outcome, dry_run| {
            to_json(&ReviewBody {
                effect_id: effect_id.clone(),
                outcome,
                reason: words.clone(),
                overturn: false,
                correction: None,
                dry_run,
            })
        };
        let (route, body) = match action {
            Action::Review(outcome) => ("review", review(outcome, false)),
            Action::Forecast => ("review", review(Outcome::Confirm, true)),
        };
        let access = self.app.access.get_untracked();
        let pairs = access.reading_as().into_iter().chain([LANG.is(self.words.preference())]);
        let path = format!("/api/agent/{}/{route}?{}", escape(&self.domain), query(pairs));
        let reply: Reply = access.wire().send(&path, Some(body)).await.map_err(CheckError::Unreachable)?;
        if let Ok(answer) = serde_json::from_slice(&reply.body) {
            return Ok(answer);
        }
        reply.success().and(Err(CheckError::Unusable("the answer is not from a Lineage server".into())))
    }

    /// Pins the new record, so that the page, drawn again, fails if the server leaves it out.
    fn show(&self, answer: &ReviewSummary) {
        super::appeal::note_sent(&self.effect_id);
        self.app.show_logged()(answer.receipt.as_ref().map(|receipt| receipt.record.to_string()));
    }

    fn failure(&self, error: &CheckError) -> String {
        match error {
            CheckError::Unreachable(_) => self.words.text("not-sent"),
            _ if error.is_expired() => self.words.text("expired-unsent"),
            CheckError::Refused { message, .. } => self.words.say("refused", &[("why", message)]),
            _ => self.words.say("refused", &[("why", &error.to_string())]),
        }
    }

    /// A box for words, under the message `field`, and a button for each `(label, action)`. The first is the main one.
    fn form(self, field: &'static str, choices: Vec<(&str, Action)>, focus: bool) -> AnyView {
        let (words, area) = (self.words, NodeRef::<Textarea>::new());
        let (busy, problem) = (RwSignal::new(false), RwSignal::new(String::new()));
        area.on_load(move |area| _ = focus.then(|| area.focus()));
        let buttons = choices.into_iter().enumerate().map(|(position, (label, action))| {
            let target = self.clone();
            let send = move |_| {
                let Some(area) = area.get_untracked().filter(|_| !busy.get_untracked()) else { return };
                let (target, typed) = (target.clone(), area.value());
                if typed.trim().is_empty() || typed.chars().count() > MAX_STATEMENT {
                    problem.set(words.count("length", MAX_STATEMENT as u64, &[]));
                    area.focus().ok();
                    return;
                }
                busy.set(true);
                problem.set(String::new());
                wasm_bindgen_futures::spawn_local(async move {
                    match target.clone().post(action, typed).await {
                        Ok(answer) if !busy.is_disposed() => target.show(&answer),
                        Ok(_) => {}
                        Err(error) => drop((problem.try_set(target.failure(&error)), busy.try_set(false))),
                    }
                });
            };
            view! {
                <button type="button" class="button" class:primary=position == 0 aria-disabled=move || busy.get().to_string() on:click=send>
                    {words.text(label)}
                </button>
            }
        });
        view! {
            <div class="step words-form">
                <label class="field">
                    <b>{words.text(field)}</b>
                    <span>{words.text(&format!("{field}-hint"))}</span>
                    <textarea rows="5" dir="auto" aria-required="true" node_ref=area on:input=move |_| problem.set(String::new())></textarea>
                </label>
                <p class="problem" role="alert">{problem}</p>
                <div class="choices">{buttons.collect_view()}</div>
            </div>
        }
        .into_any()
    }

    pub fn review(self) -> AnyView {
        let choices = [Outcome::Confirm, Outcome::Reject].map(|outcome| (outcome.name(), Action::Review(outcome)));
        view! { {self.clone().forecast()}{self.form("reason", choices.into(), false)} }.into_any()
    }

    /// A review is settled even if its decision fails, so the reviewer is told beforehand. It is the server's word.
    fn forecast(self) -> AnyView {
        let answer = load(self.clone().post(Action::Forecast, "A dry run".into()));
        reactive(move || {
            let (tone, said) = match answer.get() {
                Some(Ok(answer)) => match answer.status() {
                    None => return ().into_any(),
                    Some(Status::Confirmed) => (Tone::Good, self.words.text("would-pass")),
                    Some(_) => (Tone::Warn, self.words.say("would-fail", &[("why", &answer.reasons().join(" "))])),
                },
                Some(Err(error)) => (Tone::Calm, self.words.say("no-forecast", &[("why", &error.to_string())])),
                None => return ().into_any(),
            };
            view! { <div class="step forecast">{notice(tone, said.into_any())}</div> }.into_any()
        })
    }
}
