//! Walks one of our own records: its envelope, its parts as far as the reader is shown them, and its rules.

use lineage_explain::document::{Options, Shown};
use lineage_explain::words::Words;
use lineage_proof::log::{Digest, Entry, Kind};
use lineage_proof::record::Envelope;
use lineage_proof::value::{Name, Time};
use lineage_proof::verify::{Claim, Standing, Verdict};

use super::follow::{MISMATCH, MISSING};
use super::{Answer, Walk, WalkLink, WalkSource};
use crate::{CheckError, Client, Transport, Trust};

/// Such as `5 May 2026, 09:00 UTC`.
pub(super) fn spoken_time(time: Time) -> String {
    Words::new("en").time(time)
}

pub(super) fn describe(envelope: &Envelope) -> String {
    let (domain, at) = (&envelope.domain, spoken_time(envelope.at));
    let intent = envelope.intent.as_ref().map_or(envelope.kind.name(), Name::to_string);
    let status = envelope.status.map_or("logged", |status| status.name());
    let role = envelope.role.as_ref().map(|role| format!(", in the role {role}")).unwrap_or_default();
    match envelope.kind {
        Kind::Domain => format!("A version of the rules of {domain}, added on {at}."),
        Kind::Confirmation => format!("A check made outside the log, noted on {at}{role}."),
        Kind::Clock => format!("The log's clock was set back from {at} to {}.", spoken_time(envelope.logged)),
        Kind::Key => format!("The log named its next key, or changed to it, at {at}."),
        Kind::Origin => format!("The log went on under a new origin at {at}."),
        Kind::Decision => format!("{intent} was {status} in {domain} on {at}{role}."),
        Kind::Recorded => format!("{intent} was recorded as {status} in {domain} on {at}{role}."),
        kind => format!("This {} was {status} in {domain} on {at}{role}.", kind.name()),
    }
}

async fn envelope<T: Transport>(
    source: &WalkSource<T>,
    name: &str,
    hash: Digest,
) -> Result<(WalkLink, Option<Envelope>), CheckError> {
    let Some(stored) = source.served(hash).await? else { return Ok((WalkLink::open(name, hash, MISSING), None)) };
    if Digest::of(&stored.payload) != hash {
        return Ok((WalkLink::fails(name, hash, MISMATCH), None));
    }
    let envelope = serde_json::from_slice::<Envelope>(&stored.payload).ok();
    let link = match &envelope {
        Some(envelope) => WalkLink::holds(name, hash, describe(envelope)),
        None => WalkLink::open(name, hash, "Its bytes match their hash, but this reader does not know their form."),
    };
    Ok((WalkLink { stored: true, ..link }, envelope))
}

/// Adds the links of a sealed record. With its `effect_id`, it is checked as its own page would check it,
/// and that page is given back.
pub(super) async fn follow<T: Transport>(
    source: &WalkSource<T>,
    trust: &Trust,
    walk: &mut Walk,
    entry: &Entry,
    effect_id: Option<Name>,
) -> Result<Option<Shown>, CheckError> {
    let (link, record) = envelope(source, "record", entry.transition_ref).await?;
    walk.answer = record.as_ref().map(|_| Answer { headline: link.detail.clone(), lines: Vec::new() });
    walk.links.push(link);
    let Some(record) = record else { return Ok(None) };
    let mut shown = None;
    let parts = match effect_id {
        Some(effect_id) => parts(source, trust, walk, &record, effect_id, &mut shown).await?,
        None if record.kind.is_decision() => {
            vec![WalkLink::open(
                "parts",
                record.parts,
                "Its values and reasons are sealed. They need a token that sees it.",
            )]
        }
        None => Vec::new(),
    };
    walk.links.extend(parts.into_iter().map(|link| WalkLink { depth: 1, ..link }));
    match record.rules {
        Some(rules) if rules != entry.header.transition_fn => {
            walk.links.push(WalkLink::fails("source", rules, "The record names other rules than its entry does."));
        }
        Some(rules) => walk.links.push(envelope(source, "source", rules).await?.0),
        None => {}
    }
    Ok(shown)
}

async fn parts<T: Transport>(
    source: &WalkSource<T>,
    trust: &Trust,
    walk: &mut Walk,
    record: &Envelope,
    effect_id: Name,
    shown: &mut Option<Shown>,
) -> Result<Vec<WalkLink>, CheckError> {
    let mut client = Client::new(source, &record.domain, trust.clone());
    client.reading_as = source.reading_as.clone();
    let page = match client.decision(&effect_id).await {
        Ok(page) => page,
        Err(CheckError::Fault(fault)) => return Ok(vec![WalkLink::fails("parts", record.parts, fault.to_string())]),
        Err(error @ CheckError::Unreachable(_)) => return Err(error),
        Err(error) => return Ok(vec![WalkLink::open("parts", record.parts, error.to_string())]),
    };
    if page.claims.verdict() != Verdict::Verified {
        return Ok(vec![WalkLink::open("parts", record.parts, &page.claims.get(Claim::Intact).reason)]);
    }
    let document = page.shown.document(Options { recourse: false, ..Options::default() });
    let Some(item) = document.lineage.iter().find(|item| item.record == walk.subject) else {
        return Ok(vec![WalkLink::fails(
            "parts",
            record.parts,
            format!("{effect_id} is not the decision in this entry."),
        )]);
    };
    walk.answer.iter_mut().for_each(|answer| answer.lines.clone_from(&item.explanation));
    let detail = format!("The decision {effect_id}. {}", page.claims.get(Claim::Complete).reason);
    walk.decision = Some((record.domain.clone(), effect_id));
    *shown = Some(page.shown.clone());
    let replayed = page.claims.get(Claim::Replayed);
    let replay = match replayed.standing {
        Standing::Holds => WalkLink::holds,
        Standing::Fails => WalkLink::fails,
        Standing::NotChecked => WalkLink::noted,
    };
    Ok(vec![WalkLink::holds("parts", record.parts, detail), replay("replay", walk.subject, &replayed.reason)])
}
