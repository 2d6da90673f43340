//! Logging a version of a domain.

use lineage_proof::log::Kind;
use lineage_proof::record::Draft;
use lineage_proof::value::{Name, Set, Time};
use lineage_rules::domain::{CLOCK_CHANGE, Domain, Problem, Versions};
use lineage_rules::whatif::{Breach, breaches};

use super::{Batch, Book, Ledger, Snapshot, now, zone};
use crate::error::{Class, Result, internal, not_found};
use crate::store::StoredEntry;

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

/// Who adds a version, and why.
#[derive(Clone, Default)]
pub struct Author {
    pub user: Option<Name>,
    /// The role that gave them the right. The operator needs none.
    pub role: Option<Name>,
    pub reason: Option<Name>,
}

pub struct Added {
    pub entry: u64,
    /// `None` if it is in force at once.
    pub waits_until: Option<Time>,
    /// The entries of waiting versions that will now never take effect.
    pub replaces: Vec<u64>,
}

impl Snapshot<'_> {
    /// A domain as if its last version were in force. It must not reach a reader, who may not see one that waits.
    pub(crate) fn logged_book(&self, domain: &str) -> Result<Book<'_>> {
        let versions = self.catalog.schedules.get(domain).ok_or_else(|| not_found("domain not found"))?.logged();
        Ok(Book { snapshot: self, name: versions.newest().name.clone(), versions })
    }

    /// Whether `entry` is a version that waits, or that was replaced while it did.
    pub(crate) fn is_unreleased(&self, entry: &StoredEntry) -> bool {
        let released = self.catalog.domains.get(&entry.leaf.domain).map_or(&[][..], Versions::all);
        entry.leaf.known_kind() == Some(Kind::Domain) && released.iter().all(|version| version.index != entry.index)
    }
}

impl Batch<'_> {
    /// Gives the new version's entry, or `None` if the last one logged is the same. The inner error is the file's.
    pub fn add_version(
        &mut self,
        domain: &Domain,
        by: Option<Name>,
        reason: Option<Name>,
    ) -> Result<Result<Option<u64>, Problem>> {
        let added = self.add_version_by(domain, Author { user: by, role: None, reason })?;
        Ok(added.map(|added| added.map(|added| added.entry)))
    }

    /// As [`Self::add_version`], with all that came of it.
    pub fn add_version_by(&mut self, domain: &Domain, author: Author) -> Result<Result<Option<Added>, Problem>> {
        // As text, since the order of keys has a meaning.
        let last = self.logged_book(&domain.name).ok().map(|book| book.domain().definition.to_string());
        if last == Some(domain.definition.to_string()) {
            return Ok(Ok(None));
        }
        if let Err(problem) = self.check_version(domain) {
            return Ok(Err(problem));
        }
        let mut replaces = self.waiting_versions(&domain.name);
        let mut draft = domain.draft(self.now, author.user, author.reason);
        draft.envelope.role = author.role;
        let entry = self.append(draft, Set::default())?.index;
        let still_waiting = self.waiting_versions(&domain.name);
        replaces.retain(|entry| !still_waiting.contains(entry));
        Ok(Ok(Some(Added { entry, waits_until: domain.effective.filter(|_| !domain.is_due(self.now)), replaces })))
    }

    fn check_version(&self, domain: &Domain) -> Result<(), Problem> {
        check_zone(domain)?;
        match (self.catalog.schedules.get(&domain.name), self.book(&domain.name)) {
            (Some(schedule), _) if !domain.is_due(self.now) => schedule.admits_waiting(domain, self.now),
            (_, Ok(book)) => domain.may_follow(book.domain(), &book),
            (_, Err(_)) => Ok(()),
        }
    }

    fn waiting_versions(&self, domain: &str) -> Vec<u64> {
        let waiting = self.catalog.schedules.get(domain).map(|schedule| schedule.waiting(self.now));
        waiting.into_iter().flatten().map(|version| version.index).collect()
    }

    /// Once the clock is reset from `reached`, a version that had taken effect could be waiting again. Rows were written
    /// under it, so it is logged anew without its `effective`, and after it those that still wait. Gives such domains.
    pub(super) fn keep_in_force(&mut self, reached: Time, by: Option<Name>) -> Result<Vec<Name>> {
        let (catalog, mut early) = (self.catalog.clone(), Vec::new());
        for (name, schedule) in &catalog.schedules {
            let Some(current) = schedule.current(reached).filter(|version| !version.is_due(self.now)) else { continue };
            let kept = current.without_effective().map_err(internal)?;
            // Its `at` is what tells that the version before it was in force.
            let reason = format!("Entry {} took effect while the clock ran ahead", current.index);
            self.append(kept.draft(reached, by.clone(), Some(reason.into())), Set::default())?;
            for waiting in schedule.waiting(reached) {
                let reason = format!("Entry {} still waits", waiting.index);
                self.append(waiting.draft(self.now, by.clone(), Some(reason.into())), Set::default())?;
            }
            early.push(name.clone());
        }
        Ok(early)
    }

    /// Work that was planned outside the lock may have been overtaken by a version, which takes effect with no entry.
    pub(super) fn check_in_force(&self, draft: &Draft) -> Result<()> {
        let Some(rules) = draft.envelope.rules else { return Ok(()) };
        if rules == self.book(&draft.envelope.domain)?.domain().digest {
            return Ok(());
        }
        Err(Class::Conflict.because("another version of the rules took effect meanwhile; send this again"))
    }
}

impl Ledger {
    /// The rows that the last version's new invariants find broken, each with the decision that broke it.
    pub fn breaches(&self, domain: &str) -> Result<Vec<Breach>> {
        self.read(|snapshot| {
            let (Ok(book), Ok(logged)) = (snapshot.book(domain), snapshot.logged_book(domain)) else {
                return Ok(Vec::new());
            };
            let newest = logged.domain();
            let previous = book.versions.all().iter().rfind(|version| version.index < newest.index);
            let Some(previous) = previous else { return Ok(Vec::new()) };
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
