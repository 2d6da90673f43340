//! All that concerns one user. It starts from the reach of their erasure, so what is listed is what would be erased.

use std::collections::BTreeSet;

use lineage_proof::record::Disclosed;
use lineage_proof::value::{Name, RowKey, Set};

use super::scope::Reach;
use super::{Scope, Trail};
use crate::domain::Versions;
use crate::engine::{Key, Side};

#[derive(Clone, Debug, Default)]
pub struct Concerning {
    /// The rows that they own, and the ownerless rows that lead to those.
    pub rows: BTreeSet<RowKey>,
    /// The entries that are about them.
    pub own: BTreeSet<u64>,
    /// The entries that are about someone else, and that joined or tried one of their rows, or that they made for that person.
    pub nearby: BTreeSet<u64>,
    /// The roles in which they acted for themselves, in the order first used.
    pub roles: Vec<Name>,
}

impl Concerning {
    pub fn find(versions: &Versions, trail: &dyn Trail, user: &Name) -> Self {
        let scope = Scope::User(user.clone());
        let reach = Reach::of(versions, trail, &scope);
        let mut found = Self { rows: reach.rows().cloned().collect(), ..Self::default() };
        let lineages = found.rows.iter().flat_map(|row| trail.posted(Side::Writers, &Key::Row(row.clone())));
        let mut waiting: BTreeSet<u64> = lineages.chain(reach.seeds.iter().copied()).collect();
        let mut own_ids = Set::default();
        while let Some(entry) = waiting.pop_first() {
            let Some(record) = trail.record(entry).filter(|record| record.kind().is_listed()) else { continue };
            let is_proposer = record.proposer().is(user);
            let role = record.envelope.role.as_ref().and_then(|role| versions.newest().role(role));
            let own_role = role.filter(|role| is_proposer && !role.is_staff());
            if let Some(role) = own_role.filter(|role| !found.roles.contains(&role.name)) {
                found.roles.push(role.name.clone());
            }
            let follows_own = matches!(record.target(), Disclosed::Open(target) if own_ids.contains(target));
            // A domain may declare no owners, and what a user asked for there is still theirs.
            let is_for_themselves = || own_role.is_some() && !reach.names_anothers_row(&record);
            if follows_own || reach.takes(&record, &own_ids) || is_for_themselves() {
                let later = trail.posted(Side::Writers, &Key::Effect(record.effect_id()));
                waiting.extend(later.into_iter().filter(|later| *later > entry));
                own_ids.insert(record.effect_id());
                found.own.insert(entry);
            } else if is_proposer || Reach::rows_named(&record).any(|row| reach.has(&row)) {
                found.nearby.insert(entry);
            }
        }
        found
    }
}
