//! Where a log and its signing key are kept.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::store::Store;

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
}

impl Location {
    pub fn folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..Self::default() }
    }

    pub(super) fn store(&self) -> Result<Store> {
        self.database.as_deref().map_or_else(|| Store::open(&self.folder), Store::open_postgres)
    }

    pub(super) fn key_path(&self) -> PathBuf {
        self.key_file.clone().unwrap_or_else(|| self.folder.join("signing.key"))
    }

    /// Whether the key is the data folder's own, which a backup then takes along.
    pub fn holds_key(&self) -> bool {
        self.key.is_none() && self.key_file.is_none()
    }
}
