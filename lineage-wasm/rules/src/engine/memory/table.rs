//! One entity's rows, packed into about 100 bytes each, so that a million fit in a tab.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use indexmap::IndexSet;
use lineage_proof::record::bytes::{Cursor, Malformed, put_bytes, put_number, put_value};
use lineage_proof::value::{Life, Name, Row, RowKey};

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    /// Each starts with its id. A row keeps its position.
    rows: Vec<Box<[u8]>>,
    positions: HashTable<u32>,
    hasher: RandomState,
    /// A packed field is named by its number here.
    fields: IndexSet<Name, RandomState>,
}

pub(super) fn id_of(packed: &[u8]) -> &[u8] {
    Cursor(packed).bytes().unwrap_or_default()
}

impl Table {
    pub fn count(&self) -> u32 {
        self.rows.len() as u32
    }

    pub fn id(&self, position: u32) -> &[u8] {
        id_of(&self.rows[position as usize])
    }

    pub fn position(&self, id: &str) -> Option<u32> {
        self.positions.find(self.hasher.hash_one(id.as_bytes()), |at| self.id(*at) == id.as_bytes()).copied()
    }

    /// `position` is where the row is already, if it is. Gives where it is now.
    pub fn put(&mut self, position: Option<u32>, row: &Row) -> u32 {
        let (packed, next) = (self.pack(row), self.count());
        match position {
            Some(position) => self.rows[position as usize] = packed,
            None => {
                self.rows.push(packed);
                let hash = |at: &u32| self.hasher.hash_one(id_of(&self.rows[*at as usize]));
                self.positions.insert_unique(hash(&next), next, hash);
            }
        }
        position.unwrap_or(next)
    }

    fn pack(&mut self, row: &Row) -> Box<[u8]> {
        let mut out = Vec::with_capacity(256);
        put_bytes(&mut out, row.key.id.as_bytes());
        // Most rows are named after the decision that added them.
        let added_by = Some(&row.added_by).filter(|added_by| **added_by != row.key.id);
        out.push(row.life as u8);
        [row.born.0, row.born.1.into(), row.last].into_iter().for_each(|number| put_number(&mut out, number));
        [added_by, row.owner.as_ref()].into_iter().for_each(|name| put_value(&mut out, &name.cloned().into()));
        for (guess, (name, value)) in row.fields.iter().enumerate() {
            let is_usual = self.fields.get_index(guess) == Some(name);
            put_number(&mut out, if is_usual { guess } else { self.fields.insert_full(name.clone()).0 } as u64);
            put_value(&mut out, value);
        }
        out[..].into()
    }

    pub fn unpack(&self, entity: &Name, position: u32) -> Result<Row, Malformed> {
        let (mut rest, unknown) = (Cursor(&self.rows[position as usize]), Malformed("a row cannot be read"));
        let key = RowKey { entity: entity.clone(), id: rest.text()?.into() };
        let life = *[Life::Ghost, Life::Live, Life::Removed].get(usize::from(rest.byte()?)).ok_or(unknown)?;
        let (born, last) = ((rest.number()?, rest.number()?), rest.number()?);
        let (added_by, owner) = (rest.value()?.as_text().unwrap_or(&key.id).clone(), rest.value()?.as_text().cloned());
        let mut fields = Vec::with_capacity(8);
        while !rest.is_empty() {
            fields.push((self.fields.get_index(rest.number()?).ok_or(unknown)?.clone(), rest.value()?));
        }
        Ok(Row { key, life, born, added_by, last, owner, fields })
    }
}
