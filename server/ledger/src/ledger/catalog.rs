//! The compiled versions of every domain, kept between requests.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::{Arc, PoisonError};

use lineage_proof::log::Kind;
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Time};
use lineage_rules::domain::{Schedule, Version, Versions};

use super::clock::log_time;
use super::copy::RESTORED;
use super::{Ledger, Stored};
use crate::error::{Class, Result};
use crate::store::{Db, Posting};

#[derive(Clone, Default)]
pub(super) struct Catalog {
    /// The entries that it was built from.
    entries: Vec<u64>,
    /// The restore that those entries belong to. A server that was cut off from its database may outlive one.
    restore: Option<String>,
    /// With the versions that wait, which only auditors may see.
    pub schedules: BTreeMap<Name, Schedule>,
    /// Every version's `effective`. Between two of these times, the same versions are in force.
    changes: BTreeSet<Time>,
    time: Time,
    /// What is in force at `time`.
    pub domains: BTreeMap<Name, Versions>,
}

impl Catalog {
    /// As of `db`, which must hold only committed versions. Another process may have added one.
    pub fn current(ledger: &Ledger, db: &Db) -> Result<Arc<Self>> {
        let known = ledger.catalog.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut catalog = known.caught_up(db)?;
        if !catalog.changes.is_empty() {
            catalog = catalog.at(log_time(db)?);
        }
        if !Arc::ptr_eq(&catalog, &known) {
            *ledger.catalog.lock().unwrap_or_else(PoisonError::into_inner) = catalog.clone();
        }
        Ok(catalog)
    }

    fn caught_up(self: &Arc<Self>, db: &Db) -> Result<Arc<Self>> {
        let entries = db.posted(Posting::Versions)?;
        let restore = db.meta(RESTORED)?;
        if self.entries == entries && self.restore == restore {
            return Ok(self.clone());
        }
        let is_prefix = entries.starts_with(&self.entries) && self.restore == restore;
        let mut catalog = if is_prefix { Self::clone(self) } else { Self { restore, ..Self::default() } };
        for index in entries.into_iter().skip(catalog.entries.len()) {
            let entry = db.entry(index)?;
            if entry.leaf.known_kind() == Some(Kind::Domain) {
                catalog.add(&Stored::open(entry)?.record)?;
            } else {
                catalog.entries.push(index);
            }
        }
        Ok(catalog.into())
    }

    /// The same, with what is in force at another time.
    pub fn at(self: &Arc<Self>, time: Time) -> Arc<Self> {
        let mut catalog = self.clone();
        if self.changes_by(time) {
            Arc::make_mut(&mut catalog).set_time(time);
        }
        catalog
    }

    fn changes_by(&self, time: Time) -> bool {
        let between = (Bound::Excluded(self.time.min(time)), Bound::Included(self.time.max(time)));
        self.changes.range(between).next().is_some()
    }

    fn set_time(&mut self, time: Time) {
        if self.changes_by(time) {
            let in_force = |(name, schedule): (&Name, &Schedule)| Some((name.clone(), schedule.in_force(time)?));
            self.domains = self.schedules.iter().filter_map(in_force).collect();
        }
        self.time = time;
    }

    /// Also moves on to the time of the record.
    pub fn add(&mut self, record: &Record) -> Result<()> {
        let version = Version::of(record)
            .map_err(|problem| Class::Integrity.because(format!("entry {}: {problem}", record.index)))?;
        self.set_time(record.envelope.logged);
        self.changes.extend(version.effective);
        let name = version.name.clone();
        let schedule = Schedule::extended(self.schedules.get(&name), version, record.envelope.at);
        self.domains.extend(schedule.in_force(self.time).map(|versions| (name.clone(), versions)));
        self.schedules.insert(name, schedule);
        self.entries.push(record.index);
        Ok(())
    }
}
