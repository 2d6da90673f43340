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

fn all_typed() -> BTreeMap<String, String> {
    let json = tab().and_then(|tab| tab.get_item(TYPED).ok()?);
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
        tab.set_item(TYPED, &json).ok();
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Given {
    pub token: Option<String>,
    pub key: Option<String>,
    /// The path of the page that came with a receipt, and the record's digest.
    pub receipt: Option<(String, String)>,
}

impl Given {
    pub fn stored() -> Option<Self> {
        serde_json::from_str(&tab()?.get_item(NAME).ok()??).ok()
    }

    pub fn store(&self) {
        // What one reader typed is not for the next.
        if let Some(tab) = tab().filter(|_| Self::stored().unwrap_or_default().token != self.token) {
            tab.remove_item(TYPED).ok();
            if self.token.is_none() {
                super::Draft::forget_all();
            }
        }
        if let (Some(tab), Ok(json)) = (tab(), serde_json::to_string(self)) {
            tab.set_item(NAME, &json).ok();
        }
    }

    /// `None` if the fragment gives nothing.
    pub fn with_fragment(&self, path: &str, fragment: &str) -> Option<Self> {
        // A key holds plus signs, which people paste unescaped.
        let pairs = UrlSearchParams::new_with_str(&fragment.trim_start_matches('#').replace('+', "%2B")).ok()?;
        let [token, key, receipt] =
            ["token", "key", "receipt"].map(|name| pairs.get(name).filter(|value| !value.is_empty()));
        (token.is_some() || key.is_some() || receipt.is_some()).then(|| Self {
            token: token.or(self.token.clone()),
            key: key.or(self.key.clone()),
            receipt: receipt.map(|receipt| (path.into(), receipt)),
        })
    }
}
