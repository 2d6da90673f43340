//! Which key signs, as the store has it, and the secrets that this process holds.
//!
//! Another process may change the key at any time. The stored checkpoint carries the log's key statements, so each
//! snapshot notices that with no query of its own.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lineage_proof::log::{Checkpoint, Digest, KeyStatement, LogKey, Note, SigningKey, VerifierKey};
use lineage_proof::value::Time;

use super::{Location, now};
use crate::error::{Class, Error, Result};
use crate::store::Db;

/// The name in `meta` of today's verifier key.
pub(super) const KEY: &str = "key";
/// The name in `meta` of a note by the key before today's, which says until when that one signs too.
pub(super) const OVERLAP: &str = "key overlap";

/// The public side of the log's keys.
pub(super) struct KeyState {
    pub key: VerifierKey,
    pub statements: Vec<KeyStatement>,
    /// The statements, as every checkpoint carries them.
    line: String,
    overlap: Option<(VerifierKey, Time)>,
}

pub(super) struct Keyring {
    /// Read again when a secret is missing.
    source: Option<Location>,
    secrets: Mutex<Vec<SigningKey>>,
    state: Mutex<Arc<KeyState>>,
    /// Behind [`super::Ledger::keyed_hash`]. It never changes.
    pub hash_secret: Option<[u8; 32]>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Class::Integrity.because(format!("the stored key: {error}"))
}

/// Two lines, so that it can never be read as a checkpoint.
pub(super) fn overlap_text(new: &VerifierKey, until: Time) -> String {
    format!("lineage-overlap/v1\n{new} {until}\n")
}

impl KeyState {
    pub fn new(key: VerifierKey, statements: Vec<KeyStatement>, overlap: Option<&str>) -> Self {
        // The old key itself must have agreed, or whoever can write to the store could have any key in the file sign.
        let agreed = |note: &str| {
            let old = &statements.iter().rfind(|statement| statement.new_key() == Some(&key))?.key;
            let note = Note::parse(note).ok().filter(|note| note.verify(old).is_ok())?;
            let until = note.text.split_ascii_whitespace().last()?.parse().ok()?;
            (note.text == overlap_text(&key, until)).then(|| (old.clone(), until))
        };
        let overlap = overlap.and_then(agreed);
        Self { line: KeyStatement::line(&statements), key, statements, overlap }
    }

    pub fn read(db: &Db) -> Result<Self> {
        let key = db.meta(KEY)?.unwrap_or_default().parse().map_err(damaged)?;
        let note = db.meta("checkpoint")?.unwrap_or_default();
        if KeyStatement::line_in(&note).is_empty() {
            return Ok(Self::new(key, Vec::new(), None));
        }
        Ok(Self::new(key, KeyStatement::all_in(&note).map_err(damaged)?, db.meta(OVERLAP)?.as_deref()))
    }

    /// Today's key, with the commitment to the next and the keys before it.
    pub fn full_key(&self) -> Result<LogKey> {
        let mut key = LogKey::from(self.statements.first().map_or(&self.key, |first| &first.key).clone());
        key.follow_all(self.statements.clone()).map_err(damaged)?;
        Ok(key.confirmed())
    }

    /// Whether `key` is today's or an earlier one.
    pub fn has_had(&self, key: &VerifierKey) -> bool {
        self.key == *key || self.statements.iter().any(|statement| statement.key == *key)
    }

    /// The secret of `key`. It takes another name than its own only where it has signed a statement that says so.
    pub fn secret_among(&self, secrets: &[SigningKey], key: &VerifierKey) -> Option<SigningKey> {
        let is_stated = || self.statements.iter().any(|statement| statement.new_key() == Some(key));
        let fits = |own: VerifierKey| own == *key || (own.public() == key.public() && is_stated());
        secrets.iter().find(|secret| fits(secret.verifier()))?.named(key.name()).ok()
    }

    /// A checkpoint of the main log.
    pub fn sign(&self, signer: &SigningKey, size: u64, root: Digest) -> Checkpoint {
        let mut checkpoint = Checkpoint::sign(signer, size, root);
        checkpoint.note += &self.line;
        checkpoint
    }
}

/// Where `meta` keeps the hash secret for the holder of `key`.
fn hash_secret_name(key: &SigningKey) -> String {
    format!("hash secret {}", key.verifier().commitment())
}

/// Hides or reveals the hash secret, so that the store alone does not let anyone test guesses at an erased value.
fn masked(secret: [u8; 32], key: &SigningKey) -> Result<[u8; 32]> {
    let nameless = key.named("lineage-hash-secret/v1").map_err(damaged)?;
    let mask = Digest::of(nameless.reveal());
    Ok(std::array::from_fn(|at| secret[at] ^ mask.0[at]))
}

fn read_hash_secret(db: &Db, state: &KeyState, secrets: &[SigningKey]) -> Result<Option<[u8; 32]>> {
    for key in secrets {
        if let Some(stored) = db.meta(&hash_secret_name(key))? {
            return masked(hex::decode_to_array(stored).map_err(damaged)?, key).map(Some);
        }
    }
    // Release 0.1.0 keyed its HMAC with the text of the first key. HMAC starts by hashing a key that is so long.
    let first = state.statements.first().map_or(&state.key, |first| &first.key);
    Ok(state.secret_among(secrets, first).map(|first| Digest::of(first.reveal()).0))
}

impl Keyring {
    pub fn open(db: &Db, source: Option<Location>, secrets: Vec<SigningKey>) -> Result<Self> {
        let state = KeyState::read(db)?;
        let hash_secret = read_hash_secret(db, &state, &secrets)?;
        Ok(Self { source, secrets: secrets.into(), state: Arc::new(state).into(), hash_secret })
    }

    /// As this process last saw it.
    pub fn last_state(&self) -> Arc<KeyState> {
        locked(&self.state).clone()
    }

    /// As of the stored `checkpoint`.
    pub fn state(&self, db: &Db, checkpoint: &Checkpoint) -> Result<Arc<KeyState>> {
        let known = self.last_state();
        if known.line == KeyStatement::line_in(&checkpoint.note) {
            return Ok(known);
        }
        let state = Arc::new(KeyState::read(db)?);
        *locked(&self.state) = state.clone();
        Ok(state)
    }

    pub fn secrets(&self) -> Vec<SigningKey> {
        locked(&self.secrets).clone()
    }

    pub fn add(&self, secret: SigningKey) {
        locked(&self.secrets).insert(0, secret);
    }

    pub fn secret(&self, state: &KeyState, key: &VerifierKey) -> Result<SigningKey> {
        let mut secrets = locked(&self.secrets);
        if let Some(secret) = state.secret_among(&secrets, key) {
            return Ok(secret);
        }
        let in_file = self.source.as_ref().and_then(|source| source.read_keys().ok()).unwrap_or_default();
        let secret = state.secret_among(&in_file, key).ok_or_else(|| {
            Class::Unavailable.because(format!("this process lacks the signing key of {key}; add it to its key file"))
        })?;
        secrets.push(secret.clone());
        Ok(secret)
    }

    /// What signs now: today's key, and for a time the one before it, if this process has that.
    pub fn signer(&self, state: &KeyState) -> Result<SigningKey> {
        let current = self.secret(state, &state.key)?;
        let overlap = state.overlap.as_ref().filter(|(_, until)| now() < *until);
        Ok(match overlap.and_then(|(old, _)| state.secret_among(&locked(&self.secrets), old)) {
            Some(old) => current.along_with(&old),
            None => current,
        })
    }

    /// Lets the holder of `key` compute the same keyed hashes.
    pub fn hand_on_hash_secret(&self, db: &Db, key: &SigningKey) -> Result<()> {
        let secret = self.hash_secret.ok_or_else(|| damaged("the secret behind import ids is missing"))?;
        db.set_meta(&hash_secret_name(key), &hex::encode(masked(secret, key)?))
    }
}
