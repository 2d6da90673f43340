//! JSON routes. What they answer is the server's word, and a page must say so.

use lineage_api::query;
use lineage_audit::{CheckError, Transport};
use serde::de::DeserializeOwned;

use crate::platform::Access;

pub fn unreadable(_: serde_json::Error) -> CheckError {
    CheckError::Unusable("the answer is not from a Lineage server".into())
}

/// `path` with the reader's `as` and `viewer`, and `more`.
pub fn as_reader(access: &Access, path: &str, more: Vec<(&'static str, String)>) -> String {
    format!("{path}?{}", query(access.reading_as().into_iter().chain(more)))
}

/// A GET, or with a `body` a POST.
pub async fn call<T: DeserializeOwned>(access: Access, path: String, body: Option<String>) -> Result<T, CheckError> {
    serde_json::from_slice(&access.fetch().request(&path, body).await?).map_err(unreadable)
}
