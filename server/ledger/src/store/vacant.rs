//! A range of keys under which a table stores nothing.
//!
//! Each new row is looked up first, and the ids that the ledger gives come in order. So the lookup that finds one
//! free answers for those that follow, and saves them a round trip each.

use super::sql::Cell;

pub(super) struct Vacant {
    table: &'static str,
    from: Vec<Cell>,
    /// The last cell of the next stored key that differs from `from` only there, if there is one.
    until: Option<Cell>,
}

impl Vacant {
    pub fn new(table: &'static str, from: Vec<Cell>, until: Option<Cell>) -> Self {
        Self { table, from, until }
    }

    /// Both engines order bytes as Rust does.
    pub fn holds(&self, table: &str, key: &[Cell]) -> bool {
        let Some(((first, own), (last, other))) = self.from.split_last().zip(key.split_last()) else { return false };
        self.table == table && own == other && first <= last && self.until.as_ref().is_none_or(|until| last < until)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use lineage_proof::log::Digest;
    use lineage_proof::value::{Row, RowKey};

    use crate::store::{MIGRATIONS, Store};

    /// The same on every run.
    fn draw(seed: u32, below: u8) -> u8 {
        Digest::of(seed.to_be_bytes()).0[0] % below
    }

    #[test]
    fn a_row_is_found_exactly_when_it_was_put_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        store.write(|db| db.migrate(MIGRATIONS).map(drop)).unwrap();
        let key = |seed: u32| RowKey::new(["A", "B"][usize::from(draw(seed, 2))], draw(seed + 1, 250).to_string());
        let mut model = BTreeSet::new();
        for commit in 0..8 {
            let work = |db: &crate::store::Db| {
                for seed in (10_000 * commit..).step_by(10).take(400) {
                    assert_eq!(db.row("d", &key(seed))?.is_some(), model.contains(&key(seed)), "{seed}");
                    let (choice, put) = (draw(seed + 2, 20), key(seed + 3));
                    if choice >= 4 {
                        continue;
                    }
                    let job = || {
                        db.put_row("d", &Row::ghost(put.clone())).unwrap();
                        if choice % 2 == 0 {
                            // This sends the row.
                            db.entities("d").unwrap();
                        }
                        assert!(db.row("d", &put).unwrap().is_some());
                        choice < 2
                    };
                    if db.tentatively(job)? {
                        model.insert(put);
                    }
                }
                Ok(())
            };
            store.write(work).unwrap();
        }
        assert!(model.len() > 100);
    }
}
