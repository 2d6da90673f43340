//! Copies to keep. They are fetched here, since a plain link could not carry the token.

use leptos::prelude::*;
use lineage_audit::{CheckError, Transport, escape, query};
use lineage_explain::document::{Item, Shown};
use lineage_explain::report::Profile;
use lineage_explain::words::Words;
use lineage_rules::access::Reader;

use super::forms::button;
use crate::components::{Setting, section};
use crate::platform::{Access, browser};

/// A message for its button, a format and a profile.
type Offer = (&'static str, &'static str, Option<Profile>);

/// `own` is the reader whose page this is; `shown` may be another's view.
pub fn of_decision(access: &Access, setting: &Setting, own: &Reader, shown: &Shown, item: &Item) -> AnyView {
    let profile = Some(Profile::Gdpr22).filter(|profile| profile.lists(item));
    let mut offers = vec![("copy-pdf", "pdf", profile), ("copy-html", "html", profile)];
    offers.extend(Profile::AdverseAction.lists(item).then_some(("copy-reasons", "pdf", Some(Profile::AdverseAction))));
    offers.push(("copy-evidence", "evidence", None));
    offered(access, setting.words(), own, shown, vec![("effectId", item.effect_id.to_string())], offers)
}

pub fn of_row(access: &Access, setting: &Setting, own: &Reader, shown: &Shown) -> AnyView {
    let Some(row) = &shown.subject else { return ().into_any() };
    let mut offers = vec![("copy-pdf", "pdf", None), ("copy-html", "html", None), ("copy-csv", "csv", None)];
    let audits = shown.versions.newest().role(&shown.reader.role).is_none_or(|role| role.audits);
    offers.push(match audits {
        true => ("copy-controls", "pdf", Some(Profile::Controls)),
        false => ("copy-logic", "pdf", Some(Profile::Gdpr22)),
    });
    offers.push(("copy-evidence", "evidence", None));
    offered(
        access,
        setting.words(),
        own,
        shown,
        vec![("entity", row.entity.to_string()), ("id", row.id.to_string())],
        offers,
    )
}

fn offered(
    access: &Access,
    words: Words,
    own: &Reader,
    shown: &Shown,
    mut asked: Vec<(&'static str, String)>,
    offers: Vec<Offer>,
) -> AnyView {
    let (domain, state) = (&shown.versions.newest().name, RwSignal::new(String::new()));
    let stem = format!("{domain}-{}", asked.last().map_or("", |(_, id)| id));
    asked.push(("lang", words.preference()));
    asked.extend(match &shown.reader {
        reader if reader == own => access.reading_as(),
        Reader { role, user, .. } => vec![("as", role.to_string()), ("viewer", user.to_string())],
    });
    let buttons = offers.into_iter().map(|(label, format, profile)| {
        let kind =
            [("format", format.into())].into_iter().chain(profile.map(|profile| ("profile", profile.name().into())));
        let path = format!("/api/document/{}/decisions?{}", escape(domain), query(asked.iter().cloned().chain(kind)));
        let name =
            format!("{stem}{}.{format}", profile.map(|profile| format!("-{}", profile.name())).unwrap_or_default());
        let wire = access.wire();
        button(words.text(label), move || {
            let (wire, path, name) = (wire.clone(), path.clone(), name.clone());
            state.set(words.text("copy-making"));
            wasm_bindgen_futures::spawn_local(async move {
                state.try_set(match wire.get(&path).await {
                    Ok(bytes) if browser::save(&name, &bytes).is_some() => words.say("copy-saved", &[("a", &name)]),
                    Ok(_) => words.text("copy-unsaved"),
                    Err(error) => failure(words, &error),
                });
            });
        })
    });
    let body = view! {
        <div class="downloads">{buttons.collect_view()}</div>
        <p class="muted">{words.text("copy-note")}" "<span role="status">{state}</span></p>
    };
    view! { <div class="keep" lang=words.language()>{section(words.text("copy"), body.into_any())}</div> }.into_any()
}

/// Why a file did not come, and what to do.
pub fn failure(words: Words, error: &CheckError) -> String {
    let with_advice = |id: &str| format!("{} {}", words.text(id), words.text(&format!("{id}-next")));
    match error {
        CheckError::Unreachable(_) => words.text("offline"),
        _ if error.is_from_gateway() => words.text("offline"),
        _ if error.is_expired() => with_advice("expired"),
        CheckError::Refused { status: 401, .. } => with_advice("link-dead"),
        _ => words.say("copy-failed", &[("a", &error.to_string())]),
    }
}
