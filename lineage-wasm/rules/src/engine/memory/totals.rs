//! The running totals of a state in memory. A group's is made when it is first asked for, and kept from then on.

use std::collections::BTreeSet;
use std::sync::Arc;

use lineage_proof::value::{Map, Row};

use crate::language::index::Group;
use crate::language::running::{RunningTotal, Subtotal};

#[derive(Clone, Debug, Default)]
pub(super) struct Totals(Vec<(Arc<RunningTotal>, Map<Group, GroupTotal>)>);

#[derive(Clone, Debug, Default)]
pub(super) struct GroupTotal {
    pub subtotal: Subtotal,
    /// The rows whose share is a term: when each was added, and its position in its table.
    pub members: BTreeSet<((u64, u32), u32)>,
}

impl GroupTotal {
    pub fn add(&mut self, total: &RunningTotal, position: u32, row: &Arc<Row>) {
        let Some(share) = total.share(row) else { return };
        self.subtotal.add(share);
        if share.is_term() {
            self.members.insert((row.born, position));
        }
    }

    fn remove(&mut self, total: &RunningTotal, position: u32, row: &Arc<Row>) {
        let Some(share) = total.share(row) else { return };
        self.subtotal.remove(share);
        self.members.remove(&(row.born, position));
    }
}

impl Totals {
    pub fn groups_of(&mut self, total: &Arc<RunningTotal>) -> &mut Map<Group, GroupTotal> {
        let at = self.0.iter().position(|(known, _)| known == total).unwrap_or_else(|| {
            self.0.push((total.clone(), Map::default()));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }

    /// Takes a change to the row at `position`.
    pub fn replace(&mut self, position: u32, old: Option<&Arc<Row>>, new: &Arc<Row>) {
        for (total, groups) in self.0.iter_mut().filter(|(total, _)| total.index.entity == new.key.entity) {
            if let Some(old) = old
                && let Some(group) = groups.get_mut(&total.group_of(old))
            {
                group.remove(total, position, old);
            }
            if let Some(group) = groups.get_mut(&total.group_of(new)) {
                group.add(total, position, new);
            }
        }
    }
}
