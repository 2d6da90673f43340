//! Words whose form has gone, because the case moved on while they were typed.

use leptos::prelude::*;
use lineage_explain::document::{CaseEvent, Item};
use lineage_explain::words::Words;

use super::super::context::reactive;
use super::super::forms::button;
use crate::platform::Draft;

/// Shows the draft until the reader discards it. `None` if it is empty, or was logged although the answer was lost.
pub fn unsent(words: Words, draft: Draft, item: &Item) -> Option<AnyView> {
    let typed = draft.text()?;
    let says_it = |event: &CaseEvent| event.own && event.said.as_text().is_some_and(|said| said.trim() == typed.trim());
    if typed.trim().is_empty() || item.case.iter().any(says_it) {
        draft.forget();
        return None;
    }
    let is_discarded = RwSignal::new(false);
    Some(reactive(move || {
        if is_discarded.get() {
            return ().into_any();
        }
        let draft = draft.clone();
        let discard = move || {
            draft.forget();
            is_discarded.set(true);
        };
        view! {
            <div class="notice unsent" data-tone="warn">
                <p role="status">{words.text("unsent")}</p>
                <blockquote class="said" dir="auto">{typed.clone()}</blockquote>
                {button(words.text("unsent-discard"), discard)}
            </div>
        }
        .into_any()
    }))
}
