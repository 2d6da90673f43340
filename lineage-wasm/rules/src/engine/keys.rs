//! What a decision depends on. A store posts each record under these keys, so that a what-if fetches only what it needs.

use std::cell::RefCell;
use std::sync::Arc;

use lineage_proof::record::{Disclosed, Draft};
use lineage_proof::value::{Life, Name, Row, RowKey, Set};
use serde::{Deserialize, Serialize};

use crate::language::State;
use crate::language::index::{Group, Index, Lookup};
use crate::language::running::{Kept, RunningTotal};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    /// A row, whether or not it exists.
    Row(RowKey),
    /// The rows of an entity that an index lookup would match.
    Group(Name, Group),
    /// Every row of an entity.
    Entity(Name),
    /// Whether a decision stands.
    Effect(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The records that made it what it is. For many rows, the lineage of each that was ever among them.
    Writers,
    /// The records whose outcome may depend on it. For a row, its lineage too.
    Readers,
}

pub type Need = (Side, Key);

impl Key {
    /// The keys whose readers may notice a change to this row.
    pub fn around(row: &Row, indexes: &[Index]) -> Vec<Self> {
        let entity = &row.key.entity;
        let groups = indexes.iter().filter(|index| index.entity == *entity);
        let groups = groups.map(|index| Self::Group(entity.clone(), index.place(row).0));
        groups.chain([Self::Entity(entity.clone())]).filter(|_| row.life != Life::Ghost).collect()
    }

    /// The entity, if it stands for many rows.
    pub fn crowd(&self) -> Option<&Name> {
        if let Self::Group(entity, _) | Self::Entity(entity) = self { Some(entity) } else { None }
    }
}

/// Where a record is posted, given what deciding it read. A row's joining a group is posted as the row is stored.
pub fn postings(draft: &Draft, reads: Set<Key>) -> Set<Need> {
    let own = Some(draft.effect_id()).filter(|effect_id| !effect_id.is_empty());
    let concerned = draft.concerns().into_iter().filter_map(|decision| match decision {
        Disclosed::Open(effect_id) => Some(effect_id.clone()),
        _ => None,
    });
    let effects = own.into_iter().chain(concerned).map(Key::Effect);
    let written: Set<Key> = draft.links().map(|link| Key::Row(link.row)).chain(effects).collect();
    let read = reads.into_iter().filter(|key| !matches!(key, Key::Row(_)) || !written.contains(key));
    read.map(|key| (Side::Readers, key)).chain(written.iter().map(|key| (Side::Writers, key.clone()))).collect()
}

/// A state that notes what is asked of it.
pub struct Tracked<'a> {
    state: &'a dyn State,
    indexes: &'a [Index],
    reads: RefCell<Set<Key>>,
}

impl<'a> Tracked<'a> {
    pub fn new(state: &'a dyn State, indexes: &'a [Index]) -> Self {
        Self { state, indexes, reads: RefCell::default() }
    }

    pub fn into_reads(self) -> Set<Key> {
        self.reads.into_inner()
    }

    fn note_scan(&self, entity: &Name, lookup: Option<&Lookup>) {
        let indexed = lookup.filter(|lookup| self.indexes.contains(&lookup.index));
        let key =
            indexed.map_or(Key::Entity(entity.clone()), |lookup| Key::Group(entity.clone(), lookup.group.clone()));
        self.reads.borrow_mut().insert(key);
    }
}

impl State for Tracked<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.reads.borrow_mut().insert(Key::Row(key.clone()));
        self.state.row(key)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        self.note_scan(entity, lookup);
        self.state.scan(entity, lookup)
    }

    fn kept(&self, total: &Arc<RunningTotal>, lookup: &Lookup, first: usize) -> Option<Kept> {
        self.note_scan(&lookup.index.entity, Some(lookup));
        self.state.kept(total, lookup, first)
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.reads.borrow_mut().insert(Key::Effect(effect_id.clone()));
        self.state.stands(effect_id)
    }
}
