//! Appeals and reviews.

use lineage_explain::document::ReviewView;
use lineage_proof::record::Status;
use lineage_proof::value::Name;
use lineage_rules::review::Outcome;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{DecisionReply, ErrorReply, Receipt};

/// An id, which other systems often hold as a number.
#[derive(Clone, Debug, Serialize)]
pub struct Id(pub Name);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => Ok(Self(text.into())),
            serde_json::Value::Number(number) => Ok(Self(number.as_str().into())),
            _ => Err(serde::de::Error::custom("expected an id, as text or a number")),
        }
    }
}

#[cfg(feature = "openapi")]
impl utoipa::ToSchema for Id {}

#[cfg(feature = "openapi")]
impl utoipa::PartialSchema for Id {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        use utoipa::openapi::schema::{ObjectBuilder, SchemaType, Type};
        let either = SchemaType::from_iter([Type::String, Type::Number]);
        ObjectBuilder::new().schema_type(either).description(Some("An id. A number is read as its digits.")).into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AppealBody {
    pub effect_id: Id,
    pub statement: String,
    /// The person for whom it is lodged, by a role that reviews or that `actsFor` theirs.
    #[serde(default, rename = "for", skip_serializing_if = "Option::is_none")]
    pub lodged_for: Option<Appellant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Appellant {
    pub user: Id,
    pub role: Name,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReviewBody {
    pub effect_id: Id,
    pub outcome: Outcome,
    pub reason: String,
    /// With `confirm`: nobody need have appealed. It takes a role with `overturns: true`.
    #[serde(default)]
    pub overturn: bool,
    /// With `confirm`: the effect id of the correction that waits for a second reviewer, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub correction: Option<Id>,
    #[serde(default)]
    pub dry_run: bool,
}

/// A step in a case that was logged.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReviewedRecord {
    #[serde(flatten)]
    pub record: DecisionReply,
    /// Where the review of the decision that it concerns now stands.
    pub review: Option<ReviewView>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum ReviewReply {
    Logged(Box<ReviewedRecord>),
    /// Where the review would stand. Nothing was logged.
    #[serde(rename_all = "camelCase")]
    DryRun {
        dry_run: bool,
        review: Option<Box<ReviewView>>,
    },
}

impl ReviewReply {
    pub fn dry_run(mut review: Option<ReviewView>) -> Self {
        review.iter_mut().flat_map(|review| &mut review.decision).for_each(|decision| decision.mark_unlogged());
        Self::DryRun { dry_run: true, review: review.map(Box::new) }
    }
}

/// The review, if its new decision was rejected; or the error, if no review is open.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum ReviewConflict {
    Rejected(ReviewReply),
    NotOpen(ErrorReply),
}

/// What a form reads of a [`ReviewedRecord`] or a [`ReviewReply`]. To read them whole would enlarge the Wasm.
#[derive(Clone, Debug, Deserialize)]
pub struct ReviewSummary {
    pub receipt: Option<Receipt>,
    review: SummarisedReview,
}

#[derive(Clone, Debug, Deserialize)]
struct SummarisedReview {
    decision: Option<SummarisedDecision>,
}

#[derive(Clone, Debug, Deserialize)]
struct SummarisedDecision {
    status: Status,
    account: SummarisedAccount,
}

#[derive(Clone, Debug, Deserialize)]
struct SummarisedAccount {
    failed: Vec<SummarisedCheck>,
    waived: Vec<SummarisedCheck>,
}

#[derive(Clone, Debug, Deserialize)]
struct SummarisedCheck {
    reason: String,
}

impl ReviewSummary {
    /// Of the decision that the review made, if it made one.
    pub fn status(&self) -> Option<Status> {
        self.review.decision.as_ref().map(|decision| decision.status)
    }

    /// Why that decision failed.
    pub fn reasons(&self) -> Vec<&str> {
        let failed = self.review.decision.iter().flat_map(|decision| &decision.account.failed);
        failed.map(|check| check.reason.as_str()).collect()
    }

    /// What that decision would have failed, had the review not waived it.
    pub fn waived(&self) -> Vec<&str> {
        let waived = self.review.decision.iter().flat_map(|decision| &decision.account.waived);
        waived.map(|check| check.reason.as_str()).collect()
    }
}
