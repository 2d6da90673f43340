//! Logging a version of a domain.

use lineage_proof::value::{Name, Set};
use lineage_rules::domain::{CLOCK_CHANGE, Domain, Problem};
use lineage_rules::whatif::{Breach, breaches};

use super::{Batch, Ledger, now, zone};
use crate::error::Result;

/// The core has no time zone data, so it cannot check this.
pub fn check_zone(domain: &Domain) -> Result<(), Problem> {
    let advice = "use a name from the IANA database, such as Europe/Berlin";
    zone(domain).map(drop).map_err(|error| Problem::at("/timezone", error.message).advising(advice))
}

/// A domain's warnings, less those about clocks if its zone's are not going to change.
pub fn warnings(domain: &Domain) -> impl Iterator<Item = &Problem> {
    let changes = zone(domain).is_ok_and(|zone| zone.following(jiff::Timestamp::now()).next().is_some());
    domain.warnings.iter().filter(move |warning| changes || warning.code != Some(CLOCK_CHANGE))
}

impl Batch<'_> {
    /// Gives the new version's entry, or `None` if the newest is the same. The inner error is the file's.
    pub fn add_version(
        &mut self,
        domain: &Domain,
        by: Option<Name>,
        reason: Option<Name>,
    ) -> Result<Result<Option<u64>, Problem>> {
        let previous = self.book(&domain.name).ok();
        // As text, since the order of keys has a meaning.
        let [old, new] = [previous.as_ref().map(|book| &book.domain().definition), Some(&domain.definition)]
            .map(|json| json.map(ToString::to_string));
        if old == new {
            return Ok(Ok(None));
        }
        if let Err(problem) =
            check_zone(domain).and_then(|()| previous.map_or(Ok(()), |book| domain.may_follow(book.domain(), &book)))
        {
            return Ok(Err(problem));
        }
        self.append(domain.draft(self.now, by, reason), Set::default()).map(|record| Ok(Some(record.index)))
    }
}

impl Ledger {
    /// The rows that the newest version's new invariants find broken, each with the decision that broke it.
    pub fn breaches(&self, domain: &str) -> Result<Vec<Breach>> {
        self.read(|snapshot| {
            let book = snapshot.book(domain)?;
            let [.., previous, newest] = book.versions.all() else { return Ok(Vec::new()) };
            let mut found = breaches(newest, previous, &book, now());
            for breach in &mut found {
                let Some(invariant) = newest.invariants.iter().find(|invariant| invariant.name == breach.invariant)
                else {
                    continue;
                };
                let blamed = book.settle(snapshot.checkpoint.size, |held| held.blame(invariant, &breach.row, now()));
                // A row whose history is past the limit is still listed.
                breach.effect_id = blamed.or_else(|error| if error.is_refusal() { Ok(None) } else { Err(error) })?;
            }
            Ok(found)
        })
    }
}
