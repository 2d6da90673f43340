//! The replies under `/api/walk`. They only point the way: a walk checks what it finds there.

use lineage_proof::log::Digest;
use lineage_proof::value::Name;
use serde::{Deserialize, Serialize};

use super::Via;

/// The most refs that one request for confirmations may name.
pub const MAX_REFS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Items<T> {
    pub items: Vec<T>,
    /// The `after` of the next page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

/// What a target names, the best match first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Found {
    /// The log's key, for a reader who was given none.
    pub key: String,
    pub matches: Vec<Match>,
    /// If nothing matches, and the target reads as the start of a hash: the hashes that start so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub completions: Vec<Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Match {
    pub entry: u64,
    pub via: Via,
    /// The object that has the name, or whose payload holds the ref.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<Digest>,
    /// That object's semantic ID.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// What stands behind an entry, as far as the reader may know.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct EntryContent {
    /// Of a World commit: the bytes that its leaf binds.
    pub manifest: Option<String>,
    /// Of a decision.
    pub effect_id: Option<Name>,
    /// Of a confirmation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<SealedCheck>,
    /// The reader would not be shown every confirmation of this entry, whether or not there are any.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub checks_withheld: bool,
}

/// A confirmation's sealed record.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SealedCheck {
    pub entry: u64,
    pub envelope: String,
    /// In base64.
    pub parts: String,
}
