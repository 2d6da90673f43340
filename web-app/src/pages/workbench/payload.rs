//! An object's bytes as JSON, text or hex. They are only ever a text node.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_audit::walk::Payload;
use lineage_proof::log::Digest;

use super::{fetched, source};
use crate::pages::context::App;

pub fn payload(app: App, hash: Digest) -> AnyView {
    let source = source(app);
    let bytes = async move { Ok(source.object(hash).await?.map(|stored| Arc::new(Payload::new(stored.payload)))) };
    fetched(bytes, |payload| match payload {
        Some(payload) => viewer(payload),
        None => view! { <p class="muted">"It is not in this log, or you may not read it."</p> }.into_any(),
    })
}

fn viewer(payload: Arc<Payload>) -> AnyView {
    let forms = payload.forms();
    let shown = RwSignal::new((forms[0], 0_usize));
    let choices = forms.into_iter().map(|form| {
        let pressed = move || (shown.get().0 == form).to_string();
        view! { <button type="button" class="button" aria-pressed=pressed on:click=move |_| shown.set((form, 0))>{form.title()}</button> }
    });
    let (held, size) = (payload.clone(), format!("{} bytes", payload.size()));
    let pages = Memo::new(move |_| held.pages(shown.get().0));
    let turn = move |label: &'static str, by: isize| {
        let next = move || shown.get().1.checked_add_signed(by).filter(|page| *page < pages.get());
        let go = move |_| next().into_iter().for_each(|page| shown.update(|shown| shown.1 = page));
        view! { <button type="button" class="button" disabled=move || next().is_none() on:click=go>{label}</button> }
    };
    let place = move || format!("Page {} of {}", shown.get().1 + 1, pages.get());
    let pager =
        move || (pages.get() > 1).then(|| view! { {turn("Previous", -1)}<span>{place}</span>{turn("Next", 1)} });
    view! {
        <div class="payload">
            <div class="meta">{choices.collect_view()}<span>{size}</span>{pager}</div>
            <pre tabindex="0">{move || shown.with(|(form, page)| payload.page(*form, *page))}</pre>
        </div>
    }
    .into_any()
}
