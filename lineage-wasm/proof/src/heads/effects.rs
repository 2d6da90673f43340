//! What one record does to the index. No part that it needs can be erased, so an erasure moves no cell.

use super::Cell;
use crate::log::Digest;
use crate::record::{Disclosed, Record, Salt};
use crate::value::{Name, RowKey};

/// Stands for an effect id, of any length.
pub type IdHash = [u8; 16];

/// Taken from a whole record.
#[derive(Clone, Debug)]
pub struct Effects {
    pub entry: u64,
    pub(super) salt: Salt,
    pub id: IdHash,
    /// One for each Row and Put part.
    pub(super) links: Vec<Joined>,
    pub(super) reverses: Vec<Name>,
    pub(super) follows: Option<Name>,
}

#[derive(Clone, Debug)]
pub(super) struct Joined {
    pub row: Option<RowKey>,
    pub previous: Option<u64>,
    pub salt_bit: u8,
}

impl Effects {
    pub fn of(record: &Record) -> Self {
        let links = record.parts.iter().filter(|part| part.label.tag.is_link()).zip(&record.salts.link_bits);
        let links = links.map(|(part, salt_bit)| {
            let previous = if let Disclosed::Open(entry) = part.previous() { Some(entry) } else { None };
            Joined { row: part.row(), previous, salt_bit: *salt_bit }
        });
        let is_id = |effect_id: &&Name| !effect_id.is_empty();
        Self {
            entry: record.index,
            salt: record.salts.head,
            id: Self::hash_of(&record.effect_id()),
            links: links.collect(),
            reverses: record.undone().named.into_iter().filter(is_id).cloned().collect(),
            follows: Cell::followed_by(record).filter(is_id).cloned(),
        }
    }

    pub fn hash_of(effect_id: &str) -> IdHash {
        Digest::of(effect_id).0.first_chunk().copied().unwrap_or_default()
    }
}
