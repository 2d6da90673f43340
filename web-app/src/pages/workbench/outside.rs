//! Whether anyone has checked the answer outside the log, and the form for saying that you have.

use leptos::prelude::*;
use lineage_audit::Transport;
use lineage_audit::walk::{Outside, OutsideCheck, OutsideResult, Walk};
use lineage_proof::log::Digest;

use crate::components::{Icon, Tone, disclosure};
use crate::pages::context::App;
use crate::platform::Access;

fn look(outside: Outside) -> (Tone, Icon) {
    match outside {
        Outside::Unverified => (Tone::Warn, Icon::Dash),
        Outside::Confirmed => (Tone::Good, Icon::Tick),
        Outside::Contradicted => (Tone::Bad, Icon::Alert),
    }
}

pub fn outside(app: App, walk: &Walk) -> AnyView {
    let ((tone, shape), subject) = (look(walk.outside), walk.subject);
    let findings = walk.confirmations.iter().map(|confirmation| {
        let agrees = confirmation.finding.result == OutsideResult::Confirmed;
        let (tone, _) = look(if agrees { Outside::Confirmed } else { Outside::Contradicted });
        view! { <li data-tone=tone.name()>{confirmation.sentence()}</li> }
    });
    view! {
        <section class="card outside" data-outside=walk.outside.word() aria-label="Outside confirmations">
            <p>{tone.badge(shape, walk.outside.word())}" "{walk.outside.sentence()}</p>
            <ul>{findings.collect_view()}</ul>
            {disclosure("Log a check of your own".into(), Box::new(move || untrack(|| form(app, subject))))}
        </section>
    }
    .into_any()
}

fn field(label: &'static str, hint: &'static str, kind: &'static str, typed: RwSignal<String>) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input type=kind placeholder=hint required autocomplete="off" on:input=move |event| typed.set(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

fn form(app: App, reference: Digest) -> AnyView {
    let [source, finding, token, problem] = std::array::from_fn(|_| RwSignal::new(String::new()));
    let (result, sending, access) =
        (RwSignal::new(OutsideResult::Confirmed), RwSignal::new(false), app.access.get_untracked());
    let sign = access
        .token
        .is_none()
        .then(|| field("An admin's or an auditor's token", "From lineage token new", "password", token));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let [source, finding, token] = [source, finding, token].map(|typed| typed.get_untracked().trim().to_owned());
        let body = lineage_api::to_json(&OutsideCheck { reference, source, finding, result: result.get_untracked() });
        let wire = Access { token: access.token.clone().or(Some(token)), ..access.clone() }.wire();
        sending.set(true);
        wasm_bindgen_futures::spawn_local(async move {
            match wire.request("/v1/confirmations", Some(body)).await {
                Ok(_) => app.reload(),
                Err(error) => {
                    drop((problem.try_set(format!("That did not go through: {error}.")), sending.try_set(false)))
                }
            }
        });
    };
    let choice = move |outcome: OutsideResult, words: &'static str| {
        view! {
            <label class="choice">
                <input type="radio" name="result" required on:change=move |_| result.set(outcome) /><span>{words}</span>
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
            <div><button class="button primary" disabled=sending>"Log this check"</button></div>
        </form>
    }
    .into_any()
}
