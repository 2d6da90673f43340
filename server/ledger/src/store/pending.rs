//! Rows that are inserted later, many to a statement, and the jobs that may still take theirs back.
//!
//! A job that only adds such rows needs no savepoint, and on PostgreSQL no round trip.

use super::sql::{Cell, Insert, Param, Sql};
use crate::error::Result;

/// Past either of these, the rows are sent.
const MAX_ROWS: usize = 256;
const MAX_BYTES: usize = 1 << 20;

struct Row {
    insert: &'static Insert,
    cells: Vec<Cell>,
}

struct Job {
    /// How many of the rows were there before it began.
    earlier_rows: usize,
    has_savepoint: bool,
}

#[derive(Default)]
pub(super) struct Pending {
    rows: Vec<Row>,
    bytes: usize,
    /// The jobs under way, outermost first.
    jobs: Vec<Job>,
}

impl Pending {
    pub fn add(&mut self, insert: &'static Insert, cells: Vec<Cell>) {
        self.bytes += cells.iter().map(Cell::size).sum::<usize>();
        self.rows.push(Row { insert, cells });
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= MAX_ROWS || self.bytes >= MAX_BYTES
    }

    /// Whether `statement` may read one of the rows.
    pub fn concerns(&self, statement: &str) -> bool {
        self.inserts().iter().any(|insert| statement.contains(insert.table))
    }

    /// The newest row that starts with `key`.
    pub fn find(&self, insert: &Insert, key: &[Cell]) -> Option<&[Cell]> {
        // The last cell of a key is the likeliest to differ.
        let has_key =
            |row: &&Row| row.insert.table == insert.table && key.iter().zip(&row.cells).rev().all(|(a, b)| a == b);
        self.rows.iter().rfind(has_key).map(|row| &row.cells[..])
    }

    pub fn begin_job(&mut self) {
        self.jobs.push(Job { earlier_rows: self.rows.len(), has_savepoint: false });
    }

    pub fn end_job(&mut self, sql: &dyn Sql, is_kept: bool) -> Result<()> {
        let Some(job) = self.jobs.pop() else { return Ok(()) };
        if !is_kept {
            self.rows.truncate(job.earlier_rows);
        }
        match (job.has_savepoint, is_kept) {
            (false, _) => Ok(()),
            (true, true) => sql.run_script("RELEASE job"),
            (true, false) => sql.run_script("ROLLBACK TO job; RELEASE job"),
        }
    }

    /// Sends every row. A job gets its savepoint before the first of its own, or now if it is about to write.
    pub fn send(&mut self, sql: &dyn Sql, will_write: bool) -> Result<()> {
        let rows = std::mem::take(&mut self.rows);
        self.bytes = 0;
        let mut sent = 0;
        for job in &mut self.jobs {
            let earlier_rows = std::mem::take(&mut job.earlier_rows);
            if !job.has_savepoint && (will_write || earlier_rows < rows.len()) {
                insert_all(sql, &rows[sent..earlier_rows])?;
                sent = earlier_rows;
                sql.run_script("SAVEPOINT job")?;
                job.has_savepoint = true;
            }
        }
        insert_all(sql, &rows[sent..])
    }

    fn inserts(&self) -> Vec<&'static Insert> {
        inserts_of(&self.rows)
    }
}

/// Each once.
fn inserts_of(rows: &[Row]) -> Vec<&'static Insert> {
    let mut inserts: Vec<&'static Insert> = Vec::new();
    for row in rows {
        if inserts.iter().all(|known| known.table != row.insert.table) {
            inserts.push(row.insert);
        }
    }
    inserts
}

/// Of rows with the same key only the last is sent, since PostgreSQL changes no row twice in one statement.
fn insert_all(sql: &dyn Sql, rows: &[Row]) -> Result<()> {
    for insert in inserts_of(rows) {
        let own = rows.iter().rev().filter(|row| row.insert.table == insert.table);
        let mut cells: Vec<&[Cell]> = own.map(|row| &row.cells[..]).collect();
        cells.sort_by(|a, b| a[..insert.key_columns].cmp(&b[..insert.key_columns]));
        cells.dedup_by(|a, b| a[..insert.key_columns] == b[..insert.key_columns]);
        let params: Vec<Vec<Param>> = cells.iter().map(|row| row.iter().filter_map(Cell::param).collect()).collect();
        sql.insert(insert, &params)?;
    }
    Ok(())
}
