//! A recorded decision's reasons and score, as a document shows them.

use lineage_proof::record::{Disclosed, Draft, Tag};
use lineage_proof::value::{Name, Value, sort_by_key};
use lineage_rules::grounds::{GivenReason, Score};
use serde::Serialize;

use super::Reason;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum ScoreView {
    Open {
        value: Value,
        /// Those that moved it furthest, either way, come first.
        factors: Vec<FactorView>,
    },
    Hidden(Value),
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FactorView {
    pub name: Name,
    pub weight: Value,
}

impl ScoreView {
    pub(super) fn of(record: &Draft) -> Option<Self> {
        match Score::of(record) {
            Disclosed::Absent => None,
            Disclosed::Open(Score { value, mut factors, .. }) => {
                sort_by_key(&mut factors, |factor| std::cmp::Reverse(factor.weight.abs()));
                let factors =
                    factors.into_iter().map(|it| FactorView { name: it.name, weight: Value::Number(it.weight) });
                Some(Self::Open { value: Value::Number(value), factors: factors.collect() })
            }
            hidden => Some(Self::Hidden(hidden.map(|_| Value::Null).into())),
        }
    }
}

/// Each in `language` if its source gave that. Hidden reasons read as one, whose name and text are the gap.
pub(super) fn reasons(record: &Draft, language: &str) -> Vec<Reason> {
    let told = |item: &Value| {
        let GivenReason { name, text, rank } = GivenReason::of(item);
        Reason { name: name.into(), code: None, text: text.get(language).map(Value::text).into(), rank }
    };
    match record.part(Tag::Reasons) {
        Disclosed::Open(list) => list.items().iter().map(told).collect(),
        Disclosed::Absent => Vec::new(),
        hidden => vec![Reason { name: hidden.into(), code: None, text: hidden.into(), rank: None }],
    }
}
