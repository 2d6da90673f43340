//! How every route refuses.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Error))]
pub struct ErrorReply {
    pub error: ErrorDetail,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ErrorDetail {
    /// For programs, such as `NotFound`.
    pub class: String,
    /// For people. Its wording may change.
    pub message: String,
    /// Set if the cause is no outage, but a stored record that no longer matches its hash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub damage: Option<Damage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Damage {
    /// Given for a version of the rules. Any other record may be one that the caller does not see.
    pub entry: Option<u64>,
}

/// As JSON.
impl fmt::Display for ErrorReply {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&crate::to_json(self))
    }
}
