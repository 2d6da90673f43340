//! The log of who looked: its leaves, and an auditor's check of it.
//!
//! A leaf names its domain and hides the rest. So an auditor of one domain computes the root of the whole log, and knows
//! that none of that domain's entries was left out.

use lineage_api::reads::{ReadEntry, ReadLeaf};
use lineage_proof::log::merkle::{self, Frontier};
use lineage_proof::log::{Checkpoint, Digest, VerifierKey};
use lineage_proof::value::Name;
use lineage_proof::verify::{Claim, open_checkpoint};

use super::CheckError;

/// The leaf's version, and a kind that no leaf of the main log has.
const PREFIX: [u8; 2] = [1, 16];

/// `version, kind, SHA-256 of the entry, domain`.
pub struct LeafOfRead<'a> {
    pub digest: Digest,
    pub domain: &'a str,
}

impl<'a> LeafOfRead<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        [&PREFIX[..], &self.digest.0, self.domain.as_bytes()].concat()
    }

    pub fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        let (digest, domain) = bytes.strip_prefix(&PREFIX)?.split_first_chunk()?;
        Some(Self { digest: Digest(*digest), domain: str::from_utf8(domain).ok()? })
    }

    /// An entry of no domain is about an admin, and every auditor gets it.
    pub fn is_for(&self, domain: &str) -> bool {
        self.domain.is_empty() || self.domain == domain
    }
}

/// Takes the leaves in order. Nothing that [`Self::add`] gave is proved until [`Self::finish`] has passed.
pub struct ReadsCheck {
    domain: Name,
    checkpoint: Checkpoint,
    earlier: Option<Checkpoint>,
    frontier: Frontier,
}

impl ReadsCheck {
    /// `key` is the main log's. `earlier` is a checkpoint that the auditor kept, which this log must extend.
    pub fn start(domain: &str, note: &str, key: &VerifierKey, earlier: Option<Checkpoint>) -> Result<Self, CheckError> {
        let opened = open_checkpoint(note, &key.for_log("reads"));
        let checkpoint = Checkpoint::clone(&*opened.map_err(|error| Claim::Logged.fails(None, error.to_string()))?);
        if let Some(earlier) = &earlier {
            if earlier.origin != checkpoint.origin {
                let (found, expected) = (&earlier.origin, &checkpoint.origin);
                return Err(CheckError::Unusable(format!("the earlier checkpoint is of {found}, not of {expected}")));
            }
            if earlier.size > checkpoint.size {
                return Err(rewritten(earlier));
            }
        }
        Ok(Self { domain: domain.into(), checkpoint, earlier, frontier: Frontier::default() })
    }

    /// The place of the leaf that it needs next; `None` once it has them all.
    pub fn wanted(&self) -> Option<u64> {
        Some(self.frontier.size()).filter(|place| *place < self.checkpoint.size)
    }

    /// Gives the entry, if it is one for this domain's auditors.
    pub fn add(&mut self, sent: &ReadLeaf) -> Result<Option<ReadEntry>, CheckError> {
        let place = self.frontier.size();
        let bytes = hex::decode(&sent.leaf).map_err(|_| Claim::Logged.fails(place, "its leaf is not hex"))?;
        self.frontier.push(merkle::leaf_hash(&bytes));
        if let Some(earlier) = &self.earlier
            && earlier.size == self.frontier.size()
            && earlier.root != self.frontier.root()
        {
            return Err(rewritten(earlier));
        }
        let leaf = LeafOfRead::from_bytes(&bytes).ok_or_else(|| CheckError::unknown(place))?;
        if !leaf.is_for(&self.domain) {
            return Ok(None);
        }
        let body = sent.body.as_ref().ok_or_else(|| Claim::Complete.fails(place, "the entry was left out"))?;
        if Digest::of(body) != leaf.digest {
            return Err(Claim::Intact.fails(place, "the entry is not the one that its leaf names").into());
        }
        let read: ReadEntry = serde_json::from_str(body).map_err(|_| CheckError::unknown(place))?;
        if read.entry != place || read.domain != leaf.domain {
            return Err(Claim::Intact.fails(place, "the entry names another place or domain than its leaf").into());
        }
        Ok(Some(read))
    }

    /// Gives the checkpoint that was proved.
    pub fn finish(self) -> Result<Checkpoint, CheckError> {
        if self.frontier.size() != self.checkpoint.size || self.frontier.root() != self.checkpoint.root {
            return Err(Claim::Logged.fails(None, "the leaves do not give the signed root").into());
        }
        Ok(self.checkpoint)
    }
}

fn rewritten(earlier: &Checkpoint) -> CheckError {
    let reason = format!("the log does not extend the {} entries that were seen before", earlier.size);
    Claim::NotRewritten.fails(None, reason).into()
}
