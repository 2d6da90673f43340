//! The levels against a plain set.

use std::collections::BTreeSet;

use lineage_proof::log::Digest;

use super::{Order, Posting};
use crate::store::{Db, Difference, MIGRATIONS, Store};

/// Under `Erased(key)`, as a key and an entry.
type Model = BTreeSet<(u64, u64)>;

/// The same on every run.
fn draw(seed: u64, below: u64) -> u64 {
    u64::from_be_bytes(*Digest::of(seed.to_be_bytes()).0.first_chunk().unwrap()) % below
}

fn new_store() -> (Store, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.write(|db| db.migrate(MIGRATIONS).map(drop)).unwrap();
    (store, folder)
}

/// One key has every entry, a few have many, and most have one.
fn keys_of(entry: u64) -> [u64; 4] {
    [0, 1 + draw(entry, 5), 10 + draw(entry, 300), 1_000 + entry]
}

fn assert_agrees(db: &Db, model: &Model, seed: u64, size: u64) {
    for key in keys_of(draw(seed, size)).into_iter().chain([7]) {
        let start = draw(seed + 1, size);
        for (range, limit) in [(0..u64::MAX, usize::MAX), (start..start + draw(seed + 2, size), 700), (0..start, 1)] {
            let all = model.range((key, range.start)..(key, range.end)).map(|(_, entry)| *entry);
            let found = |order| db.posted_within(Posting::Erased(key), range.clone(), order, limit).unwrap();
            assert_eq!(found(Order::Oldest), Vec::from_iter(all.clone().take(limit)), "{key} in {range:?}");
            assert_eq!(found(Order::Newest), Vec::from_iter(all.rev().take(limit)), "{key} in {range:?}");
        }
    }
}

#[test]
fn lookups_give_what_a_set_does_through_merges_removals_and_undone_jobs() {
    let ((store, _folder), mut model, mut size) = (new_store(), Model::new(), 0);
    for round in 0..60 {
        let count = if round == 40 { 6_000 } else { 1 + draw(round, 400) };
        let written = store.write(|db| {
            for entry in size..size + count {
                // Some are posted late, and some twice.
                for entry in [entry].into_iter().chain(entry.is_multiple_of(50).then(|| draw(entry, entry + 1))) {
                    keys_of(entry).into_iter().try_for_each(|key| db.post(Posting::Erased(key), entry))?;
                    model.extend(keys_of(entry).map(|key| (key, entry)));
                }
            }
            size += count;
            let some = |seed| {
                let entries = (0..5).map(move |turn| draw(seed * 5 + turn, size));
                entries.flat_map(|entry| keys_of(entry).map(|key| (key, entry))).collect::<Vec<_>>()
            };
            let unpost =
                |going: &[(u64, u64)]| db.unpost(going.iter().map(|(key, entry)| (Posting::Erased(*key), *entry)));
            db.tentatively(|| {
                db.post(Posting::Erased(7), round).and_then(|()| unpost(&some(round + 100))).unwrap();
                false
            })?;
            unpost(&some(round))?;
            some(round).iter().for_each(|gone| _ = model.remove(gone));
            assert_agrees(db, &model, round, size);
            Ok(())
        });
        written.unwrap();
    }
    let (at_once, _other_folder) = new_store();
    at_once.write(|db| model.iter().try_for_each(|(key, entry)| db.post(Posting::Erased(*key), *entry))).unwrap();
    at_once.write(|db| db.post(Posting::Erased(8), 1).and_then(|()| db.unpost([(Posting::Erased(0), 3)]))).unwrap();
    let mut differences = Vec::new();
    let compared = store.read(|db| {
        assert!(db.levels()?.len() >= 3);
        (0..10).for_each(|seed| assert_agrees(db, &model, 1_000 + 3 * seed, size));
        at_once.read(|other| {
            db.compare_postings(other, |difference| {
                differences.push(matches!(difference, Difference::Extra(_)));
                Ok(())
            })
        })
    });
    compared.unwrap();
    differences.sort();
    let is_still_posted = model.contains(&(0, 3));
    assert_eq!(differences, if is_still_posted { vec![false, true] } else { vec![false] });
}
