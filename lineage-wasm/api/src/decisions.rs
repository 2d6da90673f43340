//! The replies of `exec`, `record`, `reverse` and `world`.

use lineage_explain::document::{Gist, Item};
use lineage_proof::log::{Checkpoint, Digest};
use lineage_proof::record::Record;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::ErrorReply;

/// Names a record and a checkpoint that covers it. Its holder can later show that the record was dropped or changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// The log's name.
    pub origin: String,
    pub entry_index: u64,
    pub record: Digest,
    /// A signed note.
    pub checkpoint: String,
}

impl Receipt {
    /// `None` if the checkpoint does not cover the record, as in a dry run.
    pub fn of(record: &Record, checkpoint: &Checkpoint) -> Option<Self> {
        (record.index < checkpoint.size).then(|| Self {
            origin: checkpoint.origin.clone(),
            entry_index: record.index,
            record: record.digest,
            checkpoint: checkpoint.note.clone(),
        })
    }
}

/// A record as its sender sees it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct DecisionReply {
    #[serde(flatten)]
    pub item: Item,
    /// Absent in a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// Nothing was logged.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
}

impl DecisionReply {
    pub fn into_dry_run(mut self) -> Self {
        self.item.mark_unlogged();
        Self { item: self.item, receipt: None, dry_run: true }
    }
}

/// What `Prefer: return=minimal` leaves of a [`DecisionReply`].
#[derive(Clone, Debug, Serialize)]
pub struct MinimalReply {
    #[serde(flatten)]
    pub gist: Gist,
    pub receipt: Option<Receipt>,
}

/// And of the reply to an array.
#[derive(Clone, Debug, Serialize)]
pub struct MinimalResults {
    pub results: Vec<MinimalResult>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum MinimalResult {
    Stored(Box<MinimalReply>),
    Refused(ErrorReply),
}

/// One decision for one, or `results` for an array, in its order.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum RecordReply {
    One(Box<DecisionReply>),
    Many { results: Vec<RecordResult> },
}

/// One that is refused does not stop the others.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum RecordResult {
    Stored(Box<DecisionReply>),
    Refused(ErrorReply),
}

/// Rows by entity, and then by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, BTreeMap<String, lineage_proof::schema::Fields>>))]
pub struct StateReply(pub Map<String, Json>);
