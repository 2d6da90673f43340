//! A store of release 0.1.0, upgraded with a failure or a kill at each statement. On PostgreSQL if
//! `LINEAGE_TEST_POSTGRES` names a server.

use std::io::Read;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::faults::new_database;
use super::open::upgrade;
use super::{Ledger, Location, copy};
use crate::error::Result;
use crate::store::faulty::{Fuse, InjectedFault};
use crate::store::{Db, FORMAT, MIGRATIONS, Migration, Store, Table};

const STORE: &[u8] = include_bytes!("../../../../tests/frozen/0.1.0/store.sqlite.gz");
const KEY: &str = include_str!("../../../../tests/frozen/0.1.0/store.test-key");

/// The frozen store, and a copy to upgrade.
struct Released {
    original: Store,
    location: Location,
    _folder: TempDir,
}

fn thaw(folder: &Path) -> Store {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(STORE).read_to_end(&mut bytes).unwrap();
    std::fs::create_dir(folder).unwrap();
    std::fs::write(folder.join("lineage.sqlite"), bytes).unwrap();
    Store::open(folder).unwrap()
}

fn is_same(own: &Db, model: &Db, tables: impl IntoIterator<Item = Table>) -> Result<bool> {
    let mut differences = 0;
    for table in tables {
        own.compare(&table, model, |_| {
            differences += 1;
            Ok(())
        })?;
    }
    Ok(differences == 0)
}

impl Released {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let original = thaw(&folder.path().join("original"));
        let database = std::env::var("LINEAGE_TEST_POSTGRES").ok().as_deref().map(new_database);
        let location = Location { database, key: Some(KEY.into()), ..Location::folder(&folder.path().join("data")) };
        match &location.database {
            Some(url) => {
                let target = Store::open_postgres(url).unwrap();
                original.read(|source| target.write(|db| copy::copy_tables(source, db))).unwrap();
            }
            None => drop(thaw(&location.folder)),
        }
        Self { original, location, _folder: folder }
    }

    /// Whether it is still as the release left it. Otherwise it must be upgraded, and whole.
    fn is_untouched(&self) -> bool {
        let store = self.location.store().unwrap();
        let holds_same = |tables: Vec<Table>| store.read(|db| self.original.read(|model| is_same(db, model, tables)));
        let mut tables = Table::of_format(1).unwrap();
        if store.read(Db::format).unwrap() == 1 {
            assert!(holds_same(tables).unwrap());
            return true;
        }
        tables.retain(|table| !table.is_derived && table.name != "meta");
        assert!(holds_same(tables).unwrap());
        let ledger = Ledger::open_as_found(&self.location).unwrap();
        assert_eq!(ledger.pending_upgrade().unwrap(), None);
        let frozen = self.original.read(super::snapshot::stored_checkpoint).unwrap();
        assert_eq!(ledger.check_derived().unwrap().note, frozen.note);
        false
    }
}

/// The real migrations, and then what a later one may do: add a table, and need the derived ones made again.
fn demanding() -> Vec<Migration> {
    let mut migrations = MIGRATIONS.to_vec();
    let last = &mut migrations[FORMAT - 1];
    let sql = format!("{}\nCREATE TABLE added (key INTEGER PRIMARY KEY); DELETE FROM members;", last.sql);
    *last = Migration { sql: sql.leak(), rederives: true, ..*last };
    migrations
}

/// Gives whether the fault struck.
fn upgrade_with(location: &Location, migrations: &[Migration], step: usize, fault: InjectedFault) -> bool {
    let fuse = Fuse::default();
    let store = location.store().unwrap().with_fuse(fuse.clone());
    *fuse.lock().unwrap() = Some((step, fault));
    let result = store.write(|db| upgrade(db, migrations));
    let has_struck = fuse.lock().unwrap().is_none();
    assert_eq!(result.is_err(), has_struck, "{fault:?} at {step}: {result:?}");
    has_struck
}

fn count_statements(migrations: &[Migration]) -> usize {
    let (released, fuse) = (Released::new(), Fuse::default());
    let store = released.location.store().unwrap().with_fuse(fuse.clone());
    *fuse.lock().unwrap() = Some((usize::MAX, InjectedFault::Lost));
    store.write(|db| upgrade(db, migrations)).unwrap();
    let (left, _) = fuse.lock().unwrap().unwrap();
    usize::MAX - left
}

/// `attempt` is given each step in turn, until it leaves the store upgraded. Gives that step.
/// Deriving repeats a few statements for each entry and page, so of those only some are tried.
fn sweep(statements: usize, attempt: impl Fn(&Location, usize)) -> usize {
    let stride = std::env::var("LINEAGE_STRIDE").map_or(41, |stride| stride.parse().unwrap());
    let released = Released::new();
    let is_tried = |step: &usize| *step < FORMAT + 8 || step.is_multiple_of(stride) || step + 2 >= statements;
    let upgraded = (0..=statements).filter(is_tried).find(|step| {
        attempt(&released.location, *step);
        !released.is_untouched()
    });
    upgraded.unwrap()
}

#[test]
fn a_failure_at_any_step_leaves_the_old_store_or_the_new() {
    let statements = count_statements(MIGRATIONS);
    for fault in [InjectedFault::Lost, InjectedFault::Landed, InjectedFault::Aborted] {
        let last = sweep(statements, |location, step| _ = upgrade_with(location, MIGRATIONS, step, fault));
        // The last statement is the commit.
        assert_eq!(last, statements - usize::from(fault == InjectedFault::Landed), "{fault:?}");
    }
}

/// The test starts itself as the process to kill.
#[test]
fn a_kill_at_any_step_leaves_the_old_store_or_the_new() {
    if let Ok(order) = std::env::var("LINEAGE_KILL_AT") {
        let (folder, database, step): (String, Option<String>, usize) = serde_json::from_str(&order).unwrap();
        let location = Location { database, ..Location::folder(Path::new(&folder)) };
        assert!(!upgrade_with(&location, &demanding(), step, InjectedFault::Killed));
        return;
    }
    let statements = count_statements(&demanding());
    let last = sweep(statements, |location, step| {
        let order = serde_json::to_string(&(&location.folder, &location.database, step)).unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("a_kill_at_any_step").env("LINEAGE_KILL_AT", order).env("TMPDIR", location.folder.parent().unwrap());
        let ended = child.output().unwrap();
        assert!(matches!(ended.status.code(), Some(0) | None), "at {step}: {ended:?}");
    });
    assert_eq!(last, statements - 1, "only a kill after the commit leaves it upgraded");
}

#[test]
fn reading_leaves_an_older_store_as_it_is() {
    let released = Released::new();
    let found = Ledger::open_as_found(&released.location).unwrap();
    assert!(found.read(|_| Ok(())).unwrap_err().message.contains("run `lineage upgrade`"));
    let copy = found.readable().unwrap();
    assert!(copy.read(|snapshot| snapshot.book("deals").map(drop)).is_ok());
    assert!(copy.write_alone(|batch| batch.db.set_meta("lost", "with the copy")).is_err());
    assert!(released.is_untouched());
    Ledger::open(&released.location).unwrap();
    assert!(!released.is_untouched());
}
