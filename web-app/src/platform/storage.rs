//! What a link's fragment gave and what the reader typed, kept for the life of the tab.

use std::collections::BTreeMap;

use web_sys::{Storage, UrlSearchParams, window};

/// `None` where the browser refuses storage. The app then works, but remembers nothing.
pub(super) fn local() -> Option<Storage> {
    window()?.local_storage().ok()?
}

pub(super) fn tab() -> Option<Storage> {
    window()?.session_storage().ok()?
}

const NAME: &str = "lineage.given.v1";
const TYPED: &str = "lineage.typed.v1";

/// Servers under two paths of one host share a tab's storage, and neither may be sent the other's token.
fn own(name: &str) -> String {
    format!("{name}{}", super::base::path())
}

fn all_typed() -> BTreeMap<String, String> {
    let json = tab().and_then(|tab| tab.get_item(&own(TYPED)).ok()?);
    json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

/// What [`keep_typed`] kept under `name`.
pub fn typed(name: &str) -> Option<String> {
    all_typed().remove(name)
}

/// Keeps a form's text through Back and a reload, until the tab closes or its token changes. `None` forgets it.
pub fn keep_typed(name: &str, text: Option<String>) {
    let mut all = all_typed();
    match text {
        Some(text) => all.insert(name.into(), text),
        None => all.remove(name),
    };
    if let (Some(tab), Ok(json)) = (tab(), serde_json::to_string(&all)) {
        tab.set_item(&own(TYPED), &json).ok();
    }
}

/// What one reader typed is not for the next.
pub fn forget_typed() {
    super::Draft::hide_words();
    if let Some(tab) = tab() {
        tab.remove_item(&own(TYPED)).ok();
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Given {
    pub token: Option<String>,
    pub key: Option<String>,
    #[serde(default)]
    pub policy: Option<String>,
    /// The path of the page that came with a receipt, and the record's digest.
    pub receipt: Option<(String, String)>,
    /// The token came in an address, and was not typed.
    #[serde(default)]
    pub is_link: bool,
}

impl Given {
    pub fn stored() -> Option<Self> {
        serde_json::from_str(&tab()?.get_item(&own(NAME)).ok()??).ok()
    }

    pub fn store(&self) {
        if Self::stored().unwrap_or_default().token != self.token {
            forget_typed();
            if self.token.is_none() {
                super::Draft::forget_all();
            }
        }
        if let (Some(tab), Ok(json)) = (tab(), serde_json::to_string(self)) {
            tab.set_item(&own(NAME), &json).ok();
        }
    }

    /// Whether some part is not whole, as when a message broke the link across two lines.
    pub fn is_cut_short(&self) -> bool {
        let is_whole = |token: &String| token.len() == 64 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
        let key = super::Access { key: self.key.clone(), ..Default::default() }.trust();
        let receipt = lineage_audit::receipt_of(self.receipt.as_ref().map(|(_, record)| record.as_str()));
        !self.token.iter().all(is_whole) || key.is_err() || receipt.is_err()
    }

    /// `None` if the fragment gives nothing.
    pub fn with_fragment(&self, path: &str, fragment: &str) -> Option<Self> {
        // Mail programs take the punctuation after a link for part of it. No token, key or receipt ends in these.
        let fragment = fragment.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'']);
        let fragment = ["%3E", "%22", "%E3%80%82"].iter().fold(fragment, |rest, mark| rest.trim_end_matches(mark));
        // A key holds plus signs, which people paste unescaped.
        let pairs = UrlSearchParams::new_with_str(&fragment.trim_start_matches('#').replace('+', "%2B")).ok()?;
        let [token, key, next, policy, receipt] =
            ["token", "key", "next", "policy", "receipt"].map(|name| pairs.get(name).filter(|value| !value.is_empty()));
        let key = key.map(|key| next.iter().fold(key, |key, next| format!("{key},{next}")));
        (token.is_some() || key.is_some() || policy.is_some() || receipt.is_some()).then(|| Self {
            policy: policy.or(self.policy.clone()),
            is_link: token.is_some() || self.is_link,
            token: token.or(self.token.clone()),
            key: key.or(self.key.clone()),
            receipt: receipt.map(|receipt| (path.into(), receipt)),
        })
    }
}
