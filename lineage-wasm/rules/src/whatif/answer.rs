//! The question "what if not?", and its answer.

use lineage_proof::record::{Draft, Status};
use lineage_proof::value::{Name, Row, RowKey};
use serde::{Deserialize, Serialize};

use crate::domain::Versions;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Folds the recorded changes of every other record.
    #[default]
    Refold,
    /// Decides every later decision again.
    Replay,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub subject: Option<RowKey>,
    /// Effect ids.
    pub without: Vec<Name>,
    pub mode: Mode,
}

#[derive(Clone, Debug, Default)]
pub struct Counterfactual {
    /// The subject in that world, if it is live there.
    pub row: Option<Row>,
    pub flipped: Vec<Flip>,
    /// In a refold, a later record wrote over what was left out.
    pub masked: bool,
    pub undecided: Vec<Undecided>,
}

/// A verdict that comes out differently.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Flip {
    pub effect_id: Name,
    pub intent_id: Option<Name>,
    pub entry_index: u64,
    pub from: Status,
    pub to: Status,
    pub failed_check: Option<Name>,
    /// The check that had failed.
    pub was_failing: Option<Name>,
    /// The decision as it would have been sealed, from which its reasons can be told.
    #[serde(skip)]
    pub outcome: Draft,
}

/// What could not be decided again, and so stands as stated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Undecided {
    pub effect_id: Name,
    pub checks: Vec<Name>,
}

impl Versions {
    /// `failedCheck` of a decision of any kind.
    pub fn failed_check(&self, draft: &Draft) -> Option<Name> {
        match self.plan_of(draft) {
            Some((_, intent, plan)) => {
                plan.failures(&crate::engine::Sheet::of(draft, intent, plan).marks).into_iter().next()
            }
            None => draft.head().failed_check.cloned(),
        }
    }
}

impl Flip {
    /// `None` if the verdict is the same.
    pub(super) fn between(versions: &Versions, index: u64, logged: &Draft, outcome: &Draft) -> Option<Self> {
        let (from, to) = logged.envelope.status.zip(outcome.envelope.status).filter(|(from, to)| from != to)?;
        Some(Self {
            effect_id: logged.effect_id(),
            intent_id: logged.envelope.intent.clone(),
            entry_index: index,
            from,
            to,
            failed_check: versions.failed_check(outcome),
            was_failing: versions.failed_check(logged),
            outcome: outcome.clone(),
        })
    }
}
