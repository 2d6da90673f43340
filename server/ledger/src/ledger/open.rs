//! Opening a log, whose store may be of an older format.
//!
//! Whatever writes upgrades the store. Whatever only reads leaves it as it is, since an older server may be running on
//! it, or it may be a backup.

use std::path::Path;

use lineage_rules::language::steps;

use super::scratch::Scratch;
use super::{Ledger, Location, copy, key, rebuild};
use crate::error::{Class, Error, Result, bad_request};
use crate::store::{Db, FORMAT, MIGRATIONS, Migration, Store};

/// What an older store needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Upgrade {
    pub from: usize,
    pub to: usize,
    /// Whether the derived tables are made again, which takes as long as a rebuild.
    pub rederives: bool,
}

/// Within the caller's one transaction, so that a failure leaves a store that the older release still opens.
pub(super) fn upgrade(db: &Db, migrations: &[Migration]) -> Result<()> {
    if db.migrate(migrations)?.iter().any(|migration| migration.rederives) {
        rebuild::replace_derived(db)?;
    }
    Ok(())
}

/// A copy of `source` in the current format, which takes no writes and is deleted when it is dropped.
pub(super) fn upgraded_copy(source: &Db) -> Result<Store> {
    let scratch = Scratch::new()?;
    let store = Store::open(&scratch.folder())?;
    store.write(|db| copy::copy_tables(source, db).and_then(|()| upgrade(db, MIGRATIONS)))?;
    Ok(store.read_only(scratch))
}

fn failed_upgrade(error: Error) -> Error {
    let class =
        if matches!(error.class, Class::Integrity | Class::Damaged(_)) { Class::Integrity } else { Class::Startup };
    class.because(error.at(format!("upgrading the store to format {FORMAT}")))
}

impl Ledger {
    /// Creates the log if need be, and upgrades an older store.
    pub fn open(location: &Location) -> Result<Self> {
        Self::open_as_found(location)?.upgraded()
    }

    /// Creates the log if need be. An older store stays so: it gives its key and a backup, and refuses all else.
    pub fn open_as_found(location: &Location) -> Result<Self> {
        let store = location.store()?;
        let max_steps = location.max_steps.unwrap_or(steps::DEFAULT_LIMIT);
        key::load_or_create(&store, location).map(|keyring| Self { max_steps, ..Self::over(store, keyring.into()) })
    }

    /// As [`Self::open_as_found`], for a verb that a mistyped place must not give a new, empty log to work on.
    pub fn open_existing(location: &Location) -> Result<Self> {
        Self::check_exists(location).and_then(|()| Self::open_as_found(location))
    }

    /// As [`Self::open_existing`], for work that can do without the signing key: to check the log, or to change that key.
    pub fn open_without_secret(location: &Location) -> Result<Self> {
        Self::check_exists(location)?;
        let store = location.store()?;
        let max_steps = location.max_steps.unwrap_or(steps::DEFAULT_LIMIT);
        key::load_any(&store, location).map(|keyring| Self { max_steps, ..Self::over(store, keyring.into()) })
    }

    fn check_exists(location: &Location) -> Result<()> {
        match &location.database {
            None if !Store::exists_in(&location.folder) => {
                Err(bad_request("it holds no log").at(location.folder.display()))
            }
            Some(_) if location.store()?.read(|db| db.meta("key"))?.is_none() => {
                Err(bad_request("the database holds no log"))
            }
            _ => Ok(()),
        }
    }

    /// `None` if the store has the current format.
    pub fn pending_upgrade(&self) -> Result<Option<Upgrade>> {
        let from = self.store.read(Db::format)?;
        let rederives = MIGRATIONS.iter().skip(from).any(|migration| migration.rederives);
        Ok((from < FORMAT).then_some(Upgrade { from, to: FORMAT, rederives }))
    }

    /// Upgrades an older store in place.
    pub fn upgraded(self) -> Result<Self> {
        if self.pending_upgrade()?.is_some() {
            self.store.write(|db| upgrade(db, MIGRATIONS)).map_err(failed_upgrade)?;
            // If it is stopped here, the next write or server makes the index.
            if self.refuse_if_moved().is_ok() {
                self.revise().map_err(failed_upgrade)?;
            }
        }
        Ok(self)
    }

    /// For reading only. An older store is left as it is, and read through an upgraded copy.
    pub fn readable(self) -> Result<Self> {
        if self.pending_upgrade()?.is_none() {
            return Ok(self);
        }
        let copy = self.store.read(upgraded_copy).map_err(failed_upgrade)?;
        Ok(Self { max_steps: self.max_steps, ..Self::over(copy, self.keyring.clone()) })
    }

    pub fn exists_in(folder: &Path) -> bool {
        Store::exists_in(folder)
    }

    /// Whether the folder holds a log that has not been moved to PostgreSQL.
    pub fn lives_in(folder: &Path) -> Result<bool> {
        Ok(Store::exists_in(folder) && Location::folder(folder).store()?.read(|db| db.meta(copy::MOVED))?.is_none())
    }
}
