//! The protected fields of a row, as they stood at an earlier entry.

use std::sync::Arc;

use lineage_explain::document::facets::Attribute;
use lineage_proof::value::{Map, Row, RowKey};
use lineage_rules::domain::Versions;
use lineage_rules::engine::{Key, fold_row};
use lineage_rules::language::State;

use super::Book;
use crate::error::Result;
use crate::store::Order;

const KEPT_ROWS: usize = 100_000;

/// It reads a row's lineage once, however many of its decisions ask.
pub struct PastRows {
    pub attributes: Vec<Attribute>,
    /// By row: each state of its protected fields, oldest first. A state's `last` is the entry that brought it.
    states: Map<RowKey, Vec<Arc<Row>>>,
}

impl PastRows {
    pub fn new(versions: &Versions) -> Self {
        Self { attributes: Attribute::all(versions), states: Map::default() }
    }

    /// The row just after `entry`. Unfiltered, so only for a reader who audits.
    pub fn at(&mut self, book: &Book, key: &RowKey, entry: u64) -> Option<Arc<Row>> {
        let current = book.row(key)?;
        if current.last <= entry {
            return Some(current);
        }
        if !self.states.contains_key(key) {
            if self.states.len() == KEPT_ROWS {
                self.states.clear();
            }
            let states = book.snapshot.or_note(self.history(book, key));
            self.states.insert(key.clone(), states);
        }
        self.states.get(key)?.iter().rfind(|state| state.last <= entry).cloned()
    }

    fn history(&self, book: &Book, key: &RowKey) -> Result<Vec<Arc<Row>>> {
        let protected = self.attributes.iter().filter(|attribute| attribute.entity.as_ref() == Some(&key.entity));
        let mut row = Row::ghost(key.clone());
        let mut states: Vec<Arc<Row>> = Vec::new();
        for stored in book.lineage(&Key::Row(key.clone()), 0..u64::MAX, Order::Oldest) {
            fold_row(&mut row, &stored?.record);
            let names = protected.clone().map(|attribute| &attribute.field.name);
            let fields: Vec<_> = names.map(|name| (name.clone(), row.get(name).clone())).collect();
            if states.last().is_none_or(|state| state.life != row.life || state.fields != fields) {
                states.push(Row { life: row.life, last: row.last, fields, ..Row::ghost(key.clone()) }.into());
            }
        }
        Ok(states)
    }
}
