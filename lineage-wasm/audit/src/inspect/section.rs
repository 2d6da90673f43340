//! The parts of an inspection's answer.

use lineage_proof::log::{Checkpoint, Digest, VerifierKey};
use lineage_proof::record::ClockReset;
use lineage_proof::record::evidence::Scope;
use lineage_proof::value::Time;
use lineage_proof::verify::{Claim, Claims, Fault, Finding, Standing, Verdict};
use serde::{Deserialize, Serialize};

use crate::{Counts, Report, Skipped};

pub(super) const REPORT_VERSION: u64 = 1;

/// One heading: the tree, a domain, or an evidence file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    pub claims: Claims,
    pub detail: SectionDetail,
}

/// What a saved report adds to a section's claims. Each kind of section has some of these.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SectionDetail {
    /// Of the tree: the domains that its leaves name and that this reader has no records of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domains_not_read: Option<Vec<String>>,
    /// Of a file that is not a whole domain: how many decisions it lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<u64>,
    /// Of a full audit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Vec<Skipped>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_resets: Option<Vec<ClockReset>>,
    /// Set if the section is about records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    /// Of an evidence file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The SHA-256 of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Digest>,
    /// Of the tree or an evidence file: the checkpoint that it was proved into or, if it fails, that it came with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<String>,
}

/// One section of the report that is printed or saved.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedSection<'a> {
    version: u64,
    /// By the clock of whoever checked.
    checked_at: Time,
    title: &'a str,
    verdict: Verdict,
    claims: &'a Claims,
    #[serde(flatten)]
    detail: &'a SectionDetail,
}

/// What a later inspection reads of a saved report's first section.
#[derive(Deserialize)]
pub(super) struct SavedCheckpoint {
    pub version: Option<u64>,
    pub checkpoint: Option<String>,
}

impl From<Report> for Section {
    fn from(Report { domain, claims, counts, skipped, clock_resets, .. }: Report) -> Self {
        let detail = SectionDetail {
            counts: Some(counts),
            skipped: Some(skipped),
            clock_resets: Some(clock_resets),
            ..SectionDetail::default()
        };
        Self { title: format!("The domain {domain}"), claims, detail }
    }
}

impl Section {
    pub(super) fn failed(title: String, fault: Fault) -> Self {
        Self { title, claims: fault.into(), detail: SectionDetail::default() }
    }

    pub(super) fn of_log(mut self, key: &VerifierKey, checkpoint: &Checkpoint) -> Self {
        self.detail.origin = Some(checkpoint.origin.clone());
        self.detail.size = Some(checkpoint.size);
        self.detail.key = Some(key.to_string());
        self.detail.checkpoint = Some(checkpoint.note.clone());
        self
    }

    /// Names the log as far as it is known: the key that it was held to, and the checkpoint that it came with.
    pub(super) fn of_failed_log(mut self, key: Option<&VerifierKey>, note: Option<String>) -> Self {
        let stated = note.as_ref().and_then(|note| Checkpoint::parse(note).ok());
        self.detail.size = stated.as_ref().map(|stated| stated.size);
        self.detail.origin = stated.map(|stated| stated.origin).or(key.map(|key| key.name().into()));
        self.detail.key = key.map(ToString::to_string);
        self.detail.checkpoint = note;
        self
    }

    fn has_records(&self) -> bool {
        self.detail.domain.is_some()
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
    pub fn report(sections: &[Self], checked_at: Time) -> Vec<SavedSection<'_>> {
        let saved = sections.iter().map(|Self { title, claims, detail }| SavedSection {
            version: REPORT_VERSION,
            checked_at,
            title,
            verdict: claims.verdict(),
            claims,
            detail,
        });
        saved.collect()
    }
}
