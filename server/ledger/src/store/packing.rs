//! An entry as it is stored: what it shares with others is kept once, as a *shape*.
//!
//! A shape is an envelope up to its times, or the labels of a record's parts. Neither holds a value, so no erasure has to
//! reach one. Bytes that would not come back exactly are stored as they are.

use std::cell::RefCell;
use std::sync::Arc;

use lineage_proof::record::bytes::{Cursor, Malformed, put_bytes, put_number};
use lineage_proof::value::Map;

use super::Db;
use crate::error::Result;

/// The first byte of what is packed, before the shape's number. No envelope, manifest or parts start with it.
const PACKED: u8 = 0x80;
/// PostgreSQL indexes nothing much longer.
const MAX_SHAPE: usize = 2_000;
const CACHED_SHAPES: usize = 1_024;

/// What stands before each of an envelope's last three values, and after them.
const AT: &str = r#","at":""#;
const LOGGED: &str = r#"","logged":""#;
const COMMITMENT: &str = r#"","parts":"sha256:"#;
const END: &str = r#""}"#;
/// Times take half a byte for each of these. The last parts two times, and fills the last byte.
const TIME_SIGNS: &[u8; 16] = b"0123456789-:.TZ ";

/// The byte that marks the seeded form, and the seed.
const SEED_BYTES: usize = 17;

/// The shape, and the rest.
type Split = (Vec<u8>, Vec<u8>);

/// One column of `entries`.
pub(super) struct Packing {
    split: fn(&[u8]) -> Option<Split>,
    join: fn(&[u8], &[u8]) -> Option<Vec<u8>>,
}

pub(super) const ENVELOPE: Packing = Packing { split: split_envelope, join: join_envelope };
pub(super) const PARTS: Packing =
    Packing { split: |parts| split_parts(parts).ok(), join: |labels, values| join_parts(labels, values).ok() };

/// Those that one connection has met. A committed shape never changes.
#[derive(Default)]
pub(super) struct Shapes {
    by_number: RefCell<Map<u64, Arc<[u8]>>>,
    by_content: RefCell<Map<Vec<u8>, u64>>,
}

impl Shapes {
    /// After a rollback, which may have taken some away.
    pub fn forget(&self) {
        self.by_number.borrow_mut().clear();
        self.by_content.borrow_mut().clear();
    }

    fn make_room(&self) {
        if self.by_number.borrow().len() + self.by_content.borrow().len() >= CACHED_SHAPES {
            self.forget();
        }
    }
}

impl Db {
    pub(super) fn pack(&self, packing: &Packing, bytes: &[u8]) -> Result<Vec<u8>> {
        let is_exact = |(shape, rest): &(Vec<u8>, Vec<u8>)| {
            shape.len() <= MAX_SHAPE && (packing.join)(shape, rest).is_some_and(|joined| joined == bytes)
        };
        let Some((shape, rest)) = (packing.split)(bytes).filter(is_exact) else { return Ok(bytes.into()) };
        let mut packed = Vec::with_capacity(rest.len() + 4);
        packed.push(PACKED);
        put_number(&mut packed, self.number_of(shape)?);
        packed.extend(rest);
        Ok(packed)
    }

    /// What is damaged comes back as it is stored, and fails the check of its entry's hash.
    pub(super) fn unpack(&self, packing: &Packing, stored: &[u8]) -> Result<Vec<u8>> {
        let mut rest = Cursor(stored);
        let number = if rest.byte() == Ok(PACKED) { rest.number::<u64>().ok() } else { None };
        let shape = number.map(|number| self.shape(number)).transpose()?.flatten();
        Ok(shape.and_then(|shape| (packing.join)(&shape, rest.0)).unwrap_or_else(|| stored.into()))
    }

    /// Stores the shape if it is new.
    fn number_of(&self, shape: Vec<u8>) -> Result<u64> {
        if let Some(known) = self.shapes.by_content.borrow().get(&shape) {
            return Ok(*known);
        }
        let number = match self.sql.query("SELECT number FROM shapes WHERE shape = $1", &[shape[..].into()])?.pop() {
            Some(found) => found.index(0)?,
            None => {
                let last = self.sql.query("SELECT number FROM shapes ORDER BY number DESC LIMIT 1", &[])?.pop();
                let number = last.map(|last| last.index(0)).transpose()?.map_or(0, |last| last + 1);
                self.sql.run("INSERT INTO shapes VALUES ($1, $2)", &[number.into(), shape[..].into()])?;
                number
            }
        };
        self.shapes.make_room();
        self.shapes.by_content.borrow_mut().insert(shape, number);
        Ok(number)
    }

    fn shape(&self, number: u64) -> Result<Option<Arc<[u8]>>> {
        if let Some(known) = self.shapes.by_number.borrow().get(&number) {
            return Ok(Some(known.clone()));
        }
        let found = self.sql.query("SELECT shape FROM shapes WHERE number = $1", &[number.into()])?.pop();
        let Some(found) = found else { return Ok(None) };
        let shape: Arc<[u8]> = found.bytes(0)?.into();
        self.shapes.make_room();
        self.shapes.by_number.borrow_mut().insert(number, shape.clone());
        Ok(Some(shape))
    }
}

/// The rest is the commitment's 32 bytes, then `at`, then `logged` if it differs.
fn split_envelope(envelope: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let text = str::from_utf8(envelope).ok()?.strip_suffix(END)?;
    let (text, commitment) = text.split_at_checked(text.len().checked_sub(64)?)?;
    let (shape, times) = text.strip_suffix(COMMITMENT)?.split_once(AT)?;
    let (at, logged) = times.split_once(LOGGED)?;
    let times = if at == logged { at.into() } else { [at, logged].join(" ") };
    let mut rest = hex::decode(commitment).ok()?;
    let half = |sign: u8| TIME_SIGNS.iter().position(|known| *known == sign).map(|half| half as u8);
    for pair in times.as_bytes().chunks(2) {
        rest.push((half(pair[0])? << 4) | half(pair.get(1).copied().unwrap_or(b' '))?);
    }
    Some((shape.into(), rest))
}

fn join_envelope(shape: &[u8], rest: &[u8]) -> Option<Vec<u8>> {
    let (commitment, halves) = rest.split_first_chunk::<32>()?;
    let signs = halves.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| TIME_SIGNS[usize::from(half)]);
    let times: Vec<u8> = signs.collect();
    let mut times = times.trim_ascii_end().splitn(2, |sign| *sign == b' ');
    let at = times.next()?;
    let logged = times.next().unwrap_or(at);
    let commitment = hex::encode(commitment);
    let pieces: [&[u8]; 8] = [
        shape,
        AT.as_bytes(),
        at,
        LOGGED.as_bytes(),
        logged,
        COMMITMENT.as_bytes(),
        commitment.as_bytes(),
        END.as_bytes(),
    ];
    Some(pieces.concat())
}

/// The rest is the seed, then the values. Only the seeded form is packed.
fn split_parts(parts: &[u8]) -> Result<(Vec<u8>, Vec<u8>), Malformed> {
    if parts.first() != Some(&0) {
        return Err(Malformed("the parts are not seeded"));
    }
    let mut cursor = Cursor(parts);
    let mut labels = Vec::with_capacity(256);
    let mut values = Vec::with_capacity(parts.len());
    values.extend_from_slice(cursor.take(SEED_BYTES)?);
    while !cursor.is_empty() {
        labels.extend_from_slice(label(&mut cursor)?);
        put_bytes(&mut values, cursor.bytes()?);
    }
    Ok((labels, values))
}

fn join_parts(labels: &[u8], values: &[u8]) -> Result<Vec<u8>, Malformed> {
    let mut parts = Vec::with_capacity(labels.len() + values.len());
    let (mut labels, mut values) = (Cursor(labels), Cursor(values));
    parts.extend_from_slice(values.take(SEED_BYTES)?);
    while !labels.is_empty() {
        parts.extend_from_slice(label(&mut labels)?);
        put_bytes(&mut parts, values.bytes()?);
    }
    if values.is_empty() { Ok(parts) } else { Err(Malformed("a value has no label")) }
}

/// A tag, a slot and a name.
fn label<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8], Malformed> {
    let start = cursor.0;
    cursor.byte()?;
    cursor.number::<u64>()?;
    cursor.bytes()?;
    Ok(&start[..start.len() - cursor.0.len()])
}
