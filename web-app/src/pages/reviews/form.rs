//! The two forms. What was typed stays in its box until the server has logged it.

use std::sync::atomic::{AtomicBool, Ordering};

use leptos::html::Textarea;
use leptos::prelude::*;
use lineage_audit::{CheckError, Reply, Transport, escape, query};
use lineage_explain::words::Words;
use lineage_rules::review::MAX_STATEMENT;
use serde_json::{Value as Json, json};

use super::super::context::{App, load, reactive};
use crate::components::{Tone, notice};
use crate::platform::Given;

/// Set between a form's answer and the page that shows it, which then takes the keyboard there.
static JUST_SENT: AtomicBool = AtomicBool::new(false);

pub fn take_just_sent() -> bool {
    JUST_SENT.swap(false, Ordering::Relaxed)
}

#[derive(Clone)]
pub struct Target {
    pub app: App,
    pub words: Words,
    pub domain: String,
    pub effect_id: String,
}

impl Target {
    /// A 409 that holds a review was logged, or would be, and so is an answer.
    async fn post(self, route: &str, mut body: Json) -> Result<Json, CheckError> {
        let access = self.app.access.get_untracked();
        let pairs = access.reading_as().into_iter().chain([("lang", self.words.language().into())]);
        let path = format!("/api/agent/{}/{route}?{}", escape(&self.domain), query(pairs));
        body["effectId"] = self.effect_id.into();
        let reply: Reply = access.wire().send(&path, Some(body.to_string())).await.map_err(CheckError::Unreachable)?;
        let answer: Json = serde_json::from_slice(&reply.body).unwrap_or_default();
        if answer["review"].is_object() {
            return Ok(answer);
        }
        reply.success().and(Err(CheckError::Unusable("the answer is not from a Lineage server".into())))
    }

    /// Pins the new record, so that the page, drawn again, fails if the server leaves it out.
    fn show(&self, answer: &Json) {
        let (router, path) = (self.app.router, self.app.address().path);
        let receipt = answer["receipt"]["record"].as_str().map(|record| (path, record.to_owned()));
        JUST_SENT.store(true, Ordering::Relaxed);
        router.give(Given { receipt, ..router.given.get_untracked() });
    }

    fn failure(&self, error: &CheckError) -> String {
        match error {
            CheckError::Unreachable(_) => self.words.text("not-sent"),
            _ if error.is_expired() => self.words.text("expired"),
            CheckError::Refused { message, .. } => self.words.say("refused", &[("why", message)]),
            _ => self.words.say("refused", &[("why", &error.to_string())]),
        }
    }

    /// A box for words, under the message `field`, and a button for each `(label, body)`. The first is the main one.
    fn form(self, route: &'static str, field: &'static str, choices: Vec<(&str, Json)>, focus: bool) -> AnyView {
        let (words, area) = (self.words, NodeRef::<Textarea>::new());
        let (busy, problem) = (RwSignal::new(false), RwSignal::new(String::new()));
        area.on_load(move |area| _ = focus.then(|| area.focus()));
        let buttons = choices.into_iter().enumerate().map(|(position, (label, body))| {
            let target = self.clone();
            let send = move |_| {
                let Some(area) = area.get_untracked().filter(|_| !busy.get_untracked()) else { return };
                let (target, mut body, typed) = (target.clone(), body.clone(), area.value());
                if typed.trim().is_empty() || typed.chars().count() > MAX_STATEMENT {
                    problem.set(words.count("length", MAX_STATEMENT as u64, &[]));
                    area.focus().ok();
                    return;
                }
                body[field] = typed.into();
                busy.set(true);
                problem.set(String::new());
                wasm_bindgen_futures::spawn_local(async move {
                    match target.clone().post(route, body).await {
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

    pub fn appeal(self) -> AnyView {
        self.form("appeal", "statement", vec![("send", json!({}))], true)
    }

    pub fn review(self) -> AnyView {
        let choices = ["confirm", "reject"].map(|outcome| (outcome, json!({"outcome": outcome})));
        view! { {self.clone().forecast()}{self.form("review", "reason", choices.into(), false)} }.into_any()
    }

    /// A review is settled even if its decision fails, so the reviewer is told beforehand. It is the server's word.
    fn forecast(self) -> AnyView {
        let body = json!({"outcome": "confirm", "reason": "A dry run", "dryRun": true});
        let answer = load(self.clone().post("review", body));
        reactive(move || {
            let (tone, said) = match answer.get() {
                Some(Ok(answer)) => match &answer["review"]["decision"] {
                    Json::Null => return ().into_any(),
                    decision if decision["status"] == "confirmed" => (Tone::Good, self.words.text("would-pass")),
                    decision => {
                        let failed = decision["account"]["failed"].as_array().into_iter().flatten();
                        let reasons: Vec<_> = failed.filter_map(|check| check["reason"].as_str()).collect();
                        (Tone::Warn, self.words.say("would-fail", &[("why", &reasons.join(" "))]))
                    }
                },
                Some(Err(error)) => (Tone::Calm, self.words.say("no-forecast", &[("why", &error.to_string())])),
                None => return ().into_any(),
            };
            view! { <div class="step forecast">{notice(tone, said.into_any())}</div> }.into_any()
        })
    }
}
