//! What a log says of its own key: which key comes next, that it has changed to it, or that it has a new origin.
//!
//! Each statement is a signed note, and is logged. Every checkpoint carries them all, in a line that other readers pass
//! over as an unknown key's signature, so a reader follows a change of key with nothing more to fetch.

use super::note::signature_line;
use super::{Digest, Kind, Note, NoteError, SigningKey, VerifierKey};
use crate::value::Time;

/// The first line of a statement, and the name of the line that carries them.
const HEADER: &str = "lineage-key/v1";
/// Stands where a signature has its key's id.
const NO_KEY: [u8; 4] = [0; 4];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeyChange {
    /// The next key is the one with this [`VerifierKey::commitment`].
    Next(Digest),
    /// This key signs from here on.
    Rotate(VerifierKey),
    /// The log goes on as `key`, which differs only in its name. The old origin had reached `size` and `root`.
    Origin { key: VerifierKey, size: u64, root: Digest },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyStatement {
    /// Where it is logged.
    pub entry: u64,
    pub time: Time,
    /// The log's key before it.
    pub key: VerifierKey,
    pub change: KeyChange,
    /// The signed note.
    pub note: String,
}

impl KeyStatement {
    /// A rotation is signed by the new key, and the others by `key`.
    pub fn sign(entry: u64, time: Time, key: VerifierKey, change: KeyChange, signer: &SigningKey) -> Self {
        let last = match &change {
            KeyChange::Next(commitment) => format!("next {commitment}"),
            KeyChange::Rotate(new) => format!("rotate {new}"),
            KeyChange::Origin { key, size, root } => format!("origin {} {size} {root}", key.name()),
        };
        let note = signer.sign(&format!("{HEADER}\nentry {entry}\ntime {time}\nkey {key}\n{last}\n"));
        Self { entry, time, key, change, note }
    }

    /// `None` unless it can be read and is rightly signed.
    fn open(note: &str) -> Option<Self> {
        let parsed = Note::parse(note).ok()?;
        let words: Vec<_> = parsed.text.split_ascii_whitespace().collect();
        let [HEADER, "entry", entry, "time", time, "key", key, ref last @ ..] = words[..] else { return None };
        let key: VerifierKey = key.parse().ok()?;
        let change = match *last {
            ["next", commitment] => KeyChange::Next(commitment.parse().ok()?),
            ["rotate", new] => {
                KeyChange::Rotate(new.parse().ok().filter(|new: &VerifierKey| new.name() == key.name())?)
            }
            ["origin", name, size, root] => {
                KeyChange::Origin { key: key.named(name).ok()?, size: size.parse().ok()?, root: root.parse().ok()? }
            }
            _ => return None,
        };
        let signer = if let KeyChange::Rotate(new) = &change { new } else { &key };
        parsed.verify(signer).ok().filter(|()| !signer.cosigns())?;
        Some(Self { entry: entry.parse().ok()?, time: time.parse().ok()?, key, change, note: note.into() })
    }

    /// Those that a checkpoint carries, oldest first. Each is rightly signed, but by keys that may be anyone's.
    pub fn all_in(checkpoint: &str) -> Result<Vec<Self>, NoteError> {
        let note = Note::parse(checkpoint)?;
        let mut statements = Vec::new();
        for line in note.signatures_by(HEADER, NO_KEY) {
            for bytes in line.split(|byte| *byte == 0) {
                let statement = str::from_utf8(bytes).ok().and_then(Self::open);
                statements.push(statement.ok_or(NoteError::Forged("a key statement is not signed as it must be"))?);
            }
        }
        Ok(statements)
    }

    /// The line with which a checkpoint carries them. Empty if there are none.
    pub fn line(statements: &[Self]) -> String {
        let notes: Vec<_> = statements.iter().map(|statement| statement.note.as_str()).collect();
        if notes.is_empty() { String::new() } else { signature_line(HEADER, &[&NO_KEY, notes.join("\0").as_bytes()]) }
    }

    /// That line, as a checkpoint has it, unread.
    pub fn line_in(checkpoint: &str) -> &str {
        let is_ours = |line: &&str| line.split(' ').nth(1) == Some(HEADER);
        checkpoint.split_inclusive('\n').find(is_ours).unwrap_or_default()
    }

    /// The log's key after it, if that is another.
    pub fn new_key(&self) -> Option<&VerifierKey> {
        match &self.change {
            KeyChange::Next(_) => None,
            KeyChange::Rotate(key) | KeyChange::Origin { key, .. } => Some(key),
        }
    }

    /// The size of the largest checkpoint that the key before it can rightly have signed.
    pub fn last_size(&self) -> u64 {
        match self.change {
            KeyChange::Origin { size, .. } => size.max(self.entry),
            KeyChange::Next(_) | KeyChange::Rotate(_) => self.entry,
        }
    }

    /// Of the record that logs it.
    pub fn kind(&self) -> Kind {
        if matches!(self.change, KeyChange::Origin { .. }) { Kind::Origin } else { Kind::Key }
    }
}
