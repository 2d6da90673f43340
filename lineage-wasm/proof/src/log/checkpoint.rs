//! C2SP checkpoints: a log's name, size and root.

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};

use super::{Digest, Note, NoteError, SigningKey};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub origin: String,
    pub size: u64,
    pub root: Digest,
    /// The signed note, as it was served.
    pub note: String,
}

impl Checkpoint {
    /// As [`Self::parse`], after an editor or a shell may have changed its line ends.
    pub fn parse_saved(text: &str) -> Result<Self, NoteError> {
        Self::parse(&format!("{}\n", text.replace("\r\n", "\n").trim()))
    }

    pub fn sign(key: &SigningKey, size: u64, root: Digest) -> Self {
        let origin = key.verifier().name().to_owned();
        let note = key.sign(&format!("{origin}\n{size}\n{}\n", BASE64.encode(root.0)));
        Self { origin, size, root, note }
    }

    /// What its signatures and cosignatures cover.
    pub fn text(&self) -> &str {
        self.note.rfind("\n\n").map_or(&self.note, |blank| &self.note[..=blank])
    }

    /// Reads a checkpoint without checking who signed it.
    pub fn parse(note: &str) -> Result<Self, NoteError> {
        let lines: Vec<_> = Note::parse(note)?.text.lines().collect();
        let [origin, size, root, ..] = lines[..] else {
            return Err(NoteError::Malformed("it has fewer than three lines"));
        };
        if lines.contains(&"") {
            return Err(NoteError::Malformed("it has an empty line"));
        }
        let size = (size.parse::<u64>().ok().filter(|parsed| parsed.to_string() == size))
            .ok_or(NoteError::Malformed("its size is not a number"))?;
        let root = (BASE64.decode(root).ok().and_then(|root| root.try_into().ok()))
            .ok_or(NoteError::Malformed("its root is not 32 bytes of base64"))?;
        Ok(Self { origin: origin.into(), size, root: Digest(root), note: note.into() })
    }
}
