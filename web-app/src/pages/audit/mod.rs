//! The Audit page: a log's address or an evidence file, checked in the worker. A static export has only this page.

mod answer;
mod reading;
mod target;

use leptos::prelude::*;
use target::{Asked, AuditTarget};
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, Element, File, FileList, HtmlInputElement, SubmitEvent};

use super::context::reactive;
use crate::platform::{Access, browser, task};

/// The whole app of a static export. With `has_log`, it starts on the log that lies beside it.
pub fn standalone(has_log: bool) -> AnyView {
    view! {
        <header class="top"><a class="brand" href="./"><img src="icon.svg" alt="" width="24" height="24" />"Lineage"</a></header>
        <main id="main" class="page">{form(Access::default(), browser::language(), has_log, has_log)}</main>
    }
    .into_any()
}

/// `own` is the reader's way to the server that the page came from.
pub fn page(own: Access, language: String) -> AnyView {
    form(own, language, true, false)
}

fn field(label: &'static str, hint: &'static str, kind: &'static str, text: RwSignal<String>) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input type=kind placeholder=hint autocomplete="off" spellcheck="false" prop:value=text
                on:input=move |event| text.set(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

fn first(files: Option<FileList>) -> Option<File> {
    files?.get(0)
}

fn form(own: Access, language: String, has_log: bool, starts: bool) -> AnyView {
    browser::set_title("Audit");
    task::keep_spare();
    let address = RwSignal::new(if has_log { browser::home() } else { String::new() });
    let key = RwSignal::new(own.key.clone().unwrap_or_default());
    let (token, witnesses) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let (earlier, asked) = (StoredValue::new_local(None::<File>), RwSignal::new_local(None::<Asked>));
    let own = StoredValue::new(own);
    let ask = move |file: Option<File>| {
        let [address, key, token, witnesses] = [address, key, token, witnesses].map(|text| text.get_untracked());
        let target = own.with_value(|own| AuditTarget::of(file, &address, &key, &token, own));
        asked.set(Some(Asked { target, witnesses, earlier: earlier.get_value() }));
    };
    // An answer is to the form as it was sent.
    let forget = move || {
        if asked.with_untracked(Option::is_some) {
            asked.set(None);
        }
    };
    if starts {
        ask(None);
    }
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        ask(None);
    };
    let dropping = window_event_listener(leptos::ev::drop, move |event: DragEvent| {
        let files = event.data_transfer().and_then(|data| data.files());
        let Some(file) = first(files.clone()) else { return };
        event.prevent_default();
        let field = event_target::<Element>(&event).closest(".earlier").ok().flatten();
        match field.and_then(|field| field.last_element_child()) {
            Some(input) => {
                input.unchecked_ref::<HtmlInputElement>().set_files(files.as_ref());
                earlier.set_value(Some(file));
                forget();
            }
            None => ask(Some(file)),
        }
    });
    let dragging = window_event_listener(leptos::ev::dragover, |event| event.prevent_default());
    on_cleanup(move || [dropping, dragging].into_iter().for_each(|listener| listener.remove()));
    let on_choice = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        first(input.files()).into_iter().for_each(|file| ask(Some(file)));
        // So that choosing the same file again is a change.
        input.set_value("");
    };
    let on_earlier = move |event| earlier.set_value(first(event_target::<HtmlInputElement>(&event).files()));
    let answer = reactive(move || {
        match asked.get() {
        Some(now) => untrack(|| answer::view(now, language.clone(), move || asked.notify())),
        None => view! {
            <p class="muted">"Every record is fetched, proved and decided again in this browser. Nothing is uploaded."</p>
        }
        .into_any(),
    }
    });
    view! {
        <h1>"Audit a log"</h1>
        <div class="audit" class:answered=move || asked.with(Option::is_some)>
            <form class="card" on:submit=on_submit on:input=move |_| forget()>
                {field("The log's address", "https://decisions.example.com", "text", address)}
                {field("Its key, from somewhere you trust", "name+id+base64", "text", key)}
                {field("A token, if you are not signed in there", "64 hex digits", "password", token)}
                <details class="disclosure">
                    <summary>"Compare with what was seen before"</summary>
                    <label class="field earlier">
                        <span>"An earlier evidence file, report or checkpoint"</span>
                        <input type="file" on:change=on_earlier />
                    </label>
                    <label class="field">
                        <span>"Witnesses' keys, or a policy"</span>
                        <textarea rows="3" placeholder="witness NAME name+id+base64\nquorum NAME" spellcheck="false"
                            prop:value=witnesses on:input=move |event| witnesses.set(event_target_value(&event))></textarea>
                    </label>
                </details>
                <button class="button primary">"Audit the log"</button>
                <label class="field drop">
                    <span>"Or drop an evidence file on this page"</span>
                    <input type="file" on:change=on_choice />
                </label>
            </form>
            <div>{answer}</div>
        </div>
    }
    .into_any()
}
