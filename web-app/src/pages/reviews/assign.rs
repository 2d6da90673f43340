//! Who has a case. Each change can be undone by the next, so none asks first.

use leptos::prelude::*;
use lineage_api::{AssignBody, Id, to_json};
use lineage_explain::document::{ReviewView, Shown};
use lineage_proof::value::Name;
use wasm_bindgen_futures::spawn_local;

use super::super::context::{App, reactive};
use super::super::forms::button;
use super::asking::{Work, choice, line};
use crate::platform::Draft;

fn assignee(review: &ReviewView) -> Option<&Name> {
    review.assignment.as_ref()?.assignee.as_text()
}

/// As a sentence, with the note that came with it.
pub fn holder(review: &ReviewView, user: &Name) -> AnyView {
    let note = review.assignment.as_ref().and_then(|assignment| assignment.note.as_text());
    let note = note.map(|note| view! { <span class="muted">" Note for staff: "<bdi>{note.to_string()}</bdi></span> });
    let who = match assignee(review) {
        None => "Nobody has this case.".into_any(),
        Some(assignee) if assignee == user => "You have this case.".into_any(),
        Some(assignee) => view! { {crate::components::user(assignee)}" has this case." }.into_any(),
    };
    view! { <span lang="en">{who}{note}</span> }.into_any()
}

/// Who has it, and one button to change that.
pub fn standing(work: &Work, user: &Name, review: &ReviewView, may_settle: bool) -> AnyView {
    let claim = AssignBody { effect_id: work.id(), to: None, release: false, note: None };
    let offer = match assignee(review) {
        Some(assignee) if assignee == user => Some(("Give it back", AssignBody { release: true, ..claim })),
        _ if !may_settle => None,
        Some(_) => Some(("Take it over", AssignBody { to: Some(Id(user.clone())), ..claim })),
        None => Some(("Claim this case", claim)),
    };
    let (work, problem) = (work.clone(), RwSignal::new(String::new()));
    let offer = offer.map(|(label, body)| button(label, move || send(&work, &body, Vec::new(), problem)));
    view! {
        <div class="step words-form" lang="en">
            <p class="holder">{holder(review, user)}{offer}</p>
            <p class="problem" role="alert">{problem}</p>
        </div>
    }
    .into_any()
}

pub fn handing(app: App, work: &Work, shown: &Shown) -> AnyView {
    let (to, note) = (work.draft(shown, "assign-to"), work.draft(shown, "assign-note"));
    let chosen = to.clone();
    // Those who signed in are known by name. Anyone else has a token, whose user id must be typed.
    let colleague = reactive(move || {
        let session = app.session.get().and_then(Result::ok);
        let known = session.into_iter().flat_map(|session| session.colleagues).map(|known| (known.user, known.name));
        let options: Vec<_> = [(String::new(), "Choose…".to_owned())].into_iter().chain(known).collect();
        match options.len() {
            1 => line("Their user id".into(), "text", "", &chosen),
            _ => choice("Colleague".into(), options, "", &chosen),
        }
    });
    let fields = view! {
        {colleague}
        {line("A note that only staff read (optional)".into(), "text", "", &note)}
    };
    let (work, problem) = (work.clone(), RwSignal::new(String::new()));
    let hand = move || {
        let typed = |draft: &Draft| draft.text().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let Some(user) = typed(&to) else { return problem.set("Say who is to have it.".into()) };
        let body = AssignBody { effect_id: work.id(), to: Some(Id(user.into())), release: false, note: typed(&note) };
        send(&work, &body, vec![to.clone(), note.clone()], problem);
    };
    view! {
        <div class="step words-form">
            <div class="inputs">{fields}</div>
            <div class="choices">{button("Hand it over", hand)}</div>
            <p class="problem" role="alert">{problem}</p>
        </div>
    }
    .into_any()
}

fn send(work: &Work, body: &AssignBody, drafts: Vec<Draft>, problem: RwSignal<String>) {
    let (work, body) = (work.clone(), to_json(body));
    spawn_local(async move {
        match work.post("assign", body).await {
            Ok(_) => {
                drafts.iter().for_each(Draft::forget);
                // No receipt is pinned: the same page, read in another role, is not sent this record.
                (work.show)(None);
            }
            Err(error) => drop(problem.try_set(work.failure(&error))),
        }
    });
}
