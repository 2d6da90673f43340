//! Whether anyone has checked the answer outside the log, and the form for saying that you have.

use leptos::prelude::*;
use lineage_api::world::ConfirmationReply;
use lineage_audit::walk::{Outside, OutsideCheck, OutsideResult, Walk};
use lineage_audit::{CheckError, Transport};
use lineage_proof::log::Digest;

use crate::components::{Icon, Tone, disclosure};
use crate::pages::context::{App, Loading};
use crate::platform::{Access, keep_typed, typed};

fn look(outside: Outside) -> (Tone, Icon) {
    match outside {
        Outside::Unverified => (Tone::Warn, Icon::Dash),
        Outside::Confirmed => (Tone::Good, Icon::Tick),
        Outside::Contradicted => (Tone::Bad, Icon::Alert),
    }
}

/// `logged` outlives each drawing of the walk, and says what became of the reader's own check.
pub fn outside(app: App, walk: &Walk, loading: Loading<Walk>, logged: RwSignal<String>) -> AnyView {
    let subject = walk.subject;
    let is_unknown = walk.checks_withheld && walk.outside == Outside::Unverified;
    let (tone, shape) = if is_unknown { (Tone::Calm, Icon::Lock) } else { look(walk.outside) };
    let findings = walk.confirmations.iter().map(|confirmation| {
        let agrees = confirmation.finding.result == OutsideResult::Confirmed;
        let (tone, _) = look(if agrees { Outside::Confirmed } else { Outside::Contradicted });
        view! { <li data-tone=tone.name()>{confirmation.sentence()}</li> }
    });
    view! {
        <section class="card outside" data-outside=walk.outside_word() aria-label="Outside confirmations">
            <p>{tone.badge(shape, walk.outside_word())}" "{walk.outside_sentence()}</p>
            <ul>{findings.collect_view()}</ul>
            <p role="status">{logged}</p>
            {disclosure("Log a check of your own".into(), Box::new(move || untrack(|| form(app, subject, loading, logged))))}
        </section>
    }
    .into_any()
}

fn field(label: &'static str, hint: &'static str, kind: &'static str, typed: RwSignal<String>) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input type=kind placeholder=hint required autocomplete="off" prop:value=typed
                on:input=move |event| typed.set(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

/// A field's text, which is kept until it is emptied.
fn kept(reference: Digest, field: &str) -> (String, RwSignal<String>) {
    let name = format!("check/{reference}/{field}");
    let text = RwSignal::new(typed(&name).unwrap_or_default());
    let own = name.clone();
    Effect::new(move || keep_typed(&own, Some(text.get()).filter(|text| !text.is_empty())));
    (name, text)
}

/// Gives its entry.
async fn send(access: Access, check: &OutsideCheck) -> Result<u64, String> {
    let reply = access.wire().request("/v1/confirmations", Some(lineage_api::to_json(check))).await;
    match reply.map(|reply| serde_json::from_slice::<ConfirmationReply>(&reply)) {
        Ok(Ok(reply)) => Ok(reply.entry_index),
        Err(error @ CheckError::Refused { .. }) if !error.may_pass() => {
            Err(format!("That did not go through: {error}."))
        }
        _ => {
            Err("No answer came, so it may or may not be in the log. Send it again: it will be logged only once."
                .into())
        }
    }
}

fn form(app: App, reference: Digest, loading: Loading<Walk>, logged: RwSignal<String>) -> AnyView {
    let fields = ["source", "finding", "result"].map(|field| kept(reference, field));
    let [source, finding, result] = fields.each_ref().map(|(_, text)| *text);
    let [token, problem] = std::array::from_fn(|_| RwSignal::new(String::new()));
    let sending = RwSignal::new(false);
    let access = app.access.get_untracked();
    let sign = access
        .token
        .is_none()
        .then(|| field("An admin's or an auditor's token", "From lineage token new", "password", token));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        if sending.get_untracked() {
            return;
        }
        let [source, finding, token] = [source, finding, token].map(|typed| typed.get_untracked().trim().to_owned());
        let agrees = result.get_untracked() == OutsideResult::Confirmed.name();
        let result = if agrees { OutsideResult::Confirmed } else { OutsideResult::Contradicted };
        let check = OutsideCheck { reference, source, finding, result, once: true };
        let access = Access { token: access.token.clone().or(Some(token)), ..access.clone() };
        let fields = fields.clone();
        sending.set(true);
        problem.set(String::new());
        wasm_bindgen_futures::spawn_local(async move {
            match send(access, &check).await {
                Ok(entry) => {
                    for (name, text) in fields {
                        keep_typed(&name, None);
                        text.try_set(String::new());
                    }
                    let is_listed = super::refresh(app, loading).await.is_ok();
                    let rest = if is_listed { "" } else { " The list above could not be fetched again." };
                    logged.try_set(format!("Your check is in the log, as entry {entry}.{rest}"));
                }
                Err(why) => drop(problem.try_set(why)),
            }
            sending.try_set(false);
        });
    };
    let choice = move |outcome: OutsideResult, words: &'static str| {
        view! {
            <label class="choice">
                <input type="radio" name="result" required prop:checked=move || result.get() == outcome.name()
                    on:change=move |_| result.set(outcome.name().into()) />
                <span>{words}</span>
            </label>
        }
    };
    view! {
        <form class="finding" on:submit=submit>
            {field("What did you check it against?", "The git history, a binary, a bank statement", "text", source)}
            {field("What did you find?", "", "text", finding)}
            <div>{choice(OutsideResult::Confirmed, "It confirms the answer")}{choice(OutsideResult::Contradicted, "It contradicts the answer")}</div>
            {sign}
            <p class="muted">"It goes into the log for good, under your name."</p>
            <p role="alert">{problem}</p>
            <div><button class="button primary" aria-disabled=move || sending.get().to_string()>"Log this check"</button></div>
        </form>
    }
    .into_any()
}
