//! The derived state: rows, and the members of each index group.

use lineage_proof::record::bytes::{Cursor, put_row};
use lineage_proof::value::{Row, RowKey};
use lineage_rules::language::index::{Lookup, UNPLACED};

use super::Db;
use super::postings::short_hash;
use super::sql::{Cell, Cells, Insert, Param};
use crate::error::{Class, Result};

const ROWS: Insert = Insert {
    table: "rows",
    key_columns: 3,
    conflict: "ON CONFLICT (domain, entity, id) DO UPDATE SET data = excluded.data",
};
const MEMBERS: Insert = Insert { table: "members", key_columns: 3, conflict: "ON CONFLICT DO NOTHING" };

fn read_row(key: &RowKey, data: &[u8]) -> Result<Row> {
    Cursor(data).row(key.clone()).map_err(|error| Class::Integrity.because(format!("the stored row {key}: {error}")))
}

pub(super) fn decode(entity: &str, rows: Vec<Cells>) -> Result<Vec<Row>> {
    rows.iter().map(|cells| read_row(&RowKey::new(entity, cells.text(0)?), cells.bytes(1)?)).collect()
}

fn member<'a>(domain: &str, group: &[u8], place: i64, id: &'a str) -> [Param<'a>; 3] {
    [short_hash(&[domain.as_bytes(), group]).into(), place.into(), id.into()]
}

impl Db {
    pub fn row(&self, domain: &str, key: &RowKey) -> Result<Option<Row>> {
        let statement = "SELECT id, CASE WHEN id = $3 THEN data END FROM rows
            WHERE domain = $1 AND entity = $2 AND id >= $3 ORDER BY id LIMIT 1";
        let params = [domain.into(), key.entity.as_str().into(), key.id.as_str().into()];
        let found = self.sql.query_key(&ROWS, statement, &params)?;
        found.map(|cells| read_row(key, cells.bytes(0)?)).transpose()
    }

    /// By id, strictly after `after`.
    pub fn rows(&self, domain: &str, entity: &str, after: &str, limit: usize) -> Result<Vec<Row>> {
        let statement = "SELECT id, data FROM rows WHERE domain = $1 AND entity = $2 AND id > $3 ORDER BY id LIMIT $4";
        decode(entity, self.sql.query(statement, &[domain.into(), entity.into(), after.into(), (limit as u64).into()])?)
    }

    /// The entities that have rows, by name.
    pub fn entities(&self, domain: &str) -> Result<Vec<String>> {
        let (statement, mut names) =
            ("SELECT entity FROM rows WHERE domain = $1 AND entity > $2 ORDER BY entity LIMIT 1", Vec::new());
        while let Some(next) =
            self.sql.query(statement, &[domain.into(), names.last().map_or("", String::as_str).into()])?.pop()
        {
            names.push(next.text(0)?);
        }
        Ok(names)
    }

    /// All of them, or else at least `limit`.
    pub fn rows_in(&self, domain: &str, lookup: &Lookup, limit: u64) -> Result<Vec<Row>> {
        // CROSS JOIN tells SQLite to start from the group.
        let statement = "SELECT rows.id, data FROM members CROSS JOIN rows
            WHERE key = $1 AND place BETWEEN $2 AND $3 AND domain = $4 AND entity = $5 AND rows.id = members.id
            LIMIT $6";
        let (entity, key) = (lookup.index.entity.as_str(), short_hash(&[domain.as_bytes(), &lookup.group]));
        let within = |low: i64, high: i64| {
            self.sql
                .query(statement, &[key.into(), low.into(), high.into(), domain.into(), entity.into(), limit.into()])
        };
        let mut found = within(*lookup.positions.start(), *lookup.positions.end())?;
        if *lookup.positions.start() != UNPLACED {
            found.extend(within(UNPLACED, UNPLACED)?);
        }
        decode(entity, found)
    }

    pub fn put_row(&self, domain: &str, row: &Row) -> Result<()> {
        let mut data = Vec::with_capacity(256);
        put_row(&mut data, row);
        let text = |text: &str| Cell::Bytes(text.into());
        self.sql.insert_later(&ROWS, vec![text(domain), text(&row.key.entity), text(&row.key.id), Cell::Bytes(data)])
    }

    pub fn join_group(&self, domain: &str, (group, place): &(Vec<u8>, i64), id: &str) -> Result<()> {
        self.sql.insert_later(&MEMBERS, member(domain, group, *place, id).map(Cell::from).into())
    }

    pub fn leave_group(&self, domain: &str, (group, place): &(Vec<u8>, i64), id: &str) -> Result<()> {
        self.sql
            .run("DELETE FROM members WHERE key = $1 AND place = $2 AND id = $3", &member(domain, group, *place, id))
            .map(drop)
    }
}
