//! What a reader knows of a log's keys, and how that follows the log's statements.
//!
//! A thief can sign a succession too. So a log commits in advance to its next key, which is kept offline, and a
//! rotation must be signed by that key.

use std::fmt;
use std::str::FromStr;

use super::{Digest, KeyChange, KeyStatement, Note, NoteError, VerifierKey};

/// How the key that signs today stands to the one that the reader began with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Succession {
    Same,
    /// The reader had the commitment to it.
    Confirmed,
    /// The reader has the commitment, logged at this entry, only from the log. A thief could have made it.
    Unconfirmed(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Retired {
    key: VerifierKey,
    /// It signed no larger checkpoint.
    size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Commitment {
    digest: Digest,
    /// The entry of the statement that it was learned from, unless it was given.
    learned: Option<u64>,
}

/// It stands for the key that signs today. As text: `KEY`, then `,sha256:…` for the next key, then `,SIZE:KEY` for each
/// earlier one, newest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogKey {
    current: VerifierKey,
    next: Option<Commitment>,
    /// Newest first.
    retired: Vec<Retired>,
    succession: Succession,
}

impl LogKey {
    /// Takes in the statements that a checkpoint carries, and gives those that are of this log's keys.
    pub fn follow(&mut self, checkpoint: &str) -> Result<Vec<KeyStatement>, NoteError> {
        self.follow_all(KeyStatement::all_in(checkpoint)?)
    }

    /// As [`Self::follow`], for statements whose signatures have been checked.
    pub fn follow_all(&mut self, mut statements: Vec<KeyStatement>) -> Result<Vec<KeyStatement>, NoteError> {
        for statement in &statements {
            if statement.key == self.current {
                self.go_forward(statement)?;
            }
        }
        statements.iter().rev().for_each(|statement| self.go_back(statement, &statements));
        statements.retain(|statement| self.all().any(|key| *key == statement.key));
        Ok(statements)
    }

    fn go_forward(&mut self, statement: &KeyStatement) -> Result<(), NoteError> {
        match &statement.change {
            KeyChange::Next(digest) => {
                let held = self.next.get_or_insert(Commitment { digest: *digest, learned: Some(statement.entry) });
                if held.digest != *digest {
                    return Err(NoteError::Forged("it names another next key than the log had committed to"));
                }
            }
            KeyChange::Rotate(new) => {
                let met = self.next.filter(|next| next.digest == new.commitment());
                let met = met.ok_or(NoteError::Forged("the new key is not the one that the log had committed to"))?;
                self.succession = match (met.learned, self.succession) {
                    (Some(entry), _) | (None, Succession::Unconfirmed(entry)) => Succession::Unconfirmed(entry),
                    (None, _) => Succession::Confirmed,
                };
                self.next = None;
            }
            KeyChange::Origin { .. } => {}
        }
        if let Some(new) = statement.new_key() {
            if self.all().any(|key| key == new) {
                return Err(NoteError::Forged("it goes back to a key or an origin that the log had left"));
            }
            let key = std::mem::replace(&mut self.current, new.clone());
            self.retired.insert(0, Retired { key, size: statement.last_size() });
        }
        Ok(())
    }

    /// A key was the log's before another only if both have said so. It then counts for no more entries than that one.
    fn go_back(&mut self, statement: &KeyStatement, all: &[KeyStatement]) {
        let is_agreed = match &statement.change {
            KeyChange::Rotate(new) => all.iter().any(|earlier| {
                earlier.key.public() == statement.key.public() && earlier.change == KeyChange::Next(new.commitment())
            }),
            KeyChange::Next(_) | KeyChange::Origin { .. } => true,
        };
        let oldest = self.retired.last();
        let bound = oldest.map_or(u64::MAX, |oldest| oldest.size);
        let leads_here = statement.new_key() == Some(oldest.map_or(&self.current, |oldest| &oldest.key));
        if leads_here && is_agreed && self.all().all(|key| *key != statement.key) {
            self.retired.push(Retired { key: statement.key.clone(), size: statement.last_size().min(bound) });
        }
    }

    /// Today's first.
    pub fn all(&self) -> impl Iterator<Item = &VerifierKey> {
        std::iter::once(&self.current).chain(self.retired.iter().map(|retired| &retired.key))
    }

    /// The newest of the keys whose line is on a checkpoint of `size`, unless it had been retired by then.
    pub fn signer_of(&self, note: &Note, size: u64) -> Result<&VerifierKey, NoteError> {
        let has_line = |key: &VerifierKey| !matches!(note.verify(key), Err(NoteError::Unsigned(_)));
        let retired = self.retired.iter().find(|retired| !has_line(&self.current) && has_line(&retired.key));
        match retired {
            None => Ok(&self.current),
            Some(retired) if size <= retired.size => Ok(&retired.key),
            Some(retired) => Err(NoteError::Retired(retired.size)),
        }
    }

    /// The size past which `key` no longer counts, if it is an earlier one.
    pub fn retired_at(&self, key: &VerifierKey) -> Option<u64> {
        self.retired.iter().find(|retired| retired.key == *key).map(|retired| retired.size)
    }

    pub fn next(&self) -> Option<Digest> {
        self.next.map(|next| next.digest)
    }

    pub fn succession(&self) -> Succession {
        self.succession
    }

    /// For one who knows that the statements followed so far are the log's own: its operator, or a reader who has
    /// seen them witnessed.
    pub fn confirmed(mut self) -> Self {
        self.next = self.next.map(|next| Commitment { learned: None, ..next });
        if self.succession != Succession::Same {
            self.succession = Succession::Confirmed;
        }
        self
    }
}

impl std::ops::Deref for LogKey {
    type Target = VerifierKey;

    fn deref(&self) -> &VerifierKey {
        &self.current
    }
}

impl From<VerifierKey> for LogKey {
    fn from(current: VerifierKey) -> Self {
        Self { current, next: None, retired: Vec::new(), succession: Succession::Same }
    }
}

/// A verifier key, and what follows its comma. A name may hold commas, but what comes after its plus sign cannot.
fn split_key(text: &str) -> Result<(VerifierKey, &str), String> {
    let after_name = text.find('+').unwrap_or_default();
    let end = text[after_name..].find(',').map_or(text.len(), |comma| after_name + comma);
    Ok((text[..end].parse()?, text.get(end + 1..).unwrap_or_default()))
}

impl FromStr for LogKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (current, mut rest) = split_key(text.trim())?;
        let mut key = Self::from(current);
        if rest.starts_with("sha256:") {
            let (digest, after) = rest.split_once(',').unwrap_or((rest, ""));
            let digest = digest.parse().map_err(|_| "the hash of the next key must have 64 lower-case hex digits")?;
            key.next = Some(Commitment { digest, learned: None });
            rest = after;
        }
        while !rest.is_empty() {
            let sized = rest.split_once(':').and_then(|(size, after)| Some((size.parse().ok()?, after)));
            let (size, after) = sized.ok_or("what follows the key's comma is not as `lineage key --full` prints it")?;
            let (earlier, after) = split_key(after)?;
            key.retired.push(Retired { key: earlier, size });
            rest = after;
        }
        Ok(key)
    }
}

/// A commitment that was only learned is left out, so that it cannot come back as a given one.
impl fmt::Display for LogKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.current.fmt(out)?;
        if let Some(Commitment { digest, learned: None }) = self.next {
            write!(out, ",{digest}")?;
        }
        self.retired.iter().try_for_each(|Retired { key, size }| write!(out, ",{size}:{key}"))
    }
}
