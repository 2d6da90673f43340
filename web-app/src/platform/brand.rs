//! Fetching the operator's brand, and giving the document its colour and its name.

use leptos::prelude::document;
use lineage_api::{Accent, Brand, escape};
use lineage_audit::Transport;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{Access, browser};

impl Access {
    /// Ask for it beside the records, never before them. If it cannot be had, the page goes without.
    pub async fn brand(&self, domain: &str) -> Brand {
        let access = Self { tamper: false, ..self.clone() };
        let body = access.wire().get(&format!("/api/brand/{}", escape(domain))).await.unwrap_or_default();
        serde_json::from_slice(&body).unwrap_or_default()
    }
}

/// With `None`, the document is Lineage's own again.
pub fn wear(brand: Option<&Brand>) {
    browser::set_site_name(brand.map_or(Some("Lineage"), |brand| brand.name.as_deref()));
    let Some(root) = document().document_element() else { return };
    let style = root.unchecked_into::<HtmlElement>().style();
    let either = |light: &str, dark: &str| format!("var(--light, {light}) var(--dark, {dark})");
    let values = brand.and_then(|brand| brand.accent.as_ref()).map(|Accent { given, light, dark }| {
        [given.clone(), either(&light.text, &dark.text), either(&light.soft, &dark.soft)]
    });
    // An empty value removes its property.
    for (name, value) in ["--brand", "--accent", "--accent-soft"].into_iter().zip(values.unwrap_or_default()) {
        style.set_property(name, &value).ok();
    }
}
