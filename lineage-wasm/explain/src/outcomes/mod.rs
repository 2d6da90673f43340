//! How decisions came out, counted. The server and a browser's audit feed the same [`Counter`].

mod counter;
mod groups;

pub use counter::Counter;
pub use groups::{Comparison, GroupRate, MIN_GROUP, Ratio};
use lineage_proof::record::Status;
use serde::{Deserialize, Serialize};

/// Each request counts once. Reversals, appeals, reviews and a review's decision are not requests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Outcomes {
    pub domain: String,
    /// The `where` that lists the decisions counted.
    #[serde(rename = "where")]
    pub filter: String,
    /// The count is of the log's first entries, this many.
    pub size: u64,
    /// By the first decision, or as reversed if that was undone. A review changes none of these, nor the breakdowns.
    pub counts: OutcomeCounts,
    /// The same requests as they stand, after every review and reversal.
    pub standing: OutcomeCounts,
    /// In UTC: those with a decision, in order.
    pub days: Vec<DayCounts>,
    /// A decision counts under each of its reasons.
    pub reasons: Breakdown,
    pub intents: Breakdown,
    /// The version of the domain, for what was decided here.
    pub rules: Breakdown,
    /// For what was recorded, as its source gave them.
    pub models: Breakdown,
    pub rule_versions: Breakdown,
    pub appeals: ReviewCounts,
    pub referrals: ReviewCounts,
    /// The decisions that a reviewer took up with no appeal. They are in neither of the above.
    pub reviewed_unasked: u64,
    /// One for each protected value. Null unless the reader audits.
    pub groups: Option<Vec<Comparison>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OutcomeCounts {
    pub confirmed: u64,
    pub rejected: u64,
    pub referred: u64,
    pub reversed: u64,
    /// Recorded events that are no verdict.
    pub noted: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DayCounts {
    /// As `2026-04-14`.
    pub day: String,
    pub counts: OutcomeCounts,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Breakdown {
    /// The commonest first, up to 200.
    pub shares: Vec<Share>,
    /// What the rarer ones add up to.
    pub unlisted: u64,
    /// The decisions from which it was erased.
    pub erased: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Share {
    pub name: String,
    pub label: String,
    pub counts: OutcomeCounts,
    /// Lists these decisions.
    #[serde(rename = "where")]
    pub filter: String,
}

/// Each case counts once, by its latest round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReviewCounts {
    pub open: u64,
    /// A person granted what the decision did not.
    pub overturned: u64,
    pub upheld: u64,
    /// Of those that are settled.
    pub overturn_rate: Option<f64>,
    pub seconds_to_answer: Option<AnswerTimes>,
}

/// By nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AnswerTimes {
    pub median: u64,
    /// Nine in ten were answered within this.
    pub p90: u64,
    pub longest: u64,
}

impl OutcomeCounts {
    pub const STATUSES: [Status; 5] =
        [Status::Confirmed, Status::Rejected, Status::Referred, Status::Reversed, Status::Noted];

    fn place(&mut self, status: Status) -> &mut u64 {
        match status {
            Status::Confirmed => &mut self.confirmed,
            Status::Rejected => &mut self.rejected,
            Status::Referred => &mut self.referred,
            Status::Reversed => &mut self.reversed,
            Status::Noted => &mut self.noted,
        }
    }

    pub fn of(mut self, status: Status) -> u64 {
        *self.place(status)
    }

    pub fn add_one(&mut self, status: Status) {
        *self.place(status) += 1;
    }

    pub fn absorb(&mut self, other: Self) {
        for status in Self::STATUSES {
            *self.place(status) += other.of(status);
        }
    }

    /// All but the noted, of which a rate is taken.
    pub fn verdicts(self) -> u64 {
        self.confirmed + self.rejected + self.referred + self.reversed
    }

    pub fn total(self) -> u64 {
        self.verdicts() + self.noted
    }
}

/// To four places, on which every machine's logarithm agrees.
fn rounded(number: f64) -> f64 {
    (number * 10_000.0).round() / 10_000.0
}
