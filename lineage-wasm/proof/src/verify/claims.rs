//! What was checked, and with what result. Each claim holds, fails or is not checked, with the reason.

use serde::{Deserialize, Serialize};

/// How the claim Logged names a key that did not come from the server.
const GIVEN_KEY: &str = "the key that you gave";

pub fn whose_key(key_given: bool) -> &'static str {
    if key_given { GIVEN_KEY } else { "the key first seen from this server" }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Claim {
    Intact,
    Logged,
    NoGaps,
    /// Every part that the reader is owed was sent.
    Complete,
    NotRewritten,
    Replayed,
    ConfirmedOutside,
}

impl Claim {
    pub const ALL: [Self; 7] = [
        Self::Intact,
        Self::Logged,
        Self::NoGaps,
        Self::Complete,
        Self::NotRewritten,
        Self::Replayed,
        Self::ConfirmedOutside,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Intact => "Intact",
            Self::Logged => "Logged",
            Self::NoGaps => "No gaps",
            Self::Complete => "Nothing owed",
            Self::NotRewritten => "Not rewritten",
            Self::Replayed => "Replayed",
            Self::ConfirmedOutside => "Confirmed outside",
        }
    }

    pub fn fails(self, entry: impl Into<Option<u64>>, reason: impl Into<String>) -> Fault {
        Fault { claim: self, entry: entry.into(), reason: reason.into() }
    }
}

/// A claim that was shown to be false.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{} fails{}: {reason}", claim.title(), entry.map(|entry| format!(" at entry {entry}")).unwrap_or_default())]
pub struct Fault {
    pub claim: Claim,
    pub entry: Option<u64>,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Standing {
    Holds,
    Fails,
    NotChecked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub claim: Claim,
    pub standing: Standing,
    pub reason: String,
    /// The entry at fault.
    pub entry: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Verified,
    Failed,
    Unchecked,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Failed => "failed",
            Self::Unchecked => "unchecked",
        }
    }
}

/// One finding for each claim. They start as not checked, and a failure is never overwritten.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claims([Finding; 7]);

impl Claims {
    pub fn unchecked(reason: &str) -> Self {
        Self(Claim::ALL.map(|claim| Finding {
            claim,
            standing: Standing::NotChecked,
            reason: reason.into(),
            entry: None,
        }))
    }

    /// What follows from records having been proved into a checkpoint of `size`, which may extend an earlier one.
    pub fn of_checkpoint(size: u64, extends: Option<u64>, key_given: bool) -> Self {
        let mut claims = Self::unchecked("This was not checked here.");
        let key = whose_key(key_given);
        claims.hold(Claim::Logged, format!("Each is proved into the checkpoint of {size} entries, signed by {key}."));
        match extends {
            Some(size) => {
                claims.hold(Claim::NotRewritten, format!("The log extends the {size} entries that were seen before."))
            }
            None => claims.leave(Claim::NotRewritten, "No earlier checkpoint of this log had been seen."),
        }
        claims.leave(
            Claim::ConfirmedOutside,
            "A record can be intact and still wrong. No check outside the log was looked for.",
        );
        claims
    }

    pub fn get(&self, claim: Claim) -> &Finding {
        &self.0[claim as usize]
    }

    /// Whether Logged rests on a key that came from somewhere other than the server.
    pub fn has_given_key(&self) -> bool {
        self.get(Claim::Logged).reason.contains(GIVEN_KEY)
    }

    pub fn holds(&self, claim: Claim) -> bool {
        self.get(claim).standing == Standing::Holds
    }

    pub fn all(&self) -> &[Finding] {
        &self.0
    }

    fn set(&mut self, claim: Claim, standing: Standing, reason: String, entry: Option<u64>) {
        if self.get(claim).standing != Standing::Fails {
            self.0[claim as usize] = Finding { claim, standing, reason, entry };
        }
    }

    /// Takes a finding that was made elsewhere.
    pub fn adopt(&mut self, Finding { claim, standing, reason, entry }: Finding) {
        self.set(claim, standing, reason, entry);
    }

    pub fn hold(&mut self, claim: Claim, reason: impl Into<String>) {
        self.set(claim, Standing::Holds, reason.into(), None);
    }

    pub fn leave(&mut self, claim: Claim, reason: impl Into<String>) {
        self.set(claim, Standing::NotChecked, reason.into(), None);
    }

    pub fn fail(&mut self, fault: Fault) {
        self.set(fault.claim, Standing::Fails, fault.reason, fault.entry);
    }

    pub fn fault(&self) -> Option<Fault> {
        let failed = self.0.iter().find(|finding| finding.standing == Standing::Fails)?;
        Some(failed.claim.fails(failed.entry, &failed.reason))
    }

    /// The first finding that keeps the verdict from being `Verified`.
    pub fn shortfall(&self) -> Option<&Finding> {
        let needed = [Claim::Intact, Claim::Logged, Claim::NoGaps, Claim::Complete];
        let failed = self.0.iter().find(|finding| finding.standing == Standing::Fails);
        failed.or_else(|| needed.into_iter().find(|claim| !self.holds(*claim)).map(|claim| self.get(claim)))
    }

    pub fn verdict(&self) -> Verdict {
        match self.shortfall().map(|finding| finding.standing) {
            None => Verdict::Verified,
            Some(Standing::Fails) => Verdict::Failed,
            Some(_) => Verdict::Unchecked,
        }
    }
}

impl From<Fault> for Claims {
    fn from(fault: Fault) -> Self {
        let mut claims = Self::unchecked("Checking stopped at the first failure.");
        claims.fail(fault);
        claims
    }
}
