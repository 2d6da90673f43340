//! A run of postings in order, as one stored row.

use lineage_proof::record::bytes::put_number;

use crate::error::Result;
use crate::store::sql::Cells;

/// A block ends once it has this many bytes, so that four fill one of SQLite's pages.
const FULL: usize = 980;

/// A key, and an entry under it.
pub(super) type Posted = (i64, u64);

const START: Posted = (i64::MIN, 0);

/// For each posting, two numbers: its key less the one before, then its entry, less the one before if the key is the same.
pub(super) struct Block {
    pub last: Posted,
    pub bytes: Vec<u8>,
}

impl Block {
    /// `postings` must be in order.
    pub fn pack(postings: &[Posted]) -> Vec<Self> {
        let empty = || Self { last: START, bytes: Vec::with_capacity(FULL + 20) };
        let mut blocks = Vec::new();
        let mut block = empty();
        for &(key, entry) in postings {
            let step = key.abs_diff(block.last.0);
            put_number(&mut block.bytes, step);
            put_number(&mut block.bytes, if step == 0 { entry - block.last.1 } else { entry });
            block.last = (key, entry);
            if block.bytes.len() >= FULL {
                blocks.push(std::mem::replace(&mut block, empty()));
            }
        }
        blocks.extend((!block.bytes.is_empty()).then_some(block));
        blocks
    }

    /// From the columns `key`, `entry` and `block`.
    pub fn read(row: &Cells) -> Result<Self> {
        Ok(Self { last: (row.int(0)?, row.index(1)?), bytes: row.bytes(2)?.into() })
    }

    /// Of a damaged block, as many as can be read.
    pub fn postings(&self) -> impl Iterator<Item = Posted> {
        let (mut bytes, mut last) = (self.bytes.iter(), START);
        std::iter::from_fn(move || {
            let (step, entry) = (number(&mut bytes)?, number(&mut bytes)?);
            last = (last.0.checked_add_unsigned(step)?, if step == 0 { last.1.checked_add(entry)? } else { entry });
            Some(last)
        })
    }
}

/// As `Cursor::number`, in a fraction of its time. Every lookup reads a few hundred.
fn number(bytes: &mut std::slice::Iter<u8>) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    while shift < u64::BITS {
        let byte = *bytes.next()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
    None
}
