//! A record's bytes: sealing, closing parts, and opening against the commitment.

use super::bytes::{Cursor, Malformed, put_bytes, put_number, put_value};
use super::envelope::VERSION;
use super::{Draft, Envelope, Label, Part, Status, Tag};
use crate::log::Digest;
use crate::value::{Time, Value};

/// The random bytes from which a record's salts derive. It goes only to a reader of every part.
pub type Seed = [u8; 16];
type Salt = [u8; 16];

const SEEDED: u8 = 0;
const SALTED: u8 = 1;

/// Why only a part's digest is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Withheld = 2,
    Erased = 3,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("its bytes cannot be read: {0}")]
    Malformed(#[from] Malformed),
    #[error("its parts do not match their hash")]
    Altered,
    #[error("it is of a kind or version that this reader does not know")]
    Unknown,
}

/// A record as it is stored and sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sealed {
    pub envelope: Vec<u8>,
    pub parts: Vec<u8>,
}

struct RawPart<'a> {
    label: &'a [u8],
    body: Body<'a>,
}

enum Body<'a> {
    Open(Salt, &'a [u8]),
    Closed(Closing, Digest),
}

impl RawPart<'_> {
    fn digest(&self) -> Digest {
        match &self.body {
            Body::Open(salt, value) => Digest::of_all(&[salt, value]),
            Body::Closed(_, digest) => *digest,
        }
    }

    fn decode(&self) -> Result<Part, OpenError> {
        let mut label = Cursor(self.label);
        let tag = Tag::from_byte(label.byte()?).ok_or(OpenError::Unknown)?;
        let value = match self.body {
            Body::Open(_, bytes) => Cursor(bytes).value()?,
            Body::Closed(Closing::Withheld, _) => Value::WITHHELD,
            Body::Closed(Closing::Erased, _) => Value::ERASED,
        };
        Ok(Part { label: Label { tag, slot: label.number()?, name: label.text()?.into() }, value })
    }
}

/// Each hash of the seed and a counter gives two salts.
fn salts(seed: Seed) -> impl Iterator<Item = Salt> {
    (0u32..).flat_map(move |counter| {
        let pair = Digest::of_all(&[&seed, &counter.to_be_bytes()]).0;
        [std::array::from_fn(|at| pair[at]), std::array::from_fn(|at| pair[16 + at])]
    })
}

fn split(bytes: &[u8]) -> Result<Vec<RawPart<'_>>, Malformed> {
    let mut cursor = Cursor(bytes);
    let mut derived = match cursor.byte()? {
        SEEDED => Some(salts(cursor.array()?)),
        SALTED => None,
        _ => return Err(Malformed("the parts start wrongly")),
    };
    let mut parts = Vec::with_capacity(32);
    while !cursor.is_empty() {
        let start = cursor.0;
        let (_tag, _slot, _name) = (cursor.byte()?, cursor.number::<u32>()?, cursor.bytes()?);
        let label = &start[..start.len() - cursor.0.len()];
        let body = match derived.as_mut().and_then(Iterator::next) {
            Some(salt) => Body::Open(salt, cursor.bytes()?),
            None => match cursor.byte()? {
                SALTED => Body::Open(cursor.array()?, cursor.bytes()?),
                2 => Body::Closed(Closing::Withheld, Digest(cursor.array()?)),
                3 => Body::Closed(Closing::Erased, Digest(cursor.array()?)),
                _ => return Err(Malformed("a part has an unknown form")),
            },
        };
        parts.push(RawPart { label, body });
    }
    Ok(parts)
}

fn commitment(parts: &[RawPart]) -> Digest {
    let mut bytes = Vec::with_capacity(parts.len() * 48);
    for part in parts {
        bytes.extend_from_slice(part.label);
        bytes.extend_from_slice(&part.digest().0);
    }
    Digest::of(bytes)
}

impl Sealed {
    /// Seals a draft, and writes the commitment and the time of logging into its envelope.
    pub(crate) fn seal(draft: &mut Draft, seed: Seed, logged: Time) -> Self {
        let (mut parts, mut value) = ([&[SEEDED][..], &seed].concat(), Vec::new());
        for part in &draft.parts {
            parts.push(part.label.tag as u8);
            put_number(&mut parts, part.label.slot);
            put_bytes(&mut parts, part.label.name.as_bytes());
            value.clear();
            put_value(&mut value, &part.value);
            put_bytes(&mut parts, &value);
        }
        draft.envelope.logged = logged;
        draft.envelope.parts = commitment(&split(&parts).unwrap_or_default());
        Self { envelope: serde_json::to_vec(&draft.envelope).unwrap_or_default(), parts }
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.envelope)
    }

    /// The same record with only a digest for each part that `closing` names. Closing any drops the seed.
    pub fn close(&self, closing: impl Fn(usize) -> Option<Closing>) -> Result<Self, Malformed> {
        let raw = split(&self.parts)?;
        if (0..raw.len()).all(|position| closing(position).is_none()) {
            return Ok(self.clone());
        }
        let mut parts = vec![SALTED];
        for (position, part) in raw.iter().enumerate() {
            parts.extend_from_slice(part.label);
            match (&part.body, closing(position)) {
                (Body::Open(salt, value), None) => {
                    parts.push(SALTED);
                    parts.extend_from_slice(salt);
                    put_bytes(&mut parts, value);
                }
                (_, Some(reason)) | (&Body::Closed(reason, _), None) => {
                    parts.push(reason as u8);
                    parts.extend_from_slice(&part.digest().0);
                }
            }
        }
        Ok(Self { envelope: self.envelope.clone(), parts })
    }

    /// The positions of the parts that are closed as erased, each of which an erasure record must name.
    pub fn erased(&self) -> Vec<u64> {
        let raw = if self.parts.first() == Some(&SEEDED) { Vec::new() } else { split(&self.parts).unwrap_or_default() };
        (0..)
            .zip(raw)
            .filter(|(_, part)| matches!(part.body, Body::Closed(Closing::Erased, _)))
            .map(|(at, _)| at)
            .collect()
    }

    /// Reads the record, if its parts match the envelope's commitment. That alone proves nothing about the log.
    pub fn open(&self) -> Result<Draft, OpenError> {
        let envelope: Envelope = serde_json::from_slice(&self.envelope).map_err(|_| self.unreadable())?;
        if envelope.v != VERSION || !envelope.kind.is_sealed() || envelope.status == Some(Status::Reversed) {
            return Err(OpenError::Unknown);
        }
        let raw = split(&self.parts)?;
        if commitment(&raw) != envelope.parts {
            return Err(OpenError::Altered);
        }
        let mut parts = Vec::with_capacity(raw.len());
        for part in &raw {
            parts.push(part.decode()?);
        }
        Ok(Draft { envelope, parts })
    }

    fn unreadable(&self) -> OpenError {
        #[derive(serde::Deserialize)]
        struct Outline {
            v: u32,
            kind: serde_json::Value,
        }
        match serde_json::from_slice::<Outline>(&self.envelope) {
            Ok(Outline { v, kind })
                if v != VERSION || <crate::log::Kind as serde::Deserialize>::deserialize(&kind).is_err() =>
            {
                OpenError::Unknown
            }
            _ => Malformed("the envelope is not valid").into(),
        }
    }
}
