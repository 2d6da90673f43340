//! A state held in memory, with its indexes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::StateMut;
use crate::rules::State;
use crate::rules::index::{Group, Index, Lookup, UNPLACED};
use crate::value::{Map, Name, Row, RowKey, Set};

#[derive(Clone, Debug, Default)]
pub struct MemoryState {
    rows: Map<Name, Map<Name, Arc<Row>>>,
    indexes: Arc<[Index]>,
    groups: Map<Group, BTreeSet<(i64, Name)>>,
    standing: Set<Name>,
}

impl MemoryState {
    pub fn new(indexes: &Arc<[Index]>) -> Self {
        Self { indexes: indexes.clone(), ..Self::default() }
    }

    /// Takes the indexes of a new domain version.
    pub fn reindex(&mut self, indexes: &Arc<[Index]>) {
        if self.indexes != *indexes {
            let rows = std::mem::take(&mut self.rows);
            (self.indexes, self.groups) = (indexes.clone(), Map::default());
            rows.into_values().flat_map(Map::into_values).for_each(|row| self.put(Arc::unwrap_or_clone(row)));
        }
    }

    /// Every row, in no order.
    pub fn rows(&self) -> impl Iterator<Item = &Arc<Row>> {
        self.rows.values().flat_map(Map::values)
    }
}

impl State for MemoryState {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.rows.get(&key.entity)?.get(&key.id).cloned()
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        let Some(rows) = self.rows.get(entity) else { return Vec::new() };
        let Some(lookup) = lookup.filter(|lookup| self.indexes.contains(&lookup.index)) else {
            return rows.values().cloned().collect();
        };
        let Some(group) = self.groups.get(&lookup.group) else { return Vec::new() };
        let unplaced = group.iter().take_while(|(position, _)| *position == UNPLACED);
        let placed = group.range(((*lookup.positions.start()).max(UNPLACED + 1), Name::default())..);
        let placed = placed.take_while(|(position, _)| position <= lookup.positions.end());
        unplaced.chain(placed).filter_map(|(_, id)| rows.get(id).cloned()).collect()
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.standing.contains(effect_id)
    }
}

impl StateMut for MemoryState {
    fn put(&mut self, row: Row) {
        let (rows, row) = (self.rows.entry(row.key.entity.clone()).or_default(), Arc::new(row));
        let old = rows.insert(row.key.id.clone(), row.clone());
        for index in self.indexes.iter().filter(|index| index.entity == row.key.entity) {
            if let Some(old) = &old {
                if index.fields().all(|field| old.get(field) == row.get(field)) {
                    continue;
                }
                let (group, position) = index.place(old);
                self.groups.get_mut(&group).map(|members| members.remove(&(position, row.key.id.clone())));
            }
            let (group, position) = index.place(&row);
            self.groups.entry(group).or_default().insert((position, row.key.id.clone()));
        }
    }

    fn set_standing(&mut self, effect_id: Name, stands: bool) {
        if stands {
            self.standing.insert(effect_id);
        } else {
            self.standing.remove(&effect_id);
        }
    }
}
