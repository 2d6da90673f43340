//! One record as a document shows it. `itemise.rs` fills it in.

use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::Status;
use lineage_proof::value::{Name, Time, Value};
use lineage_rules::domain::Irreversible;
use lineage_rules::review::Outcome;
use lineage_rules::whatif::Recourse;
use serde::Serialize;
use serde_json::Value as Json;

use super::{
    Account, Cascade, CaseEvent, CheckView, FailedCondition, InvariantView, Now, Preapproval, ReviewView, ScoreView,
};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Decision))]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// Null in a dry run.
    #[serde(serialize_with = "super::unlogged::effect_id")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, required))]
    pub effect_id: Name,
    pub intent_id: Option<Name>,
    pub status: Status,
    /// `decided` here, or `recorded` from another system.
    pub origin: &'static str,
    pub kind: Kind,
    pub title: Option<String>,
    pub alpha: Option<&'static str>,
    pub target: Option<String>,
    pub at: Time,
    pub logged_at: Time,
    pub proposer: Option<Proposer>,
    /// Who sent it in the proposer's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<Proposer>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub parent: Value,
    #[cfg_attr(feature = "openapi", schema(value_type = lineage_proof::schema::Fields))]
    pub params: Json,
    /// In edition 2: each named value, and null for one that could not be computed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<BTreeMap<String, lineage_proof::schema::FieldValue>>))]
    pub values: Option<serde_json::Map<String, Json>>,
    pub conditions: Vec<CheckView>,
    pub failed_check: Option<Name>,
    pub failed_condition: Option<FailedCondition>,
    pub invariants_checked: Vec<InvariantView>,
    pub preapproval: Option<Preapproval>,
    /// Of its intent; for a refused reversal, of the decision that stopped it.
    pub irreversibility: Option<Irreversible>,
    pub changes: Vec<FieldChange>,
    /// The rows whose lineage it joins, as far as the reader sees them.
    pub rows: Vec<lineage_proof::value::RowKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<CostView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recourse: Option<Recourse>,
    /// In edition 2, the checks that were false and the factors that stand for them. Or what a recorded decision's source gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasons: Option<Vec<Reason>>,
    /// The score that a recorded decision's source gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<ScoreView>,
    /// `automated`, `model` and `ruleVersion`, as a recorded decision's source gave them.
    #[serde(flatten)]
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, lineage_proof::schema::FieldValue>))]
    pub source: serde_json::Map<String, Json>,
    /// The decision that a reversal, an appeal or a review concerns.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub concerns: Value,
    /// The words of whoever reversed, appealed, reviewed or erased.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub reason: Value,
    /// The invariant that a reversal names as its cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariant: Option<Name>,
    /// The irreversible decision that stopped a reversal.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub blocked_by: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cascade: Option<Vec<Cascade>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reversed_by: Option<Name>,
    /// A reversal that the reader is not shown in full, and that may have undone it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_be_reversed_by: Option<u64>,
    /// On a decision that was referred or appealed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<ReviewView>,
    /// How it stands after every appeal, review and reversal. `status` is that of this record alone.
    pub now: Now,
    /// The decision and all that followed it, in order. Absent if nothing did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub case: Vec<CaseEvent>,
    /// What a review's own record settled on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// Plain sentences.
    pub explanation: Vec<String>,
    /// The same and more, arranged for a page.
    pub account: Account,
    pub domain: Name,
    /// Null in a dry run.
    #[serde(serialize_with = "super::unlogged::entry_index")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<u64>, required))]
    pub entry_index: u64,
    /// Null in a dry run.
    #[serde(serialize_with = "super::unlogged::record")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Digest>, required))]
    pub record: Digest,
    /// The record of the domain version in force.
    pub rules: Option<Digest>,
}

/// The fields of an [`Item`] that a program acts on, which take no words to make.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gist {
    pub effect_id: Name,
    pub status: Status,
    pub failed_check: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<serde_json::Map<String, Json>>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Proposer {
    pub id: Value,
    pub role: Value,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FieldChange {
    pub entity: Name,
    pub id: Value,
    /// Null for the removal of a row.
    pub field: Value,
    pub before: Value,
    pub after: Value,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CostView {
    pub amount: Value,
    pub unit: Value,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Reason {
    pub name: Value,
    /// The operator's reason code, or null. A recorded decision's reasons have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Value>,
    pub text: Value,
    /// Its place among the factors of a recorded decision's score, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u64>,
}
