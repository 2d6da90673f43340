//! A restricted reader's check of all that they see: each decision, and the whole chain of each row.

use std::collections::BTreeSet;

use lineage_proof::record::Record;
use lineage_proof::value::Time;
use lineage_proof::verify::{
    Claim, Claims, Doubt, Entitlement, Erasures, Passed, Verdict, Verified, check_alone, check_unlinked,
};

use super::replayed::Replayed;
use super::{CheckError, Client, Transport};
use lineage_reader::counted;

/// The rows that a survey tried to open.
#[derive(Default)]
struct Rows {
    opened: usize,
    /// The server said that the reader's link does not reach them.
    refused: usize,
    unbroken: Option<Passed>,
    /// For each that was opened: the time up to which nothing newer was left out, if that was checked.
    as_of: Vec<Option<Time>>,
    newest: Option<Passed>,
}

impl<T: Transport> Client<T> {
    pub async fn survey(&mut self) -> Result<Claims, CheckError> {
        let first = self.list(vec![("limit", "1".into())]).await?;
        if first.audits() {
            return Err(CheckError::Unusable(
                "the server refused a full audit to a role that audits the domain".into(),
            ));
        }
        let records = self.everything(first.size, |_| {}).await?;
        let (mut claims, shown) = (first.claims, first.shown);
        let domain = shown.versions.newest();
        if let Some(entitlement) = Entitlement::read(&domain.definition, &shown.reader.role, None) {
            entitlement.check(&records)?;
        }
        let mut replayed = Replayed::default();
        // The records that say a value had been erased, until the page of one of their rows proves it.
        let mut unproved = BTreeSet::new();
        for record in &records {
            let doubt = Erasures::default().check_sealed(record, |_, _| false, false)?;
            unproved.extend(doubt.map(|_| record.index));
            replayed.check(&shown.versions, record, None)?;
        }
        let mut rows = Rows::default();
        let mut newest = records.iter().map(|record| record.index).max();
        let joined: BTreeSet<_> = records.iter().flat_map(|record| record.links()).map(|link| link.row).collect();
        for row in &joined {
            let mut page = match self.row(row, None).await {
                Err(error) if first.confined && error.is_not_found() => {
                    rows.refused += 1;
                    continue;
                }
                page => page?,
            };
            while self.older(&mut page).await? {}
            if page.claims.verdict() != Verdict::Verified {
                return Ok(page.claims);
            }
            if page.shown.reader != shown.reader {
                return Err(Claim::Complete.fails(None, "its records were sent for different readers").into());
            }
            for record in &page.shown.items {
                if unproved.contains(&record.index)
                    && !page.shown.doubts.contains(&(record.index, Doubt::UnprovedErasure))
                {
                    unproved.remove(&record.index);
                }
            }
            newest = newest.max(page.complete_to());
            rows.opened += 1;
            rows.unbroken = page.claims.token(Claim::NoGaps);
            rows.as_of.push(page.claims.as_of());
            rows.newest = page.claims.token(Claim::NothingNewer);
        }
        if let Some(intact) = claims.token(Claim::Intact).filter(|_| !records.is_empty()) {
            let (count, role) = (counted(records.len()), &shown.reader.role);
            claims.hold(intact, format!("The bytes of the {count} that the role {role} sees match the hashes."));
            rows.claim(&records, &mut claims);
        }
        if let Some(entry) = unproved.first() {
            replayed.doubt_erasure(*entry);
        }
        replayed.claim(&mut claims);
        first.backing.claim(&mut claims, newest);
        Ok(claims)
    }
}

impl Rows {
    fn claim(&self, records: &[Verified<Record>], claims: &mut Claims) {
        let limits = "Which rows a role sees is the server's word.";
        let none_opened = "The server let you open no row that these join, so no link was checked.";
        if let Some((passed, as_of)) = self.newest.zip(self.as_of.iter().copied().min().flatten()) {
            let reason = format!("No later record of any row that was opened was left out, as of {as_of}.");
            claims.hold_as_of(passed, as_of, reason);
        }
        if let Some(passed) = self.unbroken {
            let refused = match self.refused {
                0 => String::new(),
                count => format!(" The server says that your link does not reach {count} more."),
            };
            claims.hold(
                passed,
                format!("The links of each row ({} in all) are unbroken.{refused} {limits}", self.opened),
            );
        } else if let Some(passed) = check_unlinked(records) {
            claims.hold(passed, format!("They join no row, so they have no link to break. {limits}"));
        } else if let Some(alone) = check_alone(records) {
            claims.excuse_links(alone, none_opened);
        } else {
            claims.leave(Claim::NoGaps, none_opened);
        }
    }
}
