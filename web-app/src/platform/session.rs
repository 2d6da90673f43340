//! What the server says of the reader. It steers navigation and is never shown as checked.

use lineage_audit::{CheckError, Transport};
use serde::Deserialize;

use super::Access;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Session {
    pub demo: bool,
    pub key: String,
    pub origin: String,
    pub reader: Option<SessionReader>,
    pub admin: bool,
    pub domains: Vec<SessionDomain>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct SessionReader {
    pub domain: String,
    pub role: String,
    pub user: String,
    pub within: Option<lineage_rules::access::Confinement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct SessionDomain {
    pub name: String,
    pub title: Option<String>,
    pub roles: Vec<SessionRole>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct SessionRole {
    pub name: String,
    /// The demo's user of this role.
    pub user: Option<String>,
}

impl Session {
    pub async fn fetch(access: &Access) -> Result<Self, CheckError> {
        let body = access.wire().get("/api/session").await?;
        serde_json::from_slice(&body)
            .map_err(|_| CheckError::Unusable("the answer is not from a Lineage server".into()))
    }

    /// Whether this is the demo, read with no token.
    pub fn is_visitor(&self) -> bool {
        self.demo && self.reader.is_none() && !self.admin
    }
}

impl SessionDomain {
    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }
}
