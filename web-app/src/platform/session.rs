//! What the server says of the reader. It steers navigation and is never shown as checked.

pub use lineage_api::{Session, SessionDomain, SessionReader};
use lineage_audit::{CheckError, Transport};

use super::Access;

impl Access {
    pub async fn session(&self) -> Result<Session, CheckError> {
        let body = self.wire().get("/api/session").await?;
        serde_json::from_slice(&body)
            .map_err(|_| CheckError::Unusable("the answer is not from a Lineage server".into()))
    }
}
