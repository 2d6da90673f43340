//! The bytes of a record's parts, and the hashing that commits to them.

use super::bytes::{Cursor, Malformed};
use super::{Label, OpenError, Part, Tag};
use crate::log::{Digest, Hashes};
use crate::value::Value;

/// The random bytes from which a record's salts derive. It goes only to a reader of every part.
pub type Seed = [u8; 16];
pub type Salt = [u8; 16];

/// What the index of heads takes from a record's salts. Neither of these parts can be erased.
#[derive(Clone, Debug, Default)]
pub struct Salts {
    /// Of the Head part, which whoever sees the record is sent. Zeros if it has none.
    pub head: Salt,
    /// The lowest bit of the first byte, for each Row and Put part. 0 for one that is withheld.
    pub link_bits: Vec<u8>,
}

pub(super) const SEEDED: u8 = 0;
pub(super) const SALTED: u8 = 1;

/// Why only a part's digest is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Withheld = 2,
    Erased = 3,
}

pub(super) struct RawPart<'a> {
    pub label: &'a [u8],
    pub body: Body<'a>,
}

pub(super) enum Body<'a> {
    Open(Salt, &'a [u8]),
    Closed(Closing, &'a [u8]),
}

/// One record's parts. With a seed, the salts are blank until [`commitments`] has run.
#[derive(Default)]
pub(super) struct RawParts<'a> {
    seed: Option<Seed>,
    pub parts: Vec<RawPart<'a>>,
}

impl<'a> RawParts<'a> {
    pub fn split(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut cursor = Cursor(bytes);
        let seed = match cursor.byte()? {
            SEEDED => Some(cursor.array()?),
            SALTED => None,
            _ => return Err(Malformed("the parts start wrongly")),
        };
        let mut parts = Vec::with_capacity(32);
        while !cursor.is_empty() {
            let start = cursor.0;
            let (_tag, _slot, _name) = (cursor.byte()?, cursor.number::<u32>()?, cursor.bytes()?);
            let label = &start[..start.len() - cursor.0.len()];
            let body = match if seed.is_some() { None } else { Some(cursor.byte()?) } {
                None => Body::Open(Salt::default(), cursor.bytes()?),
                Some(SALTED) => Body::Open(cursor.array()?, cursor.bytes()?),
                Some(2) => Body::Closed(Closing::Withheld, cursor.take(32)?),
                Some(3) => Body::Closed(Closing::Erased, cursor.take(32)?),
                Some(_) => return Err(Malformed("a part has an unknown form")),
            };
            parts.push(RawPart { label, body });
        }
        Ok(Self { seed, parts })
    }

    /// Once [`commitments`] has run.
    pub fn salts(&self) -> Salts {
        let tag = |part: &RawPart| part.label.first().copied().and_then(Tag::from_byte);
        let salt = |part: &RawPart| if let Body::Open(salt, _) = part.body { salt } else { Salt::default() };
        let head = self.parts.iter().find(|part| tag(part) == Some(Tag::Head));
        let links = self.parts.iter().filter(|part| tag(part).is_some_and(Tag::is_link));
        Salts { head: head.map(salt).unwrap_or_default(), link_bits: links.map(|part| salt(part)[0] & 1).collect() }
    }
}

impl RawPart<'_> {
    pub fn decode(&self) -> Result<Part, OpenError> {
        let mut label = Cursor(self.label);
        let tag = Tag::from_byte(label.byte()?).ok_or(OpenError::Unknown)?;
        let value = match self.body {
            Body::Open(_, bytes) => Cursor(bytes).whole_value()?,
            Body::Closed(Closing::Withheld, _) => Value::WITHHELD,
            Body::Closed(Closing::Erased, _) if tag.is_erasable() => Value::ERASED,
            Body::Closed(Closing::Erased, _) => {
                return Err(Malformed("a part is erased that no erasure may take").into());
            }
        };
        let closed = if let Body::Closed(closing, _) = self.body { Some(closing) } else { None };
        Ok(Part { label: Label { tag, slot: label.number()?, name: label.text()?.into() }, value, closed })
    }
}

/// Fills in the salts, and gives each record's commitment. Each of its three layers is hashed for all the records at once.
pub(super) fn commitments(records: &mut [RawParts], hashes: &mut Hashes) -> Vec<Digest> {
    // Each hash of the seed and a counter gives two salts.
    for (seed, parts) in records.iter().filter_map(|record| Some((record.seed?, &record.parts))) {
        (0..parts.len().div_ceil(2) as u32).for_each(|counter| hashes.push(&[&seed, &counter.to_be_bytes()]));
    }
    let pairs = records.iter_mut().filter(|record| record.seed.is_some()).flat_map(|record| record.parts.chunks_mut(2));
    for (pair, salts) in pairs.zip(hashes.finish()) {
        for (part, derived) in pair.iter_mut().zip(salts.0.as_chunks().0) {
            if let Body::Open(salt, _) = &mut part.body {
                *salt = *derived;
            }
        }
    }
    for part in records.iter().flat_map(|record| &record.parts) {
        if let Body::Open(salt, value) = &part.body {
            hashes.push(&[salt, value]);
        }
    }
    let mut digests = hashes.finish().into_iter();
    for record in records {
        for part in &record.parts {
            hashes.write(part.label);
            match part.body {
                Body::Open(..) => hashes.write(&digests.next().unwrap_or_default().0),
                Body::Closed(_, digest) => hashes.write(digest),
            }
        }
        hashes.end();
    }
    hashes.finish()
}
