//! Proved records, with the claims that can be made of them together.

use lineage_explain::document::Shown;
use lineage_proof::log::{Checkpoint, Digest, Kind};
use lineage_proof::record::{Record, in_log_order};
use lineage_proof::value::{Gap, Life, Name, Row, RowKey, Time, Value, sort_by_key};
use lineage_proof::verify::{
    Claim, Claims, Doubt, Entitlement, Erasures, Fault, Heads, KeySource, Masked, Passed, Verified, hides_change,
    possible_reversals,
};
use lineage_reader::{Records, unknown_entry};
use lineage_rules::access::Reader;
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
    /// How many entries the server says that it chose from. `shown.size` goes only as far as is proved.
    pub size: u64,
    /// The entry before the first one held, while a row has older records to load.
    pub earlier: Option<u64>,
    /// The reader's token reaches only this row or decision.
    pub confined: bool,
    /// What an auditor has fetched for other views and for what-ifs.
    pub(super) held: Held,
    /// The index of heads, if the first bundle came with it.
    pub heads: Option<Heads>,
    pub(super) backing: Backing,
    unknown: Vec<u64>,
    intact: Passed,
}

fn received(records: Vec<Verified<Record>>, intact: Passed) -> Vec<Masked> {
    records.into_iter().map(|record| Masked::received(record, intact)).collect()
}

fn records(shown: &Shown) -> Records<'_> {
    Records { subject: shown.subject.as_ref(), items: &shown.items, related: &shown.related }
}

impl Page {
    /// With a `subject`, the items are its newest records. Otherwise nothing is claimed of what lies between them.
    pub fn of(proved: Proved, subject: Option<RowKey>, key: KeySource) -> Result<Self, Fault> {
        let Proved { cover, checkpoint, extends, backing, intact, logged, versions, items, related, unknown, heads } =
            proved;
        let claims = Claims::of_checkpoint(logged, checkpoint.size, key, extends);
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
            size: checkpoint.size,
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
        if more.checkpoint.origin != self.checkpoint.origin {
            let fault = Claim::NotRewritten.fails(None, "the log took a new origin while this page was open");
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
        records(&self.shown).check_receipt(record).inspect_err(|fault| self.claims.fail(fault.clone()))
    }

    /// For the newest records of a row, or for one decision. `now` is the reader's time, if the page is to be of now.
    pub(super) fn check_nothing_newer(&mut self, now: Option<Time>) -> Result<(), Fault> {
        let Some(heads) = &self.heads else { return Ok(()) };
        records(&self.shown).claim_nothing_newer(heads, self.shown.versions.newest().index, now, &mut self.claims)?;
        self.name_entry();
        Ok(())
    }

    /// Sets the entry that the page is as of. Past its newest item, only the index shows that nothing was left out.
    fn name_entry(&mut self) {
        let held = self.complete_to().unwrap_or(self.shown.versions.newest().index) + 1;
        let indexed = self.heads.as_ref().filter(|_| self.claims.holds(Claim::NothingNewer)).map_or(0, Heads::size);
        self.shown.size = held.max(indexed.min(self.size));
    }

    /// The newest entry up to which the page knows all that happened to its subject.
    pub fn complete_to(&self) -> Option<u64> {
        self.shown.items.last().map(|newest| newest.index)
    }

    /// For a page of one decision whose row could not be opened. `why` says what stood in the way.
    pub(super) fn stand_alone(&mut self, why: &str) {
        records(&self.shown).stand_alone(why, &mut self.claims);
    }

    fn check(&mut self) -> Result<(), Fault> {
        self.name_entry();
        if let Some(entry) = self.unknown.first() {
            self.claims = unknown_entry(*entry);
            return Ok(());
        }
        let (held, domain, claims) = (records(&self.shown), self.shown.versions.newest(), &mut self.claims);
        held.claim_intact(self.intact, claims);
        let entitlement = held.claim_complete(&domain.definition, domain.index, &self.shown.reader.role, claims)?;
        self.earlier = held.claim_no_gaps(self.shown.next.is_some(), claims)?;
        let row = held.subject.map(|key| self.start_of(key));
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
