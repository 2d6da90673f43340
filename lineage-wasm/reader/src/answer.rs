//! An evidence file's verdict, with no rule run again.

use lineage_proof::log::Digest;
use lineage_proof::record::Record;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::evidence::Scope;
use lineage_proof::value::{Map, RowKey, Time};
use lineage_proof::verify::{Claim, Claims, Erasures, Fault, Follower, KeySource, Masked, Sweep, Verified};

use super::{CheckError, OpenedFile, Records, Subject, Trust, spellings, swept_claims, unknown_entry};

/// What the file must be about. A true file of something else fails.
#[derive(Default)]
pub struct Expected {
    pub domain: Option<String>,
    pub subject: Option<Subject>,
    /// A record that it must hold.
    pub receipt: Option<Digest>,
    /// The role that it must have been made for.
    pub role: Option<String>,
    /// The reader's time, if the file is to be of now.
    pub now: Option<Time>,
}

pub struct Answer {
    pub claims: Claims,
    pub checkpoint: String,
}

pub fn check_file(bytes: &[u8], trust: Trust, expected: &Expected) -> Result<Answer, CheckError> {
    let opened = OpenedFile::new(bytes, trust)?;
    let manifest = &opened.file.manifest;
    if expected.domain.as_ref().is_some_and(|domain| *domain != manifest.domain) {
        return Err(Claim::Logged.fails(None, format!("the file is of another domain, {}", manifest.domain)).into());
    }
    if expected.now.is_some() && opened.key == KeySource::Retired {
        return Err(Claim::Logged.fails(None, "the server signs with a key that the log has retired").into());
    }
    if expected.now.is_some() && opened.key == KeySource::FormerOrigin {
        return Err(Claim::Logged.fails(None, "the server signs under an origin that the log has left").into());
    }
    let answered = &opened.first.cover.role;
    if let Some(role) = expected.role.as_ref().filter(|role| *answered != **role) {
        let reason = format!("you asked to read as {role}, and were answered as {answered}");
        return Err(Claim::Complete.fails(None, reason).into());
    }
    let checkpoint = opened.checkpoint.note.clone();
    let mut claims = match manifest.scope {
        Scope::Domain if expected.subject.is_some() || expected.receipt.is_some() => return Err(other_subject()),
        Scope::Domain => whole_domain(opened)?,
        _ => page(opened, expected)?,
    };
    if claims.holds(Claim::Intact) {
        claims.leave(Claim::Replayed, "This verifier runs no rules.");
    }
    Ok(Answer { claims, checkpoint })
}

fn other_subject() -> CheckError {
    Claim::Logged.fails(None, "the file is not of the row or the decision that was named").into()
}

fn page(OpenedFile { file, first, mut trust, key, .. }: OpenedFile, expected: &Expected) -> Result<Claims, CheckError> {
    let received = trust.receive(&first, &file.manifest.domain)?;
    let rules = received.definitions.last().ok_or_else(|| received.lacks_every_version())?;
    let is_named = |version: &Verified<Record>, record: &Record| Some(version.digest) == record.envelope.rules;
    received.check_versions(&|record| received.definitions.iter().any(|version| is_named(version, record)))?;
    if let Some(entry) = received.unknown.first() {
        return Ok(unknown_entry(*entry));
    }
    let masked = |records: &[Verified<Record>]| -> Vec<_> {
        records.iter().map(|record| Masked::received(record.clone(), received.intact)).collect()
    };
    let (items, related) = (masked(&received.items), masked(&received.related));
    let scope = file.manifest.scope;
    let subject = first.cover.subject.as_ref().filter(|_| scope == Scope::Row);
    let records = Records { subject, items: &items, related: &related };
    let is_expected = match (&expected.subject, &items[..]) {
        (None, _) => true,
        (Some(Subject::Row(row)), _) => subject.is_some_and(|subject| spellings(row).contains(subject)),
        (Some(Subject::Decision(id)), [only]) => scope == Scope::Decision && only.effect_id() == *id,
        (Some(Subject::Decision(_)), _) => false,
    };
    if !is_expected {
        return Err(other_subject());
    }
    // A link pins the latest record, which may be an appeal or a review of the decision.
    if let Some(receipt) = expected.receipt.filter(|receipt| related.iter().all(|record| record.digest != *receipt)) {
        records.check_receipt(receipt)?;
    }
    let definition = rules.envelope.definition.as_ref().and_then(|json| serde_json::from_str(json.get()).ok());
    let mut claims = Claims::of_checkpoint(received.logged, received.checkpoint.size, key, received.extends);
    records.claim_intact(received.intact, &mut claims);
    records.claim_complete(&definition.unwrap_or_default(), rules.index, &first.cover.role, &mut claims)?;
    records.claim_no_gaps(false, &mut claims)?;
    check_erasures(records)?;
    if scope == Scope::Decision {
        records.stand_alone("The file holds one decision and not its rows", &mut claims);
    }
    if let Some(heads) = received.heads.as_ref().filter(|_| scope != Scope::List) {
        records.claim_nothing_newer(heads, rules.index, expected.now, &mut claims)?;
    }
    received.backing.claim(&mut claims, records.all().map(|record| record.index).max());
    Ok(claims)
}

/// Whether a value that a record says was erased had been is part of Replayed. A gap that no erasure could leave fails here.
fn check_erasures(records: Records) -> Result<(), Fault> {
    let mut erasures = Erasures::default();
    records.all().for_each(|record| erasures.note(record));
    records.all().try_for_each(|record| erasures.check_sealed(record, |_, _| false, false).map(drop))
}

/// The newest record of each row, which is all that the links need.
#[derive(Default)]
struct Links {
    newest: Map<RowKey, u64>,
    records: u64,
}

impl Follower for Links {
    const KNOWS_RULES: bool = false;

    fn last_of(&self, row: &RowKey) -> Option<u64> {
        self.newest.get(row).copied()
    }

    fn rules(&self) -> u64 {
        0
    }

    fn follow(&mut self, record: &Verified<Record>) -> Result<bool, Fault> {
        self.newest.extend(record.links().map(|link| (link.row, record.index)));
        self.records += 1;
        Ok(true)
    }
}

fn whole_domain(OpenedFile { file, first, mut trust, key, .. }: OpenedFile) -> Result<Claims, CheckError> {
    let (checkpoint, extends) = trust.admit(&first)?;
    let backing = trust.backing_of(&checkpoint, &first.cover)?;
    let mut sweep = Sweep::new(file.manifest.domain.clone(), checkpoint.clone());
    let mut links = Links::default();
    for bundle in &file.bundles {
        sweep.take(&Bundle::from_bytes(bundle)?, &mut links)?;
    }
    let mut claims = swept_claims(&sweep.finish()?, links.records, &checkpoint, key, extends);
    backing.claim(&mut claims, None);
    Ok(claims)
}
