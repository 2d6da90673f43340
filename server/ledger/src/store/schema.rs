//! The store's numbered migrations. A store's format is the number of them that it has had.

use super::Db;
use crate::error::{Class, Error, Result};

/// One step from a format to the next. Once released, it never changes.
#[derive(Clone, Copy)]
pub struct Migration {
    /// Written for SQLite, with `INTEGER` and `BLOB` columns only. Every table has a primary key.
    pub sql: &'static str,
    /// Whether it needs the derived tables made again from the log: true if it adds one, or changes what one holds.
    pub rederives: bool,
    /// Runs before `sql`, for data that SQL alone cannot move.
    pub prepare: fn(&Db) -> Result<()>,
}

impl Migration {
    const fn of(sql: &'static str) -> Self {
        Self { sql, rederives: false, prepare: |_| Ok(()) }
    }
}

/// To change the store, add a file and a line. A new store is made by running them all.
pub const MIGRATIONS: &[Migration] = &[
    Migration::of(include_str!("migrations/1-first.sql")),
    Migration::of(include_str!("migrations/2-later-records.sql")),
    Migration { rederives: true, ..Migration::of(include_str!("migrations/3-running-totals.sql")) },
    Migration::of(include_str!("migrations/4-side-logs.sql")),
    Migration::of(include_str!("migrations/5-access.sql")),
    Migration::of(include_str!("migrations/6-index-of-heads.sql")),
    Migration { rederives: true, ..Migration::of(include_str!("migrations/7-packing.sql")) },
    Migration { prepare: Db::take_over_postings, ..Migration::of(include_str!("migrations/8-one-index.sql")) },
];

/// The format that this Lineage reads and writes.
pub const FORMAT: usize = MIGRATIONS.len();

/// In a migration, the tables that `lineage rebuild` may replace follow this line.
pub(super) const DERIVED: &str = "-- The tables below are derived from the log.";

fn other_format(format: impl std::fmt::Display, advice: &str) -> Error {
    Class::Unavailable
        .because(format!("this store has format {format}, and this Lineage reads format {FORMAT}; {advice}"))
}

impl Db {
    /// 0 if the tables are not made yet. A format that this Lineage does not know is an error.
    pub fn format(&self) -> Result<usize> {
        if self.sql.has_table("meta")? { self.stated_format() } else { Ok(0) }
    }

    fn stated_format(&self) -> Result<usize> {
        let Some(text) = self.meta("format")? else { return Ok(0) };
        let known = text.parse().ok().filter(|format| (1..=FORMAT).contains(format));
        known.ok_or_else(|| other_format(text, "use a newer one"))
    }

    /// Asked in each transaction, since another release may migrate or restore the store under a running server.
    pub fn check_format(&self) -> Result<()> {
        match self.stated_format()? {
            FORMAT => Ok(()),
            older => Err(other_format(older, "run `lineage upgrade`")),
        }
    }

    /// Runs those of `migrations` that the store has not had, and gives them. The caller derives what they ask for.
    pub fn migrate<'a>(&self, migrations: &'a [Migration]) -> Result<&'a [Migration]> {
        let pending = migrations.get(self.format()?..).unwrap_or_default();
        for migration in pending {
            (migration.prepare)(self)?;
            self.sql.define(migration.sql)?;
        }
        if !pending.is_empty() {
            self.set_meta("format", &migrations.len().to_string())?;
        }
        Ok(pending)
    }
}
