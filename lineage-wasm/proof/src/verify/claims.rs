//! What was checked, and with what result. Each claim holds, fails or is not checked, with the reason.

use serde::{Deserialize, Serialize};

use super::{Alone, Continuation, Passed, Vouched};
use crate::value::Time;

/// Where the reader got the key that Logged rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum KeySource {
    /// From somewhere other than the server or the file.
    Given,
    /// The given key had committed to it.
    Successor,
    /// The given key has named it, but the reader had no commitment to hold that against.
    Unconfirmed,
    /// The log had it before the given key.
    Retired,
    /// The given key, under a name that the log had before.
    FormerOrigin,
    Server,
    File,
}

impl KeySource {
    pub fn of_server(is_given: bool) -> Self {
        if is_given { Self::Given } else { Self::Server }
    }

    /// Whether it rests on nothing that the server or the file said.
    pub fn is_given(self) -> bool {
        matches!(self, Self::Given | Self::Successor | Self::Retired | Self::FormerOrigin)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Given => "the key that you gave",
            Self::Successor => "the key to which the one that you gave had committed the log",
            Self::Unconfirmed => {
                "a successor of the key that you gave. That change is unconfirmed: you had no commitment to it, so \
                 whoever held the old key could have made it"
            }
            Self::Retired => {
                "a key that the log has since retired. A thief of that key could have signed it later, so check it \
                 against the live log"
            }
            Self::FormerOrigin => {
                "the key that you gave, under an origin that the log has since left. A restore may have lost some of \
                 these entries, so check it against the live log"
            }
            Self::Server => "the key first seen from this server",
            Self::File => "the key that the file itself names. Give the log's key to know whose file it is",
        }
    }
}

/// A checkpoint was proved to extend an earlier one of `size` entries.
#[derive(Clone, Copy, Debug)]
pub struct Extension {
    pub passed: Passed,
    pub size: u64,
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
    /// No later record was left out, as of a time.
    NothingNewer,
    /// Others have cosigned the checkpoint.
    Witnessed,
}

impl Claim {
    pub const ALL: [Self; 9] = [
        Self::Intact,
        Self::Logged,
        Self::NoGaps,
        Self::Complete,
        Self::NotRewritten,
        Self::Replayed,
        Self::ConfirmedOutside,
        Self::NothingNewer,
        Self::Witnessed,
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
            Self::NothingNewer => "Nothing newer",
            Self::Witnessed => "Witnessed",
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
    /// Of Logged, if it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<KeySource>,
    /// Of No gaps: it was not checked, and the verdict is about one decision and does not need it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
    /// Of Nothing newer, if it holds: the time up to which it does.
    #[serde(default, rename = "asOf", skip_serializing_if = "Option::is_none")]
    pub as_of: Option<Time>,
    /// Of Witnessed, if there is a policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vouched: Option<Vouched>,
    /// Of Logged: the origins that the log has had, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub continues: Vec<Continuation>,
}

impl Finding {
    fn new(claim: Claim, standing: Standing, reason: impl Into<String>) -> Self {
        Self {
            claim,
            standing,
            reason: reason.into(),
            entry: None,
            key: None,
            excused: false,
            as_of: None,
            vouched: None,
            continues: Vec::new(),
        }
    }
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
///
/// `Deserialize` carries claims from the app's own worker to its page. Never read them from a server or a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claims([Finding; 9]);

impl Claims {
    pub fn unchecked(reason: &str) -> Self {
        Self(Claim::ALL.map(|claim| Finding::new(claim, Standing::NotChecked, reason)))
    }

    /// What follows from entries having been proved into a checkpoint of `size`.
    pub fn of_checkpoint(logged: Passed, size: u64, key: KeySource, extends: Option<Extension>) -> Self {
        let mut claims = Self::unchecked("This was not checked here.");
        let reason = format!("Each is proved into the checkpoint of {size} entries, signed by {}.", key.in_words());
        claims.set(Finding { key: Some(key), ..Finding::new(logged.0, Standing::Holds, reason) });
        match extends {
            Some(Extension { passed, size }) => {
                claims.hold(passed, format!("The log extends the {size} entries that were seen before."))
            }
            None => claims.leave(Claim::NotRewritten, "No earlier checkpoint of this log had been seen."),
        }
        claims.leave(
            Claim::ConfirmedOutside,
            "A record can be intact and still wrong. No check outside the log was looked for.",
        );
        claims.leave(Claim::NothingNewer, "Whether newer records were left out was not checked.");
        claims
    }

    pub fn get(&self, claim: Claim) -> &Finding {
        &self.0[claim as usize]
    }

    /// Whether Logged rests on a key that came from somewhere other than the server.
    pub fn has_given_key(&self) -> bool {
        self.get(Claim::Logged).key.is_some_and(KeySource::is_given)
    }

    pub fn holds(&self, claim: Claim) -> bool {
        self.get(claim).standing == Standing::Holds
    }

    pub fn all(&self) -> &[Finding] {
        &self.0
    }

    fn set(&mut self, finding: Finding) {
        let place = &mut self.0[finding.claim as usize];
        if place.standing != Standing::Fails {
            *place = finding;
        }
    }

    /// The one way to make a claim hold. The token says which.
    pub fn hold(&mut self, passed: Passed, reason: impl Into<String>) {
        self.set(Finding::new(passed.0, Standing::Holds, reason));
    }

    /// As [`Self::hold`], for a claim that is true up to a time.
    pub fn hold_as_of(&mut self, passed: Passed, time: Time, reason: impl Into<String>) {
        self.set(Finding { as_of: Some(time), ..Finding::new(passed.0, Standing::Holds, reason) });
    }

    /// The time up to which nothing newer was left out. `None` if that was not checked.
    pub fn as_of(&self) -> Option<Time> {
        self.get(Claim::NothingNewer).as_of
    }

    /// Says who vouched. Witnessed holds by `passed`, and without that is not checked.
    pub fn vouch(&mut self, passed: Option<Passed>, vouched: Vouched, reason: String) {
        let standing = if passed == Some(Passed(Claim::Witnessed)) { Standing::Holds } else { Standing::NotChecked };
        self.set(Finding { vouched: Some(vouched), ..Finding::new(Claim::Witnessed, standing, reason) });
    }

    /// Adds to Logged those that it does not tell of yet.
    pub fn tell_of_origins(&mut self, continues: &[Continuation]) {
        let logged = &mut self.0[Claim::Logged as usize];
        for continuation in continues.iter().skip(logged.continues.len()) {
            logged.reason += &format!(" {continuation}");
            logged.continues.push(continuation.clone());
        }
    }

    /// The token that a claim was held by, for a report that sums up several pages.
    pub fn token(&self, claim: Claim) -> Option<Passed> {
        self.holds(claim).then_some(Passed(claim))
    }

    /// Takes one finding as another set of claims has it.
    pub fn copy(&mut self, claim: Claim, from: &Self) {
        self.set(from.get(claim).clone());
    }

    pub fn leave(&mut self, claim: Claim, reason: impl Into<String>) {
        self.set(Finding::new(claim, Standing::NotChecked, reason));
    }

    /// Leaves No gaps not checked, without that keeping a single decision from being verified.
    pub fn excuse_links(&mut self, _: Alone, reason: impl Into<String>) {
        self.set(Finding { excused: true, ..Finding::new(Claim::NoGaps, Standing::NotChecked, reason) });
    }

    pub fn fail(&mut self, fault: Fault) {
        self.set(Finding { entry: fault.entry, ..Finding::new(fault.claim, Standing::Fails, fault.reason) });
    }

    pub fn fault(&self) -> Option<Fault> {
        let failed = self.0.iter().find(|finding| finding.standing == Standing::Fails)?;
        Some(failed.claim.fails(failed.entry, &failed.reason))
    }

    /// The first finding that keeps the verdict from being `Verified`.
    pub fn shortfall(&self) -> Option<&Finding> {
        let needed = [Claim::Intact, Claim::Logged, Claim::NoGaps, Claim::Complete];
        let failed = self.0.iter().find(|finding| finding.standing == Standing::Fails);
        let is_lacking = |finding: &&Finding| finding.standing != Standing::Holds && !finding.excused;
        failed.or_else(|| needed.into_iter().map(|claim| self.get(claim)).find(is_lacking))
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
