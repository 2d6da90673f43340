//! The compiled versions of every domain, kept between requests.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};

use lineage_proof::log::Kind;
use lineage_proof::record::Record;
use lineage_proof::value::Name;
use lineage_rules::domain::{Version, Versions};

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
    pub domains: BTreeMap<Name, Versions>,
}

impl Catalog {
    /// As of `db`, which must hold only committed versions. Another process may have added one.
    pub fn current(ledger: &Ledger, db: &Db) -> Result<Arc<Self>> {
        let entries = db.posted(Posting::Versions)?;
        let known = ledger.catalog.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let restore = db.meta(RESTORED)?;
        if known.entries == entries && known.restore == restore {
            return Ok(known);
        }
        let is_prefix = entries.starts_with(&known.entries) && known.restore == restore;
        let mut catalog = if is_prefix { (*known).clone() } else { Self { restore, ..Self::default() } };
        for index in entries.into_iter().skip(catalog.entries.len()) {
            let entry = db.entry(index)?;
            if entry.leaf.known_kind() == Some(Kind::Domain) {
                catalog.add(&Stored::open(entry)?.record)?;
            } else {
                catalog.entries.push(index);
            }
        }
        let catalog = Arc::new(catalog);
        *ledger.catalog.lock().unwrap_or_else(PoisonError::into_inner) = catalog.clone();
        Ok(catalog)
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        let version = Version::of(record)
            .map_err(|problem| Class::Integrity.because(format!("entry {}: {problem}", record.index)))?;
        let name = version.name.clone();
        let versions = match self.domains.get(&name) {
            Some(versions) => versions.with(version),
            None => Versions::new(version),
        };
        self.domains.insert(name, versions);
        self.entries.push(record.index);
        Ok(())
    }
}
