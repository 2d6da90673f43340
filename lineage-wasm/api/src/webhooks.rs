//! Webhooks: where they go, and what they say.

use lineage_proof::log::Digest;
use lineage_proof::value::{Name, Time};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct WebhookBody {
    pub domain: Name,
    pub url: String,
    /// The types of event to send. Without it, all.
    #[serde(default)]
    pub events: Vec<String>,
}

/// Whatever it holds, a webhook that is backing off is tried again at once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct WebhookChange {
    pub url: Option<String>,
    #[serde(default)]
    pub new_secret: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct WebhookView {
    pub id: String,
    pub domain: Name,
    pub url: String,
    /// Empty for all.
    pub events: Vec<String>,
    /// Given only when it is new.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// Every event of the log before this entry has been delivered.
    pub next_entry: u64,
    /// How many attempts in a row have failed.
    pub failures: u32,
    pub last_error: Option<String>,
    pub retry_at: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WebhookList {
    pub webhooks: Vec<WebhookView>,
}

/// The body of a delivery.
#[derive(Clone, Debug, Serialize)]
pub struct WebhookEvent {
    #[serde(rename = "type")]
    pub kind: String,
    pub timestamp: Time,
    pub data: WebhookData,
}

#[derive(Clone, Debug, Serialize)]
pub struct WebhookData {
    pub domain: Name,
    #[serde(flatten)]
    pub record: RecordIds,
    /// The decision that the record concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<RecordIds>,
    /// The day by which the case is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
}

/// Only ids that Lineage made itself. One that a caller chose may be an e-mail address or an account number.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecordIds {
    pub entry: u64,
    pub record: Digest,
    /// Null if an import chose it.
    pub effect_id: Option<Name>,
}
