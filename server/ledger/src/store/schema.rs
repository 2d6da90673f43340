//! Creates the tables, and refuses a store of a newer format.

use super::{Db, Store};
use crate::error::{Class, Result};

const FORMAT: &str = "1";
pub const SCHEMA: &str = include_str!("schema.sql");
/// What `lineage rebuild` may replace follows this line of the schema.
pub const DERIVED: &str = "-- The tables below are derived from the log.";

impl Db {
    /// Whether the tables are made. Asked in each transaction, since a newer release may migrate the store under a running server.
    pub fn check_format(&self) -> Result<bool> {
        match self.meta("format")? {
            Some(format) if format != FORMAT => Err(Class::Unavailable.because(format!(
                "this store has format {format}, and this Lineage reads format {FORMAT}; use a newer one"
            ))),
            format => Ok(format.is_some()),
        }
    }

    /// Creates any derived table that was dropped.
    pub fn mend(&self) -> Result<()> {
        let derived = SCHEMA.split_once(DERIVED).unwrap_or_default().1;
        self.sql.define(&derived.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS"))
    }
}

pub fn prepare(store: &Store) -> Result<()> {
    let is_ready = |db: &Db| Ok(db.sql.has_table("meta")? && db.check_format()?);
    if store.read(is_ready)? {
        return Ok(());
    }
    store.write(|db| {
        if is_ready(db)? {
            return Ok(());
        }
        db.sql.define(SCHEMA)?;
        db.set_meta("format", FORMAT)
    })
}
