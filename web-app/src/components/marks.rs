//! The small pieces that every view is made of.

use leptos::prelude::*;
use lineage_explain::document::Item;
use lineage_proof::log::Digest;
use lineage_proof::record::Status;

use super::Setting;
use crate::platform::browser;
use crate::platform::words::{about, words};
pub use crate::tone::{Icon, Tone};

impl Tone {
    /// A word with its icon, so that colour never stands alone.
    pub fn badge(self, shape: Icon, word: impl Into<String>) -> AnyView {
        view! { <span class="badge" data-tone=self.name()>{icon(shape)}{word.into()}</span> }.into_any()
    }
}

pub fn icon(icon: Icon) -> AnyView {
    let path = match icon {
        Icon::Tick => "M3 8.5 6.5 12 13 4.5",
        Icon::Cross => "M4 4l8 8M12 4l-8 8",
        Icon::Dash => "M4 8h8",
        Icon::Person => "M8 7.5a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5M3 14c0-5 10-5 10 0",
        Icon::Undo => "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H6",
        Icon::Lock => "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
        Icon::Alert => "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
        Icon::Clock => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3l2 1.5",
    };
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }.into_any()
}

pub fn status(setting: &Setting, status: Status) -> AnyView {
    let (tone, shape) = Tone::of(status);
    tone.badge(shape, setting.words().say("status", &[("status", status.name())]))
}

pub fn now_badge(item: &Item) -> AnyView {
    let (tone, shape) = Tone::now(item);
    tone.badge(shape, item.now.word.clone())
}

/// Plain text if there is nowhere to go.
pub fn link(href: Option<String>, text: impl Into<String>) -> AnyView {
    match href {
        Some(href) => view! { <a href=href>{text.into()}</a> }.into_any(),
        None => text.into().into_any(),
    }
}

/// Shortened; a click copies it, or shows it whole where there is no clipboard.
pub fn hash(digest: Digest) -> AnyView {
    let shown = RwSignal::new(format!("{}…", digest.short()));
    let words = words();
    let copy = move |_| {
        wasm_bindgen_futures::spawn_local(async move {
            let copied = browser::copy(&digest.to_string()).await;
            shown.try_set(if copied {
                words.say("hash-copied", &[("a", &digest.short())])
            } else {
                digest.to_string()
            });
        })
    };
    view! { <button type="button" class="hash" title=about("hash-copy", &digest.to_string()) aria-live="polite" on:click=copy>{shown}</button> }
        .into_any()
}

pub fn notice(tone: Tone, body: AnyView) -> AnyView {
    view! { <div class="notice" data-tone=tone.name()>{body}</div> }.into_any()
}

pub fn section(title: impl Into<String>, body: AnyView) -> AnyView {
    view! { <section class="card"><h2>{title.into()}</h2>{body}</section> }.into_any()
}

/// Labelled values.
pub fn facts(rows: Vec<(String, AnyView)>) -> AnyView {
    let rows = rows.into_iter().map(|(label, value)| view! { <div><dt>{label}</dt><dd>{value}</dd></div> });
    view! { <dl class="facts">{rows.collect_view()}</dl> }.into_any()
}

/// Its body is drawn when it is first opened, which keeps a long timeline quick.
pub fn disclosure(summary: String, body: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
    let opened = RwSignal::new(false);
    view! {
        <details class="disclosure" on:toggle=move |_| if !opened.get_untracked() { opened.set(true) }>
            <summary>{summary}</summary>
            {move || opened.get().then(&body)}
        </details>
    }
    .into_any()
}
