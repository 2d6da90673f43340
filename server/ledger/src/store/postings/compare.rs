//! Two stores' postings, compared. Which level holds one depends on how the log's writes fell into commits.

use std::collections::VecDeque;

use super::block::Posted;
use super::levels::{MERGED, after};
use crate::error::Result;
use crate::store::sql::{Cell, Cells};
use crate::store::{Db, Difference};

/// All of one store's, in order.
struct Scan<'a> {
    db: &'a Db,
    levels: Vec<LevelScan>,
    /// The blocks that a lookup would misread. Their postings are left out.
    damaged: usize,
}

struct LevelScan {
    number: u64,
    ahead: VecDeque<Posted>,
    /// Where its next block starts at the earliest. `None` at the level's end.
    next: Option<Posted>,
}

impl<'a> Scan<'a> {
    fn start(db: &'a Db) -> Result<Self> {
        let scan = |number| LevelScan { number, ahead: VecDeque::new(), next: Some((i64::MIN, 0)) };
        Ok(Self { db, levels: db.levels()?.iter().map(|level| scan(level.number)).collect(), damaged: 0 })
    }

    fn take(&mut self) -> Result<Option<Posted>> {
        for level in &mut self.levels {
            while level.ahead.is_empty()
                && let Some(mut start) = level.next.take()
            {
                for block in self.db.blocks_from(level.number, start, i64::MAX, MERGED)? {
                    let postings: Vec<_> = block.postings().collect();
                    if postings.first() >= Some(&start) && postings.last() == Some(&block.last) {
                        level.ahead.extend(postings);
                    } else {
                        self.damaged += 1;
                    }
                    start = after(block.last);
                    level.next = Some(start);
                }
            }
        }
        let least = self.levels.iter().filter_map(|level| level.ahead.front()).min().copied();
        for level in self.levels.iter_mut().filter(|level| level.ahead.front() == least.as_ref()) {
            level.ahead.pop_front();
        }
        Ok(least)
    }
}

impl Db {
    /// Each difference is a row of a key and an entry, or an empty one for a damaged block.
    pub fn compare_postings(&self, model: &Db, mut report: impl FnMut(Difference) -> Result<()>) -> Result<()> {
        let row = |(key, entry): Posted| Cells(vec![Cell::Int(key), Cell::Int(entry as i64)]);
        let (mut own, mut other) = (Scan::start(self)?, Scan::start(model)?);
        let (mut held, mut due) = (own.take()?, other.take()?);
        while let Some(least) = held.into_iter().chain(due).min() {
            let (is_held, is_due) = (held == Some(least), due == Some(least));
            if is_held != is_due {
                report(if is_held { Difference::Extra(row(least)) } else { Difference::Missing(row(least)) })?;
            }
            if is_held {
                held = own.take()?;
            }
            if is_due {
                due = other.take()?;
            }
        }
        (0..own.damaged).try_for_each(|_| report(Difference::Extra(Cells(Vec::new()))))
    }

    /// Posts rows of a key and an entry.
    pub fn post_rows(&self, rows: &[Cells]) -> Result<()> {
        let postings = rows.iter().map(|row| Ok((row.int(0)?, row.index(1)?)));
        let mut postings = postings.collect::<Result<Vec<Posted>>>()?;
        postings.sort();
        self.store_postings(&postings)
    }

    /// From the table in which format 1 kept them. What is lost or damaged there is derived again after the upgrade.
    pub(in crate::store) fn take_over_postings(&self) -> Result<()> {
        if !self.sql.has_table("postings")? {
            return Ok(());
        }
        let statement = "SELECT key, entry FROM postings
            WHERE (key, entry) >= ($1, $2) AND entry BETWEEN 0 AND 9223372036854775806
            ORDER BY key, entry LIMIT 16384";
        let mut next: Posted = (i64::MIN, 0);
        loop {
            let rows = self.sql.query(statement, &[next.0.into(), next.1.into()])?;
            let Some(last) = rows.last() else { return Ok(()) };
            next = after((last.int(0)?, last.index(1)?));
            self.post_rows(&rows)?;
        }
    }
}
