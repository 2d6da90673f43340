//! Named values, such as the checkpoint. A transaction reads each once, and those that most need in one statement.

use lineage_proof::value::Map;

use super::Db;
use super::sql::{Cell, Cells, Insert, Param};
use super::tables::placeholders;
use crate::error::Result;

const META: Insert =
    Insert { table: "meta", key_columns: 1, conflict: "ON CONFLICT (name) DO UPDATE SET value = excluded.value" };

/// What every commit asks for. A name that is missing here costs a round trip, and nothing else.
const USUAL: [&str; 6] = ["format", "checkpoint", "time", "restored", "moved", "mirror"];

/// By name: its row, or that it has none.
pub(super) type KnownMeta = Map<String, Option<Cells>>;

impl Db {
    pub fn meta(&self, name: &str) -> Result<Option<String>> {
        self.sql.check()?;
        if !self.known_meta.borrow().contains_key(name) {
            let alone = [name];
            self.read_meta(if USUAL.contains(&name) { &USUAL } else { &alone })?;
        }
        self.known_meta.borrow().get(name).and_then(Option::as_ref).map(|row| row.text(1)).transpose()
    }

    fn read_meta(&self, names: &[&str]) -> Result<()> {
        let statement = format!("SELECT name, value FROM meta WHERE name IN {}", placeholders(0..names.len()));
        let rows = self.sql.query(&statement, &Vec::from_iter(names.iter().copied().map(Param::from)))?;
        let mut known = self.known_meta.borrow_mut();
        known.extend(names.iter().map(|name| ((*name).to_owned(), None)));
        for row in rows {
            known.insert(row.text(0)?, Some(row));
        }
        Ok(())
    }

    pub fn set_meta(&self, name: &str, value: &str) -> Result<()> {
        let row = vec![Cell::Bytes(name.into()), Cell::Bytes(value.into())];
        self.known_meta.borrow_mut().insert(name.into(), Some(Cells(row.clone())));
        self.sql.insert_later(&META, row)
    }

    pub fn remove_meta(&self, name: &str) -> Result<()> {
        self.known_meta.borrow_mut().insert(name.into(), None);
        self.sql.run("DELETE FROM meta WHERE name = $1", &[name.into()]).map(drop)
    }
}
