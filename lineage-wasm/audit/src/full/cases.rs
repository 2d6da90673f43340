//! Follows each open case, and checks who took each step in it.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::bytes::Malformed;
use lineage_proof::record::{Attachment, Disclosed, Record, Tag};
use lineage_proof::value::{Map, Name, Value};
use lineage_proof::verify::{Claim, Fault, Verified};
use lineage_rules::domain::{Domain, Role};
use lineage_rules::review::{Case, Outcome, is_overturn};
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub(super) struct Cases {
    open: Map<Name, Round>,
    /// Set while the last record is a review that confirmed.
    confirmed: Option<Confirmed>,
    /// By effect id, the files since the last record of another kind.
    files: Map<Name, Verified<Record>>,
    /// The reviews by someone who had appealed in their own name, which release 0.1.0 allowed.
    pub self_settled: Vec<u64>,
}

/// What an open case has had since its last review.
#[derive(Default, Serialize, Deserialize)]
struct Round {
    appellants: Vec<Name>,
    /// Those who lodged an appeal in another's name.
    lodgers: Vec<Name>,
    /// A monitor saves the record apart, where an erasure can reach it.
    #[serde(skip)]
    correction: Option<Arc<Record>>,
    corrected_in: Option<u64>,
}

struct Confirmed {
    case: Name,
    reviewer: Name,
    correction: Option<Arc<Record>>,
}

type Checked = Result<(), &'static str>;

fn require(condition: bool, otherwise: &'static str) -> Checked {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn named(user: Disclosed<&Name>) -> Option<Name> {
    if let Disclosed::Open(user) = user { Some(user.clone()) } else { None }
}

fn reviewing_role<'a>(domain: &'a Domain, record: &Record) -> Result<&'a Role, &'static str> {
    let role = record.envelope.role.as_ref().and_then(|role| domain.role(role));
    role.filter(|role| role.reviews).ok_or("its role may not review")
}

impl Cases {
    pub fn confirmed_correction(&self) -> Option<Arc<Record>> {
        self.confirmed.as_ref()?.correction.clone()
    }

    /// For a decision that names the one that it overturns.
    pub fn check_outcome(&self, outcome: &Record, case: &Name) -> Result<(), Fault> {
        let fails = |reason| Claim::Replayed.fails(outcome.index, reason);
        let confirmed = self.confirmed.as_ref().filter(|confirmed| confirmed.case == *case);
        let confirmed = confirmed.ok_or_else(|| fails("it waives checks, but no review confirmed it"))?;
        let corrector = confirmed.correction.as_ref().and_then(|correction| named(correction.proposer()));
        if corrector.iter().chain([&confirmed.reviewer]).any(|user| outcome.proposer().is(user)) {
            return Err(fails("its own proposer reviewed it"));
        }
        Ok(())
    }

    /// Takes every record of the domain, in order.
    pub fn take(&mut self, domain: &Domain, record: &Verified<Record>) -> Result<(), Fault> {
        self.confirmed = None;
        if record.kind() == Kind::File {
            self.files.insert(record.effect_id(), record.clone());
            return Ok(());
        }
        let checked = match (record.kind(), Case::moved_by(record)) {
            (Kind::Appeal, Some(case)) => self.appeal(domain, record, case),
            (Kind::Review, Some(case)) => self.review(domain, record, case),
            (Kind::Correction, Some(case)) => self.correction(domain, record, case),
            (Kind::Message, Some(case)) => self.message(domain, record, &case),
            (Kind::Assignment, Some(case)) => reviewing_role(domain, record).and(self.must_be_open(&case)),
            (kind, None) => require(!kind.is_case_step() && kind != Kind::Assignment, "it names no decision"),
            (_, Some(referral)) => {
                self.open.entry(referral).or_default();
                Ok(())
            }
        };
        self.files.clear();
        checked.map_err(|reason| Claim::Replayed.fails(record.index, reason))
    }

    fn must_be_open(&self, case: &Name) -> Checked {
        require(self.open.contains_key(case), "its case is not open")
    }

    fn appeal(&mut self, domain: &Domain, appeal: &Record, case: Name) -> Checked {
        let round = self.open.entry(case).or_default();
        round.appellants.extend(named(appeal.proposer()));
        let Disclosed::Open(lodger) = appeal.caller() else { return Ok(()) };
        round.lodgers.push(lodger.user.clone());
        let acts_for = |role: &Role| appeal.envelope.role.iter().any(|own| role.acts_for.contains(own));
        let may_lodge = domain.role(lodger.role).is_some_and(|role| role.reviews || acts_for(role));
        require(may_lodge, "it was lodged in another's name by a role that may not")
    }

    fn correction(&mut self, domain: &Domain, correction: &Verified<Record>, case: Name) -> Checked {
        let role = reviewing_role(domain, correction)?;
        require(role.overturns || self.open.contains_key(&case), "nobody appealed, and its role may not overturn")?;
        let round = self.open.entry(case).or_default();
        let is_partial = round.lodgers.iter().chain(&round.appellants).any(|user| correction.is_from(user));
        round.correction = Some(correction.shared());
        round.corrected_in = Some(correction.index);
        require(!is_partial, "whoever lodged the appeal corrected its decision")
    }

    fn review(&mut self, domain: &Domain, review: &Record, case: Name) -> Checked {
        let role = reviewing_role(domain, review)?;
        if is_overturn(review) {
            require(role.overturns, "nobody appealed, and its role may not overturn")?;
        } else {
            self.must_be_open(&case)?;
        }
        let reviewer = named(review.proposer()).ok_or("it names no reviewer")?;
        let Round { appellants, lodgers, correction, .. } = self.open.remove(&case).unwrap_or_default();
        require(!lodgers.contains(&reviewer), "whoever lodged the appeal settled it")?;
        let is_corrector = correction.as_ref().is_some_and(|correction| correction.is_from(&reviewer));
        require(!(domain.second_reviewer && is_corrector), "it needed a second reviewer after its correction")?;
        self.self_settled.extend(appellants.contains(&reviewer).then_some(review.index));
        if Outcome::of(review) == Some(Outcome::Confirm) {
            self.confirmed = Some(Confirmed { case, reviewer, correction });
        }
        Ok(())
    }

    fn message(&self, domain: &Domain, message: &Record, case: &Name) -> Checked {
        self.must_be_open(case)?;
        if message.appellants().next().is_some() {
            reviewing_role(domain, message)?;
        }
        let is_sound = |attachment| match attachment {
            Disclosed::Open(attachment) => self.holds_file(attachment),
            other => matches!(other, Disclosed::Erased),
        };
        require(message.attachments().all(is_sound), "an attachment is not the file that was logged with it")
    }

    fn holds_file(&self, attachment: Attachment) -> bool {
        match self.files.get(attachment.file).map(|file| file.part(Tag::Content).decode(Value::as_text)) {
            Some(Disclosed::Open(content)) => BASE64_STANDARD.decode(content.as_bytes()).is_ok_and(|bytes| {
                bytes.len() as u64 == attachment.size && *attachment.sha256 == hex::encode(Digest::of(&bytes).0)
            }),
            other => matches!(other, Some(Disclosed::Erased)),
        }
    }
}

/// For a monitor. A review and its decision, like a message and its files, are logged together, so no round ends between.
impl Cases {
    pub fn save(&self) -> Vec<u8> {
        serde_json::to_vec(&self.open).unwrap_or_default()
    }

    pub fn restore(&mut self, saved: &[u8]) -> Result<(), Malformed> {
        self.open = serde_json::from_slice(saved).map_err(|_| Malformed("its open cases cannot be read"))?;
        Ok(())
    }

    /// Any record but the correction of an open case is passed over.
    pub fn restore_correction(&mut self, record: Record) {
        let round = Case::moved_by(&record).and_then(|case| self.open.get_mut(&case));
        if let Some(round) = round.filter(|round| round.corrected_in == Some(record.index)) {
            round.correction = Some(record.into());
        }
    }
}
