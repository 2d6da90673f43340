//! The body of `add-checkpoint`.

use std::fmt;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use lineage_proof::log::{Checkpoint, Digest};

const MAX_PROOF: usize = 63;

pub struct AddCheckpoint {
    /// The size that the witness is thought to have cosigned last.
    pub old: u64,
    pub proof: Vec<Digest>,
    pub checkpoint: Checkpoint,
}

/// A decimal with no sign and no leading zero.
pub fn decimal(text: &str) -> Option<u64> {
    text.parse::<u64>().ok().filter(|number| number.to_string() == text)
}

impl AddCheckpoint {
    pub fn parse(body: &[u8]) -> Result<Self, String> {
        let body = str::from_utf8(body).map_err(|_| "the request is not UTF-8")?;
        let (head, note) = body.split_once("\n\n").ok_or("an empty line must come before the checkpoint")?;
        let mut lines = head.split('\n');
        let old = lines.next().and_then(|line| decimal(line.strip_prefix("old ")?));
        let old = old.ok_or("the first line must read `old SIZE`")?;
        let hash = |line: &str| Some(Digest(BASE64.decode(line).ok()?.try_into().ok()?));
        let proof = lines.map(hash).collect::<Option<Vec<_>>>().filter(|proof| proof.len() <= MAX_PROOF);
        let proof = proof.ok_or("the proof must be at most 63 lines, each 32 bytes of base64")?;
        Ok(Self { old, proof, checkpoint: Checkpoint::parse(note).map_err(|error| error.to_string())? })
    }
}

impl fmt::Display for AddCheckpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "old {}", self.old)?;
        self.proof.iter().try_for_each(|hash| writeln!(out, "{}", BASE64.encode(hash.0)))?;
        write!(out, "\n{}", self.checkpoint.note)
    }
}
