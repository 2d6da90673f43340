//! Finding a person, and all that concerns them.

use lineage_proof::value::RowKey;
use lineage_rules::domain::FailingRule;
use serde::{Deserialize, Serialize};

use crate::Wait;

/// It is a body and not a query, so that a name stays out of proxies' logs and browsers' histories.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SearchBody {
    /// A user's id, a row such as `Deal 42`, an effect id, or a personal value such as a name.
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SearchReply {
    pub hits: Vec<SearchHit>,
    /// A value may match more than are listed.
    pub more: bool,
}

/// A user, a row or a decision. For a value, each of those that it leads to and the reader sees.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    pub domain: String,
    pub user: Option<String>,
    pub row: Option<RowKey>,
    pub effect_id: Option<String>,
    /// Null if an id matched.
    pub matched: Option<MatchedValue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MatchedValue {
    pub label: String,
    pub value: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PersonReply {
    pub user: String,
    /// Each in which the caller may look them up, even if it has nothing of them.
    pub domains: Vec<PersonInDomain>,
    /// How many more domains the log has.
    pub other_domains: usize,
    /// The tags of those in which their copy can be written.
    pub languages: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PersonInDomain {
    pub domain: String,
    /// How many `decisions?person=` lists.
    pub record_count: usize,
    pub row_count: usize,
    /// The first 200 of their rows.
    pub rows: Vec<RowKey>,
    /// The caller may list their holds, and who looked at them.
    pub audits: bool,
    pub may_copy: bool,
    pub may_erase: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ErasePersonBody {
    /// It is logged and kept, so give a case number and no name.
    pub reason: String,
    #[serde(default)]
    pub dry_run: bool,
}

/// What a page reads of the reply to an erasure in every domain.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ErasedSummary {
    pub domains: Vec<SummarisedDomain>,
    pub other_domains: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct SummarisedDomain {
    pub domain: String,
    pub erasure: ErasureSummary,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ErasureSummary {
    pub part_count: usize,
    pub record_count: usize,
    pub failing_rules: Vec<FailingRule>,
    #[serde(default)]
    pub waits: Vec<Wait>,
    #[serde(default)]
    pub warnings: Vec<String>,
}
