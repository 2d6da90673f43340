//! What a reviewer can do on a decision's own page.

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::{Page, escape};
use lineage_explain::document::Item;
use lineage_rules::review::Case;

use super::super::context::App;
use super::form::CaseForms;
use super::waiving;
use crate::components::link;

/// It stands beneath the case. The server decides who may act: this only spares a reader a form that it would refuse.
pub fn settling(app: App, page: &Page, item: &Item) -> Option<AnyView> {
    let (shown, words) = (&page.shown, app.setting(page).words());
    let (domain, review) = (shown.versions.newest(), item.review.as_ref()?);
    domain.role(&shown.reader.role).filter(|role| role.reviews && !page.confined)?;
    let case = Case::new(shown.items.last()?, shown.related.iter().map(|record| &**record));
    if !case.is_open() {
        let role = app.address().get("as").map(|role| format!("&as={}", escape(&role))).unwrap_or_default();
        let queue = format!("{}?domain={}{role}", PagePath::Reviews, domain.name);
        return Some(view! { <p class="step">{link(Some(queue), words.text("back"))}</p> }.into_any());
    }
    if case.is_own(&shown.reader.user) {
        return Some(view! { <p class="step muted">{words.text("own-proposal")}</p> }.into_any());
    }
    let forms = CaseForms { app, words, domain: domain.name.to_string(), effect_id: item.effect_id.to_string() };
    Some(view! { {waiving(words, item, review)}{forms.review()} }.into_any())
}
