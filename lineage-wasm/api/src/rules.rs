//! Adding a version of a domain's rules.

use std::collections::BTreeMap;

use lineage_proof::value::{Name, Time};
use lineage_rules::whatif::Breach;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RulesBody {
    /// The text of the domain file.
    pub source: String,
    /// The text of each CSV file that it names, by that name.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// Why. It is logged for auditors, with the token's user and role.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct RulesReply {
    pub domain: Name,
    /// Null if the last version logged is the same, so that nothing was.
    pub entry_index: Option<u64>,
    /// Null if it is in force at once.
    pub waits_until: Option<Time>,
    /// The entries of waiting versions that will now never take effect.
    pub replaces: Vec<u64>,
    /// The rows that a new invariant finds broken. Null for a role that does not audit.
    pub breaches: Option<Vec<Breach>>,
    /// What `lineage domain check` warns of, each with its line.
    pub warnings: Vec<String>,
}
