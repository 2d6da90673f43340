//! The index's proofs, as a bundle's cover carries them: bytes, in base64.

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};

use super::{Branch, Cell, DomainHead};
use crate::log::Digest;
use crate::record::bundle::{digests, put_digests};
use crate::record::bytes::{Cursor, Malformed, put_bytes, put_number};

/// What a page is sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageProof {
    pub revision: CarriedRevision,
    /// Proves the revision to be the last leaf of the index's checkpoint.
    pub last: Vec<Digest>,
    /// Proves that the bundle's checkpoint extends the main log that the revision names.
    pub consistency: Vec<Digest>,
    pub head: DomainHead,
    pub cells: Vec<CellProof>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellProof {
    pub entry: u64,
    /// Among the domain's cells.
    pub position: u64,
    pub cell: Cell,
    pub proof: Vec<Digest>,
}

/// A revision's bytes, with the way from one domain to its root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CarriedRevision {
    pub leaf: Vec<u8>,
    pub way: Vec<Branch>,
}

/// What an audit is sent with a range of the log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Revisions {
    /// The position of the first, in the index's log.
    pub first: u64,
    pub all: Vec<CarriedRevision>,
}

fn decoded(text: &str) -> Result<Vec<u8>, Malformed> {
    BASE64.decode(text).map_err(|_| Malformed("it is not base64"))
}

impl CarriedRevision {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(out, &self.leaf);
        put_number(out, self.way.len() as u64);
        for branch in &self.way {
            out.push(branch.bit);
            out.extend(branch.other.0);
        }
    }

    fn read(cursor: &mut Cursor) -> Result<Self, Malformed> {
        let mut revision = Self { leaf: cursor.bytes()?.into(), way: Vec::new() };
        for _ in 0..cursor.number::<u32>()? {
            revision.way.push(Branch { bit: cursor.byte()?, other: Digest(cursor.array()?) });
        }
        Ok(revision)
    }
}

impl PageProof {
    pub fn to_text(&self) -> String {
        let mut out = Vec::new();
        self.revision.put(&mut out);
        put_digests(&mut out, &self.last);
        put_digests(&mut out, &self.consistency);
        self.head.put(&mut out);
        for cell in &self.cells {
            put_number(&mut out, cell.entry);
            put_number(&mut out, cell.position);
            cell.cell.put(&mut out);
            put_digests(&mut out, &cell.proof);
        }
        BASE64.encode(out)
    }

    pub fn from_text(text: &str) -> Result<Self, Malformed> {
        let bytes = decoded(text)?;
        let cursor = &mut Cursor(&bytes);
        let mut proof = Self {
            revision: CarriedRevision::read(cursor)?,
            last: digests(cursor)?,
            consistency: digests(cursor)?,
            head: DomainHead::read(cursor)?,
            cells: Vec::new(),
        };
        while !cursor.is_empty() {
            proof.cells.push(CellProof {
                entry: cursor.number()?,
                position: cursor.number()?,
                cell: Cell::read(cursor)?,
                proof: digests(cursor)?,
            });
        }
        Ok(proof)
    }
}

impl Revisions {
    pub fn to_text(&self) -> String {
        let mut out = Vec::new();
        put_number(&mut out, self.first);
        self.all.iter().for_each(|revision| revision.put(&mut out));
        BASE64.encode(out)
    }

    pub fn from_text(text: &str) -> Result<Self, Malformed> {
        let bytes = decoded(text)?;
        let mut cursor = Cursor(&bytes);
        let mut revisions = Self { first: cursor.number()?, all: Vec::new() };
        while !cursor.is_empty() {
            revisions.all.push(CarriedRevision::read(&mut cursor)?);
        }
        Ok(revisions)
    }
}
