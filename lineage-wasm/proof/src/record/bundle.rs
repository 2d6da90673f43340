//! Bundles: sealed records with a checkpoint and their proofs. Every reply of sealed records is one.

use serde::{Deserialize, Serialize};

use super::Sealed;
use super::bytes::{CUT_OFF, Cursor, Malformed, put_bytes, put_number};
use crate::log::{Digest, Leaf};
use crate::value::{Name, RowKey, read_json};

const MAGIC: &[u8] = b"lineage-bundle\n";
const VERSION: u8 = 1;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BundleError {
    #[error("this is not a Lineage bundle")]
    Foreign,
    #[error("this bundle has format {0}, which is newer than this reader; use a newer Lineage")]
    Newer(u8),
    #[error("the bundle is cut off")]
    CutOff,
    #[error("the bundle was altered: {0}")]
    Altered(Malformed),
}

/// What the server says of a bundle. None of it is proved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cover {
    pub domain: Name,
    /// The log's key, for a reader who was given none.
    pub key: String,
    /// The reader for whom the parts were chosen.
    pub role: Name,
    pub user: Name,
    /// The row whose lineage this is.
    pub subject: Option<RowKey>,
    /// The entries that answer the request, ascending. Any others are there to explain them.
    pub items: Vec<u64>,
    /// Where the next page starts.
    pub next: Option<u64>,
    /// The reader's token reaches only one row or decision.
    pub confined: bool,
    /// In an audit, the records behind the leaves that reset the clock.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clock_resets: Vec<super::CarriedReset>,
    /// If the request asked for it. The reader proves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<CarriedIndex>,
    /// If the one item is a refusal: what would have passed, where only secret rules can tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recourse: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Witnessing::is_empty")]
    pub witnessing: Witnessing,
}

/// What the log's witnesses have cosigned.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Witnessing {
    /// The operator's own, in the format of c2sp.org/tlog-policy.
    pub policy: Option<String>,
    pub cosigned: Vec<Cosigned>,
}

/// A checkpoint of the log or of its index, with cosignatures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cosigned {
    pub checkpoint: String,
    /// Between it and the checkpoint of the same log that it comes with, from the smaller to the larger.
    pub proof: Vec<Digest>,
}

impl Witnessing {
    pub fn is_empty(&self) -> bool {
        self.policy.is_none() && self.cosigned.is_empty()
    }
}

/// The index of heads, as far as one bundle needs it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CarriedIndex {
    /// Of the log `ORIGIN/index`.
    pub checkpoint: String,
    /// A [`crate::heads::PageProof`] or, with a range of the log, [`crate::heads::Revisions`].
    pub proof: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunItem {
    /// An entry that is not for this reader, or not of this domain.
    Leaf(Leaf),
    Record(Sealed),
}

/// Neighbouring entries that form one subtree, and so share one proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: u64,
    /// The subtree has two to this power leaves, or fewer if it ends the tree.
    pub height: u8,
    /// The hash of the entry before the first.
    pub previous: Digest,
    pub proof: Vec<Digest>,
    pub items: Vec<RunItem>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bundle {
    pub checkpoint: String,
    pub cover: Cover,
    /// Proves that the checkpoint extends the size that the reader named.
    pub consistency: Vec<Digest>,
    pub runs: Vec<Run>,
}

pub(crate) fn put_digests(out: &mut Vec<u8>, digests: &[Digest]) {
    put_number(out, digests.len() as u64);
    digests.iter().for_each(|digest| out.extend(digest.0));
}

pub(crate) fn digests(cursor: &mut Cursor) -> Result<Vec<Digest>, Malformed> {
    (0..cursor.number::<u8>()?).map(|_| cursor.array().map(Digest)).collect()
}

impl Bundle {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = [MAGIC, &[VERSION]].concat();
        put_bytes(&mut out, &self.checkpoint);
        put_bytes(&mut out, serde_json::to_vec(&self.cover).unwrap_or_default());
        put_digests(&mut out, &self.consistency);
        put_number(&mut out, self.runs.len() as u64);
        for run in &self.runs {
            put_number(&mut out, run.start);
            out.push(run.height);
            out.extend(run.previous.0);
            put_digests(&mut out, &run.proof);
            put_number(&mut out, run.items.len() as u64);
            for item in &run.items {
                match item {
                    RunItem::Leaf(leaf) => {
                        out.push(0);
                        put_bytes(&mut out, leaf.to_bytes());
                    }
                    RunItem::Record(sealed) => {
                        out.push(1);
                        put_bytes(&mut out, &sealed.envelope);
                        put_bytes(&mut out, &sealed.parts);
                    }
                }
            }
        }
        out
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BundleError> {
        let foreign = if MAGIC.starts_with(bytes) { BundleError::CutOff } else { BundleError::Foreign };
        let mut cursor = Cursor(bytes.strip_prefix(MAGIC).ok_or(foreign)?);
        let read = match cursor.byte() {
            Ok(VERSION) => Self::read(&mut cursor),
            Ok(0) => Err(Malformed("its version is 0")),
            Ok(newer) => return Err(BundleError::Newer(newer)),
            Err(error) => Err(error),
        };
        read.map_err(|error| if error == CUT_OFF { BundleError::CutOff } else { BundleError::Altered(error) })
    }

    fn read(cursor: &mut Cursor) -> Result<Self, Malformed> {
        let checkpoint = cursor.text()?.to_owned();
        let cover = read_json(cursor.bytes()?).ok_or(Malformed("its cover cannot be read"))?;
        let consistency = digests(cursor)?;
        let runs = (0..cursor.number::<u32>()?).map(|_| Self::read_run(cursor)).collect::<Result<_, _>>()?;
        if !cursor.is_empty() {
            return Err(Malformed("bytes follow its end"));
        }
        Ok(Self { checkpoint, cover, consistency, runs })
    }

    fn read_run(cursor: &mut Cursor) -> Result<Run, Malformed> {
        let (start, height, previous, proof) =
            (cursor.number()?, cursor.byte()?, Digest(cursor.array()?), digests(cursor)?);
        let items = (0..cursor.number::<u32>()?).map(|_| match cursor.byte()? {
            0 => Leaf::from_bytes(cursor.bytes()?).map(RunItem::Leaf).ok_or(Malformed("a leaf cannot be read")),
            1 => Ok(RunItem::Record(Sealed { envelope: cursor.bytes()?.into(), parts: cursor.bytes()?.into() })),
            _ => Err(Malformed("an item has an unknown form")),
        });
        Ok(Run { start, height, previous, proof, items: items.collect::<Result<_, _>>()? })
    }
}
