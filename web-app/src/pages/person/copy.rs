//! The button for a person's copy. It is fetched here, since a plain link could not carry the token.

use leptos::prelude::*;
use lineage_api::parameter::LANG;
use lineage_audit::Transport;

use crate::components::section;
use crate::pages::context::App;
use crate::pages::forms::{button, select};
use crate::pages::requests::as_reader;
use crate::platform::browser;

const TITLE: &str = "Their copy";
const LANGUAGES: [(&str, &str); 4] = [("en", "English"), ("de", "Deutsch"), ("es", "Español"), ("fr", "Français")];

pub fn offer(app: App, user: &str, may_copy: bool) -> AnyView {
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
    let languages = LANGUAGES.map(|(tag, name)| (tag.to_owned(), name.to_owned())).into();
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
