//! What a witness keeps, as plain files. Each appears whole or not at all, and is durable before the witness answers.
//!
//! ```text
//! witness.key
//! logs/HASH/checkpoint              the newest that it cosigned; HASH is the SHA-256 of the origin
//! logs/HASH/forks/SIZE-ROOT/        two checkpoints of one size, both signed by the log
//! logs/HASH/unproved/SIZE-ROOT/     a signed checkpoint that came with a proof that failed
//! ```

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use lineage_ledger::error::{Class, Result, bad_request};
use lineage_ledger::store::{create_private_folder, sync_folder};
use lineage_ledger::{random, save_keys};
use lineage_proof::log::{Checkpoint, Digest, SigningKey};

use super::request::AddCheckpoint;

/// For each log and kind. Anyone can send a true checkpoint again with a false proof.
const MAX_KEPT: usize = 1000;

pub struct WitnessFolder {
    path: PathBuf,
    pub key: SigningKey,
}

/// One log's files. While it lasts, no other thread or process has them.
pub struct LogFolder {
    path: PathBuf,
    _lock: File,
}

#[derive(Clone, Copy)]
pub enum Conflict {
    /// The two checkpoints prove it to anyone.
    Fork,
    /// Only the log can show whether the two agree.
    Unproved,
}

/// Makes the folder, and takes its lock.
fn lock(folder: &Path) -> Result<File> {
    if !folder.is_dir() {
        create_private_folder(folder)?;
        folder.ancestors().skip(1).take(2).try_for_each(sync_folder)?;
    }
    let file = File::create(folder.join("lock"))?;
    file.lock()?;
    Ok(file)
}

fn read(path: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => Ok(Some(text?)),
    }
}

fn write_synced(path: &Path, text: &str) -> Result<()> {
    let mut file = File::create(path)?;
    file.write_all(text.as_bytes())?;
    Ok(file.sync_all()?)
}

impl WitnessFolder {
    /// Makes the folder and the key on first use.
    pub fn open(path: &Path, name: Option<&str>) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let _lock = lock(&path)?;
        let file = path.join("witness.key");
        let key: SigningKey = match read(&file)? {
            Some(text) => text.parse().map_err(|error| bad_request(error).at("witness.key"))?,
            None => {
                let name = name.map_or(format!("witness/{}", hex::encode(random::<8>()?)), str::to_owned);
                let key = SigningKey::new(&name, &random()?).map_err(bad_request)?;
                save_keys(std::slice::from_ref(&key), &file)?;
                key
            }
        };
        let own = key.verifier();
        if name.is_some_and(|name| name != own.name()) {
            return Err(bad_request(format!("the witness's name is {}, and cannot change", own.name())));
        }
        Ok(Self { path, key })
    }

    fn folder_of(&self, origin_hash: &[u8; 32]) -> PathBuf {
        self.path.join("logs").join(hex::encode(origin_hash))
    }

    pub fn lock_log(&self, origin: &str) -> Result<LogFolder> {
        let path = self.folder_of(&Digest::of(origin).0);
        Ok(LogFolder { _lock: lock(&path)?, path })
    }

    /// The newest cosigned note of a log.
    pub fn published(&self, origin_hash: &[u8; 32]) -> Result<Option<String>> {
        read(&self.folder_of(origin_hash).join("checkpoint"))
    }
}

impl LogFolder {
    /// A file that cannot be read is an error: to start again from nothing would be to cosign a fork.
    pub fn held(&self) -> Result<Option<Checkpoint>> {
        let file = self.path.join("checkpoint");
        let parse = |note: String| Checkpoint::parse(&note).map_err(|error| Class::Integrity.because(error));
        read(&file)?.map(parse).transpose().map_err(|error| error.at(file.display()))
    }

    pub fn hold(&self, note: &str) -> Result<()> {
        let draft = self.path.join("checkpoint.new");
        write_synced(&draft, note)?;
        std::fs::rename(draft, self.path.join("checkpoint"))?;
        sync_folder(&self.path)
    }

    /// Gives the folder that it is kept in, unless there are too many.
    pub fn keep(&self, conflict: Conflict, held: &Checkpoint, request: &AddCheckpoint) -> Result<Option<PathBuf>> {
        let offered = &request.checkpoint;
        let all = self.path.join(match conflict {
            Conflict::Fork => "forks",
            Conflict::Unproved => "unproved",
        });
        let place = all.join(format!("{}-{}", offered.size, hex::encode(offered.root.0)));
        if place.exists() {
            return Ok(Some(place));
        }
        create_private_folder(&all)?;
        if all.read_dir()?.count() >= MAX_KEPT {
            return Ok(None);
        }
        let draft = self.path.join("evidence.new");
        create_private_folder(&draft)?;
        write_synced(&draft.join("cosigned.checkpoint"), &held.note)?;
        write_synced(&draft.join("offered.checkpoint"), &offered.note)?;
        write_synced(&draft.join("request"), &request.to_string())?;
        sync_folder(&draft)?;
        std::fs::rename(draft, &place)?;
        sync_folder(&all)?;
        sync_folder(&self.path).map(|()| Some(place))
    }
}
