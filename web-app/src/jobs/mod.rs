//! The work that runs in the worker. A page starts one with `Task::start`.

mod audit;
mod backtest;
mod count;
mod what_if;

pub use audit::{AuditOrder, ExcerptOrder, file_bytes};
pub use backtest::{BacktestAnswer, Changed};
use lineage_audit::{CheckError, Client};
use lineage_explain::document::{CheckInWords, Item, Options, Shown};
use lineage_proof::record::Status;
use lineage_rules::whatif::{Flip, Period, Question, Undecided};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use wasm_bindgen::JsValue;
pub use what_if::{WhatIfAnswer, refold};

use crate::platform::Access;
use crate::platform::helpers::Helped;
use crate::platform::trust::Kept;
use crate::platform::worker::{answer, report};

#[derive(Debug, Serialize, Deserialize)]
pub enum Job {
    /// Answers a [`WhatIfAnswer`].
    WhatIf { source: JobReader, question: Question },
    /// Answers a [`BacktestAnswer`], or what is wrong with the domain file.
    Backtest { source: JobReader, file: String, period: Period },
    /// Answers a [`lineage_audit::AuditedCount`].
    Count { source: JobReader, filter: Option<String> },
    /// Answers the sections of an inspection.
    Audit(AuditOrder),
    /// Answers the bytes of a bundle.
    Excerpt(ExcerptOrder),
}

/// What a worker needs to read as its page does. It has no storage of its own.
#[derive(Debug, Serialize, Deserialize)]
pub struct JobReader {
    access: Access,
    trust: Kept,
    domain: String,
    language: String,
}

impl JobReader {
    pub fn new(access: Access, domain: &str, language: &str) -> Self {
        // A key that cannot be read has already stopped the page.
        let trust = access.trust().map(|trust| Kept::from(&trust)).unwrap_or_default();
        Self { access, trust, domain: domain.into(), language: language.into() }
    }

    fn client(&self) -> Client<Helped> {
        self.access.client_over(Helped(self.access.clone()), &self.domain, self.trust.clone().into())
    }
}

impl Job {
    pub async fn run(self, attachment: JsValue) -> Result<Box<RawValue>, CheckError> {
        let progress = |held: usize| report(held as u64, None);
        match self {
            Self::WhatIf { source, question } => answer(&what_if::run(&source, &question, progress).await?),
            Self::Count { source, filter } => answer(&count::run(&source, filter).await?),
            Self::Audit(order) => answer(&audit::run(order, attachment).await?),
            Self::Excerpt(order) => answer(&audit::excerpt(order, attachment).await?),
            Self::Backtest { source, file, period } => answer(&backtest::run(&source, &file, period).await?),
        }
    }
}

/// The most flips that are told in full.
const MAX_TOLD: usize = 200;

/// The verdicts that come out differently, as a page shows them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flips {
    pub count: usize,
    pub told: Vec<Told>,
    /// Effect ids, each with the checks that could not be run again.
    pub undecided: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Told {
    pub effect_id: String,
    pub title: String,
    pub from: Status,
    pub to: Status,
    pub failed_check: Option<String>,
    /// The check that held it back, and would no longer.
    pub lifted: Option<String>,
    pub sentences: Vec<String>,
}

impl Flips {
    /// Also gives the decisions told, as they would have read.
    fn of(shown: &Shown, language: &str, flipped: &[Flip], undecided: &[Undecided]) -> (Self, Vec<Item>) {
        let options = Options { language, recourse: false };
        let items: Vec<_> = flipped.iter().take(MAX_TOLD).map(|flip| shown.flipped_item(flip, options)).collect();
        let told = flipped.iter().zip(&items).map(|(flip, item)| Told {
            effect_id: flip.effect_id.to_string(),
            title: item.account.title.clone(),
            from: flip.from,
            to: flip.to,
            failed_check: flip.failed_check.as_ref().map(ToString::to_string),
            lifted: flip.was_failing.as_ref().filter(|_| flip.failed_check.is_none()).map(ToString::to_string),
            sentences: item.account.failed.iter().map(CheckInWords::in_full).collect(),
        });
        (Self { count: flipped.len(), told: told.collect(), undecided: listed(undecided) }, items)
    }
}

fn listed(undecided: &[Undecided]) -> Vec<(String, String)> {
    undecided.iter().map(|left| (left.effect_id.to_string(), left.checks.join(", "))).collect()
}
