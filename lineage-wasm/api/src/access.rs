//! Tokens, and the users who have signed in.

use lineage_proof::value::{Name, Time};
use serde::{Deserialize, Serialize};

use crate::Id;

/// What every pseudonym starts with.
const PSEUDONYM_PREFIX: &str = "user~";

/// The id under which someone who signs in is logged. `random` is 16 hex digits.
pub fn pseudonym(random: &str) -> Name {
    format!("{PSEUDONYM_PREFIX}{random}").into()
}

pub fn is_pseudonym(user: &str) -> bool {
    user.starts_with(PSEUDONYM_PREFIX)
}

/// Either `domains`, `role` and `user`, or `admin`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct TokenBody {
    #[serde(default)]
    pub domains: Vec<Name>,
    pub role: Option<Name>,
    pub user: Option<Id>,
    #[serde(default)]
    pub admin: bool,
    /// In seconds. Without it the token does not expire.
    pub expires_in: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct IssuedToken {
    /// It is not shown again.
    pub token: String,
    pub id: String,
    pub expires: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ListedToken {
    pub id: String,
    pub admin: bool,
    pub domains: Vec<Name>,
    /// In the first of its domains.
    pub role: Name,
    pub user: Name,
    pub link: bool,
    pub created: Time,
    pub expires: Option<Time>,
    pub revoked: bool,
    /// It was given at a sign-in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub session: bool,
    /// Of a session: its role in each domain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<DomainRole>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manages_access: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DomainRole {
    pub domain: Name,
    pub role: Name,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TokenList {
    pub tokens: Vec<ListedToken>,
    /// The `after` of the next page.
    pub next: Option<String>,
}

/// Either `id` or `user`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RevokeBody {
    /// A token's id, or the token itself.
    pub id: Option<String>,
    /// Every token, link and session of this user.
    pub user: Option<Id>,
    /// Also the links and tokens that those made.
    #[serde(default)]
    pub links: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Revoked {
    /// How many tokens worked until now.
    pub revoked: usize,
}

/// Someone who has signed in, as their provider last described them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct User {
    /// Their pseudonym, which is all that any log holds of them.
    pub user: Name,
    pub name: String,
    pub email: Option<String>,
    /// Each domain in which they have ever had a role.
    pub domains: Vec<Name>,
    pub last_sign_in: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UserList {
    pub users: Vec<User>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct EraseUserBody {
    /// A pseudonym.
    pub user: Name,
}
