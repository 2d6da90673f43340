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
}

/// As JSON.
impl fmt::Display for ErrorReply {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&crate::to_json(self))
    }
}
