//! What is at `/api/session`.

use lineage_proof::record::bundle::Witnessing;
use lineage_proof::value::Time;
use lineage_rules::access::Confinement;
use serde::{Deserialize, Serialize};

/// What the server says of the caller. It steers the app's navigation, and is never shown as checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Session {
    /// The server is the demo, and the caller sent no token.
    pub demo: bool,
    /// The log's verifier key.
    pub key: String,
    /// The log's name.
    pub origin: String,
    /// Null with no token, or with an admin's that has no role.
    pub reader: Option<SessionReader>,
    pub admin: bool,
    /// Those that the caller can read.
    pub domains: Vec<SessionDomain>,
    /// Only if the log has witnesses.
    #[serde(default, skip_serializing_if = "Witnessing::is_empty")]
    pub witnessing: Witnessing,
    /// Where a browser goes to sign in, if the server has a provider.
    #[serde(rename = "signIn", default, skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<String>,
    /// Who has signed in there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<Colleague>,
    /// For staff: the names behind the pseudonyms in their domains.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub colleagues: Vec<Colleague>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Colleague {
    pub user: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SessionReader {
    /// The first that the token covers.
    pub domain: String,
    pub role: String,
    pub user: String,
    pub within: Option<Confinement>,
    /// The token can only read and appeal.
    pub link: bool,
    pub expires: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SessionDomain {
    pub name: String,
    pub title: Option<String>,
    /// Those that the caller may read as.
    pub roles: Vec<SessionRole>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SessionRole {
    pub name: String,
    /// Whom the caller reads as in this role, unless they name a `viewer`.
    pub user: Option<String>,
    /// Its users work for the operator. Any other role gets no staff navigation.
    #[serde(default)]
    pub staff: bool,
}

impl Session {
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

/// What a static export holds in place of a [`Session`]. An audit reads either as this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogInfo {
    /// The version of the export's layout, in which each domain is an evidence file. A server gives none.
    pub export: Option<u32>,
    pub key: String,
    #[serde(default)]
    pub origin: String,
    pub domains: Vec<ExportedDomain>,
    #[serde(default, skip_serializing_if = "Witnessing::is_empty")]
    pub witnessing: Witnessing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportedDomain {
    pub name: String,
}
