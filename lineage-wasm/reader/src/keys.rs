//! Opening a checkpoint across a log's changes of key and origin.

use std::sync::Arc;

use lineage_proof::log::{Checkpoint, KeyStatement, LogKey, Note, NoteError, Policy, Succession};
use lineage_proof::verify::{Claim, Fault, KeySource, Verified, open_checkpoint};

use super::{CheckError, Trust};

/// A log's newest checkpoint, signed by today's key.
pub struct Signed {
    pub key: LogKey,
    pub statements: Vec<KeyStatement>,
    pub checkpoint: Verified<Checkpoint>,
    /// The one seen before, which it must extend. `None` too if that was empty.
    pub earlier: Option<Verified<Checkpoint>>,
}

/// A checkpoint of the past, which an earlier key may have signed.
pub fn open_earlier(note: &str, key: &LogKey) -> Result<Verified<Checkpoint>, NoteError> {
    let signer = key.signer_of(&Note::parse(note)?, Checkpoint::parse(note)?.size)?;
    open_checkpoint(note, signer)
}

pub(crate) fn not_logged(error: NoteError) -> Fault {
    Claim::Logged.fails(None, error.to_string())
}

fn other_log(error: NoteError) -> Fault {
    Claim::NotRewritten.fails(None, format!("this is not the log that was seen before: {error}"))
}

/// Why the log no longer holds all of `earlier`, if it has left that origin and owns to a loss that covers it.
fn loss(earlier: &Checkpoint, newest: &Checkpoint, statements: &[KeyStatement]) -> Option<String> {
    let tells_of_it = |statement: &&KeyStatement| {
        statement.key.name() == earlier.origin
            && statement.entry < earlier.size
            && earlier.size <= statement.last_size()
    };
    let kept = statements.iter().find(tells_of_it).filter(|_| earlier.origin != newest.origin)?.entry;
    Some(format!(
        "{} was restored to {kept} entries, and goes on as {}. The rest of the {} that were seen before are lost",
        earlier.origin, newest.origin, earlier.size
    ))
}

impl Trust {
    /// A policy that names one log also gives its key.
    pub fn with_policy(mut self, text: &str) -> Result<Self, CheckError> {
        let unusable = |problem| CheckError::Unusable(format!("the witness policy cannot be read: {problem}"));
        let policy: Policy = text.parse().map_err(unusable)?;
        if let ([only], false) = (&policy.logs[..], self.key_given) {
            self.key = Some(only.parse().map_err(unusable)?);
            self.key_given = true;
        }
        Ok(Self { policy: Some(Arc::new(policy)), ..self })
    }

    pub fn key_source(&self) -> KeySource {
        match self.key.as_ref().map(LogKey::succession) {
            Some(Succession::Confirmed) if self.key_given => KeySource::Successor,
            Some(Succession::Unconfirmed(_)) if self.key_given => KeySource::Unconfirmed,
            _ => KeySource::of_server(self.key_given),
        }
    }

    /// The reader's key, or else the `offered` one, after all that the last checkpoint and `note` state. What was
    /// seen before comes first, so that a thief can neither hide it nor say otherwise.
    pub(crate) fn follow(&self, note: &str, offered: &str) -> Result<(LogKey, Vec<KeyStatement>), CheckError> {
        let mut key = self.key.clone().map_or_else(|| offered.parse().map_err(CheckError::Unusable), Ok)?;
        if let Some(earlier) = &self.checkpoint {
            key.follow(earlier).map_err(other_log)?;
        }
        let statements = key.follow(note).map_err(not_logged)?;
        Ok((key, statements))
    }

    /// Checks who signed a checkpoint. The caller must prove that it extends the earlier one.
    pub fn open(&self, note: &str, offered: &str) -> Result<Signed, CheckError> {
        let (key, statements) = self.follow(note, offered)?;
        // A retired key would do for a file, but a server that uses one is a thief's, or has gone back.
        let checkpoint = open_earlier(note, &key).map_err(not_logged)?;
        if let Err(error) = open_checkpoint(note, &key) {
            let retired = key.all().find_map(|earlier| key.retired_at(earlier));
            return Err(not_logged(retired.map_or(error, NoteError::Retired)).into());
        }
        let earlier = self.checkpoint.as_ref().map(|note| open_earlier(note, &key)).transpose().map_err(other_log)?;
        let mut earlier = earlier.filter(|earlier| earlier.size > 0);
        if let Some(reason) = earlier.as_ref().and_then(|earlier| loss(earlier, &checkpoint, &statements)) {
            if !self.is_remembered {
                return Err(Claim::NotRewritten.fails(None, reason).into());
            }
            earlier = None;
        }
        // Or a thief could make a reader forget the commitment at one visit, and name another at the next.
        let stated = earlier.as_ref().map(|earlier| KeyStatement::all_in(&earlier.note)).transpose();
        if !statements.starts_with(&stated.map_err(other_log)?.unwrap_or_default()) {
            let reason = "a forged succession: the log no longer says what it had said of its key";
            return Err(Claim::NotRewritten.fails(None, reason).into());
        }
        Ok(Signed { key, statements, checkpoint, earlier })
    }

    /// Remembers a checkpoint that has passed every check.
    pub fn adopt(&mut self, signed: &Signed) {
        self.key = Some(signed.key.clone());
        self.statements = signed.statements.clone();
        self.checkpoint = Some(signed.checkpoint.note.clone());
        self.is_remembered = false;
    }
}
