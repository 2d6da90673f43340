//! Checks made outside the log. A record can be intact and still wrong.

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::{Disclosed, Draft, Envelope, Sealed, Status, Tag};
use lineage_proof::value::{Name, Time, Value};
use serde::{Deserialize, Serialize};

use super::decision::spoken_time;
use super::tie::Log;
use super::wire::{Items, MAX_REFS, SealedCheck};
use super::{Answer, Walk, WalkLink, WalkSource};
use crate::{CheckError, Transport};

const MAX_WORDS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = OutsideResult))]
#[serde(rename_all = "lowercase")]
pub enum OutsideResult {
    Confirmed,
    Contradicted,
}

impl OutsideResult {
    pub fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Contradicted => "contradicted",
        }
    }
}

/// The body of `POST /v1/confirmations`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct OutsideCheck {
    #[serde(rename = "ref")]
    pub reference: Digest,
    /// What it was checked against.
    pub source: String,
    pub finding: String,
    pub result: OutsideResult,
    /// If its sender has logged this very check before, that entry is the answer. So it is safe to send again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub once: bool,
}

impl OutsideCheck {
    pub fn check(&self) -> Result<(), String> {
        for (name, words) in [("source", &self.source), ("finding", &self.finding)] {
            if words.trim().is_empty() || words.len() > MAX_WORDS {
                return Err(format!("{name} must hold between 1 and {MAX_WORDS} bytes of text"));
            }
        }
        Ok(())
    }

    /// Its record. The domain is that of the record that it concerns, or empty for a World object.
    pub fn draft(&self, domain: Name, user: Name, role: Name, at: Time) -> Draft {
        let envelope = Envelope::new(Kind::Confirmation, domain, None, at);
        let mut draft = Draft::new(Envelope { role: Some(role), status: Some(Status::Noted), ..envelope });
        let words = [&self.reference.to_string(), &self.source, &self.finding, self.result.name()];
        draft.note(Tag::Proposer, user);
        draft.note(Tag::Finding, Value::List(words.map(Value::text).into()));
        draft
    }

    pub fn of(draft: &Draft) -> Option<Self> {
        let Disclosed::Open(sealed) = draft.outside_finding() else { return None };
        let result = [OutsideResult::Confirmed, OutsideResult::Contradicted]
            .into_iter()
            .find(|one| sealed.result == one.name())?;
        let reference = sealed.reference.parse().ok()?;
        Some(Self {
            reference,
            source: sealed.source.to_string(),
            finding: sealed.finding.to_string(),
            result,
            once: false,
        })
    }
}

/// A finding whose record was proved into the checkpoint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Confirmation {
    #[serde(flatten)]
    pub finding: OutsideCheck,
    pub entry: u64,
    pub by: Name,
    pub role: Name,
    pub at: Time,
    /// The link that it concerns.
    pub about: String,
}

impl Confirmation {
    pub fn sentence(&self) -> String {
        let (Self { about, entry, .. }, OutsideCheck { source, finding, result, .. }) = (self, &self.finding);
        let who = who(&self.by, &self.role);
        format!("{who} checked the {about} against {source}, and {} it in entry {entry}: {finding}", result.name())
    }
}

fn who(by: &str, role: &str) -> String {
    if by == role { format!("An {role}") } else { format!("{by} ({role})") }
}

/// Its sender, and their role.
fn sender(draft: &Draft) -> (Name, Name) {
    let by = if let Disclosed::Open(user) = draft.proposer() { user.clone() } else { "Someone".into() };
    (by, draft.envelope.role.clone().unwrap_or_default())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outside {
    Unverified,
    Confirmed,
    /// No later confirmation takes this away.
    Contradicted,
}

impl Outside {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unverified => "UNVERIFIED",
            Self::Confirmed => "CONFIRMED",
            Self::Contradicted => "CONTRADICTED",
        }
    }

    pub fn sentence(self) -> &'static str {
        match self {
            Self::Unverified => {
                "No check of this answer against an outside source was found. A record can be intact and still wrong."
            }
            Self::Confirmed => "Someone has logged a check of this answer against an outside source.",
            Self::Contradicted => "Someone has logged a check against an outside source that contradicts this.",
        }
    }
}

/// The record, if it is the confirmation that the log holds in its entry.
async fn prove<T: Transport>(log: &mut Log<'_, T>, sent: &SealedCheck) -> Result<Option<Draft>, CheckError> {
    let sealed =
        Sealed { envelope: sent.envelope.clone().into(), parts: BASE64.decode(&sent.parts).unwrap_or_default() };
    let leaf = log.leaf(sent.entry).await?;
    let is_logged = leaf.known_kind() == Some(Kind::Confirmation) && leaf.record == sealed.digest();
    Ok(sealed.open().ok().filter(|_| is_logged))
}

/// For the walk of a confirmation's own entry: what it found, and about what. `sent` is `None` if the reader is not shown it.
pub(super) async fn tell<T: Transport>(
    log: &mut Log<'_, T>,
    walk: &mut Walk,
    sent: Option<SealedCheck>,
) -> Result<(), CheckError> {
    let (name, record) = ("finding", walk.subject);
    let Some(sent) = sent else {
        let detail = "What it found, and about what, is shown only to those who audit the record that it concerns.";
        walk.links.push(WalkLink::open(name, record, detail));
        return Ok(());
    };
    let Some(draft) = prove(log, &SealedCheck { entry: walk.entry, ..sent }).await? else {
        walk.links.push(WalkLink::fails(name, record, "What was served is not the finding that was logged."));
        return Ok(());
    };
    let Some(OutsideCheck { reference, source, finding, result, .. }) = OutsideCheck::of(&draft) else {
        walk.links.push(WalkLink::open(name, record, "It is withheld or erased."));
        return Ok(());
    };
    let (by, role) = sender(&draft);
    let (who, when) = (who(&by, &role), spoken_time(draft.envelope.at));
    let headline = format!("{who} {} an answer from an outside source on {when}.", result.name());
    let lines =
        vec![format!("Checked against: {source}"), format!("Found: {finding}"), format!("It concerns {reference}.")];
    walk.answer = Some(Answer { headline, lines });
    walk.concerns = Some(reference);
    walk.links.push(WalkLink { depth: 1, ..WalkLink::holds(name, record, "Its words are those that were sealed.") });
    Ok(())
}

/// Adds each finding about any link of the walk. Only one about the answer itself confirms the answer.
pub(super) async fn gather<T: Transport>(
    source: &WalkSource<T>,
    log: &mut Log<'_, T>,
    walk: &mut Walk,
) -> Result<(), CheckError> {
    walk.confirmations.clear();
    walk.links.retain(|link| link.name != "confirmation");
    let mut refs: Vec<_> = walk.links.iter().map(|link| link.reference.to_string()).collect();
    refs.sort_unstable();
    refs.dedup();
    for refs in refs.chunks(MAX_REFS) {
        let mut from = 0;
        loop {
            let pairs = [("refs", refs.join(",")), ("from", from.to_string())];
            let page: Items<SealedCheck> = source.json("/api/walk/confirmations", &pairs).await?;
            let size = log.size();
            for sent in page.items.iter().filter(|sent| sent.entry < size) {
                note(walk, sent, prove(log, sent).await?);
            }
            match page.next.and_then(|next| next.parse().ok()).filter(|next| (from + 1..size).contains(next)) {
                Some(next) => from = next,
                None => break,
            }
        }
    }
    walk.confirmations.sort_by_key(|confirmation| confirmation.entry);
    walk.confirmations.dedup_by_key(|confirmation| confirmation.entry);
    let any = |result, whole: bool| {
        let mut found = walk.confirmations.iter().filter(|one| one.finding.result == result);
        found.any(|one| !whole || ["world", "entry", "record", "effect", "output"].contains(&one.about.as_str()))
    };
    walk.outside = match (any(OutsideResult::Contradicted, false), any(OutsideResult::Confirmed, true)) {
        (true, _) => Outside::Contradicted,
        (false, true) => Outside::Confirmed,
        (false, false) => Outside::Unverified,
    };
    Ok(())
}

fn note(walk: &mut Walk, sent: &SealedCheck, draft: Option<Draft>) {
    let (entry, record) = (sent.entry, Digest::of(&sent.envelope));
    let Some(draft) = draft else {
        let detail = format!("What was served is not the confirmation that was logged in entry {entry}.");
        return walk.links.push(WalkLink::fails("confirmation", record, detail));
    };
    let Some(finding) = OutsideCheck::of(&draft) else {
        let detail = format!("The finding in entry {entry} is withheld or erased.");
        return walk.links.push(WalkLink::open("confirmation", record, detail));
    };
    let Some(link) = walk.links.iter().find(|link| link.reference == finding.reference) else { return };
    let (by, role) = sender(&draft);
    let (at, about) = (draft.envelope.at, link.name.clone());
    walk.confirmations.push(Confirmation { finding, entry, by, role, at, about });
}
