//! Where a log and its signing key are kept.

use std::path::{Path, PathBuf};

use crate::error::{Class, Result};
use crate::store::{Db, MIGRATIONS, Store};

#[derive(Clone, Default)]
pub struct Location {
    /// Holds the SQLite file and the key, unless they are named below.
    pub folder: PathBuf,
    /// A PostgreSQL URL.
    pub database: Option<String>,
    pub key_file: Option<PathBuf>,
    /// The key itself, which comes before any file.
    pub key: Option<String>,
    /// The name of a new log; random if `None`.
    pub origin: Option<String>,
    /// What one decision may spend on its rules, if not the default.
    pub max_steps: Option<u64>,
}

impl Location {
    pub fn folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..Self::default() }
    }

    /// A new store gets its tables. One that has them keeps its format.
    pub(super) fn store(&self) -> Result<Store> {
        let store = self.database.as_deref().map_or_else(|| Store::open(&self.folder), Store::open_postgres)?;
        if store.read(Db::format)? == 0 {
            let create = |db: &Db| if db.format()? == 0 { db.migrate(MIGRATIONS).map(drop) } else { Ok(()) };
            store.write(create).map_err(|error| Class::Startup.because(error.at("creating the store")))?;
        }
        Ok(store)
    }

    pub(super) fn key_path(&self) -> PathBuf {
        self.key_file.clone().unwrap_or_else(|| self.folder.join("signing.key"))
    }

    /// Whether the key is the data folder's own, which a backup then takes along.
    pub fn holds_key(&self) -> bool {
        self.key.is_none() && self.key_file.is_none()
    }
}
