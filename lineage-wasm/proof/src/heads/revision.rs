//! One leaf of the index's log.

use crate::log::{Digest, merkle};
use crate::record::bytes::{Cursor, Malformed};
use crate::value::Time;

const VERSION: u8 = 1;

/// The index of the main log's first `size` entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    /// When it was made, in whole seconds.
    pub time: Time,
    pub size: u64,
    /// Of the main log, at `size`.
    pub root: Digest,
    /// Over every domain's [`super::DomainHead`].
    pub domains: Digest,
}

impl Revision {
    pub fn to_bytes(&self) -> Vec<u8> {
        let (time, size) = (self.time.seconds().to_be_bytes(), self.size.to_be_bytes());
        [&[VERSION][..], &time, &size, &self.root.0, &self.domains.0].concat()
    }

    /// `None` for a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Option<Self>, Malformed> {
        let mut cursor = Cursor(bytes);
        if cursor.byte()? > VERSION {
            return Ok(None);
        }
        let unreadable = Malformed("a revision cannot be read");
        let revision = Self {
            time: Time::new(i64::from_be_bytes(cursor.array()?), 0).ok_or(unreadable)?,
            size: u64::from_be_bytes(cursor.array()?),
            root: Digest(cursor.array()?),
            domains: Digest(cursor.array()?),
        };
        if revision.to_bytes() == bytes { Ok(Some(revision)) } else { Err(unreadable) }
    }

    pub fn hash(&self) -> Digest {
        merkle::leaf_hash(&self.to_bytes())
    }
}
