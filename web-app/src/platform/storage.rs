//! What a link's fragment gave, kept for the life of the tab.

use web_sys::{Storage, UrlSearchParams, window};

/// `None` where the browser refuses storage. The app then works, but remembers nothing.
pub(super) fn local() -> Option<Storage> {
    window()?.local_storage().ok()?
}

fn tab() -> Option<Storage> {
    window()?.session_storage().ok()?
}

const NAME: &str = "lineage.given.v1";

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
