//! The file of the log's signing keys. It has one a line, the newest first.

use std::io::{ErrorKind, Write};
use std::path::Path;

use lineage_proof::log::{Checkpoint, SigningKey, merkle};
use tempfile::NamedTempFile;

use super::keyring::{KEY, KeyState, Keyring};
use super::{Location, random};
use crate::error::{Class, Result, bad_request};
use crate::store::{Db, Store, create_private_folder, sync_folder};

impl Location {
    /// Empty if their file does not exist.
    pub(super) fn read_keys(&self) -> Result<Vec<SigningKey>> {
        let text = match self.key.clone().map_or_else(|| std::fs::read_to_string(self.key_path()), Ok) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            text => text?,
        };
        let mut lines = text.trim_start_matches('\u{feff}').split_whitespace();
        // An empty file is an error, and not a missing one.
        let lines = [lines.next().unwrap_or_default()].into_iter().chain(lines);
        lines.map(|line| line.parse().map_err(bad_request)).collect()
    }

    /// All of its keys, if today's is among them.
    pub(super) fn keys_of(&self, state: &KeyState) -> Result<Vec<SigningKey>> {
        let (secrets, name) = (self.read_keys()?, state.key.name());
        let problem = match (state.secret_among(&secrets, &state.key), &self.origin) {
            _ if secrets.is_empty() => {
                format!("the log {name} needs its signing key; give it with --key-file or LINEAGE_SIGNING_KEY")
            }
            (None, _) if secrets.iter().any(|secret| state.has_had(&secret.verifier())) => {
                format!("the log {name} has changed its key; add the line of the file that `key rotate` took")
            }
            (None, _) => format!("this is not the key of the log {name}"),
            (_, Some(origin)) if origin != name => {
                format!("the log's origin is {name}; change or remove --origin and LINEAGE_ORIGIN, or use `key rename`")
            }
            (Some(_), _) => return Ok(secrets),
        };
        Err(bad_request(problem))
    }

    pub(super) fn about_key<T>(&self, result: Result<T>) -> Result<T> {
        let place =
            if self.key.is_some() { "LINEAGE_SIGNING_KEY".into() } else { self.key_path().display().to_string() };
        result.map_err(|error| Class::Startup.because(error.at(place)))
    }

    /// Puts a key first in the file, unless the keys come from the environment. The old ones stay, for older backups.
    pub(super) fn add_key(&self, new: &SigningKey) -> Result<()> {
        let add = || {
            let held = self.read_keys()?;
            if self.key.is_some() || held.iter().any(|key| key.verifier().public() == new.verifier().public()) {
                return Ok(());
            }
            // A link is followed, and the file keeps its owner and mode, so that the servers can still read it.
            let path = self.key_path().canonicalize().unwrap_or(self.key_path());
            let file = draft(&[std::slice::from_ref(new), &held].concat(), &path)?;
            if let Ok(old) = path.metadata() {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::MetadataExt;
                    std::os::unix::fs::fchown(file.as_file(), Some(old.uid()), Some(old.gid()))?;
                }
                file.as_file().set_permissions(old.permissions())?;
            }
            file.persist(&path).map_err(|failure| failure.error)?;
            sync_folder(std::path::absolute(&path)?.parent().unwrap_or(&path))
        };
        self.about_key(add().map_err(|error| error.at("the new key cannot be added here; add its line by hand")))
    }
}

/// A temporary file beside `path`, which is private from the start.
fn draft(keys: &[SigningKey], path: &Path) -> Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    create_private_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    keys.iter().try_for_each(|key| writeln!(file, "{}", key.reveal()))?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Writes a new file, which appears whole or not at all.
pub fn save(keys: &[SigningKey], path: &Path) -> Result<()> {
    draft(keys, path)?.persist_noclobber(path).map_err(|failure| failure.error)?;
    sync_folder(std::path::absolute(path)?.parent().unwrap_or(path))
}

pub(super) fn generate(origin: Option<&str>) -> Result<SigningKey> {
    let name = origin.map_or(format!("lineage/{}", hex::encode(random::<8>()?)), str::to_owned);
    SigningKey::new(&name, &random()?).map_err(bad_request)
}

/// Makes an empty store the log of `key`.
pub(super) fn adopt(db: &Db, key: &SigningKey) -> Result<()> {
    db.set_meta("checkpoint", &Checkpoint::sign(key, 0, merkle::root(&[])).note)?;
    db.set_meta(KEY, &key.verifier().to_string())
}

pub(super) fn load_or_create(store: &Store, location: &Location) -> Result<Keyring> {
    let create = |db: &Db| match (db.meta(KEY)?, location.read_keys()?.first()) {
        (Some(_), _) => Ok(()),
        (None, Some(key)) => {
            location.keys_of(&KeyState::new(key.verifier(), Vec::new(), None))?;
            adopt(db, key)
        }
        (None, None) => {
            let key = generate(location.origin.as_deref())?;
            save(std::slice::from_ref(&key), &location.key_path())?;
            adopt(db, &key)
        }
    };
    if store.read(|db| db.meta(KEY))?.is_none() {
        location.about_key(store.write(create))?;
    }
    store.read(|db| {
        let secrets = location.about_key(location.keys_of(&KeyState::read(db)?))?;
        Keyring::open(db, Some(location.clone()), secrets)
    })
}

/// With whichever of the log's keys are at hand, which may be none.
pub(super) fn load_any(store: &Store, location: &Location) -> Result<Keyring> {
    store.read(|db| {
        let (state, secrets) = (KeyState::read(db)?, location.read_keys().unwrap_or_default());
        let known = state.full_key()?;
        let is_own = |secret: &SigningKey| {
            let own = secret.verifier();
            known.all().any(|key| key.public() == own.public()) || known.next() == Some(own.commitment())
        };
        // A key at hand that is not the store's may mean that the store was swapped.
        if !secrets.is_empty() && !secrets.iter().any(is_own) {
            location.about_key(location.keys_of(&state))?;
        }
        Keyring::open(db, Some(location.clone()), secrets)
    })
}
