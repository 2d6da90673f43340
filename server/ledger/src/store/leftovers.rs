//! Whether an overwritten value leaves SQLite's files depends on the version that is bundled, so this pins it.

use std::collections::BTreeSet;

use super::Store;

const PEOPLE: u64 = 1500;
const MARK: &[u8] = b"PERSON";

/// From a few bytes to several pages, and different in each round.
fn length(person: u64, round: u64) -> usize {
    let mixed = (person * 31 + round).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
    (1 + mixed % if person.is_multiple_of(9) { 900 } else { 40 }) as usize
}

/// Writes a record and a row of each person, edits the rows, and erases everyone of an even number.
/// Gives those who are still found in any file.
fn traces_after_erasure(setting: &str) -> BTreeSet<u64> {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let put_row = "INSERT INTO rows VALUES ($1, $1, $2, $3) ON CONFLICT DO UPDATE SET data = excluded.data";
    store.write(|db| db.migrate(super::MIGRATIONS).and_then(|_| db.run_script(setting))).unwrap();
    for round in 0..3 {
        let written = store.write(|db| {
            for person in (0..PEOPLE).map(|turn| turn * 7 % PEOPLE) {
                let (id, value) = (person.to_string(), format!("PERSON{person:04}").repeat(length(person, round)));
                let entry = (round * PEOPLE + person).into();
                db.sql
                    .run("INSERT INTO entries VALUES ($1, $2, $2, $3)", &[entry, "".into(), value.as_str().into()])?;
                db.sql.run(put_row, &["people".into(), id.as_str().into(), value.as_str().into()])?;
            }
            Ok(())
        });
        written.unwrap();
    }
    let erased = store.write(|db| {
        for person in (0..PEOPLE).step_by(2) {
            (0..3).try_for_each(|round| db.replace_parts(round * PEOPLE + person, &[0xff; 200]))?;
            db.sql.run(put_row, &["people".into(), person.to_string().as_str().into(), "erased".into()])?;
        }
        Ok(())
    });
    erased.unwrap();
    assert!(store.empty_journal().unwrap());
    let mut found = BTreeSet::new();
    for file in std::fs::read_dir(folder.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        let numbers = bytes.windows(MARK.len() + 4).filter_map(|window| window.strip_prefix(MARK));
        found.extend(numbers.filter_map(|number| str::from_utf8(number).ok()?.parse::<u64>().ok()));
    }
    found
}

#[test]
fn erased_values_leave_the_files() {
    let kept: BTreeSet<u64> = (1..PEOPLE).step_by(2).collect();
    let found = traces_after_erasure("");
    assert_eq!(found.symmetric_difference(&kept).collect::<Vec<_>>(), [&0; 0]);
    assert!(traces_after_erasure("PRAGMA secure_delete = OFF").len() > kept.len(), "the search finds no leftovers");
}

#[test]
fn commits_and_checkpoints_ask_for_a_full_sync() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    for (setting, value) in [("synchronous", 2), ("fullfsync", 1), ("checkpoint_fullfsync", 1)] {
        let found = store.read(|db| db.sql.query(&format!("PRAGMA {setting}"), &[])?[0].int(0));
        assert_eq!(found.unwrap(), value, "{setting}");
    }
}
