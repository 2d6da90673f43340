//! The public leaf of an entry.

use serde::{Deserialize, Serialize};

use super::{Digest, Entry, Object, World, go_json};
use crate::value::Name;

const VERSION: u8 = 1;

/// What an entry holds. The numbers are the leaf's kind byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A World commit.
    World = 0,
    /// A version of a domain.
    Domain = 1,
    /// Decided here.
    Decision = 2,
    /// Decided elsewhere.
    Recorded = 3,
    Reversal = 4,
    Appeal = 5,
    Review = 6,
    Erasure = 7,
    Confirmation = 8,
    /// A World commit copied from a daemon, with the objects that its entry reaches.
    Mirrored = 9,
    /// The log's time was set back. It belongs to no domain.
    Clock = 10,
    /// Between a reviewer and those whose case it is.
    Message = 11,
    /// Which reviewer has a case. It joins no row, and only staff are sent it.
    Assignment = 12,
    /// A reviewer's new values for a decision's parameters.
    Correction = 13,
    /// A hold, an erasure that has to wait, or the end of either. It joins no row, and only staff are sent it.
    Retention = 14,
    /// The log named its next key, or changed to it. It belongs to no domain.
    Key = 15,
    /// The log went on under a new origin. It belongs to no domain.
    Origin = 17,
    /// The bytes of a message's attachment. It is a record apart, so that no page has to read or send them.
    File = 18,
}

impl Kind {
    const ALL: &[Self] = &[
        Self::World,
        Self::Domain,
        Self::Decision,
        Self::Recorded,
        Self::Reversal,
        Self::Appeal,
        Self::Review,
        Self::Erasure,
        Self::Confirmation,
        Self::Mirrored,
        Self::Clock,
        Self::Message,
        Self::Assignment,
        Self::Correction,
        Self::Retention,
        Self::Key,
        Self::Origin,
        Self::File,
    ];

    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| *kind as u8 == byte)
    }

    /// Whether it is a sealed record, with an envelope and parts.
    pub fn is_sealed(self) -> bool {
        !matches!(self, Self::World | Self::Mirrored)
    }

    /// Whether it has a verdict, and so is listed among decisions.
    pub fn is_decision(self) -> bool {
        matches!(self, Self::Decision | Self::Recorded | Self::Reversal)
    }

    /// Whether it is a step in a decision's case, which names that decision as its target and joins its rows.
    pub fn is_case_step(self) -> bool {
        matches!(self, Self::Appeal | Self::Review | Self::Message | Self::Correction)
    }

    /// Whether it is among what a domain's listing holds.
    pub fn is_listed(self) -> bool {
        self.is_decision() || matches!(self, Self::Appeal | Self::Review)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_ascii_lowercase()
    }
}

/// `version, kind, record digest, entry digest, domain`. Later versions keep this layout and add kinds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub version: u8,
    pub kind: u8,
    pub record: Digest,
    pub entry: Digest,
    pub domain: Name,
}

impl Leaf {
    pub fn new(kind: Kind, domain: Name, record: Digest, entry: Digest) -> Self {
        Self { version: VERSION, kind: kind as u8, record, entry, domain }
    }

    /// The bytes whose digest is a World commit's `record`: all that World itself leaves unbound.
    pub fn manifest(entry: &Entry, world: &World, objects: &[Object]) -> String {
        go_json(&serde_json::json!({"v": VERSION, "entry": entry, "world": world, "objects": objects}))
    }

    /// `None` for a version or a kind that this reader does not know.
    pub fn known_kind(&self) -> Option<Kind> {
        Kind::from_byte(self.kind).filter(|_| self.version == VERSION)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [&[self.version, self.kind][..], &self.record.0, &self.entry.0, self.domain.as_bytes()].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&[version, kind], rest) = bytes.split_first_chunk()?;
        let (record, rest) = rest.split_first_chunk()?;
        let (entry, domain) = rest.split_first_chunk()?;
        Some(Self {
            version,
            kind,
            record: Digest(*record),
            entry: Digest(*entry),
            domain: str::from_utf8(domain).ok()?.into(),
        })
    }

    pub fn hash(&self) -> Digest {
        super::merkle::leaf_hash(&self.to_bytes())
    }
}
