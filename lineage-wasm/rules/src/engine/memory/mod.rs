//! A state held in memory, with its indexes.

mod standing;
mod table;
mod totals;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use lineage_proof::value::{Map, Name, Row, RowKey};
use standing::StandingSet;
use table::Table;
use totals::{GroupTotal, Totals};

use super::StateMut;
use crate::language::index::{Group, Index, Lookup, UNPLACED};
use crate::language::running::{Kept, RunningTotal};
use crate::language::{MAX_CONTRIBUTORS, State};

/// How many rows stay unpacked, since a decision reads the same few again and again.
const RECENT: usize = 256;

/// Each member's place in its group, and its position in its table.
type Groups = Map<Group, BTreeSet<(i64, u32)>>;

/// A row, and its position in its table.
type Placed = (u32, Arc<Row>);

#[derive(Clone, Debug)]
pub struct MemoryState {
    tables: Map<Name, Table>,
    /// By the hash of the id.
    recent: RefCell<Vec<Option<Placed>>>,
    /// An index is built when it is first used, and many never are.
    indexes: Vec<(Index, OnceCell<Groups>)>,
    totals: RefCell<Totals>,
    standing: StandingSet,
}

fn slot(id: &[u8]) -> usize {
    FixedState::default().hash_one(id) as usize % RECENT
}

impl Default for MemoryState {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl MemoryState {
    pub fn new(indexes: &[Index]) -> Self {
        let indexes = indexes.iter().map(|index| (index.clone(), OnceCell::new())).collect();
        Self {
            tables: Map::default(),
            recent: vec![None; RECENT].into(),
            indexes,
            totals: RefCell::default(),
            standing: StandingSet::default(),
        }
    }

    /// Takes the indexes of a new domain version.
    pub fn reindex(&mut self, indexes: &[Index]) {
        self.totals.take();
        let mut built: Map<_, _> = self.indexes.drain(..).collect();
        self.indexes.extend(indexes.iter().map(|index| (index.clone(), built.remove(index).unwrap_or_default())));
    }

    pub fn rows(&self) -> impl Iterator<Item = Arc<Row>> {
        self.tables.iter().flat_map(|(entity, table)| (0..table.count()).filter_map(|at| self.at(entity, table, at)))
    }

    fn recall(&self, entity: &Name, id: &[u8]) -> Option<Placed> {
        let recent = self.recent.borrow();
        recent[slot(id)].as_ref().filter(|(_, row)| row.key.id.as_bytes() == id && row.key.entity == *entity).cloned()
    }

    fn remember(&self, position: u32, row: Row) -> Arc<Row> {
        let row = Arc::new(row);
        self.recent.borrow_mut()[slot(row.key.id.as_bytes())] = Some((position, row.clone()));
        row
    }

    fn at(&self, entity: &Name, table: &Table, position: u32) -> Option<Arc<Row>> {
        let recalled = self.recall(entity, table.id(position)).map(|(_, row)| row);
        recalled.or_else(|| Some(self.remember(position, table.unpack(entity, position).ok()?)))
    }

    fn find(&self, RowKey { entity, id }: &RowKey) -> Option<Placed> {
        self.recall(entity, id.as_bytes()).or_else(|| {
            let table = self.tables.get(entity)?;
            let position = table.position(id)?;
            Some((position, self.remember(position, table.unpack(entity, position).ok()?)))
        })
    }

    fn groups(&self, index: &Index, table: &Table) -> Groups {
        let mut groups = Groups::default();
        for (position, row) in (0..table.count()).filter_map(|at| Some((at, self.at(&index.entity, table, at)?))) {
            let (group, place) = index.place(&row);
            groups.entry(group).or_default().insert((place, position));
        }
        groups
    }
}

impl State for MemoryState {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.find(key).map(|(_, row)| row)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        let Some(table) = self.tables.get(entity) else { return Vec::new() };
        let kept = lookup.and_then(|lookup| self.indexes.iter().find(|(index, _)| *index == lookup.index));
        let Some((lookup, (index, groups))) = lookup.zip(kept) else {
            return (0..table.count()).filter_map(|position| self.at(entity, table, position)).collect();
        };
        let Some(group) = groups.get_or_init(|| self.groups(index, table)).get(&lookup.group) else {
            return Vec::new();
        };
        let unplaced = group.iter().take_while(|(place, _)| *place == UNPLACED);
        let placed = group.range(((*lookup.positions.start()).max(UNPLACED + 1), 0)..);
        let placed = placed.take_while(|(place, _)| place <= lookup.positions.end());
        unplaced.chain(placed).filter_map(|(_, position)| self.at(entity, table, *position)).collect()
    }

    fn kept(&self, total: &Arc<RunningTotal>, lookup: &Lookup, first: usize) -> Option<Kept> {
        let entity = &lookup.index.entity;
        let table = self.tables.get(entity)?;
        let (index, groups) = self.indexes.iter().find(|(index, _)| *index == lookup.index)?;
        let members = groups.get_or_init(|| self.groups(index, table)).get(&lookup.group)?;
        // A small group costs no more to scan than to list, and there may be a million of those.
        if members.len() <= MAX_CONTRIBUTORS {
            return None;
        }
        let mut totals = self.totals.borrow_mut();
        let group = totals.groups_of(total).entry(lookup.group.clone()).or_insert_with(|| {
            let mut group = GroupTotal::default();
            for (_, position) in members {
                self.at(entity, table, *position).inspect(|row| group.add(total, *position, row));
            }
            group
        });
        let first = group.members.iter().take(first).filter_map(|(_, position)| self.at(entity, table, *position));
        Some(Kept { subtotal: group.subtotal.clone(), first: first.collect() })
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.standing.contains(effect_id.as_bytes())
    }
}

impl StateMut for MemoryState {
    fn put(&mut self, row: Row) {
        let ((position, old), entity) = (self.find(&row.key).unzip(), &row.key.entity);
        let position = self.tables.entry(entity.clone()).or_default().put(position, &row);
        for (index, groups) in self.indexes.iter_mut().filter(|(index, _)| index.entity == *entity) {
            let Some(groups) = groups.get_mut() else { continue };
            if let Some(old) = &old {
                if index.fields().all(|field| old.get(field) == row.get(field)) {
                    continue;
                }
                let (group, place) = index.place(old);
                groups.get_mut(&group).map(|members| members.remove(&(place, position)));
            }
            let (group, place) = index.place(&row);
            groups.entry(group).or_default().insert((place, position));
        }
        let row = self.remember(position, row);
        self.totals.get_mut().replace(position, old.as_ref(), &row);
    }

    fn set_standing(&mut self, effect_id: Name, stands: bool) {
        self.standing.set(effect_id.as_bytes(), stands);
    }
}

#[cfg(test)]
mod tests {
    use lineage_proof::value::{Life, Value};

    use super::*;

    #[test]
    fn a_row_reads_and_moves_the_same_once_it_is_packed() {
        let index = Index::on(&"Order".into(), &"account".into());
        let order = |n: u64, account: u64| {
            let mut fields = vec![("account".into(), account.into()), (format!("f{}", n % 3).into(), Value::ERASED)];
            fields.rotate_left(n as usize % 2);
            let (added_by, owner) = ((n - n % 2).to_string().into(), (n > 5).then(|| "ann".into()));
            let key = RowKey::new("Order", n.to_string());
            Row { key, life: Life::Live, born: (n, 1), added_by, last: n, owner, fields }
        };
        let (mut state, all) = (MemoryState::new(std::slice::from_ref(&index)), 0..10 * RECENT as u64);
        let members = |state: &MemoryState, account: u64| {
            state.scan(&index.entity, Some(&index.lookup(&[Value::from(account)]))).len()
        };
        all.clone().for_each(|n| state.put(order(n, n)));
        all.for_each(|n| assert_eq!(*state.row(&order(n, n).key).unwrap(), order(n, n)));
        assert_eq!((members(&state, 3), members(&state, 4)), (1, 1));
        state.put(order(3, 4));
        assert_eq!((members(&state, 3), members(&state, 4)), (0, 2));
    }
}
