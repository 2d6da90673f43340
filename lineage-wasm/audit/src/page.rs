//! Proved records, with the claims that can be made of them together.

use lineage_explain::document::Shown;
use lineage_proof::log::{Checkpoint, Digest, Kind};
use lineage_proof::record::{Record, in_log_order};
use lineage_proof::value::{Gap, Life, Name, Row, RowKey, Value, sort_by_key};
use lineage_proof::verify::{
    Claim, Claims, Doubt, Entitlement, Erasures, Fault, Heads, KeySource, Masked, Passed, Verified, check_alone,
    check_chain, check_unlinked, hides_change, possible_reversals,
};
use lineage_rules::access::{Reader, role_of};
use lineage_rules::engine::fold_row;
use lineage_rules::review::{Case, is_same_proposal};
use lineage_rules::whatif::{Held, Recourse};

use super::replayed::Replayed;
use super::{Backing, Proved};

/// A row's lineage, one decision, or a listing.
#[derive(Clone, Debug)]
pub struct Page {
    pub shown: Shown,
    pub claims: Claims,
    pub checkpoint: Verified<Checkpoint>,
    /// The entry before the first one held, while a row has older records to load.
    pub earlier: Option<u64>,
    /// The reader's token reaches only this row or decision.
    pub confined: bool,
    /// What an auditor has fetched for other views and for what-ifs.
    pub(super) held: Held,
    /// The index of heads, if the first bundle came with it.
    pub heads: Option<Heads>,
    backing: Backing,
    unknown: Vec<u64>,
    intact: Passed,
}

fn received(records: Vec<Verified<Record>>, intact: Passed) -> Vec<Masked> {
    records.into_iter().map(|record| Masked::received(record, intact)).collect()
}

pub(super) fn counted(count: usize) -> String {
    if count == 1 { "1 record".into() } else { format!("{count} records") }
}

impl Page {
    /// With a `subject`, the items are its newest records. Otherwise nothing is claimed of what lies between them.
    pub fn of(proved: Proved, subject: Option<RowKey>, key: KeySource) -> Result<Self, Fault> {
        let Proved { cover, checkpoint, extends, backing, intact, logged, versions, items, related, unknown, heads } =
            proved;
        let mut claims = Claims::of_checkpoint(logged, checkpoint.size, key, extends);
        claims
            .leave(Claim::NoGaps, "Which decisions a list holds is the server's word. Open a row to check its links.");
        let reader = Reader::new(cover.role, cover.user);
        let stated = items.first().zip(cover.recourse.as_ref());
        let stated =
            stated.and_then(|(record, json)| Some((record.digest, Recourse::stated(&versions, record, json)?)));
        let shown = Shown {
            versions: versions.clone(),
            reader,
            subject,
            items: received(items, intact),
            related: received(related, intact),
            current: None,
            server_recourses: Vec::from_iter(stated),
            next: cover.next,
            size: checkpoint.size,
            doubts: Vec::new(),
        };
        let mut page = Self {
            shown,
            claims,
            checkpoint,
            earlier: None,
            confined: cover.confined,
            held: Held::new(versions),
            heads,
            backing,
            unknown,
            intact,
        };
        page.check().map(|()| page)
    }

    /// Adds older or newer records, and checks the whole again.
    pub fn extend(&mut self, more: Proved) -> Result<(), Fault> {
        if Reader::new(&more.cover.role, &more.cover.user) != self.shown.reader {
            let fault = Claim::Complete.fails(None, "its records were sent for different readers");
            self.claims.fail(fault.clone());
            return Err(fault);
        }
        let intact = more.intact;
        let merge = |held: &mut Vec<Masked>, more: Vec<Verified<Record>>| {
            held.splice(..0, received(more, intact));
            in_log_order(held);
        };
        merge(&mut self.shown.items, more.items);
        merge(&mut self.shown.related, more.related);
        self.unknown.extend(more.unknown);
        self.backing = more.backing;
        (self.shown.versions, self.shown.next) = (more.versions.and(&self.shown.versions), more.cover.next);
        self.check().inspect_err(|fault| self.claims.fail(fault.clone()))
    }

    /// A receipt that the reader holds shows a dropped last record, which no link can.
    pub fn check_receipt(&mut self, record: Digest) -> Result<(), Fault> {
        if self.shown.items.iter().any(|item| item.digest == record) {
            return Ok(());
        }
        let fault =
            Claim::NoGaps.fails(None, format!("the record {record}, for which you hold a receipt, was not sent"));
        self.claims.fail(fault.clone());
        Err(fault)
    }

    /// The newest entry up to which the page knows all that happened to its subject.
    pub fn complete_to(&self) -> Option<u64> {
        self.shown.items.last().map(|newest| newest.index)
    }

    /// For a page of one decision whose row could not be opened. `why` says what stood in the way.
    pub(super) fn stand_alone(&mut self, why: &str) {
        if !self.claims.holds(Claim::Intact) {
            return;
        }
        if let Some(passed) = check_unlinked(&self.shown.history()) {
            self.claims.hold(passed, "It joins no row, so it has no link to break.");
        } else if let Some(alone) = check_alone(&self.shown.history()).filter(|_| self.shown.items.len() == 1) {
            self.claims.excuse_links(alone, format!("{why}, so no link was checked."));
        }
    }

    fn check(&mut self) -> Result<(), Fault> {
        if let Some(entry) = self.unknown.first() {
            self.claims =
                Claims::unchecked(&format!("Entry {entry} is of a kind or version that this reader does not know."));
            return Ok(());
        }
        let count = counted(self.shown.items.len());
        self.claims.hold(self.intact, format!("The bytes of {count} match the hashes."));
        let entitlement = self.check_owed()?;
        let row = self.check_links()?;
        self.replay(row, &entitlement)?;
        self.check_review_decisions()?;
        let mut records: Vec<_> = self.shown.records().collect();
        sort_by_key(&mut records, |record| record.index);
        let reversals = possible_reversals(&records);
        self.shown.doubts.extend(reversals);
        self.claim_backing();
        Ok(())
    }

    /// The page is witnessed if the newest of its records is.
    pub(super) fn claim_backing(&mut self) {
        let newest = self.shown.records().map(|record| record.index).max();
        self.backing.claim(&mut self.claims, newest);
    }

    fn check_owed(&mut self) -> Result<Entitlement, Fault> {
        let (shown, domain) = (&self.shown, self.shown.versions.newest());
        let role = role_of(domain, &shown.reader);
        let entitlement = Entitlement::read(&domain.definition, &shown.reader.role, shown.subject.as_ref());
        let (role, entitlement) =
            role.zip(entitlement).ok_or(Claim::Complete.fails(None, "the reader's role is not in the domain"))?;
        let passed = entitlement.check(shown.records())?;
        let role = &role.name;
        let rules = domain.index;
        self.claims.hold(
            passed,
            format!(
                "The role {role} was sent every part that it is owed by the rules of entry {rules}. That those are in \
                 force is the server's word. That {role} is your role is the server's word."
            ),
        );
        Ok(entitlement)
    }

    /// Gives the subject, if there is one, as it was before the first record held.
    fn check_links(&mut self) -> Result<Option<Row>, Fault> {
        let Some(key) = &self.shown.subject else { return Ok(None) };
        let chain = check_chain(key, self.shown.items.iter().map(Masked::verified))?;
        if let Some(missing) = chain.earlier.filter(|_| self.shown.next.is_none()) {
            return Err(Claim::NoGaps.fails(missing, format!("it belongs to {key}, but was not sent")));
        }
        self.earlier = chain.earlier;
        let reach = if chain.earlier.is_some() { "newest " } else { "" };
        let count = counted(self.shown.items.len());
        let last = self.complete_to().unwrap_or_default();
        let reason = format!("The links between the {reach}{count} of {key} are unbroken, up to entry {last}.");
        self.claims.hold(chain.passed, reason);
        Ok(Some(self.start_of(key)))
    }

    /// Runs the rules of each item again, and folds the items into `row`.
    fn replay(&mut self, mut row: Option<Row>, entitlement: &Entitlement) -> Result<(), Fault> {
        let shown = &self.shown;
        let mut erasures = Erasures::default();
        shown.records().for_each(|record| erasures.note(record));
        let knows = |row: &RowKey, field: &Name| {
            let sees_field = entitlement.audits || entitlement.fields.contains(field);
            self.earlier.is_none() && shown.subject.as_ref() == Some(row) && sees_field
        };
        let mut replayed = Replayed::default();
        let mut doubts = Vec::new();
        for record in shown.items.iter().map(Masked::verified) {
            if erasures.check_sealed(record, knows, false)?.is_some() {
                replayed.doubt_erasure(record.index);
                doubts.push((record.index, Doubt::UnprovedErasure));
            }
            replayed.check(&shown.versions, record, row.as_ref())?;
            if let Some(row) = &mut row {
                fold_row(row, record);
                doubts.extend(hides_change(record, &row.key).then_some((record.index, Doubt::HiddenChange)));
            }
        }
        for record in shown.records().skip(shown.items.len()) {
            let unproved = erasures.check_sealed(record, |_, _| false, false)?;
            doubts.extend(unproved.map(|_| (record.index, Doubt::UnprovedErasure)));
        }
        replayed.claim(&mut self.claims);
        self.shown.current = row;
        self.shown.doubts = doubts;
        Ok(())
    }

    /// A review's decision is shown beside the original, so it is held to the same checks.
    fn check_review_decisions(&self) -> Result<(), Fault> {
        let shown = &self.shown;
        for record in shown.related.iter().map(Masked::verified).filter(|record| record.kind() == Kind::Decision) {
            Replayed::default().check(&shown.versions, record, None)?;
            let original = shown.items.iter().find(|item| record.target().is(&item.effect_id()));
            let is_same = |original: &Masked| {
                let case = Case::new(original, shown.records().map(|record| &**record));
                is_same_proposal(&shown.versions, original, case.correction_for(record), record)
            };
            if !original.is_none_or(is_same) {
                return Err(Claim::Replayed.fails(record.index, "it is not the proposal that was reviewed"));
            }
        }
        Ok(())
    }

    /// The subject before the first record held.
    fn start_of(&self, key: &RowKey) -> Row {
        let fields = self.shown.versions.newest().entity(&key.entity).into_iter().flat_map(|entity| &entity.fields);
        match self.earlier {
            None => Row::ghost(key.clone()),
            Some(_) => {
                let fields = fields.map(|field| (field.name.clone(), Value::Gap(Gap::Unloaded))).collect();
                Row { life: Life::Live, fields, ..Row::ghost(key.clone()) }
            }
        }
    }
}
