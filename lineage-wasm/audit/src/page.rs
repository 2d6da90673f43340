//! Proved records, with the claims that can be made of them together.

use lineage_explain::document::Shown;
use lineage_proof::log::{Checkpoint, Digest, Kind};
use lineage_proof::record::{Record, in_log_order};
use lineage_proof::value::{Gap, Life, Row, RowKey, Value};
use lineage_proof::verify::{Claim, Claims, Fault, Verified, check_chain};
use lineage_rules::access::{Reader, check_owed, role_of};
use lineage_rules::engine::fold_row;
use lineage_rules::review::is_same_proposal;
use lineage_rules::whatif::Held;

use super::Proved;
use super::replayed::Replayed;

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
    unknown: Vec<u64>,
}

pub(super) fn counted(count: usize) -> String {
    if count == 1 { "1 record".into() } else { format!("{count} records") }
}

impl Page {
    /// With a `subject`, the items are its newest records. Otherwise nothing is claimed of what lies between them.
    pub fn of(proved: Proved, subject: Option<RowKey>, key_given: bool) -> Result<Self, Fault> {
        let Proved { cover, checkpoint, extends, versions, items, related, unknown } = proved;
        let mut claims = Claims::of_checkpoint(checkpoint.size, extends, key_given);
        claims
            .leave(Claim::NoGaps, "Which decisions a list holds is the server's word. Open a row to check its links.");
        let reader = Reader::new(cover.role, cover.user);
        let shown = Shown {
            versions: versions.clone(),
            reader,
            subject,
            items,
            related,
            current: None,
            next: cover.next,
            size: checkpoint.size,
        };
        let mut page = Self {
            shown,
            claims,
            checkpoint,
            earlier: None,
            confined: cover.confined,
            held: Held::new(versions),
            unknown,
        };
        page.check().map(|()| page)
    }

    /// Adds older or newer records, and checks the whole again.
    pub fn extend(&mut self, more: Proved) -> Result<(), Fault> {
        let merge = |held: &mut Vec<Verified<Record>>, more: Vec<Verified<Record>>| {
            held.splice(..0, more);
            in_log_order(held);
        };
        merge(&mut self.shown.items, more.items);
        merge(&mut self.shown.related, more.related);
        self.unknown.extend(more.unknown);
        (self.shown.versions, self.shown.next) = (more.versions, more.cover.next);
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

    fn check(&mut self) -> Result<(), Fault> {
        let (shown, domain) = (&self.shown, self.shown.versions.newest());
        if let Some(entry) = self.unknown.first() {
            self.claims =
                Claims::unchecked(&format!("Entry {entry} is of a kind or version that this reader does not know."));
            return Ok(());
        }
        let role = role_of(domain, &shown.reader)
            .ok_or(Claim::Complete.fails(None, "the reader's role is not in the domain"))?;
        shown.items.iter().try_for_each(|record| check_owed(domain, role, shown.subject.as_ref(), record))?;
        self.claims.hold(Claim::Intact, format!("The bytes of {} match the hashes.", counted(shown.items.len())));
        self.claims.hold(Claim::Complete, format!("The role {} was sent every part that it is owed.", role.name));
        let (mut row, mut replayed) = (None, Replayed::default());
        if let Some(key) = &shown.subject {
            if shown.items.is_empty() {
                return Err(Claim::NoGaps.fails(None, format!("no record of {key} was sent")));
            }
            self.earlier = check_chain(key, &shown.items)?;
            if let Some(missing) = self.earlier.filter(|_| shown.next.is_none()) {
                return Err(Claim::NoGaps.fails(missing, format!("it belongs to {key}, but was not sent")));
            }
            let reach = if self.earlier.is_some() { "newest " } else { "" };
            self.claims.hold(
                Claim::NoGaps,
                format!("The links between the {reach}{} of {key} are unbroken.", counted(shown.items.len())),
            );
            row = Some(self.start_of(key));
        }
        for record in &shown.items {
            replayed.check(&shown.versions, record, row.as_ref())?;
            row.iter_mut().for_each(|row| fold_row(row, record));
        }
        // A review's decision is shown beside the original, so it is held to the same checks.
        for record in shown.related.iter().filter(|record| record.kind() == Kind::Decision) {
            check_owed(domain, role, None, record)?;
            Replayed::default().check(&shown.versions, record, None)?;
            let original = shown.items.iter().find(|item| record.target().is(&item.effect_id()));
            if original.is_some_and(|original| !is_same_proposal(&shown.versions, original, record)) {
                return Err(Claim::Replayed.fails(record.index, "it is not the proposal that was reviewed"));
            }
        }
        replayed.claim(&mut self.claims);
        self.shown.current = row;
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
