//! Reads `always: true`: rows that a refusal adds too, so that a rule can count attempts.
//!
//! Such a row is written whatever the checks say, so nothing about it may be able to fail, or rest on other rows.

use lineage_proof::value::Name;

use super::node::{Node, Read};
use crate::domain::{Domain, Effect, Intent, Problem};
use crate::language::{self, Expr, Root};

/// How many of the effects, at the start of `list`, add attempts.
pub(super) fn count(domain: &Domain, list: &Node, effects: &[Effect]) -> Read<usize> {
    let mut count = 0;
    for (position, (node, effect)) in list.items()?.iter().zip(effects).enumerate() {
        if !node.flag("always")? {
            continue;
        }
        let refusal = |message: &str, advice: &str| Err(node.get("always").problem(message).on_key().advising(advice));
        if position > count {
            return refusal("an effect that always runs comes before all others", "move it up");
        } else if effects[..position].iter().any(|other| other.entity() == effect.entity()) {
            return refusal("this would count one attempt twice", "remove one of the two effects");
        } else if !node.get("id").is_absent() {
            return refusal("an attempt takes its decision's id", "remove `id`");
        }
        let owners = domain.entity(effect.entity()).map_or(&[][..], |entity| &entity.owners);
        if !effect.writes().iter().any(|(field, _)| owners.contains(&field.name)) {
            return refusal(
                "an attempt needs an owner, by whom it can be erased",
                "add `owner: [field]`, and set that field",
            );
        }
        for (field, rule) in effect.writes() {
            let problem = |message| node.get("set").get(&field.name).problem(message);
            if field.kind.entity().is_some() {
                return Err(problem("an attempt cannot refer to a row").advising("keep the row's id in a text field"));
            } else if !is_given(&rule.expr) {
                let message = "an attempt holds only a parameter, a fixed value, `me.id`, `me.role` or the time";
                return Err(problem(message).advising("compute the rest in the rule that counts"));
            }
        }
        count += 1;
    }
    Ok(count)
}

fn is_given(expr: &Expr) -> bool {
    use language::Node::*;
    match &expr.node {
        Path(path) => matches!(path.root, Root::Param(_)) && path.hops.is_empty(),
        node => matches!(node, Literal(_) | MeId | MeRole | Now | Today | DecisionDate),
    }
}

impl Domain {
    /// Whether its rows are attempts.
    pub fn is_always_added(&self, entity: &Name) -> bool {
        self.intents.iter().flat_map(Intent::always_effects).any(|effect| effect.entity() == entity)
    }
}

impl Intent {
    /// The effects that a refusal keeps too.
    pub fn always_effects(&self) -> &[Effect] {
        &self.effects[..self.always_count]
    }
}

/// What else in the file would not hold for a refusal's rows.
pub(super) fn refuse_misuse(domain: &Domain) -> Read<()> {
    if let Some(position) = domain.invariants.iter().position(|invariant| domain.is_always_added(&invariant.entity)) {
        let problem = Problem::at(format!("/invariants/{position}/each"), "attempts cannot have an invariant");
        return Err(problem.advising("a refusal adds them too; use a condition"));
    }
    for intent in &domain.intents {
        let adds_one = |effect: &Effect| matches!(effect, Effect::Add { entity, .. } if domain.is_always_added(entity));
        if let Some((position, _)) =
            intent.effects.iter().enumerate().skip(intent.always_count).find(|(_, effect)| adds_one(effect))
        {
            let pointer = format!("/intents/{}/effects/{position}/add", intent.name);
            return Err(Problem::at(pointer, "attempts are added only with `always: true`").advising("add that here"));
        }
    }
    Ok(())
}

/// A parameter goes only to a role that sees every row added, so an attempt can hide one that the role saw before.
pub(super) fn warnings(domain: &Domain) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for intent in &domain.intents {
        let is_listed = |role: &Name| intent.params.iter().any(|param| param.shown_to.contains(role));
        let listed = domain
            .roles
            .iter()
            .filter(|role| !role.audits && !role.can.contains(&intent.name) && is_listed(&role.name));
        for (position, entity) in intent.always_effects().iter().map(Effect::entity).enumerate() {
            for role in listed.clone().filter(|role| domain.sees(role, entity).is_none()) {
                let pointer = format!("/intents/{}/effects/{position}/add", intent.name);
                let message =
                    format!("`{}` sees no {entity}, and so none of the parameters that are `shownTo` it", role.name);
                warnings
                    .push(Problem::warning("unseen-attempt", pointer, message).advising("add it to the role's `sees`"));
            }
        }
    }
    warnings
}
