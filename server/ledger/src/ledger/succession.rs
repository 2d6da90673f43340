//! Committing to the next key, changing to it, and going on under a new origin.

use std::path::Path;
use std::sync::Arc;

use lineage_proof::log::{Checkpoint, KeyChange, KeyStatement, LogKey, SigningKey, VerifierKey};
use lineage_proof::value::{Set, Time};

use super::keyring::{KEY, KeyState, OVERLAP, overlap_text};
use super::{Batch, Ledger, Location, SideLog, key};
use crate::error::{Error, Result, bad_request};

impl Batch<'_> {
    /// Logs a statement, and signs every log's checkpoint again as it asks. It must be alone in its batch.
    fn state_key(&mut self, change: KeyChange, signer: &SigningKey, overlap: Option<String>) -> Result<KeyStatement> {
        let main = self.signed_checkpoint()?;
        let mut sides = Vec::new();
        for log in SideLog::ALL {
            sides.extend(self.side_log(log).signed_if_any()?.map(|checkpoint| (log, checkpoint)));
        }
        let statement = KeyStatement::sign(self.size(), self.now, self.key(), change, signer);
        self.append_seeded(statement.draft(), KeyStatement::SEED, Set::default())?;
        let key = statement.new_key().unwrap_or(&statement.key).clone();
        self.db.set_meta(KEY, &key.to_string())?;
        if let Some(note) = overlap {
            self.db.set_meta(OVERLAP, &note)?;
        }
        let statements = [&self.keys.statements[..], std::slice::from_ref(&statement)].concat();
        let state = KeyState::new(key, statements, self.db.meta(OVERLAP)?.as_deref());
        // The batch ends by signing what follows from this one, which is never stored.
        let checkpoint = state.sign(&self.ledger.keyring.signer(&state)?, main.size, main.root);
        self.go_on_under(Arc::new(state), checkpoint);
        for (log, checkpoint) in sides {
            self.side_log(log).sign_again(&checkpoint)?;
        }
        Ok(statement)
    }

    /// `last` is the newest checkpoint known of the old origin, which a restore may have gone back from.
    pub(super) fn change_origin(&mut self, origin: &str, last: &Checkpoint) -> Result<KeyStatement> {
        let key = self.key().named(origin).map_err(bad_request)?;
        let is_taken = |used: &VerifierKey| {
            used.name() == origin || SideLog::ALL.iter().any(|log| used.for_log(log.name()).name() == origin)
        };
        if self.full_key()?.all().any(is_taken) {
            return Err(name_taken(origin));
        }
        let secret = self.ledger.keyring.secret(&self.keys, &self.key())?;
        self.ledger.keyring.hand_on_hash_secret(self.db, &secret)?;
        self.state_key(KeyChange::Origin { key, size: last.size, root: last.root }, &secret, None)
    }
}

pub(super) fn name_taken(origin: &str) -> Error {
    bad_request(format!("the log has signed as {origin} before; choose a name that it never had"))
}

/// The first key of a file.
fn read_key_file(file: &Path) -> Result<Option<SigningKey>> {
    let location = Location { key_file: Some(file.into()), ..Location::default() };
    let keys = location.read_keys().map_err(|error| bad_request(error).at(file.display()))?;
    Ok(keys.into_iter().next())
}

fn check_unused(key: &SigningKey, known: &LogKey) -> Result<()> {
    match known.all().any(|used| used.public() == key.verifier().public()) {
        true => Err(bad_request("the log has signed with this key; name a new file")),
        false => Ok(()),
    }
}

impl Ledger {
    /// Logs the hash of the key in `file`, which is made if it does not exist. `None` if that was logged already.
    pub fn commit_to_next_key(&self, file: &Path) -> Result<Option<KeyStatement>> {
        let found = read_key_file(file)?;
        self.write_alone(|batch| {
            let known = batch.full_key()?;
            match (known.next(), &found) {
                (Some(next), Some(found)) if next == found.verifier().commitment() => return Ok(None),
                (Some(next), _) => {
                    return Err(bad_request(format!(
                        "the log has committed to the next key {next}, which only `lineage key rotate` changes"
                    )));
                }
                (None, _) => {}
            }
            let next = found.clone().map_or_else(|| key::generate(Some(known.name())), Ok)?;
            check_unused(&next, &known).map_err(|error| error.at(file.display()))?;
            let secret = self.keyring.secret(&batch.keys, &known)?;
            self.keyring.hand_on_hash_secret(batch.db, &secret)?;
            self.keyring.hand_on_hash_secret(batch.db, &next)?;
            let statement = batch.state_key(KeyChange::Next(next.verifier().commitment()), &secret, None)?;
            // The file is durable before the commitment is, so that a crash never commits to a key that nobody has.
            if found.is_none() {
                key::save(&[next], file).map_err(|error| bad_request(error).at(file.display()))?;
            }
            Ok(Some(statement))
        })
    }

    /// Changes to the key in `file`, and puts it in the key file at `location`, where running servers find it. The old
    /// key is needed only to sign too, `until` then.
    pub fn rotate_key(&self, location: &Location, file: &Path, until: Option<Time>) -> Result<KeyStatement> {
        let found = read_key_file(file)?.ok_or_else(|| bad_request("it holds no key").at(file.display()))?;
        self.write_alone(|batch| {
            let known = batch.full_key()?;
            let new = found.named(known.name()).map_err(bad_request)?;
            let problem = match known.next() {
                _ if new.verifier() == *known => Some("this is the log's key already"),
                None => Some("the log has committed to no next key; run `lineage key next` first"),
                Some(next) if next != new.verifier().commitment() => Some("the log has committed to another key"),
                Some(_) => None,
            };
            if let Some(problem) = problem {
                return Err(bad_request(problem).at(file.display()));
            }
            let agree = |until| -> Result<String> {
                Ok(self.keyring.secret(&batch.keys, &known)?.sign(&overlap_text(&new.verifier(), until)))
            };
            let overlap = until.map(agree).transpose()?;
            self.keyring.add(new.clone());
            let statement = batch.state_key(KeyChange::Rotate(new.verifier()), &new, overlap)?;
            // Before the commit, so that no server meets the change without the key.
            location.add_key(&new).map(|()| statement)
        })
    }

    /// Goes on under a new origin, with nothing lost.
    pub fn change_origin(&self, origin: &str) -> Result<KeyStatement> {
        self.write_alone(|batch| {
            let last = batch.checkpoint.clone();
            batch.change_origin(origin, &last)
        })
    }
}

#[cfg(test)]
mod tests {
    use hmac::{Hmac, KeyInit, Mac};
    use lineage_proof::verify::open_checkpoint;

    use super::*;

    #[test]
    fn keyed_hashes_and_side_logs_outlast_a_lost_key_and_a_new_origin() {
        let folder = tempfile::TempDir::new().unwrap();
        let (location, next) = (Location::folder(&folder.path().join("data")), folder.path().join("next.key"));
        let ledger = Ledger::open(&location).unwrap();
        let first = std::fs::read_to_string(location.key_path()).unwrap();
        let as_released = Hmac::<sha2::Sha256>::new_from_slice(first.trim().as_bytes()).unwrap();
        let as_released: [u8; 32] = as_released.chain_update("ids\0row").finalize().into_bytes().into();
        assert_eq!(ledger.keyed_hash("ids", b"row").unwrap(), as_released);
        ledger.write_alone(|batch| batch.append_to(SideLog::Reads, &[vec![1]])).unwrap();
        ledger.commit_to_next_key(&next).unwrap();

        std::fs::remove_file(location.key_path()).unwrap();
        let keyless = Ledger::open_without_secret(&location).unwrap();
        assert!(keyless.keyed_hash("ids", b"row").is_err());
        keyless.rotate_key(&location, &next, None).unwrap();
        Ledger::open(&location).unwrap().change_origin("log.example/2").unwrap();

        assert_eq!(Ledger::open(&location).unwrap().keyed_hash("ids", b"row").unwrap(), as_released);
        let reads = ledger.write_alone(|batch| batch.append_to(SideLog::Reads, &[vec![2]])).unwrap();
        let key = read_key_file(&next).unwrap().unwrap().verifier().named("log.example/2/reads").unwrap();
        assert_eq!(open_checkpoint(&reads.note, &key).unwrap().size, 2);
    }
}
