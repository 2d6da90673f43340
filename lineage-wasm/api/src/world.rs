//! The replies under `/v1`, in the shapes of AILANG World.

// utoipa takes any type that is spelled `Object` for a free-form one.
use lineage_proof::log::{Digest, Entry, Object as WorldObject, World};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Health {
    /// Always `ok`.
    pub status: &'static str,
    pub daemon_version: &'static str,
    /// The log's origin, which names the store without telling where it lies.
    pub db_path: String,
    pub interpreter_ref: Digest,
    pub interpreter_version: &'static str,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EntryPage {
    pub items: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ObjectPage {
    pub items: Vec<WorldObject>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ObjectWithPayload {
    #[serde(flatten)]
    pub object: WorldObject,
    /// Its bytes, in padded base64. A reply has them only if `payload=true` asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payload: Option<String>,
}

/// A commit, as World's writers send it. Keys are read in any case, and one that is left out reads as zero or empty.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommitBody {
    /// `rest:<id>`, under which a resend changes nothing.
    pub invocation_id: Option<String>,
    /// The ref of the newest world; empty for the first entry of a log.
    pub observed_head: Option<String>,
    pub objects: Option<Vec<ObjectWithPayload>>,
    pub next_world: World,
    pub entry: Entry,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommitReply {
    pub selected_head: Digest,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HeadConflictReply {
    pub error: HeadConflictDetail,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct HeadConflictDetail {
    /// Always `HeadConflict`.
    pub class: &'static str,
    pub message: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_head: Option<Digest>,
    /// Absent if the log is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_head: Option<Digest>,
}

impl HeadConflictReply {
    pub fn new(observed_head: Option<Digest>, selected_head: Option<Digest>) -> Self {
        let message = "observedHead is not the current head";
        Self { error: HeadConflictDetail { class: "HeadConflict", message, observed_head, selected_head } }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommitReceipt {
    pub invocation_id: String,
    pub state: CommitState,
    /// The world after the commit, if it was stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_ref: Option<Digest>,
}

/// A receipt is stored with its commit or not at all, so World's `indeterminate` never arises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CommitState {
    Resolved,
    NotStarted,
}

/// Where an outside check was logged.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ConfirmationReply {
    pub entry_index: u64,
    pub record: Digest,
}
