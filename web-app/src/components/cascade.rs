//! Cascades as trees.

use leptos::prelude::*;
use lineage_explain::document::{Branch, Cascade, Item};

use super::{Setting, link};
use crate::platform::words::{about, text};

pub fn branches(setting: &Setting, caption: String, branches: &[Branch]) -> AnyView {
    view! { <figure class="cascade"><figcaption>{caption}</figcaption>{tree(setting, branches)}</figure> }.into_any()
}

fn grown(setting: &Setting, fallen: &[Cascade], items: &[Item]) -> Vec<Branch> {
    Branch::grow(fallen, items, setting.versions.newest(), setting.words())
}

fn tree(setting: &Setting, branches: &[Branch]) -> AnyView {
    let branches = branches.iter().map(|Branch { effect_id, title, note, beneath }| {
        let name = title.as_ref().map_or(effect_id.clone(), |title| format!("{title} ({effect_id})"));
        view! {
            <li data-fallen=effect_id.clone()>
                {link(setting.decision_href(effect_id), name)}
                {note.as_ref().map(|note| view! { <span class="muted">{format!(" {note}")}</span> })}
                {(!beneath.is_empty()).then(|| tree(setting, beneath))}
            </li>
        }
    });
    view! { <ul class="tree">{branches.collect_view()}</ul> }.into_any()
}

/// A reversal's target, and beneath it what fell with it.
pub fn cascade(setting: &Setting, reversal: &Item, fallen: &[Cascade], items: &[Item]) -> AnyView {
    let caption = match &reversal.invariant {
        Some(invariant) => about("cascade-invariant", &setting.words().check(setting.versions.newest(), invariant)),
        None => text("cascade"),
    };
    let rooted = reversal.concerns.as_text().map(|target| {
        [Cascade {
            effect_id: target.clone(),
            failed_check: reversal.invariant.clone().into(),
            cascade: fallen.to_vec(),
        }]
    });
    branches(setting, caption, &grown(setting, rooted.as_ref().map_or(fallen, |rooted| rooted), items))
}

/// What descends from a recorded decision by `parent`.
pub fn inferred_cascade(setting: &Setting, family: &[Cascade], items: &[Item]) -> AnyView {
    let caption = text("cascade-inferred");
    (!family.is_empty()).then(|| branches(setting, caption, &grown(setting, family, items))).into_any()
}
