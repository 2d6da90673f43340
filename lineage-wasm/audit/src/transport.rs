//! How bytes reach a reader, and what can go wrong on the way.

use lineage_api::{ErrorDetail, ErrorReply};
pub use lineage_api::{escape, query};
use lineage_proof::record::bundle::BundleError;
use lineage_proof::value::Time;
use lineage_proof::verify::{Claim, Claims, Fault};
use serde::{Deserialize, Serialize};

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

/// One server, and the reader's token for it.
pub trait Transport {
    /// A GET of `path`, or with a JSON `body` a POST. An error means that there was no answer.
    fn send(&self, path: &str, body: Option<String>) -> impl Future<Output = Result<Reply, String>>;

    /// The reader's own clock, by which a server's proof that nothing newer exists must be recent.
    fn now(&self) -> Option<Time> {
        None
    }

    /// The body of a successful reply.
    fn request(&self, path: &str, body: Option<String>) -> impl Future<Output = Result<Vec<u8>, CheckError>> {
        async { self.send(path, body).await.map_err(CheckError::Unreachable)?.success() }
    }

    fn get(&self, path: &str) -> impl Future<Output = Result<Vec<u8>, CheckError>> {
        self.request(path, None)
    }
}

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

impl Reply {
    /// As [`Self::success`], for a route that answers a refused proposal with 409 and the decision.
    pub fn decision(self) -> Result<Vec<u8>, CheckError> {
        if self.status == 409 { Ok(self.body) } else { self.success() }
    }

    pub fn success(self) -> Result<Vec<u8>, CheckError> {
        if (200..300).contains(&self.status) {
            return Ok(self.body);
        }
        let (class, message) = match serde_json::from_slice(&self.body) {
            // That a record fails is the one thing that can be taken on the server's word.
            Ok(ErrorReply { error: ErrorDetail { damage: Some(damage), .. } }) => {
                let reason = "the server reports that a record which it stores was changed after it was logged";
                return Err(Claim::Intact.fails(damage.entry, reason).into());
            }
            Ok(ErrorReply { error }) => (error.class, error.message),
            Err(_) => (String::new(), "the answer is not from a Lineage server".into()),
        };
        Err(CheckError::Refused { status: self.status, class, message })
    }
}

impl CheckError {
    /// What can be claimed after it.
    pub fn claims(&self) -> Claims {
        match self {
            Self::Fault(fault) => fault.clone().into(),
            other => Claims::unchecked(&other.to_string()),
        }
    }

    pub(super) fn unknown(entry: u64) -> Self {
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
