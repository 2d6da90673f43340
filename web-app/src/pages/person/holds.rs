//! The holds on a person in one domain, and their erasures that wait.

use leptos::prelude::*;
use lineage_api::{HoldBody, HoldView, Holds, Id, PersonInDomain, ReleaseBody, WaitingErasure, escape, to_json};
use serde::de::IgnoredAny;

use super::Changes;
use crate::components::{Tone, notice, section};
use crate::pages::context::{App, load, reactive};
use crate::pages::forms::{ask, button};
use crate::pages::requests::{as_reader, call};
use crate::platform::words::words;

#[derive(Clone, Copy)]
struct HoldsForm {
    app: App,
    /// Of the domain's holds.
    route: StoredValue<String>,
    may_change: bool,
    problem: RwSignal<Option<String>>,
    changes: Changes,
}

pub fn of_domain(app: App, user: &str, held: &PersonInDomain, changes: Changes) -> AnyView {
    let route = format!("/api/agent/{}/holds", escape(&held.domain));
    let access = app.access.get_untracked();
    let path = as_reader(&access, &route, vec![("user", user.into())]);
    let holds = load(call::<Holds>(access, path, None));
    let form = HoldsForm {
        app,
        route: StoredValue::new(route),
        may_change: held.may_erase,
        problem: RwSignal::new(None),
        changes,
    };
    let listed = reactive(move || match holds.get() {
        None => view! { <p class="muted">"Loading…"</p> }.into_any(),
        Some(Err(error)) => view! { <p class="muted">{format!("They could not be listed: {error}.")}</p> }.into_any(),
        Some(Ok(Holds { holds, waiting })) if holds.is_empty() && waiting.is_empty() => {
            view! { <p class="muted">"There is no hold, and no erasure waits."</p> }.into_any()
        }
        Some(Ok(Holds { holds, waiting })) => untrack(|| {
            let holds = holds.into_iter().map(|hold| form.hold(hold));
            view! { <ul class="hits">{holds.collect_view()}{waiting.iter().map(waits).collect_view()}</ul> }.into_any()
        }),
    });
    let user = Id(user.into());
    let place =
        move |reason| form.send("", to_json(&HoldBody { reason, user: Some(user.clone()), entity: None, id: None }));
    let body = view! {
        {listed}
        {form.may_change.then(|| ask("Reason for a hold", "A case number, no name", "text", "Hold", Box::new(place)))}
        <div role="alert">{move || form.problem.get().map(|problem| notice(Tone::Warn, problem.into_any()))}</div>
    };
    section(format!("Holds in {}", super::title_of(app, &held.domain)), body.into_any())
}

impl HoldsForm {
    fn send(self, rest: &str, body: String) {
        let reply = call::<IgnoredAny>(self.app.access.get_untracked(), self.route.get_value() + rest, Some(body));
        wasm_bindgen_futures::spawn_local(async move {
            match reply.await {
                Ok(_) => drop(self.changes.try_set(None)),
                Err(error) => drop(self.problem.try_set(Some(format!("It stopped: {error}.")))),
            }
        });
    }

    fn hold(self, HoldView { id, entity, row_id, reason, at, .. }: HoldView) -> AnyView {
        let row = entity.zip(row_id).map(|(entity, id)| format!(" on {entity} {id}")).unwrap_or_default();
        let is_asking = RwSignal::new(false);
        let body = to_json(&ReleaseBody { id: Id(id), reason: None });
        let release = reactive(move || {
            let body = body.clone();
            match is_asking.get() {
                false => button("Release", move || is_asking.set(true)),
                true => view! {
                    <p>"An erasure that waits for this hold then runs, and cannot be undone."</p>
                    <div class="choices">
                        {button("Release the hold", move || self.send("/release", body.clone()))}
                        {button("Keep it", move || is_asking.set(false))}
                    </div>
                }
                .into_any(),
            }
        });
        view! {
            <li data-hold>
                <p>{format!("A hold{row} since {}: ", words().date(at))}<bdi>{reason.to_string()}</bdi></p>
                {self.may_change.then_some(release)}
            </li>
        }
        .into_any()
    }
}

fn waits(WaitingErasure { reason, waits, .. }: &WaitingErasure) -> AnyView {
    let sentences: Vec<_> = waits.iter().map(|wait| wait.sentence.as_str()).collect();
    let why = if sentences.is_empty() {
        "Nothing stands in its way, and it is about to finish.".into()
    } else {
        sentences.join(" ")
    };
    view! { <li data-waiting><p>"An erasure waits: "<bdi>{reason.to_string()}</bdi></p><p class="muted">{why}</p></li> }
        .into_any()
}
