//! Whole tables, copied or compared between any two stores a page at a time.

use std::cmp::Ordering;

use super::Db;
use super::schema::{DERIVED, FORMAT, MIGRATIONS};
use super::sql::{Cell, Cells, Param};
use crate::error::{Class, Result};

pub struct Table {
    pub name: String,
    pub is_derived: bool,
    /// The primary key's columns, each with its place in a row.
    key: Vec<(String, usize)>,
    /// The statements that create it and its indexes.
    definition: String,
}

/// A row that only one of two stores has.
pub enum Difference {
    Extra(Cells),
    Missing(Cells),
}

impl Table {
    pub fn all() -> Result<Vec<Self>> {
        Self::of_format(FORMAT)
    }

    /// Read from the migrations themselves, so that no table can be forgotten.
    pub fn of_format(format: usize) -> Result<Vec<Self>> {
        let model = rusqlite::Connection::open_in_memory()?;
        let mut derived = String::new();
        for migration in MIGRATIONS.iter().take(format) {
            model.execute_batch(migration.sql)?;
            derived += migration.sql.split_once(DERIVED).unwrap_or_default().1;
        }
        let mut names = model.prepare(
            "SELECT tbl_name, group_concat(sql, ';' ORDER BY rowid) FROM sqlite_schema GROUP BY tbl_name ORDER BY min(rowid)",
        )?;
        let mut keys = model.prepare("SELECT name, cid FROM pragma_table_info(?1) WHERE pk > 0 ORDER BY pk")?;
        let tables = names.query_map([], |row| {
            let name: String = row.get(0)?;
            let key = keys.query_map([name.as_str()], |row| Ok((row.get(0)?, row.get::<_, u8>(1)?.into())))?;
            let key = key.collect::<rusqlite::Result<_>>()?;
            let is_derived = derived.contains(&format!("CREATE TABLE {name} "));
            Ok(Self { is_derived, key, definition: row.get(1)?, name })
        })?;
        Ok(tables.collect::<rusqlite::Result<_>>()?)
    }

    /// A row of the log may take megabytes.
    fn page_size(&self) -> usize {
        if self.is_derived || ["side_leaves", "revised"].contains(&self.name.as_str()) { 256 } else { 16 }
    }

    fn key_of<'a>(&self, row: &'a Cells) -> impl Iterator<Item = &'a Cell> {
        self.key.iter().filter_map(|(_, at)| row.0.get(*at))
    }

    fn params<'a>(&self, cells: impl Iterator<Item = &'a Cell>) -> Result<Vec<Param<'a>>> {
        let unreadable = || Class::Integrity.because(format!("the table {} holds an unreadable value", self.name));
        cells.map(|cell| cell.param().ok_or_else(unreadable)).collect()
    }
}

/// `($1, $2)` for `0..2`.
pub(super) fn placeholders(range: std::ops::Range<usize>) -> String {
    format!("({})", range.map(|at| format!("${}", at + 1)).collect::<Vec<_>>().join(", "))
}

impl Db {
    /// Creates any derived table that was dropped.
    pub fn mend(&self) -> Result<()> {
        for table in Table::all()?.iter().filter(|table| table.is_derived) {
            if !self.sql.has_table(&table.name)? {
                self.sql.define(&table.definition)?;
            }
        }
        Ok(())
    }

    fn page(&self, table: &Table, after: Option<&Cells>) -> Result<Vec<Cells>> {
        let key = table.key.iter().map(|(column, _)| column.as_str()).collect::<Vec<_>>().join(", ");
        let params = table.params(after.into_iter().flat_map(|row| table.key_of(row)))?;
        let bound = after.map(|_| format!("WHERE ({key}) > {}", placeholders(0..params.len()))).unwrap_or_default();
        self.sql
            .query(&format!("SELECT * FROM {} {bound} ORDER BY {key} LIMIT {}", table.name, table.page_size()), &params)
    }

    /// Leaves a row that is there already.
    fn insert_rows(&self, table: &Table, rows: &[Cells]) -> Result<()> {
        let Some(width) = rows.first().map(|row| row.0.len()) else { return Ok(()) };
        let values: Vec<_> = (0..rows.len()).map(|at| placeholders(at * width..(at + 1) * width)).collect();
        let statement = format!("INSERT INTO {} VALUES {} ON CONFLICT DO NOTHING", table.name, values.join(", "));
        self.sql.run(&statement, &table.params(rows.iter().flat_map(|row| &row.0))?).map(drop)
    }

    /// Makes the table hold what it holds in `source`, and nothing else.
    pub fn replace_table(&self, table: &Table, source: &Db) -> Result<()> {
        self.sql.run_script(&format!("DELETE FROM {}", table.name))?;
        self.forget_cached();
        let mut page = source.page(table, None)?;
        while !page.is_empty() {
            self.insert_rows(table, &page)?;
            page = source.page(table, page.last())?;
        }
        Ok(())
    }

    /// Reports, in the order of the key, how the table differs from what it is in `model`.
    pub fn compare(&self, table: &Table, model: &Db, mut report: impl FnMut(Difference) -> Result<()>) -> Result<()> {
        let (mut own, mut other) = (Scan::start(self, table)?, Scan::start(model, table)?);
        loop {
            let order = match (own.page.last(), other.page.last()) {
                (None, None) => return Ok(()),
                (Some(a), Some(b)) => table.key_of(a).cmp(table.key_of(b)),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let held = if order.is_le() { own.take()? } else { None };
            let due = if order.is_ge() { other.take()? } else { None };
            if held != due {
                held.map(Difference::Extra)
                    .into_iter()
                    .chain(due.map(Difference::Missing))
                    .try_for_each(&mut report)?;
            }
        }
    }
}

struct Scan<'a> {
    db: &'a Db,
    table: &'a Table,
    /// Backwards, so that the next row is the last. Empty only at the table's end.
    page: Vec<Cells>,
}

impl<'a> Scan<'a> {
    fn start(db: &'a Db, table: &'a Table) -> Result<Self> {
        Ok(Self { db, table, page: db.page(table, None)?.into_iter().rev().collect() })
    }

    fn take(&mut self) -> Result<Option<Cells>> {
        let row = self.page.pop();
        if row.is_some() && self.page.is_empty() {
            self.page.extend(self.db.page(self.table, row.as_ref())?.into_iter().rev());
        }
        Ok(row)
    }
}
