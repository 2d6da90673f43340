//! Backing a log up, restoring it, and moving it to PostgreSQL. Each copies every table within one transaction.

use std::path::Path;

use lineage_audit::open_earlier;
use lineage_proof::log::{Checkpoint, KeyStatement};

use super::keyring::{KEY, KeyState, Keyring};
use super::open::upgraded_copy;
use super::scratch::Scratch;
use super::snapshot::stored_checkpoint;
use super::{Batch, Ledger, Location, Snapshot, key, random, rebuild};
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
            key::save(&self.keyring.secrets(), &Location::folder(&draft.folder()).key_path())?;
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

/// The name under which a restored log goes on, so that its old name never signs a second history.
pub struct NewOrigin {
    pub name: String,
    /// The old log's last checkpoint, as a witness or a reader has it.
    pub last: Option<Checkpoint>,
}

pub struct Restored {
    /// The backup's.
    pub checkpoint: Checkpoint,
    pub new_origin: Option<KeyStatement>,
}

/// The largest checkpoint of the backup's origin that is known: the one given, the one replaced, or the backup's own.
fn last_known(
    state: &KeyState,
    backup: &Checkpoint,
    given: Option<&Checkpoint>,
    replaced: Option<Checkpoint>,
) -> Result<Checkpoint> {
    let signed = |checkpoint: &Checkpoint| -> Result<Checkpoint> {
        let mut key = state.full_key()?;
        key.follow(&checkpoint.note).and_then(|_| open_earlier(&checkpoint.note, &key)).map_err(bad_request)?;
        match checkpoint.origin == backup.origin {
            true => Ok(checkpoint.clone()),
            false => Err(bad_request(format!("it is of {}, and the backup of {}", checkpoint.origin, backup.origin))),
        }
    };
    let given = given.map(signed).transpose().map_err(|error| error.at("--last"))?;
    let replaced = replaced.and_then(|replaced| signed(&replaced).ok());
    let later = given.into_iter().chain(replaced);
    Ok(later.fold(backup.clone(), |last, other| if other.size >= last.size { other } else { last }))
}

/// Replaces the log at `location` with a backup of it. `confirm` is told the backup's checkpoint, and the one that it
/// would replace, before anything changes. The backup itself is only read, whatever its format.
pub fn restore(
    backup: &Path,
    location: &Location,
    new_origin: Option<&NewOrigin>,
    confirm: impl Fn(&Checkpoint, Option<&Checkpoint>) -> Result<()>,
) -> Result<Restored> {
    if !Store::exists_in(backup) {
        return Err(bad_request("this is not a folder that `lineage backup` wrote").at(backup.display()));
    }
    let mut source = Store::open(backup)?;
    if source.read(Db::format)? < FORMAT {
        source = source.read(upgraded_copy).map_err(|error| error.at(backup.display()))?;
    }
    let brought = Location::folder(backup).read_keys()?;
    let is_brought = !brought.is_empty() && location.read_keys().is_ok_and(|keys| keys.is_empty());
    let holder = if is_brought { Location::folder(backup) } else { location.clone() };
    let keyring = source.read(|db| Keyring::open(db, None, holder.about_key(holder.keys_of(&KeyState::read(db)?))?))?;
    let ledger = Ledger::over(source, keyring.into()).revising_each_write();
    let state = ledger.keyring.last_state();
    ledger.store.read(|source| {
        let checkpoint = stored_checkpoint(source)?;
        let target = location.store()?;
        let is_allowed = |db: &Db| {
            // Either may have changed its key since the two parted.
            let is_same_log = |held: String| {
                held.parse().is_ok_and(|held| state.has_had(&held))
                    || KeyState::read(db).is_ok_and(|own| own.has_had(&state.key))
            };
            match db.meta(KEY)?.is_none_or(is_same_log) {
                true => confirm(&checkpoint, stored_checkpoint(db).ok().as_ref()),
                false => Err(bad_request("the place to restore to holds another log")),
            }
        };
        target.read(is_allowed)?;
        rebuild::check(source).map_err(|error| error.at(backup.display()))?;
        target.write_exclusively(|db| {
            is_allowed(db)?;
            let replaced = stored_checkpoint(db).ok();
            let names_had = KeyState::read(db).and_then(|own| own.full_key()).ok();
            copy(source, db)?;
            db.set_meta(RESTORED, &hex::encode(random::<16>()?))?;
            // In the same transaction, so that no moment comes at which the old name could sign.
            let go_on = |new: &NewOrigin| {
                if names_had.iter().flat_map(|key| key.all()).any(|key| key.name() == new.name) {
                    return Err(super::succession::name_taken(&new.name));
                }
                let last = last_known(&state, &checkpoint, new.last.as_ref(), replaced)?;
                let mut batch = Batch::begin(Snapshot::open(&ledger, db)?)?;
                let statement = batch.change_origin(&new.name, &last)?;
                batch.finish().map(|_| statement)
            };
            let new_origin = new_origin.map(go_on).transpose()?;
            if is_brought {
                key::save(&brought, &location.key_path())?;
            }
            Ok(Restored { checkpoint: checkpoint.clone(), new_origin })
        })
    })
}
