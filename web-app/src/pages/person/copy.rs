//! The button for a person's copy. It is fetched here, since a plain link could not carry the token.

use js_sys::Intl::{DisplayNames, Locale};
use js_sys::{Array, JSON};
use leptos::prelude::*;
use lineage_api::parameter::LANG;
use lineage_audit::Transport;
use wasm_bindgen::{JsCast, JsValue};

use crate::components::section;
use crate::pages::context::App;
use crate::pages::forms::{button, select};
use crate::pages::requests::as_reader;
use crate::platform::browser;

const TITLE: &str = "Their copy";

pub fn offer(app: App, user: &str, languages: &[String], may_copy: bool) -> AnyView {
    if !may_copy {
        let words = "It holds what they themselves see, which may be more than your role does. Ask an auditor for it.";
        return section(TITLE, view! { <p class="muted">{words}</p> }.into_any());
    }
    let (route, name) = (super::route(user, "/copy"), format!("copy-{user}.zip"));
    let language = RwSignal::new(crate::platform::words::words().language().to_owned());
    let state = RwSignal::new(String::new());
    let save = move || {
        let access = app.access.get_untracked();
        let (path, name) = (as_reader(&access, &route, vec![LANG.is(language.get_untracked())]), name.clone());
        state.set("Making the copy…".into());
        wasm_bindgen_futures::spawn_local(async move {
            state.try_set(match access.fetch().get(&path).await {
                Ok(bytes) if browser::save(&name, &bytes).is_some() => format!("Saved as {name}."),
                Ok(_) => "This browser would not save it.".into(),
                Err(error) => format!("There is no copy: {error}."),
            });
        });
    };
    let languages = languages.iter().map(|tag| (tag.clone(), name_of(tag).unwrap_or_else(|| tag.clone()))).collect();
    let body = view! {
        <p>"A document in plain words, and the evidence for it. It holds what they themselves may see, and no more."</p>
        <div class="toolbar">
            {select("Language", languages, Memo::new(move |_| Some(language.get())), move |tag| language.set(tag))}
            {button("Save their copy", save)}
        </div>
        <p class="muted" role="status">{state}</p>
    };
    section(TITLE, body.into_any())
}

/// In English, as the rest of this page is.
fn name_of(tag: &str) -> Option<String> {
    let tag = String::from(Locale::new(tag).ok()?.base_name());
    let options = JSON::parse(r#"{"type":"language"}"#).ok()?;
    DisplayNames::new(&Array::of1(&JsValue::from_str("en")), options.unchecked_ref()).of(&tag).map(String::from)
}
