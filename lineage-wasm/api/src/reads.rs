//! The log of who looked.

use lineage_proof::value::{Name, RowKey, Time};
use serde::{Deserialize, Serialize};

/// One entry. It holds ids, and never a value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReadEntry {
    /// Its place in the log of reads.
    pub entry: u64,
    /// Keeps the auditors of other domains, who get its hash, from guessing it.
    pub salt: String,
    pub at: Time,
    /// Empty for an admin's token, which concerns every domain.
    pub domain: Name,
    pub action: ReadAction,
    /// Who looked, granted or revoked.
    pub by: Actor,
    /// The route's pattern or the command of a read. For a token: `sign-in`, `link`, `http` or `command`.
    pub via: String,
    /// Whose records were read, or whose token it is.
    pub people: Vec<Name>,
    pub rows: Vec<RowKey>,
    /// It was an audit or a large export, which may have held anyone's records.
    pub everyone: bool,
    /// What was granted or revoked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<LoggedToken>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ReadAction {
    Read,
    Grant,
    Revoke,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Actor {
    /// Empty for the operator, and for an admin's token that names nobody.
    pub user: Name,
    /// `*` for the operator, who works on the store itself. Empty for an admin with no role in the domain.
    pub role: Name,
    /// The id of the token that they used.
    pub token: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LoggedToken {
    pub id: String,
    /// Empty for an admin's.
    pub role: Name,
    pub link: bool,
    pub expires: Option<Time>,
}

/// A page of entries, newest first. It is the server's word.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReadList {
    pub reads: Vec<ReadEntry>,
    /// The `after` of the next page.
    pub next: Option<u64>,
}

/// A stretch of the log of reads, from which an auditor computes its root.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReadRange {
    /// The newest signed checkpoint of the log `ORIGIN/reads`.
    pub checkpoint: String,
    pub leaves: Vec<ReadLeaf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReadLeaf {
    /// In hex.
    pub leaf: String,
    /// The entry's JSON, exactly as it was hashed. Absent if it is of another domain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
}

/// Which entries to list. Each part that is given must hold.
#[derive(Clone, Debug, Default)]
pub struct ReadFilter {
    pub reader: Option<Name>,
    pub person: Option<Name>,
    pub row: Option<RowKey>,
}

impl ReadFilter {
    pub fn matches(&self, read: &ReadEntry) -> bool {
        self.reader.as_ref().is_none_or(|reader| read.by.user == *reader)
            && self.person.as_ref().is_none_or(|person| read.everyone || read.people.contains(person))
            && self.row.as_ref().is_none_or(|row| read.everyone || read.rows.contains(row))
    }
}

impl Actor {
    pub fn operator() -> Self {
        Self { user: Name::default(), role: "*".into(), token: None }
    }

    pub fn is_operator(&self) -> bool {
        self.role == "*"
    }
}
