//! What has followed one record.

use crate::log::Kind;
use crate::record::bytes::{Cursor, Malformed, put_bytes, put_number};
use crate::record::{Disclosed, Draft, Record, Salt};
use crate::value::{Name, RowKey};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub is_reversed: bool,
    /// How many later records [follow](Self::followed_by) it.
    pub followers: u64,
    /// For each Row and Put part, 1 if a later record joins that row, XOR a bit of the part's salt. So it tells
    /// nothing to a reader from whom the part is withheld.
    pub links: Vec<u8>,
}

impl Cell {
    /// The decision in whose cell a record counts: that of a step in a case, or of a review's decision. Whatever only
    /// staff see is of another kind, and moves no cell.
    pub fn followed_by(record: &Draft) -> Option<&Name> {
        let counts = record.kind().is_case_step() || record.kind() == Kind::Decision;
        match record.target() {
            Disclosed::Open(target) if counts => Some(target),
            _ => None,
        }
    }

    /// The cell of `decision`, less its links, if `held` were all that the first `size` entries hold about it.
    pub fn given(decision: &Record, held: &[&Record], size: u64) -> Self {
        let effect_id = decision.effect_id();
        let mut cell = Self::default();
        for record in held.iter().filter(|record| decision.index < record.index && record.index < size) {
            cell.is_reversed |= record.undone().named.contains(&&effect_id);
            cell.followers += u64::from(Self::followed_by(record) == Some(&effect_id));
        }
        cell
    }

    /// Whether a later record joins `row`, which `record` is shown to join.
    pub fn is_continued(&self, record: &Record, row: &RowKey) -> bool {
        let links = record.parts.iter().filter(|part| part.label.tag.is_link());
        let mut of_row = links.enumerate().filter(|(_, part)| part.row().as_ref() == Some(row));
        of_row.any(|(position, _)| self.links.get(position) != record.salts.link_bits.get(position))
    }

    /// The bytes that are hashed. The salt keeps them from whoever does not see the record.
    pub fn put_leaf(&self, out: &mut Vec<u8>, salt: &Salt, entry: u64) {
        out.extend(salt);
        put_number(out, entry);
        self.put(out);
    }

    pub(super) fn put(&self, out: &mut Vec<u8>) {
        out.push(self.is_reversed.into());
        put_number(out, self.followers);
        put_bytes(out, &self.links);
    }

    pub(super) fn read(cursor: &mut Cursor) -> Result<Self, Malformed> {
        Ok(Self { is_reversed: cursor.byte()? != 0, followers: cursor.number()?, links: cursor.bytes()?.into() })
    }
}
