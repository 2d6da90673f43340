//! A record's bytes: sealing, closing parts, and opening against the commitment.

use serde::Deserialize;

use super::bytes::{Malformed, put_bytes, put_number, put_value};
use super::envelope::{LATER_VERSION, VERSION};
use super::raw::{Body, Closing, RawParts, SALTED, SEEDED, Salts, Seed, commitments};
use super::{Draft, Envelope, Status};
use crate::log::{Digest, Hashes, Kind};
use crate::value::Time;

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

/// The parts with their salts, and their commitment.
fn salted(parts: &[u8]) -> Result<(RawParts<'_>, Digest), Malformed> {
    let mut raw = RawParts::split(parts)?;
    let commitment = commitments(std::slice::from_mut(&mut raw), &mut Hashes::default()).pop();
    Ok((raw, commitment.unwrap_or_default()))
}

fn draft_of(envelope: Envelope, raw: &RawParts, salts: Salts) -> Result<Draft, OpenError> {
    let mut parts = Vec::with_capacity(raw.parts.len());
    for part in &raw.parts {
        parts.push(part.decode()?);
    }
    if parts.iter().any(|part| part.closed == Some(Closing::Erased) && !envelope.may_erase(part.label.tag)) {
        return Err(Malformed("a part is erased that no erasure may take").into());
    }
    Ok(Draft { envelope, parts, salts })
}

impl Sealed {
    /// Seals a draft, and writes the commitment and the time of logging into its envelope.
    pub fn seal(draft: &mut Draft, seed: Seed, logged: Time) -> Self {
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
        (draft.salts, draft.envelope.parts) =
            salted(&parts).map(|(raw, commitment)| (raw.salts(), commitment)).unwrap_or_default();
        Self { envelope: serde_json::to_vec(&draft.envelope).unwrap_or_default(), parts }
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.envelope)
    }

    /// The same record with only a digest for each part that `closing` names. Closing any drops the seed.
    pub fn close(&self, closing: impl Fn(usize) -> Option<Closing>) -> Result<Self, Malformed> {
        if (0..RawParts::split(&self.parts)?.parts.len()).all(|position| closing(position).is_none()) {
            return Ok(self.clone());
        }
        let mut parts = vec![SALTED];
        for (position, part) in salted(&self.parts)?.0.parts.iter().enumerate() {
            parts.extend_from_slice(part.label);
            match (&part.body, closing(position)) {
                (Body::Open(salt, value), None) => {
                    parts.push(SALTED);
                    parts.extend_from_slice(salt);
                    put_bytes(&mut parts, value);
                }
                (Body::Open(salt, value), Some(reason)) => {
                    parts.push(reason as u8);
                    parts.extend_from_slice(&Digest::of_all(&[salt, value]).0);
                }
                (Body::Closed(was, digest), reason) => {
                    parts.push(reason.unwrap_or(*was) as u8);
                    parts.extend_from_slice(digest);
                }
            }
        }
        Ok(Self { envelope: self.envelope.clone(), parts })
    }

    /// The positions of the parts that are closed as erased, each of which an erasure record must name.
    pub fn erased(&self) -> Vec<u64> {
        let raw = (self.parts.first() != Some(&SEEDED)).then(|| RawParts::split(&self.parts).unwrap_or_default());
        let parts = (0..).zip(raw.unwrap_or_default().parts);
        parts.filter(|(_, part)| matches!(part.body, Body::Closed(Closing::Erased, _))).map(|(at, _)| at).collect()
    }

    /// Reads the record, if its parts match the envelope's commitment. That alone proves nothing about the log.
    pub fn open(&self) -> Result<Draft, OpenError> {
        let opened = Self::open_all(&[self], &mut Hashes::default()).pop();
        opened.unwrap_or(Err(OpenError::Altered))
    }

    /// As [`Self::open`] for each, with their hashing done together.
    pub fn open_all(records: &[&Self], hashes: &mut Hashes) -> Vec<Result<Draft, OpenError>> {
        Self::match_all(records, hashes, |envelope, raw| draft_of(envelope, raw, raw.salts()))
    }

    /// The half of [`Self::open_all`] that hashes.
    #[cfg(feature = "worker")]
    pub(crate) fn hash_all(records: &[&Self], hashes: &mut Hashes) -> Vec<Result<(Envelope, Salts), OpenError>> {
        Self::match_all(records, hashes, |envelope, raw| Ok((envelope, raw.salts())))
    }

    /// The other half, for a record that has passed [`Self::hash_all`].
    #[cfg(feature = "worker")]
    pub(crate) fn decode(&self, salts: Salts) -> Result<Draft, OpenError> {
        draft_of(self.read_envelope()?, &RawParts::split(&self.parts)?, salts)
    }

    /// Gives `read` each record whose parts match its envelope's commitment.
    fn match_all<T>(
        records: &[&Self],
        hashes: &mut Hashes,
        read: impl Fn(Envelope, &RawParts) -> Result<T, OpenError>,
    ) -> Vec<Result<T, OpenError>> {
        let split = records.iter().map(|record| match RawParts::split(&record.parts) {
            Ok(raw) => (raw, Ok(())),
            Err(error) => (RawParts::default(), Err(error)),
        });
        let (mut raw, readable): (Vec<_>, Vec<_>) = split.unzip();
        let found = commitments(&mut raw, hashes);
        let open = |at: usize| {
            let envelope = records[at].read_envelope()?;
            readable[at]?;
            if found[at] != envelope.parts {
                return Err(OpenError::Altered);
            }
            read(envelope, &raw[at])
        };
        (0..records.len()).map(open).collect()
    }

    fn read_envelope(&self) -> Result<Envelope, OpenError> {
        #[derive(Deserialize)]
        struct Outline {
            v: u32,
            kind: Box<serde_json::value::RawValue>,
        }
        let is_known = |version| [VERSION, LATER_VERSION].contains(&version);
        let is_newer = |Outline { v, kind }| !is_known(v) || serde_json::from_str::<Kind>(kind.get()).is_err();
        let text = str::from_utf8(&self.envelope).unwrap_or_default();
        match serde_json::from_str::<Envelope>(text) {
            Ok(envelope)
                if is_known(envelope.v) && envelope.kind.is_sealed() && envelope.status != Some(Status::Reversed) =>
            {
                Ok(envelope)
            }
            Err(_) if !serde_json::from_str(text).is_ok_and(is_newer) => {
                Err(Malformed("the envelope is not valid").into())
            }
            _ => Err(OpenError::Unknown),
        }
    }
}
