//! Labelled controls. Their handlers are boxed, so each control is compiled once.

use leptos::prelude::*;

type Handler = Box<dyn Fn(String)>;

pub fn button(label: impl Into<String>, on_click: impl Fn() + 'static) -> AnyView {
    fn draw(label: String, on_click: Box<dyn Fn()>) -> AnyView {
        view! { <button type="button" class="button" on:click=move |_| on_click()>{label}</button> }.into_any()
    }
    draw(label.into(), Box::new(on_click))
}

/// `options` are values with their words. It follows `chosen` in place, and so keeps the keyboard's focus.
pub fn select(
    label: &str,
    options: Vec<(String, String)>,
    chosen: Memo<Option<String>>,
    on_change: impl Fn(String) + 'static,
) -> AnyView {
    fn draw(
        label: String,
        options: Vec<(String, String)>,
        chosen: Memo<Option<String>>,
        on_change: Handler,
    ) -> AnyView {
        let options = options.into_iter().map(|(value, words)| {
            let own = value.clone();
            view! { <option value=value prop:selected=move || chosen.get().unwrap_or_default() == own>{words}</option> }
        });
        view! {
            <label class="field">
                <span>{label.clone()}</span>
                <select aria-label=label.clone() on:change=move |event| on_change(event_target_value(&event))>{options.collect_view()}</select>
            </label>
        }
        .into_any()
    }
    draw(label.into(), options, chosen, Box::new(on_change))
}

/// `kind` is the input's type.
pub fn input(label: &str, kind: &'static str, held: Memo<Option<String>>, on_change: Handler) -> AnyView {
    view! {
        <label class="field">
            <span>{label.to_owned()}</span>
            <input type=kind prop:value=move || held.get().unwrap_or_default() on:change=move |event| on_change(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

/// One box and its button. What was typed is trimmed.
pub fn ask(
    label: &'static str,
    hint: &'static str,
    kind: &'static str,
    action: &'static str,
    on_submit: Handler,
) -> AnyView {
    let typed = RwSignal::new(String::new());
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        Some(typed.get_untracked().trim()).filter(|text| !text.is_empty()).map(str::to_owned).map(&on_submit);
    };
    view! {
        <form class="ask" on:submit=submit>
            <label class="field">
                <span>{label}</span>
                <input type=kind placeholder=hint required autocomplete="off" spellcheck="false"
                    on:input=move |event| typed.set(event_target_value(&event)) />
            </label>
            <button class="button primary">{action}</button>
        </form>
    }
    .into_any()
}
