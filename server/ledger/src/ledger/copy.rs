//! Backing a log up, restoring it, and moving it to PostgreSQL. Each copies every table within one transaction.

use std::path::Path;

use lineage_proof::log::Checkpoint;

use super::open::upgraded_copy;
use super::scratch::Scratch;
use super::snapshot::stored_checkpoint;
use super::{Ledger, Location, key, random, rebuild};
use crate::error::{Class, Result, bad_request};
use crate::store::{Db, FORMAT, MIGRATIONS, Store, Table, sync_folder};

/// Marks a store whose log goes on elsewhere.
pub(super) const MOVED: &str = "moved";

/// Changes with each restore, so that no process goes on from what it remembers of the discarded log.
pub(super) const RESTORED: &str = "restored";

/// Two copies that both grew would be a fork.
pub(super) fn refuse_if_moved(db: &Db) -> Result<()> {
    let moved = || {
        Class::Startup.because(
            "this log was moved to PostgreSQL, and is neither written nor served here; name it with --database",
        )
    };
    db.meta(MOVED)?.map_or(Ok(()), |_| Err(moved()))
}

/// The target is first brought up to the source's format, which it must not be past.
pub(super) fn copy_tables(source: &Db, target: &Db) -> Result<()> {
    let format = source.format()?;
    target.migrate(&MIGRATIONS[..format])?;
    Table::of_format(format)?.iter().try_for_each(|table| target.replace_table(table, source))
}

fn copy(source: &Db, target: &Db) -> Result<Checkpoint> {
    copy_tables(source, target)?;
    target.remove_meta(MOVED)?;
    let checkpoint = stored_checkpoint(source)?;
    if target.tree().frontier(checkpoint.size)?.root() != checkpoint.root {
        return Err(Class::Integrity.because("the stored tiles do not match the checkpoint; run `lineage verify`"));
    }
    Ok(checkpoint)
}

impl Ledger {
    /// Writes one snapshot as a new data folder, which appears whole or not at all. It keeps the store's format, so
    /// the release that wrote the store can restore it.
    pub fn back_up(&self, folder: &Path, with_key: bool) -> Result<Checkpoint> {
        if folder.exists() {
            return Err(bad_request("it exists already; name a new folder"));
        }
        let folder = std::path::absolute(folder)?;
        let parent = folder.parent().unwrap_or(&folder);
        let draft = Scratch::within(parent)?;
        let checkpoint =
            self.store.read(|source| Store::open(&draft.folder())?.write(|target| copy(source, target)))?;
        if with_key {
            key::save(&self.key, &Location::folder(&draft.folder()).key_path())?;
        }
        draft.keep_as(&folder)?;
        sync_folder(parent).map(|()| checkpoint)
    }

    /// Copies the log into an empty database, and closes this store to writes.
    pub fn migrate(&self, url: &str) -> Result<Checkpoint> {
        let target = Location { database: Some(url.into()), ..Location::default() }.store()?;
        let is_empty = |db: &Db| match db.meta("key")? {
            Some(_) => Err(bad_request("the database holds a log already; name an empty one")),
            None => Ok(()),
        };
        target.read(is_empty)?;
        // The mark comes first, so a crash leaves at most one copy that can grow, and running this again finishes.
        self.store.write(|db| db.set_meta(MOVED, "1"))?;
        let copied = self.store.read(|source| target.write(|db| is_empty(db).and_then(|()| copy(source, db))));
        copied.map_err(|error| {
            Class::Startup
                .because(format!("{error}. The folder now takes no writes; run this again to finish the move"))
        })
    }
}

/// Replaces the log at `location` with a backup of it. `confirm` is told the backup's checkpoint, and the one that it
/// would replace, before anything changes. The backup itself is only read, whatever its format.
pub fn restore(
    backup: &Path,
    location: &Location,
    confirm: impl Fn(&Checkpoint, Option<&Checkpoint>) -> Result<()>,
) -> Result<Checkpoint> {
    if !Store::exists_in(backup) {
        return Err(bad_request("this is not a folder that `lineage backup` wrote").at(backup.display()));
    }
    let mut source = Store::open(backup)?;
    if source.read(Db::format)? < FORMAT {
        source = source.read(upgraded_copy).map_err(|error| error.at(backup.display()))?;
    }
    source.read(|source| {
        let (expected, checkpoint) = (source.meta("key")?.unwrap_or_default(), stored_checkpoint(source)?);
        let brought =
            Location::folder(backup).read_key()?.filter(|_| location.read_key().is_ok_and(|key| key.is_none()));
        let holder = if brought.is_some() { Location::folder(backup) } else { location.clone() };
        holder.about_key(holder.key_of(&expected))?;
        let target = location.store()?;
        let is_allowed = |db: &Db| match db.meta("key")? {
            Some(held) if held != expected => Err(bad_request("the place to restore to holds another log")),
            _ => confirm(&checkpoint, stored_checkpoint(db).ok().as_ref()),
        };
        target.read(is_allowed)?;
        rebuild::check(source).map_err(|error| error.at(backup.display()))?;
        target.write_exclusively(|db| {
            is_allowed(db)?;
            brought.iter().try_for_each(|key| key::save(key, &location.key_path()))?;
            let checkpoint = copy(source, db)?;
            db.set_meta(RESTORED, &hex::encode(random::<16>()?)).map(|()| checkpoint)
        })
    })
}
