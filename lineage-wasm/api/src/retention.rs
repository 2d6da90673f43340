//! Holds, and erasures that have to wait.

use lineage_proof::value::{Name, Time};
use serde::{Deserialize, Serialize};

use crate::Id;

/// Give `user`, or `entity` with `id`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct HoldBody {
    /// It is logged and kept, so give a case number and no name.
    pub reason: String,
    pub user: Option<Id>,
    pub entity: Option<String>,
    pub id: Option<Id>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ReleaseBody {
    /// The hold's.
    pub id: Id,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReleaseReply {
    /// Of the release's own record.
    pub effect_id: Name,
    /// How many values the erasures that had waited then took.
    pub part_count: usize,
}

/// A hold on a user, or on the row that `entity` and `rowId` name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct HoldView {
    pub id: Name,
    pub user: Option<Name>,
    pub entity: Option<Name>,
    pub row_id: Option<Name>,
    pub reason: Name,
    /// Null if nobody was named, or the reader does not see proposers.
    pub by: Option<Name>,
    pub at: Time,
}

/// An erasure of a user, a row or a decision that has yet to finish. If it names none, `retention.erase` began it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct WaitingErasure {
    pub id: Name,
    pub user: Option<Name>,
    pub entity: Option<Name>,
    pub row_id: Option<Name>,
    pub effect_id: Option<Name>,
    pub reason: Name,
    /// When it last took something, or was asked for.
    pub at: Time,
    /// Empty if nothing stands in its way any more, and a server has yet to finish it.
    pub waits: Vec<Wait>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Holds {
    pub holds: Vec<HoldView>,
    pub waiting: Vec<WaitingErasure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum WaitCause {
    Hold,
    Case,
    Keep,
}

/// Why some of an erasure waits. A record may wait for several causes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    pub cause: WaitCause,
    /// The hold, or the decision whose case is open if the reader sees it.
    pub id: Option<Name>,
    /// As `2028-01-31`: the last day on which any of them is kept, or the day on which the case is due.
    pub until: Option<String>,
    pub record_count: usize,
    /// All of this, in English.
    pub sentence: String,
}
