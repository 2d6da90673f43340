//! Decisions that fell, each under the one that caused it.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record};
use lineage_proof::value::{Map, Name, Set, Value};
use serde::Serialize;

use super::Item;

/// JSON readers limit nesting, so a longer chain of causes goes on as a list at this depth.
const MAX_DEPTH: usize = 40;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Cascade {
    pub effect_id: Name,
    pub failed_check: Value,
    #[cfg_attr(feature = "openapi", schema(no_recursion))]
    pub cascade: Vec<Cascade>,
}

impl Cascade {
    /// From each decision, its failed check and its cause, in log order. One whose cause is not listed stands at the top.
    pub fn tree(mut fallen: Vec<(Name, Value, Option<Name>)>) -> Vec<Self> {
        let mut placed: Map<Name, (usize, Option<Name>)> = Map::default();
        for (effect_id, _, under) in &mut fallen {
            let (depth, parent) = match under.as_ref().and_then(|under| placed.get(under)) {
                None => (1, None),
                Some(deepest @ (MAX_DEPTH, _)) => deepest.clone(),
                Some((depth, _)) => (depth + 1, under.clone()),
            };
            under.clone_from(&parent);
            placed.insert(effect_id.clone(), (depth, parent));
        }
        // A cause precedes what fell under it, so the tree is built from the end, without recursion.
        let (mut beneath, mut top) = (Map::<Name, Vec<Self>>::default(), Vec::new());
        for (effect_id, failed_check, under) in fallen.into_iter().rev() {
            let cascade = beneath.remove(&effect_id).unwrap_or_default().into_iter().rev().collect();
            let siblings = under.map_or(&mut top, |under| beneath.entry(under).or_default());
            siblings.push(Self { effect_id, failed_check, cascade });
        }
        top.into_iter().rev().collect()
    }

    /// What a reversal sealed, as far as the reader sees it.
    pub(super) fn of(record: &Record) -> Vec<Self> {
        let fallen = record.reversal().into_iter().flat_map(|reversal| reversal.fallen).filter_map(|fallen| {
            let Disclosed::Open(fallen) = fallen else { return None };
            let under = if let Disclosed::Open(under) = fallen.under { Some(under.clone()) } else { None };
            Some((fallen.effect_id.clone(), fallen.failed_check.into(), under))
        });
        Self::tree(fallen.collect())
    }

    /// The recorded decisions among `items` that descend from `root` by `parent`. Their source named no cascade.
    pub fn inferred(root: &Name, items: &[Item]) -> Vec<Self> {
        let mut family: Set<_> = [root].into_iter().collect();
        let recorded = items.iter().filter(|item| item.kind == Kind::Recorded && item.effect_id != *root);
        let descendants = recorded.filter_map(|item| {
            let parent = item.parent.as_text().filter(|parent| family.contains(parent))?;
            family.insert(&item.effect_id);
            Some((item.effect_id.clone(), item.failed_check.clone().into(), Some(parent.clone())))
        });
        Self::tree(descendants.collect())
    }
}
