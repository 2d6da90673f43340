//! Why a check gave no answer, or failed.

use lineage_proof::record::bundle::BundleError;
use lineage_proof::record::evidence::EvidenceError;
use lineage_proof::verify::{Claim, Claims, Fault};
use serde::{Deserialize, Serialize};

/// Only a `Fault` says that something is wrong with the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum CheckError {
    #[error("the server could not be reached: {0}")]
    Unreachable(String),
    #[error("{message} (HTTP {status}{}{class})", if class.is_empty() { "" } else { " " })]
    Refused { status: u16, class: String, message: String },
    /// An answer that this reader cannot use, or work past its limits.
    #[error("{0}")]
    Unusable(String),
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl CheckError {
    /// What can be claimed after it.
    pub fn claims(&self) -> Claims {
        match self {
            Self::Fault(fault) => fault.clone().into(),
            other => Claims::unchecked(&other.to_string()),
        }
    }

    pub fn unknown(entry: u64) -> Self {
        Self::Unusable(format!("entry {entry} is of a kind or version that this reader does not know"))
    }

    /// Whether asking again could help.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Refused { status: 408 | 429 | 500.., .. }) || self.is_from_gateway()
    }

    /// Whether something in front of the server refused. Its status says nothing of the log.
    pub fn is_from_gateway(&self) -> bool {
        matches!(self, Self::Refused { class, .. } if class.is_empty())
    }

    pub fn is_expired(&self) -> bool {
        matches!(self, Self::Refused { class, .. } if class == "SessionExpired")
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: 404, .. })
    }
}

impl From<BundleError> for CheckError {
    fn from(error: BundleError) -> Self {
        match error {
            BundleError::Altered(_) => Claim::Intact.fails(None, error.to_string()).into(),
            _ => Self::Unusable(error.to_string()),
        }
    }
}

impl From<EvidenceError> for CheckError {
    fn from(error: EvidenceError) -> Self {
        match error {
            EvidenceError::Altered(_) => Claim::Intact.fails(None, error.to_string()).into(),
            _ => Self::Unusable(error.to_string()),
        }
    }
}
