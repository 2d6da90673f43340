//! The work on an open case.

use lineage_proof::value::Name;
use serde::{Deserialize, Serialize};

use crate::Id;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct MessageBody {
    /// The decision whose case it is.
    pub effect_id: Id,
    pub text: String,
    /// The one user that a reviewer writes to. Without it, all whose case it is read the message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Id>,
    /// At most 3, of 2 MiB each and 4 MiB together.
    #[serde(default)]
    pub attachments: Vec<AttachmentBody>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AttachmentBody {
    pub name: Name,
    /// The file, in base64.
    pub content: String,
}

/// With neither `to` nor `release`, the caller claims the case, unless someone else has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AssignBody {
    pub effect_id: Id,
    /// The user who has the case from now on, whoever had it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Id>,
    /// Leaves the case unclaimed.
    #[serde(default)]
    pub release: bool,
    /// Only reviewers and auditors read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CorrectBody {
    pub effect_id: Id,
    /// The parameters that differ from the original's, with their new values.
    #[cfg_attr(feature = "openapi", schema(value_type = lineage_proof::schema::Fields))]
    pub params: serde_json::Value,
    /// Those whose case it is read it.
    pub reason: String,
    /// Also waives the checks in `review.waivable`. Otherwise they run on the new values.
    #[serde(default)]
    pub waive: bool,
    #[serde(default)]
    pub dry_run: bool,
}
