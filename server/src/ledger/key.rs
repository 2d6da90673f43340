//! The log's signing key, which is made with the store and never changes.

use std::io::Write;

use lineage_core::log::{Checkpoint, SigningKey, merkle};

use super::random;
use crate::error::{Class, Result, bad_request};
use crate::store::{Db, Store};

const FILE: &str = "signing.key";

pub(super) fn load_or_create(store: &Store, origin: Option<&str>) -> Result<SigningKey> {
    let path = store.folder().join(FILE);
    let load = || std::fs::read_to_string(&path)?.parse::<SigningKey>().map_err(bad_request);
    let create = |db: &Db| {
        if let Some(expected) = db.meta("key")? {
            return Ok(expected);
        }
        if !path.exists() {
            let name = origin.map_or(format!("lineage/{}", hex::encode(random::<8>()?)), str::to_owned);
            let key = SigningKey::new(&name, &random()?).map_err(bad_request)?;
            // A temporary file is private from the start, and appears whole or not at all.
            let mut file = tempfile::NamedTempFile::new_in(store.folder())?;
            writeln!(file, "{}", key.reveal())?;
            file.as_file().sync_all()?;
            file.persist(&path).map_err(|failure| failure.error)?;
        }
        let key = load()?;
        db.set_meta("checkpoint", &Checkpoint::sign(&key, 0, merkle::root(&[])).note)?;
        db.set_meta("key", &key.verifier().to_string()).map(|()| key.verifier().to_string())
    };
    let opened = store.read(|db| db.meta("key"))?.map_or_else(|| store.write(create), Ok).and_then(|expected| {
        let (key, name) = (load()?, expected.split('+').next().unwrap_or_default());
        match origin {
            _ if key.verifier().to_string() != expected => {
                Err(bad_request(format!("this is not the key of the log {name}")))
            }
            Some(origin) if origin != name => {
                Err(bad_request(format!("the log's origin is {name}, and cannot change")))
            }
            _ => Ok(key),
        }
    });
    opened.map_err(|error| Class::Startup.because(error.at(path.display())))
}
