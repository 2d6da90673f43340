//! What a walk found. As JSON it holds the fields of World's `why --json`, and more.

use lineage_proof::log::Digest;
use lineage_proof::value::{Name, Set};
use lineage_proof::verify::{Standing, Verdict};
use serde::Serialize;

use super::wire::Match;
use super::{Confirmation, Outside};

/// One step of a walk, with its check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WalkLink {
    pub name: String,
    /// Null when it was not checked.
    pub ok: Option<bool>,
    #[serde(rename = "ref")]
    pub reference: Digest,
    pub detail: String,
    /// How many references lie between it and the entry.
    pub depth: usize,
    /// Whether its bytes were fetched, and match.
    pub stored: bool,
    /// It was not checked, as is usual in an honest log.
    pub expected: bool,
}

impl WalkLink {
    pub(super) fn holds(name: &str, reference: Digest, detail: impl Into<String>) -> Self {
        let (name, detail) = (name.into(), detail.into());
        Self { name, ok: Some(true), reference, detail, depth: 0, stored: false, expected: false }
    }

    pub(super) fn fails(name: &str, reference: Digest, detail: impl Into<String>) -> Self {
        Self { ok: Some(false), ..Self::holds(name, reference, detail) }
    }

    /// A check that should have been possible.
    pub(super) fn open(name: &str, reference: Digest, detail: impl Into<String>) -> Self {
        Self { ok: None, ..Self::holds(name, reference, detail) }
    }

    /// A check that an honest log does not allow.
    pub(super) fn noted(name: &str, reference: Digest, detail: impl Into<String>) -> Self {
        Self { expected: true, ..Self::open(name, reference, detail) }
    }

    pub fn standing(&self) -> Standing {
        match self.ok {
            Some(true) => Standing::Holds,
            Some(false) => Standing::Fails,
            None => Standing::NotChecked,
        }
    }
}

/// What the records say, in sentences.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Answer {
    pub headline: String,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Walk {
    pub entry: u64,
    pub matched_by: &'static str,
    /// Whether the entry is a tool call in the coordinator's shapes.
    pub coordinator: bool,
    pub links: Vec<WalkLink>,
    /// Nothing failed. That is less than a `verdict` of `verified`.
    pub ok: bool,
    pub verdict: Verdict,
    /// The verdict in words.
    pub note: String,
    /// `None` if a check failed, or the record could not be read.
    pub answer: Option<Answer>,
    /// The link at which the walk started.
    pub start: Option<Digest>,
    /// The entry's record: the ref to name in a confirmation.
    pub subject: Digest,
    /// The domain and effect id, if the entry is a decision that the reader sees.
    pub decision: Option<(Name, Name)>,
    pub outside: Outside,
    pub confirmations: Vec<Confirmation>,
    /// There may be confirmations that this reader is not shown.
    pub checks_withheld: bool,
    /// If the entry is itself a confirmation: the ref that was checked.
    pub concerns: Option<Digest>,
    /// References were left unfollowed at the limit.
    pub truncated: bool,
    /// Other entries that the target names. The server's word.
    pub also: Vec<Match>,
}

impl Walk {
    pub(super) fn new(entry: u64, subject: Digest) -> Self {
        Self {
            entry,
            matched_by: "",
            coordinator: false,
            links: Vec::new(),
            ok: false,
            verdict: Verdict::Unchecked,
            note: String::new(),
            answer: None,
            start: None,
            subject,
            decision: None,
            outside: Outside::Unverified,
            confirmations: Vec::new(),
            checks_withheld: false,
            concerns: None,
            truncated: false,
            also: Vec::new(),
        }
    }

    /// How it stands outside the log, in a word.
    pub fn outside_word(&self) -> &'static str {
        if self.checks_withheld && self.outside == Outside::Unverified { "NOT SHOWN" } else { self.outside.word() }
    }

    pub fn outside_sentence(&self) -> String {
        const WITHHELD: &str = "Checks against an outside source are shown in full only to those who audit this record";
        match (self.checks_withheld, self.outside) {
            (false, outside) => outside.sentence().into(),
            (true, Outside::Unverified) => format!("{WITHHELD}, so there may be some."),
            (true, outside) => format!("{} {WITHHELD}, so there may be others.", outside.sentence()),
        }
    }

    pub(super) fn reaches(&self, hash: Digest) -> bool {
        self.links.iter().any(|link| link.reference == hash)
    }

    /// An honest log can serve each object that its commit carries, so nothing excuses one of these that it did not.
    pub(super) fn demand(&mut self, carried: impl Iterator<Item = Digest>) {
        let served: Set<_> = self.links.iter().filter(|link| link.stored).map(|link| link.reference).collect();
        let owed: Set<_> = carried.filter(|hash| !served.contains(hash)).collect();
        for link in self.links.iter_mut().filter(|link| link.expected && owed.contains(&link.reference)) {
            link.expected = false;
            link.detail = "The commit carries it, but the server did not send it.".into();
        }
    }

    /// Gives the verdict, in a log of `size` entries.
    pub(super) fn conclude(&mut self, size: u64) {
        let count = |ok| self.links.iter().filter(|link| link.ok == ok).count();
        let (held, left) = (count(Some(true)), count(None));
        // A walk does not prove that it was sent all that followed a decision.
        let last = if self.decision.is_some() { self.entry } else { size.saturating_sub(1) };
        let failed = self.links.iter().find(|link| link.ok == Some(false));
        let is_whole = self.links.iter().all(|link| link.ok.is_some() || link.expected);
        let left = if left == 0 { String::new() } else { format!(" {left} could not be checked; each says why.") };
        let newer = if self.decision.is_some() { " Whether newer records were left out was not checked." } else { "" };
        let tally = format!("{held} of {} links checked, as of entry {last}.{left}{newer}", self.links.len());
        (self.verdict, self.note) = match failed {
            Some(link) => {
                (Verdict::Failed, format!("A check failed at entry {}, {}: {}", self.entry, link.name, link.detail))
            }
            None if is_whole => (Verdict::Verified, format!("Record checks out. {tally}")),
            None => (Verdict::Unchecked, format!("Only partly checked. {tally}")),
        };
        self.ok = failed.is_none();
        self.answer.take_if(|_| !self.ok);
    }
}
