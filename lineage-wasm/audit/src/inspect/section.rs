//! The parts of an inspection's answer.

use lineage_proof::log::{Checkpoint, VerifierKey};
use lineage_proof::verify::{Claim, Claims, Fault, Finding, Standing, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::Report;

pub(super) const REPORT_VERSION: u64 = 1;

/// One heading: the tree, a domain, or an evidence file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    pub claims: Claims,
    /// What a saved report adds, as an object. It has `domain` if the section is about records.
    pub detail: Json,
}

impl From<Report> for Section {
    fn from(Report { domain, claims, counts, skipped, clock_resets, .. }: Report) -> Self {
        Self {
            title: format!("The domain {domain}"),
            claims,
            detail: json!({"counts": counts, "skipped": skipped, "clockResets": clock_resets}),
        }
    }
}

impl Section {
    pub(super) fn failed(title: String, fault: Fault) -> Self {
        Self { title, claims: fault.into(), detail: json!({}) }
    }

    pub(super) fn of_log(mut self, key: &VerifierKey, checkpoint: &Checkpoint) -> Self {
        let Checkpoint { origin, size, note, .. } = checkpoint;
        let named = [
            ("origin", json!(origin)),
            ("size", json!(size)),
            ("key", json!(key.to_string())),
            ("checkpoint", json!(note)),
        ];
        named.into_iter().for_each(|(name, value)| self.detail[name] = value);
        self
    }

    fn has_records(&self) -> bool {
        self.detail["domain"].is_string()
    }

    /// False if it was left part of the way, or met what this reader does not know.
    pub fn is_finished(&self) -> bool {
        self.claims.holds(Claim::Logged)
    }

    /// Once a domain has been read, the tree's own section need not say that it has no records.
    pub fn findings(&self, is_alone: bool) -> impl Iterator<Item = &Finding> {
        let tells_all = is_alone || self.has_records();
        self.claims.all().iter().filter(move |finding| tells_all || finding.standing != Standing::NotChecked)
    }

    pub fn fault(sections: &[Self]) -> Option<Fault> {
        sections.iter().find_map(|section| section.claims.fault())
    }

    /// Verified only if records were read, and all that were are verified.
    pub fn verdict(sections: &[Self]) -> Verdict {
        let mut read = sections.iter().filter(|section| section.has_records()).peekable();
        if Self::fault(sections).is_some() {
            Verdict::Failed
        } else if read.peek().is_some() && read.all(|section| section.claims.verdict() == Verdict::Verified) {
            Verdict::Verified
        } else {
            Verdict::Unchecked
        }
    }

    /// The report that is printed or saved.
    pub fn report(sections: &[Self]) -> Json {
        let whole = |Self { title, claims, detail }: &Self| {
            let mut all =
                json!({"version": REPORT_VERSION, "title": title, "verdict": claims.verdict(), "claims": claims});
            detail.as_object().into_iter().flatten().for_each(|(name, value)| all[name] = value.clone());
            all
        };
        sections.iter().map(whole).collect()
    }
}
