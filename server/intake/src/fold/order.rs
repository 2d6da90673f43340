//! The order in which Fold applies effects: by time, each followed at once by its descendants.

use lineage_proof::value::Map;

use super::source::Effect;

/// Unconfirmed effects take their places too, and never move a confirmed one.
pub fn causal(mut effects: Vec<Effect>) -> Vec<Effect> {
    effects.sort_by_key(|effect| effect.at);
    let positions: Map<_, _> = effects.iter().enumerate().map(|(position, effect)| (&effect.id, position)).collect();
    let (mut children, mut pending) = (vec![Vec::new(); effects.len()], Vec::new());
    for (position, effect) in effects.iter().enumerate().rev() {
        let parent = effect.parent.as_ref().and_then(|id| positions.get(id).copied());
        match parent.filter(|parent| effects[*parent].is_confirmed() || !effect.is_confirmed()) {
            Some(parent) => children[parent].push(position),
            None => pending.push(position),
        }
    }
    let mut order = Vec::with_capacity(effects.len());
    while let Some(position) = pending.pop() {
        order.push(position);
        pending.append(&mut children[position]);
    }
    let mut left: Vec<_> = effects.into_iter().map(Some).collect();
    let mut ordered: Vec<_> = order.into_iter().filter_map(|position| left[position].take()).collect();
    // What is left hangs from a cycle.
    ordered.extend(left.into_iter().flatten());
    ordered
}
