//! What the server says of the reader. It steers navigation and is never shown as checked.

pub use lineage_api::{Session, SessionDomain, SessionReader};
use lineage_audit::{CheckError, Transport, escape};
use web_sys::UrlSearchParams;

use super::Access;

impl Access {
    pub async fn session(&self) -> Result<Session, CheckError> {
        // The titles follow the browser's language, unless the address names another.
        let address = leptos::prelude::window().location().search().unwrap_or_default();
        let language = UrlSearchParams::new_with_str(&address).ok().and_then(|pairs| pairs.get("lang"));
        let query = language.map(|language| format!("?lang={}", escape(&language))).unwrap_or_default();
        let body = self.wire().get(&format!("/api/session{query}")).await?;
        serde_json::from_slice(&body)
            .map_err(|_| CheckError::Unusable("the answer is not from a Lineage server".into()))
    }
}
