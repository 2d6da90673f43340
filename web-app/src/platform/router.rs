//! The address bar as a signal. Links to the app's own pages are followed without a reload.

use leptos::prelude::*;
use lineage_api::{Bin, query};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlAnchorElement, MouseEvent};

use super::{Given, base};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// Percent-encoded, and without the path under which the app is served.
    pub path: String,
    pub query: Vec<(String, String)>,
}

fn decoded(text: &str) -> String {
    js_sys::decode_uri_component(text).map_or_else(|_| text.into(), String::from)
}

impl Address {
    fn current() -> Self {
        let location = window().location();
        let search = location.search().unwrap_or_default().replace('+', " ");
        let pairs = search.trim_start_matches('?').split('&').filter_map(|pair| pair.split_once('='));
        let query = pairs.map(|(name, value)| (decoded(name), decoded(value))).collect();
        let path = location.pathname().unwrap_or_default();
        Self { path: base::strip(&path).unwrap_or(&path).into(), query }
    }

    pub fn segments(&self) -> Vec<String> {
        self.path.split('/').filter(|segment| !segment.is_empty()).map(decoded).collect()
    }

    /// Each value of `name` that is not empty.
    pub fn all(&self, name: &str) -> Vec<String> {
        let named = self.query.iter().filter(|(key, value)| key == name && !value.is_empty());
        named.map(|(_, value)| value.clone()).collect()
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.all(name).pop()
    }

    /// With `name` set to each of `values`.
    pub fn with(&self, name: &str, values: impl IntoIterator<Item = String>) -> Self {
        let mut address = self.without(&[name]);
        address.query.extend(values.into_iter().filter(|value| !value.is_empty()).map(|value| (name.into(), value)));
        address
    }

    pub fn without(&self, names: &[&str]) -> Self {
        let query = self.query.iter().filter(|(name, _)| !names.contains(&name.as_str())).cloned().collect();
        Self { path: self.path.clone(), query }
    }

    pub fn href(&self) -> String {
        base::href(self.within_app())
    }

    pub fn within_app(&self) -> String {
        let pairs = query(self.query.iter().map(|(name, value)| (name.as_str(), value.clone())));
        if pairs.is_empty() { self.path.clone() } else { format!("{}?{pairs}", self.path) }
    }
}

#[derive(Clone, Copy)]
pub struct Router {
    pub address: RwSignal<Address>,
    pub given: RwSignal<Given>,
    /// The bin that is running. Its pages need no reload.
    own: Bin,
}

impl Router {
    pub fn start(own: Bin) -> Self {
        let router =
            Self { address: RwSignal::default(), given: RwSignal::new(Given::stored().unwrap_or_default()), own };
        router.read();
        window_event_listener(leptos::ev::popstate, move |_| router.read());
        // Back can revive this document after the reader has signed out in another.
        window_event_listener_untyped("pageshow", move |_| {
            if let Some(given) = Given::stored().filter(|given| *given != router.given.get_untracked()) {
                router.given.set(given);
            }
        });
        window_event_listener(leptos::ev::click, move |event| {
            if let Some(link) = followed(&event).filter(|link| router.draws(&link.pathname())) {
                event.prevent_default();
                router.go(&(link.pathname() + &link.search()));
            }
        });
        router
    }

    fn draws(self, href: &str) -> bool {
        base::strip(href).and_then(Bin::drawing) == Some(self.own)
    }

    /// `href` is as a link would have it: from [`Address::href`] or [`base::href`].
    pub fn go(self, href: &str) {
        if !self.draws(href) {
            return drop(window().location().assign(href));
        }
        let from = self.address.get_untracked();
        if let Ok(history) = window().history() {
            history.push_state_with_url(&JsValue::NULL, "", Some(href)).ok();
        }
        self.read();
        let to = self.address.get_untracked();
        if from.path != to.path || from.all("without").is_empty() != to.all("without").is_empty() {
            super::browser::start_reading();
        }
    }

    /// Sets one parameter of the current address.
    pub fn set(self, name: &str, value: String) {
        self.go(&self.address.get_untracked().with(name, [value]).href());
    }

    /// Follows one parameter, and only that.
    pub fn param(self, name: &'static str) -> Memo<Option<String>> {
        Memo::new(move |_| self.address.with(|address| address.get(name)))
    }

    pub fn give(self, given: Given) {
        given.store();
        self.given.set(given);
    }

    /// Takes the token, the key and the receipt out of the address bar.
    fn read(self) {
        let (address, fragment) = (Address::current(), window().location().hash().unwrap_or_default());
        if let Some(given) = self.given.get_untracked().with_fragment(&address.path, &fragment) {
            self.give(given);
            if let Ok(history) = window().history() {
                history.replace_state_with_url(&JsValue::NULL, "", Some(&address.href())).ok();
            }
        }
        self.address.set(address);
    }
}

/// The link to another page of this origin that a plain click follows.
fn followed(event: &MouseEvent) -> Option<HtmlAnchorElement> {
    let is_modified = event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
    let link: HtmlAnchorElement =
        event.target()?.dyn_into::<Element>().ok()?.closest("a[href]").ok()??.dyn_into().ok()?;
    let is_own = link.origin() == window().location().origin().ok()? && link.hash().is_empty();
    let is_plain = link.target().is_empty() && !link.has_attribute("download");
    (is_own && is_plain && !is_modified && event.button() == 0 && !event.default_prevented()).then_some(link)
}
