//! Cascades as trees.

use leptos::prelude::*;
use lineage_core::document::{Cascade, Item};
use lineage_core::log::Kind;
use serde::{Deserialize, Serialize};

use super::{Setting, link, spoken};
use crate::platform::words::{about, text};

/// Deeper decisions are listed side by side, so that no chain outgrows the screen or the stack.
const MAX_DEPTH: usize = 8;

/// One decision of a tree, ready to draw. It also travels from the worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    effect_id: String,
    title: Option<String>,
    note: Option<String>,
    beneath: Vec<Branch>,
}

impl Branch {
    /// `items` lend their titles.
    pub fn grow(fallen: &[Cascade], items: &[Item]) -> Vec<Self> {
        Self::at_depth(fallen, items, 1)
    }

    fn at_depth(fallen: &[Cascade], items: &[Item], depth: usize) -> Vec<Self> {
        let (mut branches, mut waiting): (_, Vec<_>) = (Vec::new(), fallen.iter().rev().collect());
        while let Some(node) = waiting.pop() {
            let item = items.iter().find(|item| item.effect_id == node.effect_id);
            let failed = node.failed_check.as_text().map(|check| format!("fails “{}”", spoken(check)));
            let beneath = if depth < MAX_DEPTH {
                Self::at_depth(&node.cascade, items, depth + 1)
            } else {
                waiting.extend(node.cascade.iter().rev());
                Vec::new()
            };
            let note = failed
                .or(item.filter(|item| item.kind == Kind::Recorded).map(|item| item.account.status.to_lowercase()));
            branches.push(Self {
                effect_id: node.effect_id.to_string(),
                title: item.map(|item| item.account.title.clone()),
                note,
                beneath,
            });
        }
        branches
    }

    pub fn draw(setting: &Setting, caption: String, branches: &[Self]) -> AnyView {
        view! { <figure class="cascade"><figcaption>{caption}</figcaption>{tree(setting, branches)}</figure> }
            .into_any()
    }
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
        Some(invariant) => about("cascade-invariant", invariant),
        None => text("cascade"),
    };
    let rooted = reversal.concerns.as_text().map(|target| {
        [Cascade {
            effect_id: target.clone(),
            failed_check: reversal.invariant.clone().into(),
            cascade: fallen.to_vec(),
        }]
    });
    Branch::draw(setting, caption, &Branch::grow(rooted.as_ref().map_or(fallen, |rooted| rooted), items))
}

/// What descends from a recorded decision by `parent`.
pub fn inferred_cascade(setting: &Setting, family: &[Cascade], items: &[Item]) -> AnyView {
    let caption = text("cascade-inferred");
    (!family.is_empty()).then(|| Branch::draw(setting, caption, &Branch::grow(family, items))).into_any()
}
