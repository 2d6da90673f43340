//! A state held in memory, with its indexes.
//!
//! A row that has not changed for a while is kept as bytes, in a fifth of the space, so that a million fit in a tab.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use indexmap::IndexMap;

use super::StateMut;
use crate::record::bytes::{Cursor, put_row};
use crate::rules::State;
use crate::rules::index::{Group, Index, Lookup, UNPLACED};
use crate::value::{Map, Name, Row, RowKey, Set};

/// How many of the latest writes stay ready to read.
const WARM: usize = 16_384;

#[derive(Clone, Debug)]
enum Kept {
    Warm(Arc<Row>),
    Cold(Box<[u8]>),
}

type Table = IndexMap<Name, Kept, foldhash::fast::RandomState>;

#[derive(Clone, Debug, Default)]
pub struct MemoryState {
    tables: IndexMap<Name, Table, foldhash::fast::RandomState>,
    /// Table, position and `last` of the latest writes.
    written: VecDeque<(usize, usize, u64)>,
    indexes: Arc<[Index]>,
    /// Each member's place in its group, and its position in its table.
    groups: Map<Group, BTreeSet<(i64, u32)>>,
    standing: Set<Name>,
}

fn thaw(entity: &Name, (id, kept): (&Name, &Kept)) -> Option<Arc<Row>> {
    match kept {
        Kept::Warm(row) => Some(row.clone()),
        Kept::Cold(bytes) => Cursor(bytes).row(RowKey { entity: entity.clone(), id: id.clone() }).ok().map(Arc::new),
    }
}

impl MemoryState {
    pub fn new(indexes: &Arc<[Index]>) -> Self {
        Self { indexes: indexes.clone(), ..Self::default() }
    }

    /// Takes the indexes of a new domain version.
    pub fn reindex(&mut self, indexes: &Arc<[Index]>) {
        if self.indexes == *indexes {
            return;
        }
        (self.indexes, self.groups) = (indexes.clone(), Map::default());
        for index in indexes.iter() {
            let rows = self.tables.get(&index.entity).into_iter().flatten().zip(0..);
            for (row, position) in rows.filter_map(|(entry, position)| Some((thaw(&index.entity, entry)?, position))) {
                let (group, place) = index.place(&row);
                self.groups.entry(group).or_default().insert((place, position));
            }
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = Arc<Row>> {
        self.tables.iter().flat_map(|(entity, table)| table.iter().filter_map(move |entry| thaw(entity, entry)))
    }

    fn freeze_oldest(&mut self) -> Option<()> {
        let (table, position, last) = self.written.pop_front()?;
        let (_, kept) = self.tables.get_index_mut(table)?.1.get_index_mut(position)?;
        if let Kept::Warm(row) = kept
            && row.last == last
        {
            let mut bytes = Vec::with_capacity(256);
            put_row(&mut bytes, row);
            *kept = Kept::Cold(bytes[..].into());
        }
        Some(())
    }
}

impl State for MemoryState {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        thaw(&key.entity, self.tables.get(&key.entity)?.get_key_value(&key.id)?)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        let Some(table) = self.tables.get(entity) else { return Vec::new() };
        let Some(lookup) = lookup.filter(|lookup| self.indexes.contains(&lookup.index)) else {
            return table.iter().filter_map(|entry| thaw(entity, entry)).collect();
        };
        let Some(group) = self.groups.get(&lookup.group) else { return Vec::new() };
        let unplaced = group.iter().take_while(|(place, _)| *place == UNPLACED);
        let placed = group.range(((*lookup.positions.start()).max(UNPLACED + 1), 0)..);
        let placed = placed.take_while(|(place, _)| place <= lookup.positions.end());
        unplaced.chain(placed).filter_map(|(_, position)| thaw(entity, table.get_index(*position as usize)?)).collect()
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.standing.contains(effect_id)
    }
}

impl StateMut for MemoryState {
    fn put(&mut self, row: Row) {
        let (entry, row) = (self.tables.entry(row.key.entity.clone()), Arc::new(row));
        let (table, RowKey { entity, id }) = (entry.index(), &row.key);
        let (position, old) = entry.or_default().insert_full(id.clone(), Kept::Warm(row.clone()));
        let old = old.and_then(|old| thaw(entity, (id, &old)));
        for index in self.indexes.iter().filter(|index| index.entity == *entity) {
            if let Some(old) = &old {
                if index.fields().all(|field| old.get(field) == row.get(field)) {
                    continue;
                }
                let (group, place) = index.place(old);
                self.groups.get_mut(&group).map(|members| members.remove(&(place, position as u32)));
            }
            let (group, place) = index.place(&row);
            self.groups.entry(group).or_default().insert((place, position as u32));
        }
        self.written.push_back((table, position, row.last));
        if self.written.len() > WARM {
            self.freeze_oldest();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Life, Value};

    #[test]
    fn a_row_reads_and_moves_the_same_once_it_is_kept_as_bytes() {
        let index = Index::on(&"Order".into(), &"account".into());
        let order = |n: u64, account: u64| {
            let fields = vec![("account".into(), account.into())];
            Row { life: Life::Live, last: n, fields, ..Row::ghost(RowKey::new("Order", n.to_string())) }
        };
        let mut state = MemoryState::new(&[index.clone()].into());
        (0..WARM as u64 + 10).for_each(|n| state.put(order(n, n)));
        assert!(matches!(state.tables[0][3], Kept::Cold(_)));
        assert_eq!(*state.row(&order(3, 3).key).unwrap(), order(3, 3));
        state.put(order(3, 4));
        let members = |account: u64| state.scan(&index.entity, Some(&index.lookup(&[Value::from(account)]))).len();
        assert_eq!((members(3), members(4)), (0, 2));
    }
}
