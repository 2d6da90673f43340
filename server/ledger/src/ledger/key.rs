//! The log's signing key, which is made with the store and never changes.

use std::io::{ErrorKind, Write};
use std::path::Path;

use lineage_proof::log::{Checkpoint, SigningKey, merkle};

use super::{Location, random};
use crate::error::{Class, Result, bad_request};
use crate::store::{Db, Store, create_private_folder, sync_folder};

impl Location {
    /// `None` if its file does not exist.
    pub(super) fn read_key(&self) -> Result<Option<SigningKey>> {
        let text = match self.key.clone().map_or_else(|| std::fs::read_to_string(self.key_path()), Ok) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text?,
        };
        text.trim_start_matches('\u{feff}').trim().parse().map(Some).map_err(bad_request)
    }

    /// The key whose public half is `expected`.
    pub(super) fn key_of(&self, expected: &str) -> Result<SigningKey> {
        let name = expected.split('+').next().unwrap_or_default();
        match (self.read_key()?, &self.origin) {
            (None, _) => Err(bad_request(format!(
                "the log {name} needs its signing key; give it with --key-file or LINEAGE_SIGNING_KEY"
            ))),
            (Some(key), _) if key.verifier().to_string() != expected => {
                Err(bad_request(format!("this is not the key of the log {name}")))
            }
            (_, Some(origin)) if origin != name => {
                Err(bad_request(format!("the log's origin is {name}, and cannot change")))
            }
            (Some(key), _) => Ok(key),
        }
    }

    pub(super) fn about_key<T>(&self, result: Result<T>) -> Result<T> {
        let place =
            if self.key.is_some() { "LINEAGE_SIGNING_KEY".into() } else { self.key_path().display().to_string() };
        result.map_err(|error| Class::Startup.because(error.at(place)))
    }
}

/// A temporary file is private from the start, and appears whole or not at all.
pub(super) fn save(key: &SigningKey, path: &Path) -> Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", key.reveal())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(&path).map_err(|failure| failure.error)?;
    sync_folder(folder)
}

pub(super) fn generate(origin: Option<&str>) -> Result<SigningKey> {
    let name = origin.map_or(format!("lineage/{}", hex::encode(random::<8>()?)), str::to_owned);
    SigningKey::new(&name, &random()?).map_err(bad_request)
}

/// Makes an empty store the log of `key`, and gives the key's public half.
pub(super) fn adopt(db: &Db, key: &SigningKey) -> Result<String> {
    db.set_meta("checkpoint", &Checkpoint::sign(key, 0, merkle::root(&[])).note)?;
    db.set_meta("key", &key.verifier().to_string()).map(|()| key.verifier().to_string())
}

pub(super) fn load_or_create(store: &Store, location: &Location) -> Result<SigningKey> {
    let create = |db: &Db| match (db.meta("key")?, location.read_key()?) {
        (Some(expected), _) => Ok(expected),
        (None, Some(key)) => adopt(db, &location.key_of(&key.verifier().to_string())?),
        (None, None) => {
            let key = generate(location.origin.as_deref())?;
            save(&key, &location.key_path())?;
            adopt(db, &key)
        }
    };
    let expected = store.read(|db| db.meta("key"))?.map_or_else(|| store.write(create), Ok);
    location.about_key(expected.and_then(|expected| location.key_of(&expected)))
}
